"""Scenes that name a map in .npy or HDF5, as NumPy and h5py write them."""

from pathlib import Path

import h5py
import numpy as np
import pytest
from support import pipe_scene, program, random_ground

import groundwave as gw

PERMITTIVITY, CONDUCTIVITY = random_ground(6)


def arrays_of(file, **keys):
    scene = gw.Scene((0.7, 0.56), 0.01, samples=10)
    scene.add_shape("map", file=file, **keys)
    return scene.arrays()


@pytest.mark.parametrize("kind", ["<f8", ">f8", "<f4", "<i8", "<i4", "<i2", "<u2", "u1"])
@pytest.mark.parametrize("order", ["C", "F"])
def test_npy_files_of_each_type_and_order_give_the_same_ground(kind, order):
    whole = np.round(PERMITTIVITY)
    np.save("ground.npy", np.array(whole, dtype=kind, order=order))
    assert np.array_equal(arrays_of("ground.npy"), [whole, 0 * whole])


def test_the_conductivity_may_come_from_each_place():
    np.save("both.npy", np.asfortranarray([PERMITTIVITY, CONDUCTIVITY]))
    np.save("permittivity.npy", PERMITTIVITY)
    np.save("conductivity.npy", CONDUCTIVITY)
    with h5py.File("both.h5", "w") as file:
        file.create_dataset("permittivity", data=PERMITTIVITY, compression="gzip")
        file["conductivity"] = CONDUCTIVITY
    for name, keys in [
        ("both.npy", {}),
        ("both.h5", {}),
        ("permittivity.npy", {"conductivity": "conductivity.npy"}),
        ("permittivity.npy", {"conductivity": "both.h5"}),
    ]:
        assert np.array_equal(arrays_of(name, **keys), [PERMITTIVITY, CONDUCTIVITY]), (name, keys)
    assert (arrays_of("both.h5", conductivity=0.5)[1] == 0.5).all()


def test_the_ground_of_a_result_runs_as_a_scene():
    scene = pipe_scene()
    result = scene.run(precision="double")
    result.save("result.h5")
    scene.shapes.clear()
    scene.add_shape("map", file="result.h5")
    assert np.allclose(scene.run(precision="double").traces, result.traces, rtol=0, atol=1e-9)
    scene.domain["cell"] = 0.005
    with pytest.raises(gw.SceneError, match="has cells of 0.01 m, but the scene has cells of 0.005 m"):
        scene.check()


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (PERMITTIVITY.T, r"has 70 rows and 56 columns.*\[y, x\]"),
        (PERMITTIVITY[0], r"has the shape \[70\]"),
        (PERMITTIVITY[:0], "0 cells"),
        (PERMITTIVITY * 1j, "save them as float32 or float64"),
        (PERMITTIVITY * np.nan, "`permittivity` is NaN in row 0, column 0"),
        ([PERMITTIVITY, -PERMITTIVITY], "`conductivity` is -"),
    ],
)
def test_a_bad_map_is_refused_with_its_cause(values, message):
    np.save("ground.npy", values)
    with pytest.raises(gw.SceneError, match=message):
        arrays_of("ground.npy")


def test_a_damaged_or_foreign_file_is_refused_with_its_cause():
    np.save("ground.npy", PERMITTIVITY)
    Path("short.npy").write_bytes(Path("ground.npy").read_bytes()[:-8])
    Path("text.npy").write_text("1, 2, 3\n4, 5, 6\n")
    with h5py.File("other.h5", "w") as file:
        file["eps"] = PERMITTIVITY
    np.savez("ground.npz", permittivity=PERMITTIVITY)
    for name, message in [
        ("short.npy", "cut short"),
        ("text.npy", "cannot be read as NumPy's .npy"),
        ("other.h5", "has no dataset `permittivity`"),
        ("ground.npz", "must be HDF5 or be named .npy"),
        ("missing.npy", "cannot read"),
    ]:
        with pytest.raises(gw.SceneError, match=message):
            arrays_of(name)


def test_the_program_will_not_write_a_result_over_the_map():
    pipe_scene().run().save("ground.h5")
    scene = pipe_scene()
    scene.add_shape("map", file="ground.h5")
    scene.save("scene.toml")
    before = Path("ground.h5").read_bytes()
    assert program("run", "scene.toml", "-o", "ground.h5").returncode == 2
    assert Path("ground.h5").read_bytes() == before


def test_an_hdf5_map_that_cannot_be_read_whole_is_refused():
    with h5py.File("sigma.h5", "w") as file:
        file["permittivity"], file["sigma"] = PERMITTIVITY, CONDUCTIVITY
    with pytest.raises(gw.SceneError, match="conductivity = 0"):
        arrays_of("sigma.h5")
    assert not arrays_of("sigma.h5", conductivity=0)[1].any()
    with h5py.File("lzf.h5", "w") as file:
        file.create_dataset("permittivity", data=PERMITTIVITY, compression="lzf")
    with pytest.raises(gw.SceneError, match="use gzip"):
        arrays_of("lzf.h5", conductivity=0)
