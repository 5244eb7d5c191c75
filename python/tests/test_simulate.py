"""Ground that is given as arrays."""

import numpy as np
import pytest
from support import CELL, FREQUENCY, SAMPLES, pipe_scene, random_ground, relative_error, survey

import groundwave as gw

# WGSL may reorder arithmetic, so wgpu is held to rounding. The other engines give the same bits.
ROUNDING = {"cpu": 0, "cuda": 0, "wgpu": 2e-5}


@pytest.mark.parametrize(("mode", "axis"), [("TM", None), ("TE", "x"), ("TE", "y")])
def test_the_arrays_of_a_scene_give_its_own_traces(mode, axis):
    scene = pipe_scene(mode)
    scene.sources[0]["axis"] = axis
    result = scene.run(precision="double", device="cpu")
    wavelet = gw.ricker(FREQUENCY, samples=scene.samples, dt=scene.dt)
    keywords = {"sources": result.sources, "receivers": result.receivers, "mode": mode, "axis": axis}
    keywords |= {"cell": CELL, "wavelet": wavelet, "precision": "double", "device": "cpu"}
    assert relative_error(gw.simulate(*scene.arrays(), **keywords), result.traces) < 1e-12
    magnetic = "Hx" if mode == "TM" else "Hz"
    assert relative_error(gw.simulate(*scene.arrays(), **keywords, component=magnetic), result[magnetic]) < 1e-12


def test_cells_need_not_be_square_and_the_step_may_be_shorter():
    scene = pipe_scene("TE")
    scene.domain.update(cell=[0.01, 0.005], stability_factor=0.9, samples=600)
    result = scene.run(precision="double", device="cpu")
    assert scene.dt == pytest.approx(0.9 * gw.time_step((0.01, 0.005)), rel=1e-15)
    antennas = {"sources": result.sources, "receivers": result.receivers, "mode": "TE", "axis": "x"}
    wavelet = gw.ricker(FREQUENCY, 600, scene.dt)
    traces = gw.simulate(*scene.arrays(), cell=scene.cell, dt=scene.dt, wavelet=wavelet, precision="double", **antennas)
    assert relative_error(traces, result.traces) < 1e-12


@pytest.mark.parametrize("mode", ["TM", "TE"])
def test_a_map_in_a_scene_and_the_same_arrays_agree(mode):
    """The two are painted by separate code."""
    permittivity, conductivity = random_ground(1)
    scene = gw.Scene((0.7, 0.56), CELL, samples=SAMPLES, mode=mode)
    scene.add_map(permittivity, conductivity)
    scene.cross_hole(0.15, 0.55, bottom=0.15, top=0.45, source_step=0.15, receiver_step=0.1, frequency=FREQUENCY)
    assert all(np.array_equal(a, b) for a, b in zip(scene.arrays(), (permittivity, conductivity), strict=True))
    result = scene.run(precision="double", device="cpu")
    assert result.traces.shape == (3, 4, SAMPLES)
    keywords = survey(sources=result.sources, receivers=result.receivers, mode=mode, precision="double", device="cpu")
    assert relative_error(gw.simulate(permittivity, conductivity, **keywords), result.traces) < 1e-12


def test_every_kernel_gives_the_traces_of_each_model_alone(device):
    grounds = [random_ground(seed) for seed in range(3)]
    # This one has so few distinct values that it would be stored in another way if it were alone.
    grounds.append((np.full((56, 70), 4.0), np.zeros((56, 70))))
    expected = np.stack([gw.simulate(*ground, **survey(device="cpu", kernel="naive")) for ground in grounds])
    assert relative_error(expected[0], expected[1]) > 0.01
    kernels = ["auto", "naive", "shared", "fused", "blocked"] + ["resident"] * (device == "cuda")
    for kernel in kernels:
        traces = gw.simulate(*np.stack(grounds, axis=1), **survey(device=device, kernel=kernel))
        assert traces.dtype == np.float32
        assert relative_error(traces, expected) <= ROUNDING[device], kernel


def test_te_and_double_precision_run_on_each_device(device):
    keywords = survey(mode="TE", precision="double")
    expected = gw.simulate(*random_ground(2), **keywords, device="cpu", kernel="naive")
    traces = gw.simulate(*random_ground(2), **keywords, device=device)
    assert traces.dtype == np.float64
    assert relative_error(traces, expected) <= ROUNDING[device] * 1e-8


def test_a_memory_limit_gives_the_same_traces_in_smaller_batches(device):
    models = np.stack([random_ground(seed) for seed in range(7)], axis=1)
    expected = gw.simulate(*models, **survey(device=device))
    gw.set_memory_limit(1.5e6)
    assert relative_error(gw.simulate(*models, **survey(device=device)), expected) <= ROUNDING[device]
    with pytest.raises(ValueError, match=r"the memory limit is 1\.5 MB"):
        gw.simulate(np.ones((900, 900)), **survey(device=device))


def test_each_source_has_its_own_wavelet_and_each_shot_its_own_receivers():
    ground = random_ground(3)
    base = survey(precision="double", device="cpu")
    first, second = gw.simulate(*ground, **base)[:2]
    wavelets = np.stack([base["wavelet"], -2 * base["wavelet"]])
    receivers = [base["receivers"], base["receivers"][::-1]]
    apart = gw.simulate(*ground, **base | {"sources": base["sources"][:2], "wavelet": wavelets, "receivers": receivers})
    assert relative_error(apart, np.stack([first, -2 * second[::-1]])) == 0
    together = gw.simulate(*ground, **base | {"sources": [base["sources"][:2]], "wavelet": wavelets[np.newaxis]})
    assert relative_error(together[0], first - 2 * second) < 1e-13


def test_maps_may_be_numbers_or_in_any_layout():
    permittivity = np.round(random_ground(4)[0])
    expected = gw.simulate(permittivity, np.full_like(permittivity, 0.25), **survey())
    for same in (
        np.asfortranarray(permittivity),
        permittivity.astype(int),
        permittivity.astype(np.float32),
        permittivity.astype(">f8"),
        permittivity[::-1].copy()[::-1],
        permittivity.tolist(),
    ):
        assert np.array_equal(gw.simulate(same, 0.25, **survey()), expected)
    models = gw.simulate(permittivity, np.full((2, *permittivity.shape), 0.25), **survey())
    assert np.array_equal(models, [expected, expected])
    assert gw.simulate(permittivity[np.newaxis], 0.25, **survey()).shape == (1, 3, 2, SAMPLES)


def changed(value, index, new):
    array = np.array(value, dtype=float)
    array[index] = new
    return array


GOOD = np.full((56, 70), 4.0)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"permittivity": changed(GOOD, (3, 9), 0.5)}, "`permittivity` is 0.5 in row 3, column 9"),
        ({"permittivity": changed(GOOD, (3, 9), np.nan)}, "`permittivity` is NaN"),
        ({"permittivity": changed(GOOD, (3, 9), np.inf)}, "`permittivity` is inf"),
        ({"permittivity": changed([GOOD] * 3, (2, 0, 0), 0)}, "in model 2, `permittivity` is 0"),
        ({"permittivity": GOOD[0]}, r"`permittivity` has the shape \(70,\)"),
        ({"permittivity": GOOD * 1j}, "`permittivity` must hold real numbers"),
        ({"permittivity": np.ma.masked_equal(GOOD, 4)}, "`permittivity` has masked"),
        ({"permittivity": [[1, 2], [3]]}, "`permittivity`"),
        ({"permittivity": GOOD[:20]}, "`permittivity`.*PML"),
        ({"permittivity": 4}, "both numbers"),
        ({"conductivity": -1e-3}, "`conductivity` is -0.001"),
        ({"conductivity": changed(GOOD, (0, 0), np.nan)}, "`conductivity` is NaN"),
        ({"conductivity": GOOD.T}, r"`conductivity` has the shape \(70, 56\)"),
        ({"permittivity": [GOOD] * 2, "conductivity": [GOOD] * 3}, "`conductivity` has the shape"),
        ({"cell": 0}, "`cell` is 0"),
        ({"cell": np.nan}, "`cell` is nan"),
        ({"dt": 1.01 * gw.time_step(CELL)}, "`dt`.*Courant"),
        ({"wavelet": [0, np.nan]}, r"`wavelet` is nan at index \[1\]"),
        ({"wavelet": []}, "`wavelet` has the shape"),
        ({"wavelet": np.zeros((2, 50))}, "`wavelet` has the shape"),
        ({"sources": [0.2, 0.2]}, "`sources` has the shape"),
        ({"sources": [[15, 40]]}, "`sources` has x = 15, y = 40 in shot 0.*metres"),
        ({"receivers": [[0.2, np.nan]]}, "`receivers` is nan"),
        ({"receivers": [[0.2, -0.1]]}, "`receivers` has x = 0.2, y = -0.1"),
        ({"receivers": np.full((2, 1, 2), 0.2)}, "`receivers` has 2 shots, but `sources` has 3"),
        ({"mode": "TEM"}, "`mode`"),
        ({"axis": "x"}, "`axis`"),
        ({"component": "Hz"}, "`component` is Hz, but the TM mode"),
        ({"precision": "half"}, "`precision`"),
        ({"kernel": "quick"}, "`kernel`"),
        ({"device": "tpu"}, "`device`"),
    ],
)
def test_a_bad_argument_is_named(changes, message):
    with pytest.raises(ValueError, match=message):
        gw.simulate(**{"permittivity": GOOD} | survey() | changes)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"receivers": [[0.09, 0.2]]}, "in the PML"),
        ({"permittivity": 20 * GOOD}, "too few cells a wavelength"),
        ({"conductivity": changed(0 * GOOD, (35, 30), np.inf)}, "a source of shot 1 touches metal"),
    ],
)
def test_a_doubtful_argument_is_a_warning_at_the_callers_line(changes, message):
    with pytest.warns(gw.GroundwaveWarning, match=message) as caught:
        gw.simulate(**{"permittivity": GOOD} | survey() | changes)
    assert [warning.filename for warning in caught] == [__file__]


def test_traces_that_overflow_are_an_error():
    with pytest.raises(RuntimeError, match="scale `wavelet` down"):
        gw.simulate(GOOD, **survey(wavelet=1e38 * survey()["wavelet"]))


def test_a_wavelet_that_the_window_cuts_off_draws_a_warning():
    with pytest.warns(gw.GroundwaveWarning, match="still rising"):
        gw.simulate(*random_ground(0), **survey(wavelet=np.linspace(0, 1, 50)))
