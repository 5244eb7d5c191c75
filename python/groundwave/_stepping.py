"""A radar shot and a diffusion, which are advanced step by step."""

import math

import numpy as np
from numpy.typing import NDArray

from . import _checks, _core
from ._running import Progress, Run


class _Stepper:
    """What the two kinds of simulation share."""

    dt: float
    """The time step, in seconds."""
    steps: int
    """The number of steps from the start to the end."""
    _stepper: _core.Simulation | _core.Diffuser

    @property
    def step(self) -> int:
        """The number of steps taken so far."""
        return self._stepper.step()

    @property
    def time(self) -> float:
        """The time that has been reached, in seconds."""
        return self.step * self.dt

    @property
    def is_finished(self) -> bool:
        """Whether the end has been reached."""
        return self.step >= self.steps

    def advance(self, steps: int | None = None, *, until: float | None = None, progress: Progress = None) -> None:
        """Take some steps, but none beyond the end. With no argument, it goes to the end.

        Args:
            steps: The number of steps to take.
            until: A time in seconds, instead. It goes on to the nearest step, if that still lies ahead.
            progress: As for `Scene.run`.
        """
        count = self.steps - self.step
        if steps is not None and until is not None:
            raise ValueError("give `steps` or `until`, but not both")
        if steps is not None:
            count = min(count, _checks.whole("steps", steps, 0))
        if until is not None:
            nearest = math.floor(min(_checks.number("until", until) / self.dt, self.steps) + 0.5)
            count = max(nearest - self.step, 0)
        with Run(progress=progress) as run:
            self._stepper.advance(run, count)


class Simulation(_Stepper):
    """One shot of a scene, from `Scene.simulation`."""

    _stepper: _core.Simulation

    def __init__(self, scene: _core.Scene, trace: int, run: Run) -> None:
        self.dt = scene.time_step
        self.steps = scene.samples
        self._driven = scene.driven
        with run:
            self._stepper = _core.Simulation(run, scene)
        self.restart(trace)

    @property
    def kernel(self) -> str:
        """The kernel that takes the next steps. It may be changed at any step."""
        return self._stepper.kernel()

    @kernel.setter
    def kernel(self, name: str) -> None:
        self._stepper.set_kernel(name)

    def restart(self, trace: int = 0) -> None:
        """Return to rest, with the antennas where this trace of the survey has them."""
        self._stepper.restart(_checks.whole("trace", trace, 0))

    def snapshot(self) -> dict[str, NDArray[np.float64]]:
        """Return the mode's three components by name, such as ``"Ez"``, each as ``[y, x]`` with y up."""
        return dict(self._stepper.fields())

    def trace(self, receiver: int = 0, component: str | None = None) -> NDArray[np.float64]:
        """Return what a receiver has recorded so far, one sample for each step. The default is E along the source."""
        return self._stepper.trace(_checks.whole("receiver", receiver, 0), component or self._driven)


class Diffusion(_Stepper):
    """The diffusion of heat or water in a scene, from `Scene.diffusion`."""

    quantity: str
    """What diffuses, such as ``"temperature"``."""
    unit: str
    """Its unit, as the scene names it."""
    _stepper: _core.Diffuser

    def __init__(self, scene: _core.Scene, run: Run) -> None:
        with run:
            self._stepper = _core.Diffuser(run, scene)
        self.dt = self._stepper.time_step
        self.steps = self._stepper.steps
        self.quantity = self._stepper.quantity
        self.unit = self._stepper.unit
        self._shape = scene.cells[::-1]

    def snapshot(self) -> NDArray[np.float64]:
        """Return the value of each cell, as ``[y, x]`` with y up."""
        return self._stepper.field().reshape(self._shape)

    @property
    def readings(self) -> NDArray[np.float64]:
        """What the scene's probes have read so far, as ``[probe, reading]``."""
        readings = self._stepper.readings()
        return np.array(readings, dtype=np.float64).reshape(len(readings), len(self.reading_times))

    @property
    def reading_times(self) -> NDArray[np.float64]:
        """The time of each reading so far, in seconds."""
        stride = round(self._stepper.reading_interval / self.dt)
        return np.arange(self.step // stride + 1, dtype=np.float64) * self._stepper.reading_interval
