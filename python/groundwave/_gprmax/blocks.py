"""Replaces each Python block of a gprMax model with the commands that it prints."""

import contextlib
import io
import os
import re
import threading
from dataclasses import dataclass
from pathlib import Path
from types import CodeType

from .imports import CONSTANTS, model_imports

_START = "#python"
_END = "#end_python"

# A block runs with its own `sys.stdout`, `sys.path` and `sys.modules`, which all threads share.
# The lock is reentrant because a block may itself load a model.
_LOCK = threading.RLock()


@dataclass(frozen=True)
class Expansion:
    """The result of running a model's blocks."""

    text: str
    """The model, with each block replaced by its commands.

    Blank lines fill the rest of a block's place. The other lines therefore keep their numbers,
    unless the blocks above them printed more commands than those blocks have lines.
    """

    printed: str
    """The lines that the blocks printed and that are not commands."""


@dataclass(frozen=True)
class _Block:
    """A compiled block. `start` and `end` are the line numbers of its two markers, counted from 1."""

    start: int
    end: int
    code: CodeType


def has_blocks(text: str) -> bool:
    """Tells whether a model has a Python block, by the same rule as the Rust reader."""
    return any(line.startswith(_START) for line in _split_lines(text))


def expand(
    text: str, path: Path, *, run: int = 1, runs: int = 1, namespace: dict[str, object] | None = None
) -> Expansion:
    """Runs the blocks in `text`, which is the content of the file at `path`.

    The blocks see `run` as `current_model_run` and `runs` as `number_model_runs`. They share their
    global names. gprMax also keeps those names from one run to the next. To do the same, pass one
    dictionary, empty at first, as the `namespace` of every run.

    A misplaced marker raises `ValueError`. An exception in a block is passed on unchanged.
    """
    # gprMax's `-restart` gives run numbers above the number of runs, so those are allowed.
    if run < 1 or runs < 1:
        raise ValueError(f"run and runs must be at least 1, but run is {run} and runs is {runs}")
    lines = _split_lines(text)
    blocks = _compile_blocks(lines, path)
    model_file = os.path.abspath(path)
    if namespace is None:
        namespace = {}
    for name, value in CONSTANTS.items():
        namespace.setdefault(name, value)
    namespace.update(current_model_run=run, number_model_runs=runs, inputfile=model_file)

    with _LOCK, model_imports(Path(model_file).parent):
        outputs = [_run_block(block, namespace, path) for block in blocks]

    expanded: list[str] = []
    messages: list[str] = []
    lines_done = 0
    for block, output in zip(blocks, outputs, strict=True):
        expanded += lines[lines_done : block.start - 1]
        for line in _split_lines(output):
            if line.startswith("#"):
                expanded.append(line.rstrip())
            elif line:
                messages.append(line + "\n")
        expanded += [""] * (block.end - len(expanded))
        lines_done = block.end
    expanded += lines[lines_done:]
    return Expansion(text="\n".join(expanded), printed="".join(messages))


def _split_lines(text: str) -> list[str]:
    # `str.splitlines` also splits at form feeds, which would shift the line numbers.
    return re.split(r"\r\n?|\n", text)


def _compile_blocks(lines: list[str], path: Path) -> list[_Block]:
    """Compiles every block, so that a mistake in a late one is found before any has run."""
    blocks = []
    start = None
    for number, line in enumerate(lines, start=1):
        if start is None:
            if line.startswith(_START):
                _check_colon(line, _START, path, number)
                start = number
            elif line.startswith(_END):
                raise ValueError(f"{path}:{number}: this {_END}: has no {_START}: in the first column before it")
        elif line.startswith(_END):
            _check_colon(line, _END, path, number)
            blocks.append(_Block(start, number, _compile(lines[start : number - 1], path, start)))
            start = None
        elif line.startswith(f"{_START}:"):
            # gprMax would join the two blocks, and silently lose the commands between them.
            raise ValueError(f"{path}:{start}: this block has no {_END}: before the next block, on line {number}")
    if start is not None:
        raise ValueError(f"{path}:{start}: this block has no {_END}: in the first column after it")
    return blocks


def _check_colon(line: str, marker: str, path: Path, number: int) -> None:
    if not line.startswith(f"{marker}:"):
        raise ValueError(f"{path}:{number}: {marker} must be followed directly by a colon")


def _compile(body: list[str], path: Path, lines_before: int) -> CodeType:
    """Compiles a block's lines so that a traceback gives their place in the model's file."""
    # gprMax strips the end of each line, so a space after a continuation backslash is allowed.
    source = "\n" * lines_before + "".join(line.rstrip() + "\n" for line in body)
    return compile(source, str(path), "exec", dont_inherit=True)


def _run_block(block: _Block, namespace: dict[str, object], path: Path) -> str:
    """Runs a block, and returns all that it printed."""
    output = io.StringIO()
    try:
        with contextlib.redirect_stdout(output):
            exec(block.code, namespace)
    except SystemExit as request:
        # Loading a model must not end the program that loads it.
        raise RuntimeError(f"{path}:{block.start}: this block called exit({request.code!r})") from request
    return output.getvalue()
