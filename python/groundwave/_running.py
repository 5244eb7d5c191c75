"""What every run shares: the choice of device, its limits, progress and warnings."""

import inspect
import logging
import os
import sys
import time
import warnings
from collections.abc import Callable, Iterable
from pathlib import Path
from types import TracebackType
from typing import TypeAlias

from . import _checks, _core

Progress: TypeAlias = bool | Callable[[float], object] | None

# A bar that nobody asked for appears only once a call has taken this many seconds.
_QUIET_SECONDS = 1.0
_BAR_WIDTH = 30
_LEAST_MEMORY_LIMIT = 1_000_000
_PACKAGE_FOLDER = os.path.dirname(__file__) + os.sep

_logger = logging.getLogger("groundwave")
_memory_limit: int | None = None
_threads: int | None = None

_core.search_for_nvrtc_in([Path(folder) for folder in sys.path if folder])
# Mesa's Vulkan layer that looks for the desktop's GPU prints an error if there is no desktop.
if sys.platform == "linux" and "XDG_RUNTIME_DIR" not in os.environ:
    os.environ.setdefault("NODEVICE_SELECT", "1")


class GroundwaveWarning(UserWarning):
    """A run went ahead, or a file was read, but the result may not be what was meant."""


def set_memory_limit(limit: float | None) -> None:
    """Limit the memory that each later run takes on its device, so that torch has room on the same GPU.

    Args:
        limit: The limit in bytes, such as ``2e9``, or None for no limit. Under it, a run takes fewer shots at once,
            and gives the same traces. It does not count what the driver takes for itself.
    """
    global _memory_limit
    if limit is not None and _checks.number("limit", limit) < _LEAST_MEMORY_LIMIT:
        raise ValueError(f"`limit` is {limit}, but is in bytes, and must be at least {_LEAST_MEMORY_LIMIT}")
    _memory_limit = None if limit is None else min(int(limit), sys.maxsize)


def set_threads(threads: int | None) -> None:
    """Set how many threads step the wave in later runs on the CPU. None means one for each processor."""
    global _threads
    _threads = None if threads is None else _checks.whole("threads", threads)


def device_name(device: str = "auto") -> str:
    """Open a device, and return what it is, such as ``"cuda:0, NVIDIA H100 80GB HBM3"``.

    Args:
        device: ``"auto"``, ``"cpu"``, ``"cuda"``, ``"cuda:N"``, ``"wgpu"`` or ``"wgpu:N"``.
    """
    return ", ".join(_core.device_name(Run(device, progress=False)))


def warn(messages: Iterable[str]) -> None:
    """Issue each message as a warning that points at the user's own line."""
    for message in messages:
        level = 1
        frame = inspect.currentframe()
        while frame is not None and frame.f_code.co_filename.startswith(_PACKAGE_FOLDER):
            frame = frame.f_back
            level += 1
        warnings.warn(message, GroundwaveWarning, stacklevel=level)


class StatusLine:
    """A line on standard error that is rewritten as a long call goes on."""

    def __init__(self, wanted: bool | None) -> None:
        """With None, the line is shown in a terminal or a notebook, once the call has proved to be long."""
        self._wanted = wanted
        self._start = time.monotonic()
        self._shown = ""

    def show(self, fraction: float | None, note: str = "") -> None:
        """Show a bar for the fraction that is done, if that is known, and then the note."""
        seconds = time.monotonic() - self._start
        if self._wanted is None and seconds > _QUIET_SECONDS:
            self._wanted = sys.stderr is not None and (sys.stderr.isatty() or "ipykernel" in sys.modules)
        if not self._wanted:
            return
        bar = "" if fraction is None else f"[{'#' * int(fraction * _BAR_WIDTH):<{_BAR_WIDTH}}] {fraction:4.0%} "
        text = f"{bar}{note} {seconds:.0f} s"
        if text != self._shown:
            print(f"\r{text:<{len(self._shown)}}", end="", file=sys.stderr, flush=True)
            self._shown = text

    def end(self) -> None:
        """Leave the line as it is, and go on to the next."""
        if self._shown:
            print(file=sys.stderr, flush=True)
            self._shown = ""


class Run:
    """The settings of one call, as `_core` reads them. As a context manager, it ends its progress bar's line."""

    def __init__(
        self, device: str = "auto", kernel: str = "auto", precision: str = "single", progress: Progress = None
    ) -> None:
        # A torch.device gives its name as text.
        self.device = str(device)
        self.kernel = str(kernel)
        self.precision = str(precision)
        self.threads = _threads
        self.memory_limit = _memory_limit
        self._remarked: set[str] = set()
        self._line = StatusLine(False if callable(progress) else progress)
        self.progress: Callable[[float], object] = progress if callable(progress) else self._line.show

    def remark(self, line: str) -> None:
        """Pass on a line from the library: a warning, or else news such as why no GPU is used."""
        # Many scenes of one call often draw the same warning.
        if line in self._remarked:
            return
        self._remarked.add(line)
        self._line.end()
        if line.startswith("warning: "):
            warn([line.removeprefix("warning: ")])
        else:
            _logger.warning("groundwave: %s", line)

    def __enter__(self) -> "Run":
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        self._line.end()
