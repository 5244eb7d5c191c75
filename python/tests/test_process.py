"""How the package behaves in a Python process: threads, signals, workers and other libraries."""

import importlib.metadata
import importlib.util
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from support import pipe_scene, program, random_ground, run_script, survey

import groundwave as gw

TESTS = str(Path(__file__).parent)
# This would take hours, so a test that ends has stopped it.
ENDLESS = {
    "simulate": "gw.simulate(np.ones((2000, 2000)), **survey(wavelet=np.ones(5_000_000), progress=tell))",
    "run": "scene.run(progress=tell)",
    "advance": "scene.simulation().advance(progress=tell)",
}


@pytest.mark.skipif(sys.platform == "win32", reason="a process cannot send itself Ctrl-C")
@pytest.mark.parametrize("call", ENDLESS)
def test_ctrl_c_stops_a_run_and_the_next_one_works(call):
    script = f"""
        import os, signal, sys, threading
        sys.path.insert(0, {TESTS!r})
        import numpy as np
        import groundwave as gw
        from support import pipe_scene, survey

        # A shell starts a background job with Ctrl-C ignored.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        scene = pipe_scene(traces=1)
        scene.domain.update(size=[20, 20], samples=2_000_000)
        is_running = threading.Event()

        def tell(fraction):
            if fraction > 0:
                is_running.set()

        def interrupt():
            is_running.wait()
            os.kill(os.getpid(), signal.SIGINT)

        threading.Thread(target=interrupt).start()
        try:
            {ENDLESS[call]}
        except KeyboardInterrupt:
            print("interrupted", pipe_scene().run().traces.shape)
    """
    assert run_script(script) == "interrupted (3, 1, 320)\n"


def test_another_thread_runs_while_a_call_works():
    """Without a switch of threads by the interpreter, only the release of the GIL lets the other thread run."""
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    has_begun, has_run = threading.Event(), threading.Event()
    seen = []
    other = threading.Thread(target=lambda: has_begun.wait() and has_run.set())
    other.start()

    def tell(_):
        seen.append(has_run.is_set())
        has_begun.set()
        if seen[-1] or len(seen) > 200:
            raise TimeoutError

    try:
        with pytest.raises(TimeoutError):
            gw.simulate(np.ones((500, 500)), **survey(wavelet=np.ones(2_000_000), progress=tell))
    finally:
        sys.setswitchinterval(interval)
        other.join()
    assert not seen[0] and seen[-1]


def test_threads_may_simulate_at_once(device):
    def traces(seed):
        return gw.simulate(*random_ground(seed), **survey(device=device))

    with ThreadPoolExecutor(6) as pool:
        together = list(pool.map(traces, range(12)))
    assert all(np.array_equal(one, traces(seed)) for seed, one in enumerate(together))


def test_progress_goes_to_a_function_or_to_a_bar(capsys):
    fractions = []
    pipe_scene().run(progress=fractions.append)
    assert fractions == sorted(fractions) and fractions[-1] == 1
    assert "%" not in capsys.readouterr().err
    pipe_scene().run(progress=True)
    assert "100%" in capsys.readouterr().err


@pytest.mark.parametrize("method", ["spawn"] + ["fork"] * (sys.platform == "linux"))
def test_workers_run_scenes_after_their_parent_has(method):
    script = f"""
        import multiprocessing, sys
        sys.path.insert(0, {TESTS!r})
        import numpy as np
        import groundwave as gw
        from support import pipe_scene, random_ground, survey

        def work(scene):
            result = scene.run()
            return result, result.process().values, gw.simulate(*random_ground(1, (200, 200)), **survey())

        if __name__ == "__main__":
            expected = work(pipe_scene())
            with multiprocessing.get_context({method!r}).Pool(2) as pool:
                for result, values, traces in pool.map(work, [pipe_scene()] * 4):
                    assert np.allclose(result.traces, expected[0].traces, atol=0.02)
                    assert values.shape == expected[1].shape and np.allclose(traces, expected[2], atol=0.02)
            print("agreed")
    """
    assert run_script(script) == "agreed\n"


@pytest.mark.parametrize("other", ["h5py", "torch"])
@pytest.mark.parametrize("is_first", [True, False])
def test_it_imports_beside_other_libraries_in_either_order(other, is_first):
    if importlib.util.find_spec(other) is None:
        pytest.skip(f"{other} is not installed")
    imports = [f"import {other}", "import groundwave as gw"][:: 1 if is_first else -1]
    script = f"""
        {"; ".join(imports)}
        import h5py
        result = gw.load("rebar").run(2)
        result.save("result.h5")
        with h5py.File("result.h5") as file:
            print((file["rxs/rx1/Ez"][:].T == gw.open("result.h5").traces[:, 0]).all())
    """
    assert run_script(script) == "True\n"


def test_the_package_needs_only_numpy():
    required = [one for one in importlib.metadata.requires("groundwave") if "extra ==" not in one]
    assert required == ["numpy>=1.23"]
    assert (Path(gw.__file__).parent / "py.typed").is_file()
    script = """
        import sys
        sys.modules["matplotlib"] = sys.modules["xarray"] = sys.modules["h5py"] = None
        import groundwave as gw
        result = gw.load("rebar").run(2)
        for call in (result.plot, result.to_xarray):
            try:
                call()
            except ImportError as error:
                print(error.name, "pip install" in str(error))
    """
    assert run_script(script) == "matplotlib True\nxarray True\n"


def test_the_wheel_holds_the_program_with_its_window(monkeypatch):
    assert program("--version").stdout == f"groundwave {gw.__version__}\n"
    assert program("check", "nothing.toml").returncode == 2
    if sys.platform == "linux":
        for name in ("DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"):
            monkeypatch.delenv(name, raising=False)
        with pytest.raises(RuntimeError, match="there is no display"):
            pipe_scene().show()


def test_every_public_name_has_a_docstring():
    for name in gw.__all__:
        thing = getattr(gw, name)
        assert thing.__doc__, name
        members = {key: getattr(thing, key) for key in vars(thing) if not key.startswith("_")}
        for key, member in members.items():
            # A plain attribute's docstring stands after it in the source, where editors find it.
            assert member is None or member.__doc__, (name, key)
