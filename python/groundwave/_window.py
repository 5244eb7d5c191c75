"""Opens the window from Python."""

import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path


def show_file(name: str, save: Callable[[Path], None]) -> None:
    """Have `save` write a temporary file of this name, and show it until the window is closed.

    The window gets a process of its own, because a process can open only one, and only from its main thread.
    """
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, name)
        save(path)
        command = [sys.executable, "-m", "groundwave", "--require-window", str(path)]
        finished = subprocess.run(command, stderr=subprocess.PIPE, encoding="utf-8", errors="replace")
    if finished.returncode != 0:
        raise RuntimeError(f"the window ended with status {finished.returncode}: {finished.stderr.strip()}")
