"""Functions that print gprMax commands. Blocks import them as `gprMax.input_cmd_funcs`.

Existing models rely on the names, arguments and results that these have in gprMax 3. They rely on
its number formats too, since rounding can move a shape by a cell: a `Coordinate` is printed with
six significant digits, and other numbers are printed in full.

A `rotate90origin` of (x, y) turns an object anticlockwise by 90 degrees about that point.
"""

import sys
from collections import namedtuple
from collections.abc import Iterable, Sequence
from typing import NamedTuple

# gprMax's `import *` also gives `sys` and `namedtuple`, so a model may use them without importing them.
__all__ = [
    "Coordinate",
    "Coordinate_tuple",
    "box",
    "command",
    "cylinder",
    "cylindrical_sector",
    "domain",
    "dx_dy_dz",
    "edge",
    "excitation_file",
    "geometry_objects_read",
    "geometry_view",
    "hertzian_dipole",
    "magnetic_dipole",
    "material",
    "namedtuple",
    "plate",
    "rotate90_edge",
    "rotate90_plate",
    "rotate90_point",
    "rx",
    "rx_steps",
    "snapshot",
    "sphere",
    "src_steps",
    "sys",
    "time_window",
    "transmission_line",
    "triangle",
    "voltage_source",
    "waveform",
]


class Coordinate_tuple(NamedTuple):
    """Three lengths in metres."""

    x: float
    y: float
    z: float


class Coordinate(Coordinate_tuple):
    """A point or a size that prints as three arguments of a command."""

    def __str__(self) -> str:
        return " ".join(format(length, "g") for length in self)


def command(cmd: str, *parameters: object) -> str:
    """Prints any command, leaving out the parameters that are `None`, and returns the line."""
    arguments = " ".join(str(parameter) for parameter in parameters if parameter is not None)
    line = f"#{cmd}: {arguments}"
    print(line)
    return line


def rotate90_point(x: float, y: float, rotate90origin: Sequence[float] = ()) -> tuple[float, float]:
    """Returns the x and y of a turned point."""
    if len(rotate90origin) < 2:
        raise ValueError(f"rotate90origin must be the x and y of a point, but it is {rotate90origin!r}")
    origin_x, origin_y = rotate90origin[:2]
    return origin_x - (y - origin_y), origin_y + (x - origin_x)


def rotate90_edge(
    xs: float, ys: float, xf: float, yf: float, polarisation: str, rotate90origin: Sequence[float]
) -> tuple[float, float, float, float]:
    """Returns the ends of a turned edge, lower end first. `polarisation` is its axis before the turn."""
    if polarisation == "y":
        return rotate90_plate(xs, ys, xf, yf, rotate90origin)
    return rotate90_point(xs, ys, rotate90origin) + rotate90_point(xf, yf, rotate90origin)


def rotate90_plate(
    xs: float, ys: float, xf: float, yf: float, rotate90origin: Sequence[float]
) -> tuple[float, float, float, float]:
    """Returns the lower left and upper right corners of a turned rectangle."""
    # The turn takes the upper left corner to the lower left, and the lower right to the upper right.
    return rotate90_point(xs, yf, rotate90origin) + rotate90_point(xf, ys, rotate90origin)


def _point(x: float, y: float, z: float, origin: Sequence[float]) -> Coordinate:
    """Makes a point, which is turned if there is an origin."""
    if origin:
        x, y = rotate90_point(x, y, origin)
    return Coordinate(x, y, z)


def _corners(lower: Coordinate, upper: Coordinate, origin: Sequence[float]) -> tuple[Coordinate, Coordinate]:
    """Returns the lower and upper corners of a box, which is turned if there is an origin."""
    if not origin:
        return lower, upper
    left, bottom, right, top = rotate90_plate(lower.x, lower.y, upper.x, upper.y, origin)
    return Coordinate(left, bottom, lower.z), Coordinate(right, top, upper.z)


def _antenna_position(
    polarisation: str | None, position: Coordinate, dxdy: Sequence[float] | None, origin: Sequence[float]
) -> Coordinate:
    """Returns the lower end of the cell edge that an antenna lies on, which is turned if there is an origin."""
    if not origin:
        return position
    if polarisation == "x":
        return _point(position.x, position.y, position.z, origin)
    if polarisation != "y":
        raise ValueError(f"rotate90origin needs a polarisation of 'x' or 'y', but it is {polarisation!r}")
    if dxdy is None:
        raise ValueError("rotate90origin needs the cell size, dxdy=(dx, dy), to turn an antenna that lies along y")
    # The upper end of an edge along y becomes the lower end of an edge along x.
    return _point(position.x, position.y + dxdy[1], position.z, origin)


def _source(
    name: str,
    polarisation: str,
    position: Coordinate,
    parameters: Sequence[object],
    dxdy: Sequence[float] | None,
    origin: Sequence[float],
) -> Coordinate:
    """Prints a source of any kind, and returns its position."""
    position = _antenna_position(polarisation, position, dxdy, origin)
    if origin:
        polarisation = "y" if polarisation == "x" else "x"
    command(name, polarisation, position, *parameters)
    return position


def _print_coordinate(name: str, coordinate: Coordinate, *parameters: object) -> Coordinate:
    """Prints a command that begins with one coordinate, and returns the coordinate."""
    command(name, coordinate, *parameters)
    return coordinate


def domain(x: float, y: float, z: float) -> Coordinate:
    """Prints `#domain`, and returns the size."""
    return _print_coordinate("domain", Coordinate(x, y, z))


def dx_dy_dz(x: float, y: float, z: float) -> Coordinate:
    """Prints `#dx_dy_dz`, and returns the cell size."""
    return _print_coordinate("dx_dy_dz", Coordinate(x, y, z))


def time_window(time_window: float) -> float:
    """Prints `#time_window`, and returns its argument."""
    command("time_window", time_window)
    return time_window


def material(permittivity: float, conductivity: float, permeability: float, magconductivity: float, name: str) -> None:
    """Prints `#material`."""
    command("material", permittivity, conductivity, permeability, magconductivity, name)


def geometry_view(
    xs: float,
    ys: float,
    zs: float,
    xf: float,
    yf: float,
    zf: float,
    dx: float,
    dy: float,
    dz: float,
    filename: str,
    type: str = "n",
) -> tuple[Coordinate, Coordinate, Coordinate]:
    """Prints `#geometry_view`, and returns its two corners and its spacing."""
    region = Coordinate(xs, ys, zs), Coordinate(xf, yf, zf), Coordinate(dx, dy, dz)
    command("geometry_view", *region, filename, type)
    return region


def snapshot(
    xs: float,
    ys: float,
    zs: float,
    xf: float,
    yf: float,
    zf: float,
    dx: float,
    dy: float,
    dz: float,
    time: float | str,
    filename: str,
) -> tuple[Coordinate, Coordinate, Coordinate]:
    """Prints `#snapshot`, and returns its two corners and its spacing.

    A time with a point or an exponent is rounded to six digits. Any other time counts steps.
    """
    region = Coordinate(xs, ys, zs), Coordinate(xf, yf, zf), Coordinate(dx, dy, dz)
    counts_steps = set(str(time)).isdisjoint(".e")
    when = int(time) if counts_steps else format(float(time), "g")
    command("snapshot", *region, when, filename)
    return region


def edge(
    xs: float,
    ys: float,
    zs: float,
    xf: float,
    yf: float,
    zf: float,
    material: str,
    rotate90origin: Sequence[float] = (),
) -> tuple[Coordinate, Coordinate]:
    """Prints `#edge`, and returns its ends."""
    if xs == xf:
        ends = _corners(Coordinate(xs, ys, zs), Coordinate(xf, yf, zf), rotate90origin)
    else:
        ends = _point(xs, ys, zs, rotate90origin), _point(xf, yf, zf, rotate90origin)
    command("edge", *ends, material)
    return ends


def plate(
    xs: float,
    ys: float,
    zs: float,
    xf: float,
    yf: float,
    zf: float,
    material: str,
    rotate90origin: Sequence[float] = (),
) -> tuple[Coordinate, Coordinate]:
    """Prints `#plate`, and returns its corners."""
    corners = _corners(Coordinate(xs, ys, zs), Coordinate(xf, yf, zf), rotate90origin)
    command("plate", *corners, material)
    return corners


def triangle(
    x1: float,
    y1: float,
    z1: float,
    x2: float,
    y2: float,
    z2: float,
    x3: float,
    y3: float,
    z3: float,
    thickness: float,
    material: str,
    averaging: str = "",
    rotate90origin: Sequence[float] = (),
) -> tuple[Coordinate, Coordinate, Coordinate]:
    """Prints `#triangle`, and returns its vertices."""
    vertices = (
        _point(x1, y1, z1, rotate90origin),
        _point(x2, y2, z2, rotate90origin),
        _point(x3, y3, z3, rotate90origin),
    )
    command("triangle", *vertices, thickness, material, averaging)
    return vertices


def box(
    xs: float,
    ys: float,
    zs: float,
    xf: float,
    yf: float,
    zf: float,
    material: str,
    averaging: str = "",
    rotate90origin: Sequence[float] = (),
) -> tuple[Coordinate, Coordinate]:
    """Prints `#box`, and returns its corners."""
    corners = _corners(Coordinate(xs, ys, zs), Coordinate(xf, yf, zf), rotate90origin)
    command("box", *corners, material, averaging)
    return corners


def sphere(x: float, y: float, z: float, radius: float, material: str, averaging: str = "") -> Coordinate:
    """Prints `#sphere`, and returns its centre."""
    return _print_coordinate("sphere", Coordinate(x, y, z), radius, material, averaging)


def cylinder(
    x1: float,
    y1: float,
    z1: float,
    x2: float,
    y2: float,
    z2: float,
    radius: float,
    material: str,
    averaging: str = "",
    rotate90origin: Sequence[float] = (),
) -> tuple[Coordinate, Coordinate]:
    """Prints `#cylinder`, and returns the ends of its axis."""
    ends = _point(x1, y1, z1, rotate90origin), _point(x2, y2, z2, rotate90origin)
    command("cylinder", *ends, radius, material, averaging)
    return ends


def cylindrical_sector(
    axis: str,
    ctr1: float,
    ctr2: float,
    t1: float,
    t2: float,
    radius: float,
    startingangle: float,
    sweptangle: float,
    material: str,
    averaging: str = "",
) -> None:
    """Prints `#cylindrical_sector`."""
    command("cylindrical_sector", axis, ctr1, ctr2, t1, t2, radius, startingangle, sweptangle, material, averaging)


def geometry_objects_read(x: float, y: float, z: float, file1: str, file2: str) -> Coordinate:
    """Prints `#geometry_objects_read` for the cells in `file1` and the materials in `file2`, and returns the corner."""
    return _print_coordinate("geometry_objects_read", Coordinate(x, y, z), file1, file2)


def excitation_file(file1: str) -> str:
    """Prints `#excitation_file`, and returns the file's name."""
    command("excitation_file", file1)
    return file1


def waveform(shape: str, amplitude: float, frequency: float, identifier: str) -> str:
    """Prints `#waveform`, and returns its name."""
    command("waveform", shape, amplitude, frequency, identifier)
    return identifier


def hertzian_dipole(
    polarisation: str,
    f1: float,
    f2: float,
    f3: float,
    identifier: str,
    t0: float | None = None,
    t_remove: float | None = None,
    dxdy: Sequence[float] | None = None,
    rotate90origin: Sequence[float] = (),
) -> Coordinate:
    """Prints `#hertzian_dipole`, and returns its position."""
    parameters = identifier, t0, t_remove
    return _source("hertzian_dipole", polarisation, Coordinate(f1, f2, f3), parameters, dxdy, rotate90origin)


def magnetic_dipole(
    polarisation: str,
    f1: float,
    f2: float,
    f3: float,
    identifier: str,
    t0: float | None = None,
    t_remove: float | None = None,
    dxdy: Sequence[float] | None = None,
    rotate90origin: Sequence[float] = (),
) -> Coordinate:
    """Prints `#magnetic_dipole`, and returns its position."""
    parameters = identifier, t0, t_remove
    return _source("magnetic_dipole", polarisation, Coordinate(f1, f2, f3), parameters, dxdy, rotate90origin)


def voltage_source(
    polarisation: str,
    f1: float,
    f2: float,
    f3: float,
    resistance: float,
    identifier: str,
    t0: float | None = None,
    t_remove: float | None = None,
    dxdy: Sequence[float] | None = None,
    rotate90origin: Sequence[float] = (),
) -> Coordinate:
    """Prints `#voltage_source`, and returns its position."""
    parameters = resistance, identifier, t0, t_remove
    return _source("voltage_source", polarisation, Coordinate(f1, f2, f3), parameters, dxdy, rotate90origin)


def transmission_line(
    polarisation: str,
    f1: float,
    f2: float,
    f3: float,
    resistance: float,
    identifier: str,
    t0: float | None = None,
    t_remove: float | None = None,
    dxdy: Sequence[float] | None = None,
    rotate90origin: Sequence[float] = (),
) -> Coordinate:
    """Prints `#transmission_line`, and returns its position."""
    parameters = resistance, identifier, t0, t_remove
    return _source("transmission_line", polarisation, Coordinate(f1, f2, f3), parameters, dxdy, rotate90origin)


def rx(
    x: float,
    y: float,
    z: float,
    identifier: str | None = None,
    to_save: Iterable[str] | None = None,
    polarisation: str | None = None,
    dxdy: Sequence[float] | None = None,
    rotate90origin: Sequence[float] = (),
) -> Coordinate:
    """Prints `#rx`, and returns its position. `to_save` is a list of components, or one string of them."""
    position = _antenna_position(polarisation, Coordinate(x, y, z), dxdy, rotate90origin)
    if to_save is None:
        components = ""
    elif isinstance(to_save, str):
        components = to_save
    else:
        # gprMax 3 joins the list without spaces, and then refuses the command that it has printed.
        components = " ".join(to_save)
    return _print_coordinate("rx", position, identifier, components)


def src_steps(dx: float = 0, dy: float = 0, dz: float = 0) -> Coordinate:
    """Prints `#src_steps`, and returns the step."""
    return _print_coordinate("src_steps", Coordinate(dx, dy, dz))


def rx_steps(dx: float = 0, dy: float = 0, dz: float = 0) -> Coordinate:
    """Prints `#rx_steps`, and returns the step."""
    return _print_coordinate("rx_steps", Coordinate(dx, dy, dz))
