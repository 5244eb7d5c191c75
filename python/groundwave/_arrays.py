"""Simulates shots in ground that is given as arrays."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _checks, _core
from ._checks import Floats
from ._running import Progress, Run

# One property of one model: a value for each cell, or one for all of them.
Map: TypeAlias = Floats | float
# The strength and the relaxation time of each Debye pole.
Poles: TypeAlias = Iterable[tuple[ArrayLike, float]]


def time_step(cell: ArrayLike) -> float:
    """Return the longest stable time step in seconds, which is the Courant limit.

    Args:
        cell: The cell size in metres, or a cell's width and height.
    """
    return _core.time_step(_checks.cell_size(cell))


def ricker(frequency: float, samples: int, dt: float) -> NDArray[np.float64]:
    """Return the current that a scene's ``ricker`` waveform gives, as a wavelet for `simulate`.

    Sample n is (1 - 2 a) exp(-a), where a = (π f (t - √2 / f))² and t = (n + ½) dt. So the peak comes √2 / f after
    the start, and that is time zero.

    Args:
        frequency: The centre frequency f, in hertz.
        samples: The number of samples.
        dt: The time step, in seconds.
    """
    frequency = _checks.positive("frequency", frequency)
    times = (np.arange(_checks.whole("samples", samples), dtype=np.float64) + 0.5) * _checks.positive("dt", dt)
    a = (math.pi * frequency * (times - math.sqrt(2) / frequency)) ** 2
    return np.asarray((1 - 2 * a) * np.exp(-a), dtype=np.float64)


def simulate(
    permittivity: ArrayLike,
    conductivity: ArrayLike = 0.0,
    *,
    cell: ArrayLike,
    wavelet: ArrayLike,
    sources: ArrayLike,
    receivers: ArrayLike,
    dt: float | None = None,
    mode: str = "TM",
    axis: str | None = None,
    component: str | None = None,
    debye: Poles = (),
    device: str = "auto",
    kernel: str = "auto",
    precision: str = "single",
    progress: Progress = None,
) -> Floats:
    """Fire shots in ground that is given cell by cell, and return what the receivers record.

    The outer ten cells of the map are the absorbing layer (PML). Antennas stand on the nearest corner of a cell, and
    the field there takes the mean of the cells that meet at it.

    Args:
        permittivity: The relative permittivity, at least 1, as ``[y, x]`` with y up, or as ``[model, y, x]``. A number
            stands for a uniform map.
        conductivity: The conductivity in S/m, in any of the same forms. ``inf`` is metal.
        cell: The cell size in metres, or a cell's width and height.
        wavelet: A Hertzian dipole's current in amperes at (n + ½) dt. Its length is the number of samples. It is
            ``[sample]`` for all shots, or ``[shot, sample]``, or ``[shot, source, sample]``.
        sources: Their x and y in metres, as ``[shot, 2]``, or ``[shot, source, 2]`` if several fire at once.
        receivers: Their x and y, as ``[shot, receiver, 2]``, or ``[receiver, 2]`` for all shots.
        dt: The time step in seconds. The default, ``time_step(cell)``, is also the longest.
        mode: ``"TM"``, in which the antennas lie across the plane, or ``"TE"``, in which they lie in it.
        axis: The direction of the antennas in TE: ``"y"``, as in a borehole, which is the default, or ``"x"``.
        component: What the receivers record, such as ``"Hx"``. The default is E along the antennas.
        debye: Debye poles, each a pair of a strength Δε, as a map or a number, and a relaxation time in seconds. The
            permittivity is then that at infinite frequency.
        device: ``"auto"``, ``"cpu"``, ``"cuda"``, ``"cuda:N"``, ``"wgpu"`` or ``"wgpu:N"``.
        kernel: ``"auto"``, ``"naive"``, ``"shared"``, ``"fused"``, ``"blocked"`` or ``"resident"``.
        precision: ``"single"`` or ``"double"``.
        progress: Whether to show a bar, or a function that is called with the fraction that is done. By default a long
            call shows a bar in a terminal or a notebook.

    Returns:
        The traces as ``[shot, receiver, sample]``, after the model axis if either map has one. Sample n is E in V/m at
        n dt, or H in A/m at (n - ½) dt.

    Raises:
        ValueError: An argument has a wrong shape or an impossible value. The message names it.
        DeviceError: The device that was named cannot be used.
    """
    maps = Maps.of(permittivity, conductivity, debye)
    shots = Shots.of(cell, wavelet, sources, receivers, dt, mode, axis, component)
    with Run(device, kernel, precision, progress) as run:
        return maps.shaped(_core.simulate(run, maps, shots))


@dataclass(frozen=True)
class Maps:
    """The ground of one or more models, as `_core` reads it. A list of one map serves all the models."""

    permittivity: list[Map]
    conductivity: list[Map]
    debye: list[tuple[list[Map], float]]
    cells: tuple[int, int]
    first_model: int | None
    """The number by which an error calls the first model. It is None if the arguments have no model axis."""

    @classmethod
    def of(cls, permittivity: ArrayLike, conductivity: ArrayLike, debye: Poles = ()) -> "Maps":
        """Check the shapes of the arguments. The library checks their values."""
        arrays = {
            "permittivity": _checks.reals("permittivity", permittivity),
            "conductivity": _checks.reals("conductivity", conductivity),
        }
        for name, array in arrays.items():
            if array.ndim not in (0, 2, 3) or array.size == 0:
                raise _checks.wrong_shape(name, array, "[y, x], [model, y, x] or a number")
        first, second = arrays.values()
        if first.ndim == second.ndim == 0:
            raise ValueError("`permittivity` and `conductivity` are both numbers, but one must be a map, for its size")
        shared_axes = min(first.ndim, second.ndim)
        if shared_axes and first.shape[-shared_axes:] != second.shape[-shared_axes:]:
            raise ValueError(f"`conductivity` has the shape {second.shape}, but `permittivity` has {first.shape}")
        shape = max(first.shape, second.shape, key=len)
        poles = []
        for pole in debye:
            if not isinstance(pole, tuple | list) or len(pole) != 2:
                raise ValueError("`debye` must be a list of pairs, each a strength and a relaxation time")
            strength = _checks.reals("debye", pole[0])
            if strength.shape not in ((), shape[-2:], shape):
                raise _checks.wrong_shape("debye", strength, f"a number or a map of the shape {shape[-2:]}")
            poles.append((_each_model(strength), _checks.positive("debye", pole[1])))
        return cls(
            _each_model(first), _each_model(second), poles, (shape[-1], shape[-2]), 0 if len(shape) == 3 else None
        )

    @property
    def has_model_axis(self) -> bool:
        """Whether either argument has one."""
        return self.first_model is not None

    def shaped(self, traces: Floats) -> Floats:
        """Return the traces of all the models, without their model axis if the arguments had none."""
        return traces if self.has_model_axis else traces.reshape(traces.shape[1:])


def _each_model(array: Floats) -> list[Map]:
    if array.ndim == 0:
        return [float(array)]
    return [np.require(one, requirements=["C", "A"]) for one in (array if array.ndim == 3 else [array])]


@dataclass(frozen=True)
class Shots:
    """The antennas and wavelets of all the shots, as `_core` reads them."""

    cell: tuple[float, float]
    dt: float
    driven: str
    recorded: str
    wavelets: NDArray[np.float64]
    wavelet_indices: NDArray[np.int64]
    sources: NDArray[np.float64]
    receivers: NDArray[np.float64]

    @classmethod
    def of(
        cls,
        cell: ArrayLike,
        wavelet: ArrayLike,
        sources: ArrayLike,
        receivers: ArrayLike,
        dt: float | None,
        mode: str,
        axis: str | None,
        component: str | None,
    ) -> "Shots":
        """Check the arguments of `simulate`, and give each shot its own row of each."""
        size = _checks.cell_size(cell)
        driven = _driven_component(mode, axis)
        source_points = _positions("sources", sources, "[shot, 2] or [shot, source, 2]")
        if source_points.ndim == 2:
            source_points = source_points[:, np.newaxis]
        shots, per_shot, _ = source_points.shape

        receiver_points = _positions("receivers", receivers, "[receiver, 2] or [shot, receiver, 2]")
        if receiver_points.ndim == 3 and len(receiver_points) != shots:
            raise ValueError(f"`receivers` has {len(receiver_points)} shots, but `sources` has {shots}")
        receiver_points = np.broadcast_to(receiver_points, (shots, *receiver_points.shape[-2:]))

        currents = _checks.finite("wavelet", wavelet)
        if currents.ndim == 0 or currents.size == 0 or currents.shape[:-1] not in ((), (shots,), (shots, per_shot)):
            expected = f"[sample], [{shots}, sample] or [{shots}, {per_shot}, sample], to match `sources`"
            raise _checks.wrong_shape("wavelet", currents, expected)
        wavelets = currents.reshape(-1, currents.shape[-1])
        indices = np.arange(len(wavelets), dtype=np.int64).reshape((*currents.shape[:-1], 1, 1)[:2])
        return cls(
            cell=size,
            dt=_core.time_step(size) if dt is None else _checks.positive("dt", dt),
            driven=driven,
            recorded=driven if component is None else str(component),
            wavelets=np.array(wavelets, order="C"),
            wavelet_indices=np.array(np.broadcast_to(indices, (shots, per_shot)), order="C"),
            sources=np.array(source_points, order="C"),
            receivers=np.array(receiver_points, order="C"),
        )


def _positions(name: str, value: ArrayLike, expected: str) -> NDArray[np.float64]:
    array = _checks.finite(name, value)
    if array.ndim not in (2, 3) or array.shape[-1] != 2 or array.size == 0:
        raise _checks.wrong_shape(name, array, expected)
    return array


def _driven_component(mode: str, axis: str | None) -> str:
    """Return the component of E that the dipoles drive."""
    # The first axis of each mode is its default.
    axes = {"TM": ["z"], "TE": ["y", "x"]}.get(str(mode).upper())
    if axes is None:
        raise ValueError(f'`mode` is {mode!r}, but must be "TM" or "TE"')
    chosen = axes[0] if axis is None else str(axis).lower()
    if chosen not in axes:
        raise ValueError(f"`axis` is {axis!r}, but in {mode} the antennas lie along {' or '.join(axes)}")
    return f"E{chosen}"
