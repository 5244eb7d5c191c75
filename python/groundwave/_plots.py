"""Pictures by matplotlib. Each function draws on the given axes or on new ones, and returns them."""

from typing import TYPE_CHECKING

import numpy as np

from ._checks import Floats
from ._extras import need

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_NANOSECONDS = 1e9
# The grey scale ends at this percentile of the magnitudes, so that a few strong samples do not hide the rest.
_CLIP_PERCENTILE = 99.5
# A cell that conducts at least this well, in S/m, is drawn as metal.
_METAL_CONDUCTIVITY = 1e3


def ascan(ax: "Axes | None", time: Floats, values: Floats, label: str, title: str) -> "Axes":
    """Draw one trace against time."""
    ax = _titled(ax, title)
    ax.plot(time * _NANOSECONDS, values)
    ax.set(xlabel="Time (ns)", ylabel=label)
    return ax


def bscan(ax: "Axes | None", places: Floats, time: Floats, values: Floats, label: str, title: str) -> "Axes":
    """Draw traces side by side in grey, with time running down."""
    ax = _titled(ax, title)
    limit = float(np.percentile(np.abs(values), _CLIP_PERCENTILE) or np.abs(values).max() or 1)
    order = np.argsort(places, kind="stable")
    times = _edges(time * _NANOSECONDS)
    ax.pcolorfast(_edges(places[order]), times, values[order].T, cmap="gray", vmin=-limit, vmax=limit)
    ax.set(xlabel=label, ylabel="Time after time zero (ns)", ylim=(times[-1], times[0]))
    return ax


def ground(
    ax: "Axes | None", permittivity: Floats, conductivity: Floats, cell: tuple[float, float], title: str
) -> "Axes":
    """Draw the permittivity of each cell, with metal in black."""
    ax = _titled(ax, title)
    from matplotlib import colormaps

    rows, columns = permittivity.shape
    image = ax.imshow(
        np.ma.masked_where(conductivity >= _METAL_CONDUCTIVITY, permittivity),
        origin="lower",
        extent=(0, columns * cell[0], 0, rows * cell[1]),
        cmap=colormaps["YlOrBr"].with_extremes(bad="black"),
        vmin=1,
    )
    ax.figure.colorbar(image, cax=ax.inset_axes((1.02, 0, 0.03, 1)), label="Relative permittivity")
    ax.set(xlabel="x (m)", ylabel="y (m)")
    return ax


def _titled(ax: "Axes | None", title: str) -> "Axes":
    if ax is None:
        need("matplotlib")
        from matplotlib import pyplot

        _, ax = pyplot.subplots(layout="constrained")
    # Otherwise matplotlib would read a title with two dollar signs as a formula.
    ax.set_title(title, parse_math=False)
    return ax


def _edges(centres: Floats) -> Floats:
    """Return the edges of cells that have these centres, which must rise."""
    if len(centres) == 1:
        return np.array([centres[0] - 0.5, centres[0] + 0.5])
    beyond = np.concatenate([[2 * centres[0] - centres[1]], centres, [2 * centres[-1] - centres[-2]]])
    return np.asarray((beyond[:-1] + beyond[1:]) / 2)
