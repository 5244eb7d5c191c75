"""Training sets."""

import shutil
import signal
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest
from support import SAMPLES, pipe_scene, random_ground, relative_error, run_script, survey

import groundwave as gw

FORMATS = Path(__file__).parents[2] / "tests" / "data" / "formats"


class Stop(Exception):
    pass


def maps(count, stop_at=None):
    """It changes and yields the same arrays each time, as a generator may."""
    permittivity, conductivity = random_ground(0)
    for number in range(count):
        if number == stop_at:
            raise Stop
        permittivity[:], conductivity[:] = random_ground(number)
        yield permittivity, conductivity, {"number": number}


def expected_traces(count):
    return gw.simulate(*np.stack([random_ground(seed) for seed in range(count)], axis=1), **survey(device="cpu"))


def test_maps_are_stored_in_their_order(device):
    counts = []
    assert gw.training_set(maps(9), "set.h5", store_ground=True, progress=counts.append, **survey(device=device)) == 9
    assert counts[-1] == 9 and counts == sorted(counts)
    with h5py.File("set.h5") as file:
        assert relative_error(file["traces"][:], expected_traces(9)) <= (2e-5 if device == "wgpu" else 0)
        assert np.array_equal(file["labels/number"], range(9))
        assert np.array_equal(file["conductivity"][4], random_ground(4)[1].astype(np.float32))
        assert np.array_equal(file["receivers"][8, 2], survey()["receivers"])
        assert np.array_equal(file["time"], np.arange(SAMPLES) * gw.time_step(0.01))
    assert [path.name for path in Path().iterdir()] == ["set.h5"]


def test_scenes_are_stored_with_labels_of_each_kind():
    values = [3, 4.5, 6]
    labels = [{"value": value, "name": f"=εr {value}", "mask": np.eye(2, dtype=bool)} for value in values]
    samples = [(pipe_scene(permittivity=value), own) for value, own in zip(values, labels, strict=True)]
    gw.training_set(samples, "set.h5", component="Hx", store_ground=True)
    with h5py.File("set.h5") as file:
        assert np.array_equal(file["traces"][1], samples[1][0].run()["Hx"])
        assert np.array_equal(file["labels/value"], values)
        assert list(file["labels/name"].asstr()) == ["=εr 3", "=εr 4.5", "=εr 6"]
        assert np.array_equal(file["labels/mask"][2], np.eye(2))
        assert file["permittivity"][:, 5, 5].tolist() == values


@pytest.mark.skipif(sys.platform == "win32", reason="there is no SIGKILL")
def test_a_killed_run_goes_on_from_where_it_was():
    script = f"""
import os, signal, sys
sys.path.insert(0, {str(Path(__file__).parent)!r})
import groundwave as gw
from test_training import maps, survey
gw.training_set(maps(40), "set.h5", progress=lambda done: done > 2 and os.kill(os.getpid(), signal.SIGKILL), **survey())
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == -signal.SIGKILL
    assert not Path("set.h5").exists()
    # The last record is cut short, as it is by a kill in the middle of a write.
    journal = Path("set.h5.resume")
    journal.write_bytes(journal.read_bytes()[:-100])
    counts = []
    assert gw.training_set(maps(40), "set.h5", progress=counts.append, **survey(device="cpu")) == 40
    assert counts[0] > 2
    with h5py.File("set.h5") as file:
        assert np.array_equal(file["traces"], expected_traces(40))
    assert not journal.exists()


def test_a_run_with_other_samples_is_refused_and_nothing_is_lost():
    with pytest.raises(Stop):
        gw.training_set(maps(9, stop_at=7), "set.h5", **survey())
    kept = Path("set.h5.resume").read_bytes()
    for samples, keywords in [(maps(9), survey(cell=0.011)), (maps(0), survey()), ([random_ground(9)], survey())]:
        with pytest.raises(ValueError, match="sample 0 or the settings are not the same"):
            gw.training_set(samples, "set.h5", **keywords)
        assert Path("set.h5.resume").read_bytes() == kept
    assert gw.training_set([random_ground(9)], "set.h5", resume=False, **survey()) == 1


def stored_samples():
    return [(np.full((24, 30), 2.0 + number), {"number": number, "name": f"n{number}"}) for number in range(3)]


STORED_SURVEY = {
    "cell": 0.01,
    "wavelet": [0, 1, -1] + [0.5] * 9,
    "sources": [[0.12, 0.12]],
    "receivers": [[0.14, 0.12]],
}


def test_a_stored_journal_of_version_3_is_resumed_to_a_set_like_the_stored_one():
    shutil.copy(FORMATS / "set-3.h5.resume", "set.h5.resume")
    counts = []
    gw.training_set(stored_samples(), "set.h5", progress=counts.append, device="cpu", **STORED_SURVEY)
    assert counts == [2, 3]
    with h5py.File("set.h5") as file, h5py.File(FORMATS / "set-1.h5") as stored:
        for name in ("traces", "sources", "receivers", "time", "labels/number", "labels/name"):
            assert np.array_equal(file[name], stored[name]), name
        assert file.attrs["GroundwaveTrainingSetVersion"] == 1


GOOD = np.full((56, 70), 4.0)


@pytest.mark.parametrize(
    ("samples", "message"),
    [
        ([], "`samples` is empty"),
        ([GOOD, GOOD / 8], "in model 1, `permittivity` is 0.5"),
        ([GOOD, GOOD[0]], "sample 1 of `samples`: `permittivity` has the shape"),
        ([pipe_scene()], "sample 0 of `samples`: it is a scene"),
        ([(GOOD, {"a": 1}), (GOOD, {"b": 1})], "sample 1 has .*labels/b, but sample 0 has .*labels/a"),
        ([(GOOD, {"a": 1}), (GOOD, {"a": [1, 2]})], r"sample 1 has `labels/a` of the shape \[2\]"),
        ([(GOOD, {"a": 1}), (GOOD, {"a": "one"})], "one is text"),
        ([(GOOD, {"a/b": 1})], "no slash"),
        ([(GOOD, {"a": None})], "`labels/a` holds object"),
    ],
)
def test_a_bad_sample_is_named(samples, message):
    with pytest.raises(ValueError, match=message):
        gw.training_set(samples, "set.h5", **survey())
    assert not Path("set.h5").exists()


def test_another_programs_file_is_refused_before_any_work():
    with h5py.File("own.h5", "w") as file:
        file["notes"] = [1, 2]
    with pytest.raises(ValueError, match="will not be overwritten"):
        gw.training_set(maps(1, stop_at=0), "own.h5", **survey())


@pytest.mark.skipif(sys.platform != "linux", reason="the peak of memory is read as Linux gives it")
def test_memory_does_not_grow_with_the_number_of_samples():
    script = """
        import resource, sys
        import numpy as np
        import groundwave as gw

        samples = ((np.full((24, 24), 4.0), {"mask": np.zeros((500, 500), np.uint8)}) for _ in range(int(sys.argv[1])))
        antenna = [[0.12, 0.12]]
        gw.training_set(samples, "set.h5", cell=0.01, wavelet=[1, 1], sources=antenna, receivers=antenna, device="cpu")
        print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024)
    """
    fewer, more = (int(run_script(script, count)) for count in ("800", "2400"))
    # The further samples take 400 MB in the file.
    assert more - fewer < 40e6
    Path("set.h5").unlink()


def test_a_set_and_a_result_never_replace_each_other():
    result = pipe_scene().run()
    result.save("result.h5")
    gw.training_set([pipe_scene("TE")], "set.h5")
    with pytest.raises(ValueError, match="a result"):
        gw.training_set([pipe_scene()], "result.h5")
    with pytest.raises(ValueError, match="a training set"):
        result.save("set.h5")
    assert np.array_equal(gw.open("result.h5").traces, result.traces)
    with h5py.File("set.h5") as file:
        assert file.attrs["Component"] == "Ex"
