"""A processed B-scan."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from . import _plots

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False)
class Radargram:
    """Processed traces side by side, with their axes. `Result.process` makes one."""

    values: NDArray[np.float64] = field(repr=False)
    """The values, as ``[trace, sample]``."""
    time: NDArray[np.float64] = field(repr=False)
    """Each sample's time in seconds after time zero, which is when the middle of the pulse leaves the source."""
    depth: NDArray[np.float64] | None = field(repr=False)
    """Each sample's depth in metres. It is None for a gather or a borehole, in which a time has no one depth."""
    places: NDArray[np.float64] = field(repr=False)
    """Where each trace stands on the horizontal axis."""
    axis: str
    """What `places` measures: ``"position"``, ``"offset"`` or ``"height"`` in metres, or the ``"trace"`` from 1."""
    steps: str
    """The steps that were applied, with the values that they used."""
    velocity: float
    """The ground's velocity that migration and `depth` assume, in m/s."""
    title: str

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw it with matplotlib, and return the axes."""
        if len(self.values) == 1:
            return _plots.ascan(ax, self.time, self.values[0], "Amplitude", self.title)
        label = "Trace" if self.axis == "trace" else f"{self.axis.capitalize()} (m)"
        return _plots.bscan(ax, self.places, self.time, self.values, label, self.title)
