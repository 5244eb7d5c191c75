"""The methods that put materials, shapes and antennas into a scene."""

import math
import secrets
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _checks
from ._arrays import Maps

# A table of a scene file. The manual's page on scene files lists the keys of each.
Table: TypeAlias = dict[str, Any]

# The name of the waveform that the survey methods define.
_PULSE = "pulse"


class SceneBuilder:
    """A scene as the keys of its TOML file. Each ``add_`` method returns the table that it adds, for later changes."""

    settings: Table
    """The whole scene as nested dictionaries and lists, with the keys of a scene file. It may be changed freely."""
    folder: Path
    """The folder from which relative file names in `settings` are looked for."""

    @property
    def domain(self) -> Table:
        """The table ``[domain]``, with ``size``, ``cell``, ``time_window`` and ``mode``."""
        return self._table("domain")

    @property
    def materials(self) -> dict[str, Table]:
        """Each material's table, by its name."""
        return self._table("materials")

    @property
    def waveforms(self) -> dict[str, Table]:
        """Each waveform's table, by its name."""
        return self._table("waveforms")

    @property
    def survey(self) -> Table:
        """The table ``[survey]``, with ``traces`` and the antennas' steps."""
        return self._table("survey")

    @property
    def shapes(self) -> list[Table]:
        """The shapes, in the order in which they are painted."""
        return self._list("shapes")

    @property
    def sources(self) -> list[Table]:
        """The sources, which all fire in every shot."""
        return self._list("sources")

    @property
    def receivers(self) -> list[Table]:
        """The receivers and the arrays of receivers."""
        return self._list("receivers")

    def add_material(self, name: str, permittivity: float = 1.0, conductivity: float = 0.0, **keys: object) -> Table:
        """Define a material, or replace the one of this name. ``"free_space"`` and ``"pec"``, for metal, exist already.

        Args:
            name: What shapes call it.
            permittivity: The relative permittivity, at least 1.
            conductivity: In S/m. ``inf`` is metal.
            **keys: Any other keys of a material, such as ``debye=[{"strength": 2, "relaxation_time": 1e-9}]``.
        """
        if _checks.number("permittivity", permittivity) < 1:
            raise ValueError(f"`permittivity` is {permittivity}, but must be at least 1")
        if conductivity != np.inf and _checks.number("conductivity", conductivity) < 0:
            raise ValueError(f"`conductivity` is {conductivity}, but must be zero or more")
        self.materials[name] = table(permittivity=permittivity, conductivity=conductivity, **keys)
        return self.materials[name]

    def add_shape(self, type: str, **keys: object) -> Table:
        """Paint a shape of any type over the earlier ones. Write the key ``from`` as ``from_``."""
        shape = table(type=type, **keys)
        if type == "fractal_box":
            # Without a seed of its own, the ground would differ in each use of the scene.
            for random in (shape, *shape.get("surfaces", [])):
                random.setdefault("seed", secrets.randbits(31))
        self.shapes.append(shape)
        return shape

    def add_layer(self, material: str, top: float | None = None, bottom: float | None = None, **keys: object) -> Table:
        """Paint a layer as wide as the domain, between two heights. By default they are the domain's own."""
        return self.add_shape("layer", material=material, top=top, bottom=bottom, **keys)

    def add_box(self, material: str, lower_left: ArrayLike, upper_right: ArrayLike, **keys: object) -> Table:
        """Paint a rectangle between two corners."""
        low = _checks.point("lower_left", lower_left)
        high = _checks.point("upper_right", upper_right)
        return self.add_shape("box", material=material, from_=low, to=high, **keys)

    def add_circle(self, material: str, centre: ArrayLike, radius: float, **keys: object) -> Table:
        """Paint a pipe or a bar, seen end on."""
        middle = _checks.point("centre", centre)
        radius = _checks.positive("radius", radius)
        return self.add_shape("circle", material=material, centre=middle, radius=radius, **keys)

    def add_polygon(self, material: str, vertices: ArrayLike, **keys: object) -> Table:
        """Paint a polygon, whose vertices are given as ``[vertex, 2]``."""
        points = _checks.finite("vertices", vertices)
        if points.ndim != 2 or points.shape[1] != 2:
            raise _checks.wrong_shape("vertices", points, "[vertex, 2]")
        return self.add_shape("polygon", material=material, vertices=points, **keys)

    def add_map(
        self, permittivity: ArrayLike, conductivity: ArrayLike = 0.0, lower_left: ArrayLike = (0, 0), **keys: object
    ) -> Table:
        """Paint ground that is given cell by cell, as for `simulate`.

        A saved scene or result keeps such a map in a ``.npy`` file beside it. For a map that is in a file already, use
        ``add_shape("map", file=...)``.

        Args:
            permittivity: The relative permittivity as ``[y, x]``, with y up, or one number.
            conductivity: The conductivity in S/m, in either form. ``inf`` is metal.
            lower_left: Where the map's lower left corner goes, in metres.
            **keys: Any other keys of a shape, such as ``name``.
        """
        maps = Maps.of(permittivity, conductivity)
        if maps.has_model_axis:
            raise ValueError("`permittivity` and `conductivity` must be [y, x], since a scene is one model")
        values = np.stack(np.broadcast_arrays(maps.permittivity[0], maps.conductivity[0]))
        if not (np.isfinite(values[0]) & (values[0] >= 1)).all():
            raise ValueError("`permittivity` must be finite and at least 1 in every cell")
        if not (values[1] >= 0).all():
            raise ValueError("`conductivity` must be zero or more in every cell")
        cells = np.round(_checks.finite("size", self.domain["size"]) / _checks.cell_size(self.domain["cell"]))
        if (np.array(maps.cells) > cells).any():
            room = f"[y, x], and no larger than the scene's ({cells[1]:.0f}, {cells[0]:.0f})"
            raise _checks.wrong_shape("permittivity", values[0], room)
        shape = self.add_shape("map", from_=_checks.point("lower_left", lower_left), **keys)
        shape["values"] = values
        return shape

    def add_waveform(self, name: str, frequency: float | None = None, **keys: object) -> Table:
        """Define a Ricker pulse of this centre frequency in hertz, or another kind with ``type=`` or ``values=``."""
        self.waveforms[name] = table(frequency=frequency, **keys)
        return self.waveforms[name]

    def add_source(self, position: ArrayLike, waveform: str, **keys: object) -> Table:
        """Add a source, which is a Hertzian dipole unless ``type=`` is given."""
        self.sources.append(table(position=_checks.point("position", position), waveform=waveform, **keys))
        return self.sources[-1]

    def add_receiver(self, position: ArrayLike, **keys: object) -> Table:
        """Add a receiver or, with ``to=`` and ``step=``, an array of them."""
        self.receivers.append(table(position=_checks.point("position", position), **keys))
        return self.receivers[-1]

    def common_offset(self, start: ArrayLike, *, offset: float, step: float, traces: int, frequency: float) -> None:
        """Replace the antennas with a source and a receiver that move along x together.

        Args:
            start: The source's x and y for the first trace.
            offset: How far the receiver is to the right of the source, in metres.
            step: The move from one trace to the next, in metres.
            traces: The number of traces.
            frequency: The centre frequency of the Ricker pulse, in hertz.
        """
        x, y = _checks.point("start", start)
        receiver = table(position=[x + _checks.number("offset", offset), y])
        self._lay_survey([x, y], receiver, frequency, traces, step=[_checks.number("step", step), 0.0])

    def common_midpoint(
        self, midpoint: ArrayLike, *, offset: float, step: float, traces: int, frequency: float
    ) -> None:
        """Replace the antennas with a source and a receiver that move apart along x, for a CMP gather.

        Args:
            midpoint: The x and y of the point halfway between them.
            offset: The distance between them for the first trace, in metres.
            step: How much that distance grows from one trace to the next. Each antenna moves by half of it.
            traces: The number of traces.
            frequency: The centre frequency of the Ricker pulse, in hertz.
        """
        x, y = _checks.point("midpoint", midpoint)
        half_offset = _checks.number("offset", offset) / 2
        move = _checks.number("step", step) / 2
        receiver = table(position=[x + half_offset, y])
        steps = {"source_step": [-move, 0.0], "receiver_step": [move, 0.0]}
        self._lay_survey([x - half_offset, y], receiver, frequency, traces, **steps)

    def cross_hole(
        self,
        source_x: float,
        receiver_x: float,
        *,
        bottom: float,
        top: float,
        source_step: float,
        receiver_step: float,
        frequency: float,
    ) -> None:
        """Replace the antennas with a source that rises in one borehole, and a string of receivers in another.

        In TE the source lies along the borehole.

        Args:
            source_x: The x of the source's borehole.
            receiver_x: The x of the receivers' borehole.
            bottom: The y of the first shot and of the first receiver.
            top: The y that no antenna goes above.
            source_step: The distance between shots, in metres.
            receiver_step: The distance between receivers, in metres.
            frequency: The centre frequency of the Ricker pulse, in hertz.
        """
        length = _checks.number("top", top) - _checks.number("bottom", bottom)
        if length < 0:
            raise ValueError(f"`top` is {top}, but must not be below `bottom`, since y runs up")
        rise = _checks.positive("source_step", source_step)
        spacing = _checks.positive("receiver_step", receiver_step)
        x = _checks.number("receiver_x", receiver_x)
        string = table(position=[x, bottom], to=[x, top], step=[0.0, spacing])
        # The source rises by whole cells, and halves are rounded down.
        height = _checks.cell_size(self.domain["cell"])[1]
        cells_per_shot = max(math.ceil(rise / height - 0.5), 1)
        shots = int(length / height + 1e-6) // cells_per_shot + 1
        steps = {"source_step": [0.0, rise], "receiver_step": [0.0, 0.0]}
        self._lay_survey([_checks.number("source_x", source_x), bottom], string, frequency, shots, **steps)
        if str(self.domain.get("mode")).upper() == "TE":
            self.sources[0]["axis"] = "y"

    def _lay_survey(
        self, source: list[float], receiver: Table, frequency: float, traces: int, **steps: list[float]
    ) -> None:
        survey = table(traces=_checks.whole("traces", traces), **steps)
        self.add_waveform(_PULSE, _checks.positive("frequency", frequency))
        self.settings["sources"] = [table(position=source, waveform=_PULSE)]
        self.settings["receivers"] = [receiver]
        self.settings["survey"] = survey

    def _table(self, key: str) -> Table:
        found: Table = self.settings.setdefault(key, {})
        return found

    def _list(self, key: str) -> list[Table]:
        found: list[Table] = self.settings.setdefault(key, [])
        return found


def table(**keys: object) -> Table:
    """Return the keys that are not None as a table. A trailing underscore is dropped from a key."""
    return {key.removesuffix("_"): plain(key, value) for key, value in keys.items() if value is not None}


def plain(key: str, value: object) -> object:
    """Return a copy of a key's value that has only the types of TOML. A NaN is refused."""
    if isinstance(value, np.ndarray | np.generic):
        return plain(key, value.tolist())
    if isinstance(value, Mapping):
        return {str(name): plain(str(name), inner) for name, inner in value.items() if inner is not None}
    if isinstance(value, list | tuple):
        return [plain(key, inner) for inner in value]
    if isinstance(value, Path):
        return str(value)
    if not isinstance(value, str | int | float):
        raise ValueError(f"`{key}` is {value!r}, but a scene holds only numbers, text, lists and dictionaries")
    if value != value:
        raise ValueError(f"`{key}` is NaN")
    return value
