"""The traces of a survey, whether it was simulated or measured."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _checks, _core, _plots
from ._checks import Floats
from ._extras import need
from ._paths import FilePath, output
from ._radargram import Radargram
from ._running import Progress, Run, warn
from ._window import show_file

if TYPE_CHECKING:
    import xarray
    from matplotlib.axes import Axes

    from ._scene import Scene

_UNITS = {"E": "V/m", "H": "A/m", "I": "A"}
_COMPONENTS = [kind + axis for kind in _UNITS for axis in "xyz"]


class Arrival(NamedTuple):
    """An arrival that lines up across a gather."""

    time: float
    """Its time at zero offset, in seconds from time zero."""
    velocity: float
    """In m/s. For a reflection, it is the root mean square of the velocities above the reflector."""
    semblance: float
    """How well the traces agree along it, from 0 to 1."""


class Velocities(NamedTuple):
    """The arrivals in a CMP or WARR gather."""

    air_wave: Arrival | None
    ground_wave: Arrival | None
    reflections: list[Arrival]
    time_zero: float
    """In seconds after the first sample."""


@dataclass(frozen=True)
class PipeFit:
    """A pipe, as measured by the hyperbola of its echo. Lengths are in metres.

    Each uncertainty is one standard deviation, and assumes that the radius is right.
    """

    position: float
    """Its position along the line."""
    position_uncertainty: float
    depth: float
    """The depth of its top."""
    depth_uncertainty: float
    velocity: float
    """The velocity of the ground above it, in m/s."""
    velocity_uncertainty: float
    permittivity: float
    """The relative permittivity that gives that velocity."""
    time: float
    """The time of the hyperbola's apex, in seconds after the first sample."""
    warnings: list[str]
    """Sentences that say why the fit may be wrong."""
    _curve: list[float] = field(repr=False)


@dataclass(frozen=True)
class Traces:
    """A result as `_core` reads it."""

    title: str
    precision: str
    dt: float
    shape: tuple[int, ...]
    components: list[tuple[str, Floats | None]]
    sources: NDArray[np.float64]
    receivers: NDArray[np.float64]
    instrument: dict[str, Any] | None
    scene: _core.Scene | None


class Result:
    """The traces of a survey, from `Scene.run` or `open`.

    The samples are raw, with no gain, filter or time-zero correction. `traces` is the main component, and
    ``result["Hx"]`` is another. Making one directly lets you plot, process and save the traces of `simulate`.

    Args:
        traces: The samples, as ``[shot, receiver, sample]``.
        dt: The time between two samples, in seconds.
        sources: Their x and y, as ``[shot, 2]`` or ``[shot, source, 2]``, if they are known.
        receivers: Their x and y, as ``[shot, receiver, 2]`` or ``[receiver, 2]``, if they are known.
        component: The component that the traces are of.
        title: Any text.
    """

    dt: float
    """The time between two samples, in seconds."""
    sources: NDArray[np.float64]
    """The sources' x and y in metres, as ``[shot, source, 2]``. They are NaN if they are not known."""
    receivers: NDArray[np.float64]
    """The receivers' x and y in metres, as ``[shot, receiver, 2]``. They are NaN if they are not known."""
    component: str
    """The component in `traces`: the one of E that the first source drives, or else the strongest."""
    title: str
    scene: "Scene | None" = None
    """The scene that was run, if the traces have one."""

    # The scene's fingerprint when it was run. It shows whether the scene or a file of it has changed since.
    _fingerprint: str | None = None
    _instrument: dict[str, Any] | None = None
    _spacing: float | None = None
    _path: Path | None = None

    def __init__(
        self,
        traces: ArrayLike,
        dt: float,
        sources: ArrayLike | None = None,
        receivers: ArrayLike | None = None,
        *,
        component: str = "Ez",
        title: str = "",
    ) -> None:
        values = _checks.reals("traces", traces)
        if values.ndim != 3 or values.size == 0:
            raise _checks.wrong_shape("traces", values, "[shot, receiver, sample]")
        if component not in _COMPONENTS:
            raise ValueError(f"`component` is {component!r}, but must be one of {', '.join(_COMPONENTS)}")
        shots, count, _ = values.shape
        self.dt = _checks.positive("dt", dt)
        self.component = component
        self.title = title
        # A component that is zero throughout takes no memory until it is asked for.
        self._components: dict[str, Floats | None] = {component: values}

        points = np.full((shots, 2), np.nan) if sources is None else _checks.reals("sources", sources)
        if points.ndim not in (2, 3) or len(points) != shots or points.shape[-1] != 2:
            raise _checks.wrong_shape("sources", points, f"[{shots}, 2] or [{shots}, source, 2]")
        self.sources = np.array(points[:, np.newaxis] if points.ndim == 2 else points, dtype=np.float64)
        points = np.full((count, 2), np.nan) if receivers is None else _checks.reals("receivers", receivers)
        if points.shape not in ((count, 2), (shots, count, 2)):
            raise _checks.wrong_shape("receivers", points, f"[{count}, 2] or [{shots}, {count}, 2]")
        self.receivers = np.array(np.broadcast_to(points, (shots, count, 2)), dtype=np.float64)

    @staticmethod
    def _of(fields: dict[str, Any], scene: "Scene | None" = None, fingerprint: str | None = None) -> "Result":
        """Return the result whose attributes `_core` has given."""
        result = Result.__new__(Result)
        result._components = dict(fields["components"])
        result.component = next(iter(result._components), "Ez")
        if result._components.get(result.component) is None:
            kind = np.float32 if fields["precision"] == "single" else np.float64
            result._components[result.component] = np.zeros(fields["shape"], kind)
        result.dt = fields["dt"]
        result.sources = fields["sources"]
        result.receivers = fields["receivers"]
        result.title = fields["title"]
        result.scene = scene
        result._fingerprint = fingerprint
        result._instrument = fields["instrument"]
        return result

    @staticmethod
    def _join(parts: list["Result"]) -> "Result":
        """Return the shots of several results as one, which has no scene."""
        first = parts[0]
        if len(parts) == 1:
            return first
        for number, part in enumerate(parts):
            own, firsts = ((one.traces.shape, one.sources.shape, one.dt, set(one.components)) for one in (part, first))
            if own != firsts:
                raise ValueError(f"trace {number} differs from trace 0 in its time axis, its antennas or its outputs")
        sources = np.concatenate([part.sources for part in parts])
        receivers = np.concatenate([part.receivers for part in parts])
        joined = {name: np.concatenate([part[name] for part in parts]) for name in first.components}
        main = first.component
        result = Result(joined[main], first.dt, sources, receivers, component=main, title=first.title)
        result._components.update(joined)
        return result

    @property
    def traces(self) -> Floats:
        """The samples of the main component, as ``[shot, receiver, sample]``."""
        return self[self.component]

    @property
    def components(self) -> tuple[str, ...]:
        """The names of the components that were recorded."""
        return tuple(self._components)

    def __getitem__(self, component: str) -> Floats:
        """Return the samples of a component. They are NaN for a receiver that does not record it."""
        if component not in self._components:
            raise KeyError(f"the result has no {component!r}, but has {', '.join(self._components)}")
        values = self._components[component]
        if values is None:
            recorded = next(other for other in self._components.values() if other is not None)
            values = self._components[component] = np.zeros_like(recorded)
        return values

    @property
    def time(self) -> NDArray[np.float64]:
        """The time of each sample, in seconds after the first. H and currents are half a step earlier."""
        return np.arange(self.traces.shape[-1], dtype=np.float64) * self.dt

    @property
    def is_measured(self) -> bool:
        """Whether an instrument recorded the traces."""
        return self._instrument is not None

    @property
    def frequency(self) -> float | None:
        """The antenna's nominal frequency in hertz, if an instrument has stated it."""
        return None if self._instrument is None else self._instrument["frequency"]

    def __repr__(self) -> str:
        shots, receivers, samples = self.traces.shape
        named = f" {self.title!r}" if self.title else ""
        return f"<Result{named} of {self.component}, with shots={shots}, receivers={receivers}, samples={samples}>"

    def to_xarray(self, component: str | None = None) -> "xarray.DataArray":
        """Return one component, by default the main one, with the dimensions ``shot``, ``receiver`` and ``time``.

        Its coordinates include the x and y of the receivers and of the first source.
        """
        need("xarray")
        import xarray

        name = component or self.component
        metres = {"units": "m"}
        coordinates: dict[str, Any] = {"time": ("time", self.time, {"units": "s"})}
        for index, axis in enumerate("xy"):
            coordinates[f"receiver_{axis}"] = (("shot", "receiver"), self.receivers[..., index], metres)
            if self.sources.shape[1]:
                coordinates[f"source_{axis}"] = ("shot", self.sources[:, 0, index], metres)
        attributes = {"units": self._unit(name), "title": self.title, "dt": self.dt}
        return xarray.DataArray(self[name], coordinates, ("shot", "receiver", "time"), name, attributes)

    def save(self, path: FilePath) -> None:
        """Write an HDF5 result in gprMax's layout, with the scene if there is one.

        It replaces an earlier result, but no other kind of file, and never the file that the traces were read from.
        """
        target = output(path, ".h5", ".hdf5", ".out")
        self._ensure_not_own_file(target)
        _core.save_result(self._for_core(self._unchanged_scene(beside=target)), target)

    def show(self) -> None:
        """Open the result in the window, and wait until that is closed."""
        show_file("result.h5", self.save)

    def process(
        self,
        steps: str | Iterable[str] | None = None,
        *,
        receiver: int | None = None,
        shot: int | None = None,
        component: str | None = None,
        velocity: float | None = None,
        progress: Progress = None,
    ) -> Radargram:
        """Return a processed B-scan. The result itself is not changed.

        Args:
            steps: The steps as the command line takes them, such as ``"time-zero,background,gain"``, or a list of them.
                ``"raw"`` is none. The default is ``"time-zero,gain"``, after ``dewow`` for a measured line.
            receiver: Takes every shot as this receiver recorded it. The default is receiver 0, or all the receivers of
                a gather that has one shot.
            shot: Takes this shot as every receiver recorded it, instead.
            component: The default is the main one.
            velocity: The ground's velocity in m/s, for migration and the depth axis. The default is the scene's, or
                else 1e8.
            progress: As for `Scene.run`.
        """
        if steps is None:
            steps = "dewow,time-zero,gain" if self.is_measured else "time-zero,gain"
        choices = {
            "steps": steps if isinstance(steps, str) else ",".join(steps) or "raw",
            "component": component or self.component,
            "receiver": None if receiver is None else _checks.whole("receiver", receiver, 0),
            "shot": None if shot is None else _checks.whole("shot", shot, 0),
            "velocity": velocity,
            "spacing": self._spacing,
        }
        with Run(progress=progress) as run:
            fields = _core.process(run, self._for_core(self._unchanged_scene()), choices)
        return Radargram(title=self.title, **fields)

    def plot(
        self,
        steps: str | Iterable[str] | None = None,
        *,
        receiver: int | None = None,
        shot: int | None = None,
        component: str | None = None,
        ax: "Axes | None" = None,
    ) -> "Axes":
        """Draw the B-scan with matplotlib, or the A-scan if there is only one trace, and return the axes.

        The arguments are those of `process`. An A-scan is drawn raw unless `steps` is given.
        """
        name = component or self.component
        if self.traces.shape[:2] == (1, 1) and steps is None:
            return _plots.ascan(ax, self.time, self[name][0, 0], f"{name} ({self._unit(name)})", self.title)
        return self.process(steps, receiver=receiver, shot=shot, component=name).plot(ax)

    def fit(
        self,
        near: ArrayLike,
        *,
        radius: float = 0.0,
        reach: float | None = None,
        time_zero: float | None = None,
        height: float | None = None,
    ) -> PipeFit:
        """Fit a hyperbola to the echo of a pipe, and return its position, depth and velocity. The scene is not used.

        Args:
            near: A point near the apex: the x of the antennas' midpoint, and a time on the axis `time`.
            radius: The pipe's radius in metres. If it is left at 0 for a thick pipe, the depth is too great.
            reach: How far to each side of the apex to look, in metres. The default is the depth of the pipe's centre.
            time_zero: When the middle of the pulse leaves the source. By default it is found from the direct wave.
            height: The antennas' height above the ground, in metres. By default they lie on it or just above it.
        """
        known = {"radius": radius, "reach": reach, "time_zero": time_zero, "height": height, "spacing": self._spacing}
        pipe = PipeFit(**_core.fit(self._for_core(), _checks.point("near", near), known))
        warn(pipe.warnings)
        return pipe

    def velocities(self, time_zero: float | None = None) -> Velocities:
        """Find the direct waves and the reflections of a CMP or WARR gather by their semblance."""
        air, ground, reflections, found_zero, warnings = _core.analyse_velocities(self._for_core(), time_zero)
        warn(warnings)
        air_wave, ground_wave = (None if values is None else Arrival(*values) for values in (air, ground))
        return Velocities(air_wave, ground_wave, [Arrival(*values) for values in reflections], found_zero)

    def model(
        self,
        pipes: Iterable[PipeFit] = (),
        *,
        velocity: float | None = None,
        section: ArrayLike | None = None,
        measured_pulse: bool = False,
    ) -> "Scene":
        """Return a scene whose survey has this line's length, spacing, frequency, offset and time window.

        Args:
            pipes: Each of these, from `fit`, becomes a metal pipe.
            velocity: The ground's velocity in m/s. The default is the median of the pipes', or else 1e8.
            section: The two ends of the part of the line to model, in metres. The default is all of it.
            measured_pulse: Whether to take the pulse from the direct wave. Otherwise it is a Ricker pulse.
        """
        from ._scene import Scene

        contents = {
            "curves": [pipe._curve for pipe in pipes],
            "velocity": velocity,
            "section": None if section is None else _checks.point("section", section),
            "measured_pulse": bool(measured_pulse),
            "spacing": self._spacing,
        }
        settings, _ = _core.model(self._for_core(), contents)
        return Scene._of(settings, Path.cwd())

    def _ensure_not_own_file(self, target: Path) -> None:
        if self._path is not None and self._path.exists() and target.exists() and target.samefile(self._path):
            raise ValueError(f"{target} is the file that the traces were read from, and will not be overwritten")

    def _unit(self, component: str) -> str:
        return "counts" if self.is_measured else _UNITS[component[0]]

    def _unchanged_scene(self, beside: Path | None = None) -> _core.Scene | None:
        """Return the scene, if it still gives these traces."""
        if self.scene is None:
            return None
        try:
            compiled = self.scene._compile()
        except _core.SceneError:
            compiled = None
        if compiled is not None and compiled.fingerprint() == self._fingerprint:
            return compiled if beside is None else self.scene._compile(beside)
        warn(["the result's scene, or a file that it names, has changed since the run, so the scene is left out"])
        return None

    def _for_core(self, scene: _core.Scene | None = None) -> Traces:
        return Traces(
            title=self.title,
            precision="single" if self.traces.dtype == np.float32 else "double",
            dt=self.dt,
            shape=self.traces.shape,
            components=[
                (name, None if values is None else np.require(values, requirements=["C", "A"]))
                for name, values in self._components.items()
            ],
            sources=np.array(self.sources, np.float64, order="C"),
            receivers=np.array(self.receivers, np.float64, order="C"),
            instrument=self._instrument,
            scene=scene,
        )
