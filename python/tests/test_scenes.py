"""Loading, building, changing and stepping scenes."""

import pickle
from pathlib import Path

import h5py
import numpy as np
import pytest
from support import CELL, FREQUENCY, SAMPLES, pipe_scene, program, random_ground, relative_error

import groundwave as gw

MODEL = """\
#domain: 0.48 0.32 0.004
#dx_dy_dz: 0.004 0.004 0.004
#time_window: 5e-9
#material: 5 0.002 1 0 earth
#box: 0 0 0 0.48 0.22 0.004 earth
#waveform: ricker 1 8e8 pulse
"""
ANTENNAS = "#hertzian_dipole: z {x:.3f} {y:.3f} 0 pulse\n#rx: 0.3 {y:.3f} 0\n"


def run_model(text, traces=None):
    Path("plain.in").write_text(text)
    return gw.load("plain.in").run(traces)


@pytest.mark.parametrize("name", gw.builtin_scenes())
def test_each_built_in_scene_comes_through_python_unchanged(name):
    assert program("convert", name, "-o", "converted.toml").returncode == 0
    assert gw.load(name).to_toml() == gw.load("converted.toml").to_toml()


def test_a_scene_gives_the_traces_that_the_program_does():
    pipe_scene().save("pipes.toml")
    assert program("run", "pipes.toml", "-o", "pipes.h5").returncode == 0
    result = gw.load("pipes.toml").run()
    with h5py.File("pipes.h5") as file:
        assert np.array_equal(result.traces[:, 0], file["rxs/rx1/Ez"][:].T)
        assert result.time[-1] == (SAMPLES - 1) * file.attrs["dt"]
    assert np.allclose(result.sources, [[[0.3 + 0.05 * shot, 0.52]] for shot in range(3)])
    assert np.allclose(result.receivers, result.sources + [0.1, 0])


def test_scenes_that_share_batches_give_their_own_traces(device):
    scenes = [pipe_scene(permittivity=value, traces=traces) for value, traces in [(3, 1), (5, 4), (7, 2)]]
    scenes.insert(1, pipe_scene("TE"))
    scenes[2].add_receiver((0.5, 0.6))
    for scene, result in zip(scenes, gw.run_many(scenes, device=device), strict=True):
        alone = scene.run(device="cpu")
        assert relative_error(result.traces, alone.traces) <= (2e-5 if device == "wgpu" else 0)


def test_a_generator_may_change_the_scene_that_it_has_yielded():
    def variants():
        scene = pipe_scene(traces=1)
        for value in (3, 7):
            scene.materials["sand"]["permittivity"] = np.float32(value)
            yield scene

    for value, result in zip((3, 7), gw.run_many(variants()), strict=True):
        assert result.scene.materials["sand"]["permittivity"] == value
        assert np.array_equal(result.traces, pipe_scene(permittivity=value, traces=1).run().traces)


def test_a_common_midpoint_survey_moves_its_antennas_apart():
    scene = pipe_scene()
    scene.common_midpoint((0.45, 0.52), offset=0.1, step=0.08, traces=3, frequency=FREQUENCY)
    result = scene.run()
    assert np.allclose(result.receivers[:, 0, 0] - result.sources[:, 0, 0], [0.1, 0.18, 0.26])
    assert np.allclose(result.receivers + result.sources, [0.9, 1.04])


def test_a_fractal_box_without_a_seed_keeps_its_ground():
    scene = pipe_scene()
    scene.add_shape("fractal_box", material=["sand", "plastic"], from_=(0, 0), to=(0.9, 0.2), bins=2)
    permittivity, _ = scene.arrays()
    assert set(np.unique(permittivity[:20])) == {2.6, 5}
    assert np.array_equal(pickle.loads(pickle.dumps(scene)).arrays()[0], permittivity)


def test_mistakes_in_a_scene_are_named():
    scene = pipe_scene()
    with pytest.raises(ValueError, match="`permittivity` is 0.5"):
        scene.add_material("thin", 0.5)
    with pytest.raises(ValueError, match="`centre` has the shape"):
        scene.add_circle("pec", (1, 2, 3), 0.1)
    with pytest.raises(ValueError, match="`top` is NaN"):
        scene.add_layer("sand", top=np.nan)
    with pytest.raises(ValueError, match="`traces` is 0"):
        scene.run(0)
    scene.add_layer("snad")
    with pytest.raises(gw.SceneError, match="did you mean `sand`"):
        scene.run()
    with pytest.raises(FileNotFoundError):
        gw.load("missing.toml")
    with pytest.raises(ValueError, match="street"):
        gw.load("stret")


def test_a_scenes_warnings_are_python_warnings():
    scene = pipe_scene()
    scene.receivers[0]["position"] = [0.4, 0.66]
    with pytest.warns(gw.GroundwaveWarning, match="PML") as caught:
        scene.run(1)
    scene.survey["traces"] = 1
    assert [str(warning.message) for warning in caught] == scene.check()


def test_a_saved_scene_keeps_its_map_beside_it(monkeypatch):
    scene = pipe_scene()
    scene.add_map(*random_ground(5, (30, 40)), lower_left=(0.2, 0.1))
    Path("kept").mkdir()
    scene.save("kept/scene.toml")
    Path("kept").rename("moved")
    loaded = gw.load("moved/scene.toml")
    monkeypatch.chdir("/")
    assert np.array_equal(loaded.arrays(), scene.arrays())
    assert np.array_equal(loaded.arrays()[0][10:40, 20:60], random_ground(5, (30, 40))[0])


def test_a_shot_can_be_stepped_for_snapshots():
    scene = pipe_scene()
    simulation = scene.simulation(trace=2, device="cpu")
    simulation.advance(100)
    simulation.kernel = "naive"
    simulation.advance(until=200 * scene.dt)
    assert (simulation.step, simulation.kernel) == (200, "naive")
    fields = simulation.snapshot()
    assert list(fields) == ["Ez", "Hx", "Hy"] and fields["Ez"].shape == scene.shape == (70, 90)
    simulation.advance()
    assert simulation.is_finished
    assert np.array_equal(simulation.trace(), scene.run(device="cpu").traces[2, 0])
    assert fields["Ez"][52, 50] == simulation.trace()[200] != 0
    with pytest.raises(ValueError, match="`kernel` cannot be `resident`"):
        simulation.kernel = "resident"


def test_heat_spreads_from_a_held_edge_as_the_error_function_says(device):
    scene = gw.Scene((0.3, 1.0), CELL, samples=1)
    scene.add_material("rock", diffusivity=1e-6)
    scene.add_layer("rock")
    scene.settings["diffusion"] = {"duration": 1e4, "edges": {"bottom": 1.0}, "probes": [{"position": [0.15, 0.1]}]}
    diffusion = scene.diffusion(device=device)
    diffusion.advance()
    assert diffusion.time == pytest.approx(1e4)
    # At y = 0.1, erfc(y / (2 √(D t))) is erfc(0.5).
    assert diffusion.snapshot()[9:11, 15].mean() == pytest.approx(0.4795, abs=2e-3)
    assert diffusion.readings[0, -1] == pytest.approx(0.4795, abs=2e-3)
    assert diffusion.reading_times[-1] == pytest.approx(1e4)


def test_python_blocks_are_run_only_when_asked():
    block = "#python:\nopen('ran', 'w').close()\nfrom gprMax.input_cmd_funcs import *\n"
    block += "hertzian_dipole('z', 0.1, 0.24, 0, 'pulse')\nrx(0.3, 0.24, 0)\n#end_python:\n#src_steps: 0.02 0 0\n"
    Path("model.in").write_text(MODEL + block)
    with pytest.raises(gw.SceneError, match=r"run_python=True"):
        gw.load("model.in")
    assert "run_python=True" in program("check", "model.in").stderr
    assert not Path("ran").exists()
    result = gw.load("model.in", run_python=True).run(2)
    expected = run_model(MODEL + ANTENNAS.format(x=0.1, y=0.24) + "#src_steps: 0.02 0 0\n", 2)
    assert np.array_equal(result.traces, expected.traces)
    assert result.scene is not None


def test_python_blocks_build_each_trace_afresh():
    block = f"#python:\nprint({ANTENNAS!r}.format(x=0.1, y=0.24 + 0.016 * (current_model_run - 1) / "
    block += "(number_model_runs - 1)))\n#end_python:\n#src_steps: 0.02 0 0\n"
    Path("model.in").write_text(MODEL + block)
    scene = gw.load("model.in", run_python=True, traces=3)
    result = scene.run()
    for trace in range(3):
        expected = run_model(MODEL + ANTENNAS.format(x=0.1 + 0.02 * trace, y=0.24 + 0.008 * trace))
        assert np.array_equal(result.traces[trace], expected.traces[0])
        assert np.array_equal(result.sources[trace], expected.sources[0])
    assert np.array_equal(scene.run(2).receivers[1], result.receivers[2])
    result.save("joined.h5")
    assert np.array_equal(gw.open("joined.h5").traces, result.traces)
    assert np.array_equal(gw.open("joined.h5").receivers, result.receivers)
    scene.materials["earth"]["permittivity"] = 9
    with pytest.raises(ValueError, match="the scene has been changed"):
        scene.run()


def test_each_trace_of_a_scripted_model_is_stepped_in_its_own_ground():
    lines = ["#domain: 0.4 0.4 0.01", "#dx_dy_dz: 0.01 0.01 0.01", "#time_window: 400", "#waveform: ricker 1 400e6 w"]
    lines += ["#hertzian_dipole: z 0.15 0.2 0 w", "#rx: 0.25 0.2 0", "#box: 0 0 0 0.4 0.4 0.01 soil", "#python:"]
    lines += ["print(f'#material: {1 + current_model_run} 0 1 0 soil')", "#end_python:"]
    Path("model.in").write_text("\n".join(lines))
    scene = gw.load("model.in", traces=2, run_python=True)
    simulation = scene.simulation(1)
    simulation.advance(400)
    assert np.array_equal(simulation.trace(), scene.run().traces[1, 0])
    with pytest.raises(ValueError, match="a model of its own"):
        scene.save("model.toml")


def test_a_te_shot_gives_the_component_along_its_source():
    scene = pipe_scene("TE", traces=1)
    simulation = scene.simulation()
    simulation.advance(simulation.steps)
    assert simulation.trace().any() and np.array_equal(simulation.trace(), scene.run().traces[0, 0])


def test_a_cross_hole_source_stays_below_the_top_when_its_step_is_rounded_up():
    scene = gw.Scene((1.0, 1.4), 0.02, samples=400)
    scene.cross_hole(0.3, 0.7, bottom=0.3, top=1.1, source_step=0.055, receiver_step=0.2, frequency=300e6)
    with pytest.warns(gw.GroundwaveWarning, match="rounds to 0.06 m"):
        assert scene.run().sources[:, 0, 1].max() == pytest.approx(1.08)
