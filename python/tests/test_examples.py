"""Runs the manual's worked examples, and checks what they find."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest

EXAMPLES = Path(__file__).parents[1] / "examples"


def run(name, *arguments):
    """Run an example from a copy of the folder, and return the words of each line that it prints."""
    shutil.copytree(EXAMPLES, ".", dirs_exist_ok=True)
    environment = os.environ | {"MPLBACKEND": "agg"}
    finished = subprocess.run([sys.executable, name, *arguments], capture_output=True, text=True, env=environment)
    assert finished.returncode == 0 and "GroundwaveWarning" not in finished.stderr, finished.stderr
    return [line.split() for line in finished.stdout.splitlines()]


def test_the_sweeps_echoes_arrive_as_ray_theory_says():
    _, arrivals, expected, peaks = np.array(run("sweep.py")[1:], dtype=float).T
    assert len(arrivals) == 6 and np.allclose(arrivals, expected, rtol=0.02)
    assert (np.diff(peaks) < 0).all()
    assert Path("sweep.png").is_file()


def test_the_training_set_is_the_same_under_dask():
    run("training_set.py", "4")
    assert Path("training_set.png").is_file()
    names = [words[0] for words in run("cluster.py", "4", "parts")]
    assert names == ["bars-0000000-0000002.h5", "bars-0000002-0000004.h5"]
    with h5py.File("bars.h5") as whole, h5py.File(Path("parts", names[1])) as part:
        assert whole["traces"].shape == (4, 37, 1, 640)
        assert np.array_equal(whole["traces"][2:], part["traces"])
        assert np.array_equal(whole["labels/depth"][2:], part["labels/depth"])


def test_the_measured_line_gives_the_pipe_that_it_was_made_with():
    found = {words[0]: float(words[1]) for words in run("measured_line.py")[-3:]}
    assert found["position"] == pytest.approx(1.3, abs=0.01)
    # A fit in uniform ground is held to 7 % of the depth, and so of the velocity.
    assert found["depth"] == pytest.approx(0.5, rel=0.07)
    assert found["permittivity"] ** 0.5 == pytest.approx(6**0.5, rel=0.07)
    assert Path("measured_line.png").is_file() and Path("line.toml").is_file()
