"""A measured line: fit the echo of a pipe, model the line, and draw the two side by side.

`python measured_line.py LINE.DZT X TIME RADIUS` takes a point near the echo's apex, in metres and seconds, and the
pipe's radius in metres. Without arguments it makes a line of its own. It draws measured_line.png.
"""

import subprocess
import sys

import numpy as np
from matplotlib import pyplot

import groundwave as gw

STEPS = "dewow,time-zero,background,gain"


def make_line(path: str) -> None:
    """Write a noisy line as SEG-Y. It crosses a pipe whose top is 0.5 m down, in ground of permittivity 6."""
    scene = gw.Scene(size=(2.6, 1.2), cell=0.008, time_window=22e-9)
    scene.add_material("soil", permittivity=6, conductivity=0.003)
    scene.add_layer("soil", top=1.0)
    scene.add_circle("pec", centre=(1.3, 0.45), radius=0.05)
    scene.common_offset((0.2, 1.0), offset=0.08, step=0.04, traces=54, frequency=500e6)
    result = scene.run()
    noise = np.random.default_rng(0).normal(0, 3, result.traces.shape)
    gw.Result(result.traces + noise, result.dt, result.sources, result.receivers).save("made.h5")
    subprocess.run([sys.executable, "-m", "groundwave", "export", "made.h5", "--process=raw", "-o", path], check=True)


def main(path: str, x: float, time: float, radius: float) -> None:
    line = gw.open(path)
    pipe = line.fit(near=(x, time), radius=radius)
    print(f"position {pipe.position:.3f} m")
    print(f"depth {pipe.depth:.3f} m, give or take {pipe.depth_uncertainty:.3f}")
    print(f"permittivity {pipe.permittivity:.2f}")

    scene = line.model([pipe])
    scene.save("line.toml")
    simulated = scene.run()

    figure, (left, right) = pyplot.subplots(1, 2, figsize=(9, 3.8), sharey=True, layout="constrained")
    line.plot(STEPS, ax=left).set_title("The line")
    simulated.plot(STEPS, ax=right).set_title("Its model")
    right.label_outer()
    figure.savefig("measured_line.png")


if __name__ == "__main__":
    if len(sys.argv) > 1:
        main(sys.argv[1], *map(float, sys.argv[2:]))
    else:
        make_line("line.sgy")
        main("line.sgy", x=1.3, time=11e-9, radius=0.05)
