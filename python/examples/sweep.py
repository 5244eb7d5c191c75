"""A parameter sweep: how the water in a soil delays and weakens the echo of a pipe.

It prints a table, and draws the traces in sweep.png.
"""

import numpy as np
from matplotlib import pyplot

import groundwave as gw

FREQUENCY = 500e6
SURFACE = 0.8
DEPTH = 0.4
RADIUS = 0.05
WATER_CONTENTS = [0.05, 0.10, 0.15, 0.20, 0.25, 0.30]


def permittivity_of(water: float) -> float:
    """Return a soil's relative permittivity from its water content by volume, by Topp's equation."""
    return 3.03 + 9.3 * water + 146 * water**2 - 76.7 * water**3


def scene_of(water: float, *, has_pipe: bool) -> gw.Scene:
    scene = gw.Scene(size=(1.0, 0.95), cell=0.005, time_window=18e-9)
    scene.add_material("soil", permittivity_of(water), conductivity=0.05 * water)
    scene.add_layer("soil", top=SURFACE)
    if has_pipe:
        scene.add_circle("pec", centre=(0.5, SURFACE - DEPTH - RADIUS), radius=RADIUS)
    scene.common_offset((0.48, SURFACE), offset=0.04, step=0, traces=1, frequency=FREQUENCY)
    return scene


def main() -> None:
    # Scenes of one size share batches, so one call is faster than a run for each.
    with_pipe = gw.run_many(scene_of(water, has_pipe=True) for water in WATER_CONTENTS)
    without = gw.run_many(scene_of(water, has_pipe=False) for water in WATER_CONTENTS)

    figure, ax = pyplot.subplots(figsize=(7, 3.5), layout="constrained")
    print("water  echo (ns)  ray theory (ns)  peak (V/m)")
    for water, result, bare in zip(WATER_CONTENTS, with_pipe, without, strict=True):
        echo = (result.traces - bare.traces)[0, 0]
        # The middle of a Ricker pulse leaves the source √2 / f after the start.
        nanoseconds = (result.time - np.sqrt(2) / FREQUENCY) * 1e9
        arrival = np.average(nanoseconds, weights=echo**2)
        expected = 2 * DEPTH * np.sqrt(permittivity_of(water)) / 0.2998
        print(f"{water:5.2f}  {arrival:9.2f}  {expected:15.2f}  {np.abs(echo).max():10.1f}")
        ax.plot(nanoseconds, echo, label=f"{water:.0%}")
    ax.set(xlim=(2, 15), xlabel="Time after time zero (ns)", ylabel="Echo of the pipe (V/m)")
    figure.legend(title="Water content", loc="outside right upper")
    figure.savefig("sweep.png")


if __name__ == "__main__":
    main()
