"""`invert`, on a small cross-hole survey."""

from pathlib import Path

import h5py
import numpy as np
import pytest
from support import distance

import groundwave as gw

SEEN = np.s_[15:45, 15:35]
pytestmark = pytest.mark.filterwarnings("ignore:the survey hardly sees")


def boreholes(with_lens):
    scene = gw.Scene((2.5, 3.0), 0.05, time_window=45e-9)
    scene.add_material("sand", 5.0, 0.002)
    scene.add_layer("sand", top=3.0)
    if with_lens:
        scene.add_material("silt", 6.5, 0.004)
        scene.add_circle("silt", (1.25, 1.6), 0.4)
    scene.cross_hole(0.6, 1.9, bottom=0.6, top=2.4, source_step=0.3, receiver_step=0.2, frequency=100e6)
    return scene


def test_a_lens_is_found_and_the_result_runs_as_a_scene(device):
    true, start = boreholes(True), boreholes(False)
    data = true.run(device="cpu")
    fractions = []
    found = gw.invert(data, start, "found.h5", iterations=8, device=device, progress=fractions.append)
    errors = [np.linalg.norm((one - true.arrays()[0])[SEEN]) for one in (found.permittivity, start.arrays()[0])]
    assert errors[0] < 0.5 * errors[1]
    assert fractions == sorted(fractions) and fractions[-1] == 1
    assert len(np.unique(found.band)) == 5 and found.misfit[-1] < 1e-3
    assert distance(found.predicted.traces, data.traces) < 0.03
    for scene in (found.scene, gw.load("found.h5")):
        assert distance(scene.run(device="cpu").traces, data.traces) < 0.03
    with h5py.File("found.h5") as file:
        assert np.array_equal(file["model/permittivity"], found.permittivity)
        assert np.array_equal(file["inversion/wavelet"], found.wavelet)
    assert [path.name for path in Path().iterdir()] == ["found.h5"]


def test_doubts_are_warnings_and_bad_options_are_named():
    data, start = boreholes(True).run(), boreholes(False)
    start.materials["sand"]["permittivity"] = 12.0
    with pytest.warns(gw.GroundwaveWarning) as caught:
        gw.invert(data, start, iterations=0)
    assert any("the grid is too coarse" in str(warning.message) for warning in caught)
    for keywords in [{"bands": [2e8, 1e8]}, {"total_variation": -1}, {"permittivity_bounds": (0.5, 9)}, {"history": 0}]:
        with pytest.raises(ValueError, match=f"`{next(iter(keywords))}`"):
            gw.invert(data, start, **keywords)
    for keywords in [{"total_variation": None}, {"process": ["dewow"]}, {"process": "agc"}, {"start": np.ones((3, 3))}]:
        with pytest.raises(ValueError, match=f"`{next(iter(keywords))}`"):
            gw.invert(**{"data": data, "start": start} | keywords)
    with pytest.raises(ValueError, match="lie outside the start.*`origin=`"):
        gw.invert(data, start, origin=(1, 0))
