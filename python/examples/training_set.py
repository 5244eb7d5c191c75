"""A training set: B-scans of a steel bar in uneven concrete, each labelled with where the bar is.

`python training_set.py COUNT` writes bars.h5, and draws its first samples in training_set.png. If it is killed, the
same command goes on from where it was.
"""

import sys
from collections.abc import Iterable, Iterator

import h5py
import numpy as np
from matplotlib import pyplot
from numpy.typing import NDArray

import groundwave as gw

CELL = 0.004
ROWS, COLUMNS = 80, 150
SURFACE = 0.26
SOURCES = np.linspace((0.06, SURFACE), (0.492, SURFACE), 37)
Map = NDArray[np.float64]


def slabs(numbers: Iterable[int]) -> Iterator[tuple[Map, Map, dict[str, float]]]:
    """Yield each slab's permittivity, conductivity and labels. Its number is its seed, so it can be made again."""
    y, x = (np.mgrid[:ROWS, :COLUMNS] + 0.5) * CELL
    for number in numbers:
        random = np.random.default_rng(number)
        concrete = random.uniform(4.5, 8) + random.normal(0, 0.4, x.shape).clip(-1, 1)
        permittivity = np.where(y < SURFACE, concrete, 1)
        conductivity = np.where(y < SURFACE, 0.01, 0)
        position, depth, radius = random.uniform((0.15, 0.04, 0.008), (0.45, 0.15, 0.02))
        conductivity[np.hypot(x - position, SURFACE - depth - radius - y) < radius] = np.inf
        yield permittivity, conductivity, {"position": position, "depth": depth, "radius": radius}


def write(numbers: Iterable[int], path: str) -> int:
    """Simulate the slabs that have these numbers, and return how many there are."""
    return gw.training_set(
        slabs(numbers),
        path,
        store_ground=True,
        cell=CELL,
        wavelet=gw.ricker(1e9, samples=640, dt=gw.time_step(CELL)),
        sources=SOURCES,
        receivers=SOURCES[:, np.newaxis] + (0.04, 0),
    )


def draw(path: str) -> None:
    figure, axes = pyplot.subplots(2, 3, figsize=(9, 4.2), sharex=True, sharey="row", layout="constrained")
    with h5py.File(path) as file:
        print("traces", file["traces"].shape, "labels", list(file["labels"]))
        for model, (above, below) in zip(range(len(file["traces"])), axes.T, strict=False):
            ground = np.ma.masked_where(np.isinf(file["conductivity"][model]), file["permittivity"][model])
            colours = pyplot.colormaps["YlOrBr"].with_extremes(bad="black")
            above.imshow(ground, colours, origin="lower", extent=(0, COLUMNS * CELL, 0, ROWS * CELL), vmin=1, vmax=12)
            result = gw.Result(
                file["traces"][model], file.attrs["dt"], file["sources"][model], file["receivers"][model]
            )
            result.plot("time-zero,background,gain", ax=below)
            above.set_title(f"depth = {file['labels/depth'][model]:.3f} m")
            below.label_outer()
    axes[0, 0].set_ylabel("y (m)")
    figure.savefig("training_set.png")


if __name__ == "__main__":
    write(range(int(sys.argv[1]) if len(sys.argv) > 1 else 12), "bars.h5")
    draw("bars.h5")
