"""Streams the traces and the labels of many simulations to one file."""

import hashlib
import operator
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import astuple, dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arrays import Maps, Shots
from ._paths import FilePath, output
from ._result import Result
from ._running import Run, StatusLine
from ._samples import DIGEST_BYTES, Item, Sample, Stored, stored

# The samples are computed in chunks that take about this long, which is the work that a kill loses.
_CHUNK_SECONDS = 1.0
# A chunk's maps and traces take no more than about this many bytes, unless one sample does.
_CHUNK_BYTES = 64e6
_MOST_CHUNK_SAMPLES = 1024
# The bytes of a cell's permittivity and conductivity.
_CELL_BYTES = 16


def training_set(
    samples: Iterable[Item],
    path: FilePath,
    *,
    store_ground: bool = False,
    resume: bool = True,
    cell: ArrayLike | None = None,
    wavelet: ArrayLike | None = None,
    sources: ArrayLike | None = None,
    receivers: ArrayLike | None = None,
    dt: float | None = None,
    mode: str = "TM",
    axis: str | None = None,
    component: str | None = None,
    device: str = "auto",
    kernel: str = "auto",
    precision: str = "single",
    progress: bool | Callable[[int], object] | None = None,
) -> int:
    """Simulate each sample, many at a time, and write the traces and the labels to one HDF5 file.

    The samples are taken from the iterable as they are needed, so memory does not grow with their number. Until the
    end they are kept in ``PATH.resume``. If the run is killed, the same call goes on from where it was.

    The file has ``traces`` as ``[model, shot, receiver, sample]``, ``sources``, ``receivers``, ``time``, and a dataset
    ``labels/NAME`` for each label.

    Args:
        samples: Each is a `Scene`, a permittivity map, or a tuple of a permittivity and a conductivity. A dictionary of
            labels may follow in the tuple, as in ``(scene, {"depth": 0.4})``. A label is a number, an array or a text.
            All samples must have the same labels, and traces of the same shape.
        path: The file to write. It replaces an earlier training set, but no other kind of file.
        store_ground: Whether to store ``permittivity`` and ``conductivity`` too, as ``[model, y, x]``.
        resume: Whether to keep what a killed run has left. The iterable must then give the same samples again, so seed
            its random numbers. The earlier ones are checked, but not computed again.
        cell, wavelet, sources, receivers, dt, mode, axis: The survey of maps, as for `simulate`.
        component: The component to store. The default is E along the source.
        device, kernel, precision: As for `simulate`.
        progress: Whether to show a status line, or a function that is called with the number of samples done.

    Returns:
        The number of samples in the file.
    """
    shots = None
    if cell is not None and wavelet is not None and sources is not None and receivers is not None:
        shots = Shots.of(cell, wavelet, sources, receivers, dt, mode, axis, component)
    elif any(value is not None for value in (cell, wavelet, sources, receivers, dt, axis)) or mode != "TM":
        raise ValueError("maps need all of `cell`, `wavelet`, `sources` and `receivers`, and scenes take none of them")
    survey = _Survey(
        shots,
        None if component is None else component.capitalize(),
        store_ground,
        Run(device, kernel, precision, progress=False),
    )
    total = operator.length_hint(samples)
    line = StatusLine(False if callable(progress) else progress)

    def report(done: int) -> None:
        line.show(min(done / total, 1) if total else None, f"{done} samples,")
        if callable(progress):
            progress(done)

    with closing(_core.TrainingSet(output(path, ".h5", ".hdf5"), bool(resume))) as file:
        try:
            checked = survey.check(samples)
            _skip_resumed(checked, file.resumed(), path)
            done = len(file.resumed()) // DIGEST_BYTES
            _compute_all(checked, survey, file, done, report)
        finally:
            line.end()
        with Run(progress=False if callable(progress) else None) as run:
            return file.finish(run)


@dataclass(frozen=True)
class _Survey:
    """What all the samples share."""

    shots: Shots | None
    component: str | None
    store_ground: bool
    run: Run

    def check(self, items: Iterable[Item]) -> Iterator[Sample]:
        """Check and copy each item as it is asked for."""
        common = hashlib.sha256(repr((self.component, bool(self.store_ground), self.run.precision.lower())).encode())
        for value in () if self.shots is None else astuple(self.shots):
            common.update(repr(np.shape(value)).encode() + np.asarray(value).tobytes())
        for number, item in enumerate(items):
            try:
                sample = Sample.of(item, self.shots, common.digest())
            except ValueError as error:
                kind = _core.SceneError if isinstance(error, _core.SceneError) else ValueError
                raise kind(f"sample {number} of `samples`: {error}") from None
            yield sample

    def compute(self, chunk: list[Sample], first: int) -> Iterator[tuple[float, str, list[Stored]]]:
        """Give the time step, the component and the arrays of each sample of one kind, numbered from `first`."""
        for sample, result in zip(chunk, self._results(chunk, first), strict=True):
            name = self.component or result.component
            if name not in result.components:
                raise ValueError(f"`component` is {name!r}, but the receivers record {', '.join(result.components)}")
            arrays = [
                stored("traces", result[name]),
                stored("sources", result.sources),
                stored("receivers", result.receivers),
            ]
            yield result.dt, name, arrays + (sample.maps() if self.store_ground else []) + sample.labels

    def _results(self, chunk: list[Sample], first: int) -> list[Result]:
        shots = self.shots
        if shots is None:
            scenes = [sample.ground for sample in chunk if isinstance(sample.ground, _core.Scene)]
            return [Result._of(fields) for fields in _core.scan(self.run, scenes)]
        grounds = [sample.ground for sample in chunk if isinstance(sample.ground, Maps)]
        permittivity = [ground.permittivity[0] for ground in grounds]
        conductivity = [ground.conductivity[0] for ground in grounds]
        maps = replace(grounds[0], permittivity=permittivity, conductivity=conductivity, first_model=first)
        component = shots.recorded.capitalize()
        traces = _core.simulate(self.run, maps, shots)
        return [Result(one, shots.dt, shots.sources, shots.receivers, component=component) for one in traces]


def _skip_resumed(samples: Iterator[Sample], digests: bytes, path: FilePath) -> None:
    """Pass over the samples that an earlier run has computed, and refuse any that is not the same."""
    for number, start in enumerate(range(0, len(digests), DIGEST_BYTES)):
        sample = next(samples, None)
        if sample is None or sample.digest != digests[start : start + DIGEST_BYTES]:
            raise ValueError(
                f"{path}.resume holds {len(digests) // DIGEST_BYTES} samples of an unfinished run, but sample {number} "
                "or the settings are not the same now: give the same ones, with the same random seed, or pass "
                "resume=False to start again"
            )


def _compute_all(
    samples: Iterator[Sample], survey: _Survey, file: _core.TrainingSet, done: int, report: Callable[[int], None]
) -> None:
    """Compute and store the samples, in chunks whose size follows the speed of the device."""
    size = 1
    upcoming = next(samples, None)
    while upcoming is not None:
        start = time.monotonic()
        chunk = [upcoming]
        while len(chunk) < size and (upcoming := next(samples, None)) is not None and upcoming.kind == chunk[0].kind:
            chunk.append(upcoming)
        is_full = len(chunk) == size

        columns, rows = chunk[0].ground.cells
        sample_bytes = columns * rows * _CELL_BYTES
        for sample, (dt, component, arrays) in zip(chunk, survey.compute(chunk, done), strict=True):
            file.append(sample.digest, dt, component, arrays)
            sample_bytes = columns * rows * _CELL_BYTES + sum(len(values) for *_, values in arrays)
        done += len(chunk)
        report(done)

        in_time = len(chunk) * _CHUNK_SECONDS / max(time.monotonic() - start, 1e-6)
        size = max(1, int(min(4 * size, in_time, _CHUNK_BYTES / sample_bytes, _MOST_CHUNK_SAMPLES)))
        if is_full:
            upcoming = next(samples, None)
