"""Small scenes and maps for the tests."""

import subprocess
import sys
import textwrap

import numpy as np

import groundwave as gw

CELL = 0.01
FREQUENCY = 400e6
SAMPLES = 320


def pipe_scene(mode="TM", permittivity=5.0, traces=3):
    """A metal pipe and a plastic one under a layer of sand."""
    scene = gw.Scene((0.9, 0.7), CELL, samples=SAMPLES, mode=mode, title="Two pipes")
    scene.add_material("sand", permittivity, 0.002)
    scene.add_material("plastic", 2.6)
    scene.add_layer("sand", top=0.5)
    scene.add_circle("pec", (0.45, 0.38), 0.04)
    scene.add_circle("plastic", (0.3, 0.3), 0.06)
    scene.common_offset((0.3, 0.52), offset=0.1, step=0.05, traces=traces, frequency=FREQUENCY)
    return scene


def random_ground(seed, shape=(56, 70)):
    """A permittivity and a conductivity that differ in every cell, round a block of metal."""
    random = np.random.default_rng(seed)
    permittivity = random.uniform(2, 7, shape)
    conductivity = random.uniform(0, 0.01, shape)
    conductivity[20:24, 30:36] = np.inf
    return permittivity, conductivity


def survey(**changes):
    """The keywords of `simulate` for three shots into two receivers."""
    return {
        "cell": CELL,
        "wavelet": gw.ricker(FREQUENCY, SAMPLES, gw.time_step(CELL)),
        "sources": [[0.15, 0.4], [0.3, 0.35], [0.5, 0.15]],
        "receivers": [[0.2, 0.2], [0.55, 0.42]],
    } | changes


def relative_error(actual, expected):
    assert actual.shape == expected.shape
    assert np.abs(expected).max() > 0
    return np.abs(actual - expected).max() / np.abs(expected).max()


def distance(actual, expected):
    """The relative error in the Euclidean norm."""
    assert actual.shape == expected.shape and np.linalg.norm(expected) > 0
    return np.linalg.norm(actual - expected) / np.linalg.norm(expected)


def run_script(text, *arguments):
    """Run Python code as a file in a process of its own, and return what it prints."""
    with open("script.py", "w", encoding="utf-8") as file:
        file.write(textwrap.dedent(text))
    finished = subprocess.run([sys.executable, "script.py", *arguments], capture_output=True, text=True, timeout=600)
    assert finished.returncode == 0, finished.stderr
    return finished.stdout


def program(*arguments):
    """Run the `groundwave` program."""
    return subprocess.run([sys.executable, "-m", "groundwave", *arguments], capture_output=True, text=True)
