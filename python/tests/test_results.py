"""Saving, opening, processing and drawing results."""

import pickle
from pathlib import Path

import h5py
import matplotlib
import numpy as np
import pytest
from support import SAMPLES, pipe_scene, program, random_ground, survey

import groundwave as gw

matplotlib.use("agg")


def assert_same(result, expected):
    assert result.components == expected.components
    for name in result.components:
        assert result[name].dtype == expected[name].dtype
        assert np.array_equal(result[name], expected[name], equal_nan=True), name
    assert np.array_equal(result.sources, expected.sources, equal_nan=True)
    assert np.array_equal(result.receivers, expected.receivers, equal_nan=True)
    assert (result.dt, result.title) == (expected.dt, expected.title)


@pytest.mark.parametrize(("mode", "traces", "precision"), [("TM", 3, "single"), ("TE", 1, "double")])
def test_a_result_survives_saving_and_pickling(mode, traces, precision):
    scene = pipe_scene(mode, traces=traces)
    scene.add_source((0.6, 0.55), "pulse")
    scene.add_receiver((0.2, 0.55), outputs=["Iz", "Ez", "Ex"])
    scene.add_map(*random_ground(7, (10, 10)), lower_left=(0.6, 0.2))
    result = scene.run(precision=precision)
    assert result.component == {"TM": "Ez", "TE": "Ex"}[mode]
    assert result.sources.shape == (traces, 2, 2)
    assert np.isnan(result["Hx"][:, 1]).all() and not np.isnan(result["Hx"][:, 0]).any()
    pickle.loads(pickle.dumps(result)).save("result.h5")
    opened = gw.open("result.h5")
    assert_same(opened, result)
    assert np.array_equal(opened.scene.run(precision=precision).traces, result.traces, equal_nan=True)
    opened.save("again.h5")
    assert gw.open("again.h5").scene is not None
    with pytest.raises(ValueError, match="the file that the traces were read from"):
        opened.save("result.h5")


def test_a_scene_that_has_changed_is_not_saved_with_the_traces():
    result = pipe_scene().run()
    result.scene.materials["sand"]["permittivity"] = 9
    with pytest.warns(gw.GroundwaveWarning, match="has changed since the run"):
        result.save("result.h5")
    assert gw.open("result.h5").scene is None
    assert_same(gw.open("result.h5"), result)


def test_the_traces_of_simulate_can_be_made_a_result():
    keywords = survey()
    traces = gw.simulate(*random_ground(8), **keywords)
    result = gw.Result(traces, gw.time_step(0.01), keywords["sources"], keywords["receivers"], title="Random $1 $2")
    result.save("result.h5")
    assert_same(gw.open("result.h5"), result)
    assert np.array_equal(result.process("raw", shot=1).values, traces[1])
    result.plot(receiver=1).figure.savefig("picture.png")
    result.traces[0, 1, 5] = np.nan
    with pytest.raises(ValueError, match="`traces` has a value that is not finite for receiver 1"):
        result.save("result.h5")


def test_saving_never_replaces_another_kind_of_file():
    with h5py.File("own.h5", "w") as file:
        file["notes"] = [1, 2]
    with pytest.raises(ValueError, match="will not be overwritten"):
        pipe_scene().run().save("own.h5")
    with pytest.raises(FileNotFoundError, match="nowhere"):
        pipe_scene().run().save("nowhere/result.h5")


def test_processing_gives_what_the_program_exports():
    result = pipe_scene(traces=6).run()
    result.save("result.h5")
    steps = "time-zero,background,gain"
    assert program("export", "result.h5", "--process", steps, "-o", "processed.h5").returncode == 0
    radargram = result.process(steps.split(","))
    with h5py.File("processed.h5") as file:
        assert np.array_equal(radargram.values.astype(np.float32), file["bscan"][:].T)
        assert np.array_equal(radargram.depth, file["depth"])
        assert np.array_equal(radargram.places, file[radargram.axis])
    assert abs(radargram.time[0]) < result.dt
    with pytest.raises(ValueError, match="`receiver` is 1, but must be from 0 to 0"):
        result.process(receiver=1)
    with pytest.raises(ValueError, match="background"):
        result.process("backgrond")


def test_xarray_has_the_axes():
    result = pipe_scene().run()
    array = result.to_xarray()
    assert dict(array.sizes) == {"shot": 3, "receiver": 1, "time": SAMPLES}
    assert array.isel(shot=2, receiver=0).sel(time=result.time[200]) == result.traces[2, 0, 200]
    assert np.allclose(array.source_x, [0.3, 0.35, 0.4]) and array.units == "V/m"
    assert result.to_xarray("Hy").units == "A/m"


def test_plots_have_their_axes():
    scene = pipe_scene()
    assert scene.plot().get_xlim() == (0, 0.9)
    assert scene.run(1).plot().get_ylabel() == "Ez (V/m)"
    ax = scene.run().plot()
    assert ax.get_xlim() == pytest.approx((0.325, 0.475)) and ax.yaxis_inverted()


def test_a_measured_line_opens_as_the_same_type():
    result = pipe_scene(traces=6).run()
    result.save("result.h5")
    assert program("export", "result.h5", "--process", "raw", "-o", "line.sgy").returncode == 0
    line = gw.open(Path("line.sgy"))
    assert isinstance(line, gw.Result) and line.is_measured and line.scene is None
    assert line.traces.shape[:2] == (6, 1)
    assert np.allclose(np.diff(line.receivers[:, 0, 0]), 0.05)
    simulated = np.interp(line.time, result.time, result.traces[3, 0])
    assert np.corrcoef(line.traces[3, 0], simulated)[0, 1] > 0.999
    line.save("line.h5")
    assert_same(gw.open("line.h5"), line)
    assert np.allclose(np.diff(gw.open("line.sgy", spacing=0.2).receivers[:, 0, 0]), 0.2)
    with pytest.raises(ValueError, match="`channel=`"):
        gw.open("result.h5", channel=1)
    with pytest.raises(FileNotFoundError):
        gw.open("missing.DZT")


def test_a_gather_gives_the_velocity_of_the_ground():
    scene = gw.Scene((4.4, 1.2), 0.02, 50e-9)
    scene.add_material("ground", 6.0)
    scene.add_layer("ground", top=0.8)
    scene.common_midpoint((2.2, 0.82), offset=0.6, step=0.16, traces=19, frequency=200e6)
    found = scene.run().velocities()
    assert found.ground_wave.velocity == pytest.approx(2.998e8 / 6**0.5, rel=0.05)
