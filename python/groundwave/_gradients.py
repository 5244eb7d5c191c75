"""Gradients of the traces of `simulate`."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _checks, _core
from ._arrays import Maps, Poles, Shots
from ._checks import Floats
from ._running import Progress, Run


class Gradients(NamedTuple):
    """The derivatives of a misfit. Each has the shape of its argument, and the precision of the traces."""

    permittivity: Floats
    conductivity: Floats
    wavelet: Floats


class Pullback:
    """Takes a misfit's derivatives with respect to the traces back to the arguments of `vjp`.

    It can be called any number of times, and holds memory on the device until it is deleted.
    """

    def __init__(
        self, core: _core.Pullback, traces: Floats, maps: Maps, shots: Shots, shapes: list[tuple[int, ...]], run: Run
    ) -> None:
        self._core = core
        self._traces_shape = traces.shape
        self._kind = traces.dtype
        self._cells = maps.cells
        self._wavelet_indices = shots.wavelet_indices
        self._shapes = shapes
        self._device = run.device

    def __call__(self, d_traces: ArrayLike, *, progress: Progress = None) -> Gradients:
        """Return the gradients, given the misfit's derivative with respect to each sample of the traces."""
        values = _checks.reals("d_traces", d_traces)
        if values.shape != self._traces_shape:
            raise _checks.wrong_shape("d_traces", values, f"that of the traces, {self._traces_shape}")
        with Run(self._device, progress=progress) as run:
            *maps, currents = self._core.apply(run, np.require(values, requirements=["C", "A"]))
        columns, rows = self._cells
        permittivity, conductivity = (
            _summed_to(one.reshape(-1, rows, columns), shape) for one, shape in zip(maps, self._shapes, strict=False)
        )
        # Sources that share a wavelet add their gradients.
        wavelets = np.zeros(self._shapes[2]).reshape(-1, values.shape[-1])
        np.add.at(wavelets, self._wavelet_indices.ravel(), currents.reshape(-1, values.shape[-1]))
        wavelet = wavelets.reshape(self._shapes[2])
        return Gradients(*(np.asarray(one, dtype=self._kind) for one in (permittivity, conductivity, wavelet)))


def _summed_to(gradient: NDArray[np.float64], shape: tuple[int, ...]) -> NDArray[np.float64]:
    """Return the gradient of an argument of this shape, which stood for every model or every cell."""
    if gradient.size == np.prod(shape):
        return gradient.reshape(shape)
    return np.asarray(gradient.sum(axis=tuple(range(gradient.ndim - len(shape)))))


def vjp(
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
    sample_every: int | None = None,
    device: str = "auto",
    kernel: str = "auto",
    precision: str = "single",
    progress: Progress = None,
) -> tuple[Floats, Pullback]:
    """Do what `simulate` does, and also return a function for the vector-Jacobian product of the traces.

    ``pullback(d_traces)`` gives a misfit's gradients with respect to the permittivity, the conductivity and the
    wavelet. They are zero in the PML and in metal. Debye poles are held fixed. The receivers must record E, and no
    antenna may be in the PML.

    Args:
        sample_every: The steps between two stored fields. With 1 the gradients are exact. By default it is the most
            that the wavelet's band allows. That is right to 1e-3, and for the wavelet within its own band.

    The other arguments are those of `simulate`.
    """
    maps = Maps.of(permittivity, conductivity, debye)
    shots = Shots.of(cell, wavelet, sources, receivers, dt, mode, axis, component)
    interval = None if sample_every is None else _checks.whole("sample_every", sample_every)
    with Run(device, kernel, precision, progress) as run:
        all_traces, core = _core.vjp(run, maps, shots, interval)
    traces = maps.shaped(all_traces)
    shapes = [np.shape(one) for one in (permittivity, conductivity, wavelet)]
    return traces, Pullback(core, traces, maps, shots, shapes, run)
