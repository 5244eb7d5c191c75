"""Full-waveform inversion."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _checks, _core
from ._load import load
from ._open import open
from ._paths import FilePath
from ._paths import output as output_path
from ._result import Result
from ._running import Progress, Run
from ._scene import Scene


@dataclass(frozen=True, eq=False)
class Inverted:
    """What `invert` has found. The maps are ``[y, x]``, on the cells of the start."""

    permittivity: NDArray[np.float64] = field(repr=False)
    conductivity: NDArray[np.float64] = field(repr=False)
    """In S/m."""
    sensitivity: NDArray[np.float64] = field(repr=False)
    """How much the traces change with each cell. It is 1 for the median cell, and 0 for one that is held fixed."""
    wavelet: NDArray[np.float64] = field(repr=False)
    """The source's fitted current at each of the start's steps, as `simulate` takes it."""
    misfit: NDArray[np.float64] = field(repr=False)
    """The share of the data's energy that is not explained, at the start of each band and after each iteration."""
    band: NDArray[np.float64] = field(repr=False)
    """The upper frequency of the band that each entry of `misfit` belongs to, in hertz."""
    predicted: Result
    """The traces of this ground and this wavelet, at the times of the data."""
    scene: Scene
    """The start, with this ground and this wavelet."""


def invert(
    data: Result | FilePath,
    start: Scene | FilePath,
    output: FilePath | None = None,
    *,
    bands: ArrayLike | None = None,
    iterations: int | None = None,
    fit_wavelet: bool = True,
    weigh_traces: bool = True,
    permittivity_bounds: ArrayLike | None = None,
    conductivity_bounds: ArrayLike | None = None,
    conductivity_scale: float | None = None,
    fix_air: bool = True,
    total_variation: float = 1.0,
    smoothing: float | None = None,
    history: int | None = None,
    origin: ArrayLike | None = None,
    process: str | None = None,
    resume: bool = True,
    device: str | Sequence[str] = "auto",
    kernel: str = "auto",
    precision: str = "single",
    progress: Progress = None,
) -> Inverted:
    """Find the permittivity and the conductivity whose traces match the data. The defaults need no tuning.

    Reasons to doubt the result, such as a start that is too far off, come as warnings.

    Args:
        data: A result or a measured line, or its file. It gives the antennas' positions.
        start: A scene, or its file. It gives the grid, the time window, the antennas' direction, and the first guess
            of the ground and of the wavelet.
        output: An HDF5 file to write. Until the end, the work is kept beside it, so that a killed run can go on.
        bands: The upper frequency of each band in hertz. The default is five, from 0.4 to 2 times the data's centre.
        iterations: The most iterations in each band. The default is 20.
        fit_wavelet: Whether to fit the wavelet at every evaluation, or else to take the start's as true.
        weigh_traces: Whether to divide each trace by its root mean square.
        permittivity_bounds: The least and the greatest. The default is 1 and 81.
        conductivity_bounds: The least and the greatest in S/m. The default is 0 and 1.
        conductivity_scale: How much faster the loss tangent changes than the permittivity. The default is 4, and with
            0 the conductivity stays as it starts.
        fix_air: Whether the cells that are free space in the start stay so.
        total_variation: Its weight, relative to the default. More gives plainer ground.
        smoothing: The length over which each update is smoothed, in wavelengths of its band. The default is 0.06.
        history: How many earlier steps L-BFGS keeps. The default is 10.
        origin: Where the data's origin lies in the start. By default a measured line lies at the start's source.
        process: The processing steps that the data get first. The default for a measured line is ``"dewow,3d-to-2d"``.
        resume: Whether to go on from the work that a killed run has left beside `output`.
        device: A device as for `simulate`, or a list of them that share the shots.
        kernel, precision, progress: As for `simulate`.
    """
    for name, value, kind in [("data", data, Result), ("start", start, Scene)]:
        if not isinstance(value, kind | str | os.PathLike):
            raise ValueError(f"`{name}` must be a {kind.__name__} or a path, but is a {type(value).__name__}")
    if not isinstance(process, str | None):
        raise ValueError('`process` must be one text, such as "dewow,band-pass"')
    traces = data if isinstance(data, Result) else open(data)
    scene = start if isinstance(start, Scene) else load(start)
    if traces.sources.shape[1] > 1:
        raise ValueError("`data` has several sources in each shot, but only shots of one source can be inverted")
    target = None if output is None else output_path(output, ".h5", ".hdf5")
    if target is not None:
        traces._ensure_not_own_file(target)
    pairs = {"permittivity_bounds": permittivity_bounds, "conductivity_bounds": conductivity_bounds, "origin": origin}
    keywords = {name: None if pair is None else _checks.point(name, pair) for name, pair in pairs.items()} | {
        "bands": None if bands is None else _checks.finite("bands", bands).ravel().tolist(),
        "iterations": None if iterations is None else _checks.whole("iterations", iterations, 0),
        "fit_wavelet": bool(fit_wavelet),
        "weigh_traces": bool(weigh_traces),
        "conductivity_scale": _number_or_none("conductivity_scale", conductivity_scale),
        "fix_air": bool(fix_air),
        "total_variation": _checks.number("total_variation", total_variation),
        "smoothing": _number_or_none("smoothing", smoothing),
        "history": None if history is None else _checks.whole("history", history),
        "process": process,
        "devices": [str(one) for one in (device if isinstance(device, list | tuple) else [device])],
        "output": target,
        "resume": bool(resume),
    }
    with Run(kernel=kernel, precision=precision, progress=progress) as run:
        try:
            found = _core.invert(run, traces._for_core(), scene._compile_whole(), keywords)
        except _core.SceneError:
            raise
        except ValueError as error:
            message = str(error).replace("--restart", "resume=False").replace("--origin", "`origin=`")
            raise ValueError(message.replace("--spacing and --offset", "`spacing=` and `offset=` to `open`")) from None
    found["predicted"] = Result._of(found["predicted"])
    found["scene"] = Scene._of(found["scene"], Path.cwd())
    found["scene"].add_map(found["permittivity"], found["conductivity"])
    return Inverted(**found)


def _number_or_none(name: str, value: float | None) -> float | None:
    return None if value is None else _checks.number(name, value)
