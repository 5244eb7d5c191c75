"""A scene: the ground, the antennas and the survey."""

import copy
import hashlib
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from . import _checks, _core, _plots
from ._builder import SceneBuilder, Table, plain, table
from ._checks import Floats
from ._paths import FilePath, output
from ._result import Result
from ._running import Progress, Run, warn
from ._stepping import Diffusion, Simulation
from ._window import show_file

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# The newest version of the format. A scene is saved in the oldest that can hold it.
_FORMAT_VERSION = 2


class Scene(SceneBuilder):
    """The ground, the antennas and the survey.

    `load` reads a scene, and this class starts an empty one. Either can be changed with the ``add_`` methods, or
    directly, as in ``scene.materials["sand"]["permittivity"] = 6``. It is checked whenever it is used, and a mistake
    is then a `SceneError`.

    Args:
        size: The width and the height in metres, which include the absorbing layer of ten cells.
        cell: The cell size in metres, or a cell's width and height.
        time_window: The length of a trace, in seconds.
        samples: The number of time steps, in place of `time_window`.
        mode: ``"TM"`` or ``"TE"``.
        title: Any text.
        **domain: Any other keys of ``[domain]``, such as ``stability_factor``.
    """

    def __init__(
        self,
        size: ArrayLike,
        cell: ArrayLike,
        time_window: float | None = None,
        *,
        samples: int | None = None,
        mode: str = "TM",
        title: str = "",
        **domain: object,
    ) -> None:
        extent = _checks.point("size", size)
        keys = table(size=extent, cell=_checks.cell_size(cell), time_window=time_window, samples=samples, mode=mode)
        self.settings = table(version=_FORMAT_VERSION, title=title, domain=keys | table(**domain))
        self.folder = Path.cwd()

    @classmethod
    def from_toml(cls, text: str) -> "Scene":
        """Read the text of a scene file. Files that it names are looked for from the working directory."""
        settings, warnings = _core.read_toml(text, Path.cwd())
        warn(warnings)
        return Scene._of(settings, Path.cwd())

    @staticmethod
    def _of(settings: Table, folder: Path) -> "Scene":
        scene = Scene.__new__(Scene)
        scene.settings = settings
        scene.folder = folder
        return scene

    def copy(self) -> "Scene":
        """Return a scene that can be changed without changing this one."""
        return copy.deepcopy(self)

    def __repr__(self) -> str:
        title = self.settings.get("title")
        named = f" {title!r}" if title else ""
        return f"<Scene{named} of size {self.domain.get('size')} m, with {len(self.shapes)} shapes>"

    @property
    def shape(self) -> tuple[int, int]:
        """The rows and the columns of cells, which is the shape of a map."""
        columns, rows = self._compile().cells
        return rows, columns

    @property
    def cell(self) -> tuple[float, float]:
        """The width and the height of a cell, in metres."""
        return _checks.cell_size(self.domain["cell"])

    @property
    def dt(self) -> float:
        """The time step, in seconds."""
        return self._compile().time_step

    @property
    def samples(self) -> int:
        """The number of samples in a trace."""
        return self._compile().samples

    def check(self) -> list[str]:
        """Return the warnings that a run would give. A scene that cannot be run raises a `SceneError`."""
        warnings = (warning for part in self._for_traces(None) for warning in part._compile().check())
        return list(dict.fromkeys(f"{message}; {advice}" if advice else message for message, advice in warnings))

    def arrays(self) -> tuple[Floats, Floats]:
        """Return the relative permittivity and the conductivity in S/m of each cell, as ``[y, x]`` with y up.

        A perfect conductor has a conductivity of ``inf``. A material with poles has the values that it shows at the
        pulse's centre frequency. Magnetism, anisotropy and plates are left out.
        """
        permittivity, conductivity = self._compile().arrays()
        return permittivity, conductivity

    def run(
        self,
        traces: int | None = None,
        *,
        device: str = "auto",
        kernel: str = "auto",
        precision: str = "single",
        progress: Progress = None,
    ) -> Result:
        """Compute the survey. Each trace is one shot, and the antennas move by the survey's steps between shots.

        Args:
            traces: The number of traces. The default is the scene's own.
            device: ``"auto"``, ``"cpu"``, ``"cuda"``, ``"cuda:N"``, ``"wgpu"`` or ``"wgpu:N"``.
            kernel: ``"auto"``, ``"naive"``, ``"shared"``, ``"fused"``, ``"blocked"`` or ``"resident"``.
            precision: ``"single"`` or ``"double"``.
            progress: Whether to show a bar, or a function that is called with the fraction that is done. By default a
                long call shows a bar in a terminal or a notebook.
        """
        return run_many([self], traces, device=device, kernel=kernel, precision=precision, progress=progress)[0]

    def simulation(
        self, trace: int = 0, *, device: str = "auto", kernel: str = "auto", precision: str = "single"
    ) -> Simulation:
        """Return the shot of one trace at rest, to be advanced step by step. The keywords are those of `run`."""
        number = _checks.whole("trace", trace, 0)
        run = Run(device, kernel, precision)
        parts = self._for_traces(None)
        if len(parts) == 1:
            return Simulation(parts[0]._compile(), number, run)
        if number >= len(parts):
            raise ValueError(f"`trace` is {number}, but the model was loaded with {len(parts)} traces")
        return Simulation(parts[number]._compile(), 0, run)

    def diffusion(self, *, device: str = "auto", kernel: str = "auto", precision: str = "single") -> Diffusion:
        """Return the diffusion that the table ``settings["diffusion"]`` describes, in its initial state."""
        return Diffusion(self._compile(), Run(device, kernel, precision))

    def to_toml(self) -> str:
        """Return the text of the scene's file. A scene that holds a map from `add_map` must be saved instead."""
        if any(_holds_values(shape) for shape in self.shapes):
            raise ValueError("the scene holds a map that is in no file: use `save`, which writes one beside the scene")
        return self._compile_whole().to_toml()

    def save(self, path: FilePath) -> None:
        """Write the scene as a TOML file, which the `groundwave` program and the window can open."""
        target = output(path, ".toml")
        self._compile_whole(beside=target).save(target)

    def show(self) -> None:
        """Open the scene in the window, and wait until that is closed. Changes made there do not come back."""
        show_file("scene.toml", self.save)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the permittivity of each cell with matplotlib, with metal in black, and return the axes."""
        return _plots.ground(ax, *self.arrays(), self.cell, self.settings.get("title", ""))

    def _for_traces(self, traces: int | None) -> list["Scene"]:
        """Return copies whose surveys, one after another, are this scene's survey of so many traces."""
        scene = Scene._of(copy.deepcopy(self.settings), self.folder)
        if traces is not None:
            scene.survey["traces"] = traces
        return [scene]

    def _compile_whole(self, beside: Path | None = None) -> _core.Scene:
        """Compile a scene that must be one model for all its traces."""
        parts = self._for_traces(None)
        if len(parts) > 1:
            raise ValueError("the #python blocks give each trace a model of its own, so they are not one scene")
        return parts[0]._compile(beside)

    def _compile(self, beside: Path | None = None) -> _core.Scene:
        """Read and check the settings. Maps from `add_map` are written beside a file, or else only for the moment."""
        if not any(_holds_values(shape) for shape in self.shapes):
            return _core.Scene(plain("settings", self.settings), self.folder)
        with tempfile.TemporaryDirectory() as temporary:
            compiled = self._compile_with_maps_beside(Path(temporary, "scene"))
        # The scene has proved sound, so no file is left behind for one that is not.
        return compiled if beside is None else self._compile_with_maps_beside(beside)

    def _compile_with_maps_beside(self, beside: Path) -> _core.Scene:
        shapes = [_with_map_file(shape, beside) if _holds_values(shape) else shape for shape in self.shapes]
        return _core.Scene(plain("settings", self.settings | {"shapes": shapes}), self.folder)


def _holds_values(shape: Table) -> bool:
    return shape.get("type") == "map" and "values" in shape


def _with_map_file(shape: Table, beside: Path) -> Table:
    """Write a shape's values to a file, and return the shape that names it."""
    values = np.ascontiguousarray(shape["values"])
    # The name depends on the values, so a file that an earlier scene or result needs is never changed.
    digest = hashlib.sha256(repr(values.shape).encode() + values.tobytes()).hexdigest()[:8]
    path = beside.with_name(f"{beside.stem}-map-{digest}.npy")
    np.save(path, values)
    return {key: value for key, value in shape.items() if key != "values"} | {"file": path}


def run_many(
    scenes: Iterable[Scene],
    traces: int | None = None,
    *,
    device: str = "auto",
    kernel: str = "auto",
    precision: str = "single",
    progress: Progress = None,
) -> list[Result]:
    """Compute the survey of each scene, as `Scene.run` does, and return the results in the same order.

    Scenes that have the same grid and time window share batches, which on a GPU is much faster than a run for each.
    Each scene is copied as it comes, so a generator may change one scene and yield it again.
    """
    count = None if traces is None else _checks.whole("traces", traces)
    parts = []
    for number, scene in enumerate(scenes):
        if not isinstance(scene, Scene):
            raise ValueError(f"`scenes` must hold only scenes, but has a {type(scene).__name__}")
        if scene.settings.get("snapshots") or scene.settings.get("views"):
            warn(
                ["the scene's snapshots and views are written only by the program; `Scene.simulation` gives snapshots"]
            )
        try:
            parts.append([(part, part._compile()) for part in scene._for_traces(count)])
        except _core.SceneError as error:
            raise _core.SceneError(f"scene {number} of `scenes`: {error}" if number else str(error)) from None
    with Run(device, kernel, precision, progress) as run:
        computed = iter(_core.scan(run, [compiled for own in parts for _, compiled in own]))
    return [
        Result._join([Result._of(next(computed), part, compiled.fingerprint()) for part, compiled in own])
        for own in parts
    ]
