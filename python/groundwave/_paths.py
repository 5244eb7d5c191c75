"""The paths of files that are read and written."""

import errno
import os
from pathlib import Path
from typing import TypeAlias

FilePath: TypeAlias = str | os.PathLike[str]


def absolute(path: FilePath) -> Path:
    """Return a path that stays right if the working directory changes."""
    return Path(path).expanduser().absolute()


def existing(path: FilePath) -> Path:
    """Return the absolute path of a file, or raise the error that Python's own functions give for a missing one."""
    found = absolute(path)
    if not found.exists():
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), str(found))
    return found


def output(path: FilePath, *suffixes: str) -> Path:
    """Return the absolute path of a file that is to be written, whose name must have one of these endings."""
    target = absolute(path)
    if target.suffix.lower() not in suffixes:
        raise ValueError(f"`path` is {target.name}, but its name must end in {' or '.join(suffixes)}")
    existing(target.parent)
    return target
