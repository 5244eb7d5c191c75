"""Tests the running of `#python:` blocks, and the parts of gprMax 3 that they import."""

import importlib
import sys
import traceback
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import ModuleType

import pytest

from groundwave._gprmax import input_cmd_funcs
from groundwave._gprmax.blocks import Expansion, expand, has_blocks

MODEL = Path("model.in")


def block(*lines: str) -> str:
    return "\n".join(["#python:", *lines, "#end_python:", ""])


def commands(expansion: Expansion) -> list[str]:
    return [line for line in expansion.text.split("\n") if line]


def gprmax_modules() -> dict[str, ModuleType]:
    return {name: module for name, module in sys.modules.items() if name.startswith(("gprMax", "user_libs"))}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("#python:\n#end_python:", True),
        ("#title: a\r\n#python:\r\n", True),
        ("#python\n", True),
        ("##python:\n", False),
        ("  #python:\n", False),
        ("#title: no #python: here\n", False),
        ("", False),
    ],
)
def test_a_block_starts_in_the_first_column(text: str, expected: bool) -> None:
    assert has_blocks(text) is expected


def test_a_model_without_blocks_is_unchanged() -> None:
    text = "A note\n## A comment\n\n#include_file: other.in\n"
    assert expand(text, MODEL) == Expansion(text, "")


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_commands_take_the_place_of_their_block(line_end: str) -> None:
    code = block(
        "from gprMax.input_cmd_funcs import *",
        "for n in range(2):",
        "## A comment in the first column does not end the loop.",
        "",
        "    cylinder(0.12 + 0.08 * n, 0.14, 0, \\ ",
        "             0.12 + 0.08 * n, 0.14, 0.004, 0.012, 'pec')",
    )
    text = f"#title: before\n{code}#rx: 1 2 3\n".replace("\n", line_end)
    assert commands(expand(text, MODEL)) == [
        "#title: before",
        "#cylinder: 0.12 0.14 0 0.12 0.14 0.004 0.012 pec",
        "#cylinder: 0.2 0.14 0 0.2 0.14 0.004 0.012 pec",
        "#rx: 1 2 3",
    ]


def test_later_lines_keep_their_numbers_where_there_is_room() -> None:
    text = block("print('#a: 1\\n' * 4)") + block("x = 1") + "#title: seventh\n"
    assert expand(text, MODEL).text.split("\n") == ["#a: 1"] * 4 + ["", "", "#title: seventh", ""]


def test_other_output_is_kept_apart(capsys: pytest.CaptureFixture[str]) -> None:
    expansion = expand(block("print('hello\\n')", "print(' #rx: 0 0 0')", "print('#rx: 1 1 0', end='')"), MODEL)
    assert commands(expansion) == ["#rx: 1 1 0"]
    assert expansion.printed == "hello\n #rx: 0 0 0\n"
    assert capsys.readouterr().out == ""


def test_blocks_get_the_names_of_gprmax() -> None:
    names: dict[str, object] = {}
    expand(block(), MODEL, run=3, runs=5, namespace=names)
    del names["__builtins__"]
    assert names == {
        "c": 299792458.0,
        "e0": pytest.approx(8.854187818e-12, rel=1e-9, abs=0),
        "m0": pytest.approx(1.256637061e-6, rel=1e-9, abs=0),
        "z0": pytest.approx(376.7303134, rel=1e-9),
        "current_model_run": 3,
        "number_model_runs": 5,
        "inputfile": str(Path.cwd() / "model.in"),
    }


def test_names_last_from_block_to_block_but_not_from_call_to_call() -> None:
    text = block("depth = 2", "def twice(): return 2 * depth") + block("print(twice())")
    assert expand(text, MODEL).printed == "4\n"
    with pytest.raises(NameError, match="depth"):
        expand(block("print(depth)"), MODEL)


def test_a_shared_namespace_keeps_names_from_run_to_run() -> None:
    text = block("if current_model_run == 1: c = 0", "c += current_model_run", "print(c)")
    names: dict[str, object] = {}
    printed = [expand(text, MODEL, run=run, runs=3, namespace=names).printed for run in (1, 2, 3)]
    assert printed == ["1\n", "3\n", "6\n"]


@pytest.mark.parametrize(("run", "runs"), [(0, 1), (1, 0)])
def test_runs_count_from_one(run: int, runs: int) -> None:
    with pytest.raises(ValueError, match="at least 1"):
        expand(block(), MODEL, run=run, runs=runs)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("#title: a\n#python:\nx = 1\n", "model.in:2: .* no #end_python:"),
        ("#python:", "model.in:1: .* no #end_python:"),
        ("#python:\n  #end_python:\n", "model.in:1: .* first column"),
        ("#python:\n#rx: 0 0 0\n" + block(), "model.in:1: .* on line 3"),
        (block("1 / 0") + "#end_python:\n", "model.in:4: .* no #python:"),
        ("#python\n#end_python:\n", "model.in:1: .* colon"),
        ("#python:\n#end_python\n", "model.in:2: .* colon"),
    ],
)
def test_a_wrong_marker_is_reported_with_its_line(text: str, message: str) -> None:
    with pytest.raises(ValueError, match=message):
        expand(text, MODEL)


def test_a_traceback_gives_the_lines_of_the_model(tmp_path: Path) -> None:
    path = tmp_path / "model.in"
    text = "## A\fcomment\n\n" + block("def fail():", "", "    return 1 / 0") + block("## A comment", "fail()")
    path.write_text(text)
    with pytest.raises(ZeroDivisionError) as caught:
        expand(text, path)
    frames = [(frame.filename, frame.lineno, frame.line) for frame in traceback.extract_tb(caught.tb)]
    assert frames[-2:] == [(str(path), 10, "fail()"), (str(path), 6, "return 1 / 0")]


def test_indented_code_is_a_syntax_error_as_in_gprmax() -> None:
    with pytest.raises(IndentationError) as caught:
        expand("#title: a\n" + block("  x = 1"), MODEL)
    assert (caught.value.filename, caught.value.lineno) == ("model.in", 3)


def test_a_block_cannot_end_the_program() -> None:
    with pytest.raises(RuntimeError, match="model.in:1: .*too deep"):
        expand(block("import sys", "sys.exit('too deep')"), MODEL)


def test_a_failure_leaves_the_interpreter_as_it_was() -> None:
    before = sys.stdout, list(sys.path), list(sys.meta_path), sys.dont_write_bytecode, gprmax_modules()
    with pytest.raises(ZeroDivisionError):
        expand(block("import sys, gprMax.constants", "sys.path.append('extra')", "1 / 0"), MODEL)
    assert (sys.stdout, sys.path, sys.meta_path, sys.dont_write_bytecode, gprmax_modules()) == before


def test_threads_get_their_own_output() -> None:
    text = block(
        "import time",
        "for _ in range(5):",
        "    from gprMax.input_cmd_funcs import rx",
        "    rx(current_model_run, 0, 0)",
        "    time.sleep(0.001)",
    )
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda run: commands(expand(text, MODEL, run=run, runs=8)), range(1, 9)))
    assert results == [[f"#rx: {run} 0 0"] * 5 for run in range(1, 9)]


@pytest.mark.parametrize(
    ("code", "printed"),
    [
        ("import gprMax.input_cmd_funcs; print(gprMax.input_cmd_funcs.Coordinate(1, 2, 3))", "1 2 3"),
        ("from gprMax import input_cmd_funcs as f; print(repr(f.Coordinate(1, 2, 3)))", "Coordinate(x=1, y=2, z=3)"),
        ("from gprMax.input_cmd_funcs import *; print(sys.__name__, namedtuple.__name__)", "sys namedtuple"),
        ("from gprMax.constants import z0 as z, floattype; print(z == z0, floattype.__name__)", "True float32"),
        ("from gprMax.exceptions import *; print(CmdInputError('a').message, GeneralError('b'))", "a b"),
        ("from gprMax.utilities import round_value as r; print(r(1.5), r(1.6), r(-1.5), r(0.129, 2))", "1 2 -1 0.12"),
    ],
)
def test_gprmax_can_be_imported(code: str, printed: str) -> None:
    before = gprmax_modules()
    assert expand(block(code), MODEL).printed == printed + "\n"
    assert gprmax_modules() == before


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("from user_libs.antennas.GSSI import antenna_like_GSSI_1500", "3D antennas"),
        ("from user_libs.antennas import antenna_like_MALA_1200", "3D antennas"),
        ("from user_libs import antennas", "3D antennas"),
        ("import gprMax.grid", "does not provide gprMax.grid"),
    ],
)
def test_unsupported_imports_are_explained(code: str, message: str) -> None:
    before = gprmax_modules()
    with pytest.raises(ImportError, match=message):
        expand(block(code), MODEL)
    assert gprmax_modules() == before


def test_a_real_gprmax_is_neither_used_nor_disturbed(monkeypatch: pytest.MonkeyPatch) -> None:
    for name in ["gprMax", "gprMax.constants", "gprMax.grid"]:
        monkeypatch.setitem(sys.modules, name, ModuleType(name))
    before = gprmax_modules()
    assert expand(block("from gprMax.constants import c", "print(c)"), MODEL).printed == "299792458.0\n"
    assert gprmax_modules() == before
    assert not hasattr(sys.modules["gprMax"], "input_cmd_funcs")


@pytest.mark.parametrize("module", ["site_shapes", "site_parts.shapes", "user_libs.shapes"])
def test_modules_beside_the_model_are_read_afresh(tmp_path: Path, module: str) -> None:
    text = block(f"import {module}") + block(f"{module}.place()")
    for x, folder in enumerate(["first", "first", "second"]):
        source = tmp_path / folder / (module.replace(".", "/") + ".py")
        source.parent.mkdir(parents=True, exist_ok=True)
        source.write_text(f"from gprMax.input_cmd_funcs import rx\ndef place(): rx({x}, 0, 0)\n")
        assert commands(expand(text, tmp_path / folder / "model.in")) == [f"#rx: {x} 0 0"]
        assert module not in sys.modules


def test_a_library_installed_below_the_model_stays_imported(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    (tmp_path / "venv").mkdir()
    (tmp_path / "venv" / "installed_library.py").touch()
    monkeypatch.syspath_prepend(tmp_path / "venv")
    names: dict[str, object] = {}
    expand(block("import installed_library"), tmp_path / "model.in", namespace=names)
    assert importlib.import_module("installed_library") is names["installed_library"]
    del sys.modules["installed_library"]


# Each row has a call, the line that it prints and its result. The turns are about (10, 20), which
# takes (x, y) to (30 - y, 10 + x).
CALLS = [
    ("command('title', 'a', None, 0)", "#title: a 0", "#title: a 0"),
    ("domain(0.1 + 0.2, 1 / 3, 2.0)", "#domain: 0.3 0.333333 2", (0.1 + 0.2, 1 / 3, 2)),
    ("dx_dy_dz(1e-5, 2, 3)", "#dx_dy_dz: 1e-05 2 3", (1e-5, 2, 3)),
    ("time_window(100.0)", "#time_window: 100.0", 100),
    ("material(1.23456789, 0, 1.0, 0, 'm')", "#material: 1.23456789 0 1.0 0 m", None),
    ("geometry_view(*A, *B, *C, 'f')", "#geometry_view: 1 2 3 4 5 6 7 8 9 f n", ((1, 2, 3), (4, 5, 6), (7, 8, 9))),
    ("snapshot(*A, *B, *C, 1.2345678e-9, 'f')[2]", "#snapshot: 1 2 3 4 5 6 7 8 9 1.23457e-09 f", (7, 8, 9)),
    ("snapshot(*A, *B, *C, 1234567, 'f')[0]", "#snapshot: 1 2 3 4 5 6 7 8 9 1234567 f", (1, 2, 3)),
    ("edge(*A, 4, 2, 3, 'm')", "#edge: 1 2 3 4 2 3 m", ((1, 2, 3), (4, 2, 3))),
    ("edge(*A, 4, 2, 3, 'm', O)", "#edge: 28 11 3 28 14 3 m", ((28, 11, 3), (28, 14, 3))),
    ("edge(*A, 1, 5, 3, 'm', O)", "#edge: 25 11 3 28 11 3 m", ((25, 11, 3), (28, 11, 3))),
    ("plate(*A, *B, 'm', O)", "#plate: 25 11 3 28 14 6 m", ((25, 11, 3), (28, 14, 6))),
    ("box(*A, *B, 'm')", "#box: 1 2 3 4 5 6 m ", ((1, 2, 3), (4, 5, 6))),
    ("box(*A, *B, 'm', 'n', O)", "#box: 25 11 3 28 14 6 m n", ((25, 11, 3), (28, 14, 6))),
    ("triangle(*A, *B, *C, 0.5, 'm', 'y', O)[2]", "#triangle: 28 11 3 25 14 6 22 17 9 0.5 m y", (22, 17, 9)),
    ("sphere(*A, 0.1 + 0.2, 'm')", "#sphere: 1 2 3 0.30000000000000004 m ", (1, 2, 3)),
    ("cylinder(*A, *B, 2.0, 'm', 'n', O)", "#cylinder: 28 11 3 25 14 6 2.0 m n", ((28, 11, 3), (25, 14, 6))),
    ("cylindrical_sector('z', 1.0, 2, *B, 0, 90, 'm')", "#cylindrical_sector: z 1.0 2 4 5 6 0 90 m ", None),
    ("geometry_objects_read(*A, 'a.h5', 'b.txt')", "#geometry_objects_read: 1 2 3 a.h5 b.txt", (1, 2, 3)),
    ("excitation_file('f')", "#excitation_file: f", "f"),
    ("waveform('ricker', 1, 8e8, 'w')", "#waveform: ricker 1 800000000.0 w", "w"),
    ("hertzian_dipole('z', *A, 'w')", "#hertzian_dipole: z 1 2 3 w", (1, 2, 3)),
    ("magnetic_dipole('x', *A, 'w', 0, 1e-9, (1, 2), O)", "#magnetic_dipole: y 28 11 3 w 0 1e-09", (28, 11, 3)),
    ("voltage_source('y', *A, 50, 'w', dxdy=(1, 2), rotate90origin=O)", "#voltage_source: x 26 11 3 50 w", (26, 11, 3)),
    ("transmission_line('z', *A, 50, 'w', t0=0, t_remove=1)", "#transmission_line: z 1 2 3 50 w 0 1", (1, 2, 3)),
    ("rx(*A)", "#rx: 1 2 3 ", (1, 2, 3)),
    ("rx(*A, 'r', ['Ez', 'Hx'])", "#rx: 1 2 3 r Ez Hx", (1, 2, 3)),
    ("rx(*A, 'r', 'Ez Hx', 'y', (1, 2), O)", "#rx: 26 11 3 r Ez Hx", (26, 11, 3)),
    ("src_steps(dx=0.02)", "#src_steps: 0.02 0 0", (0.02, 0, 0)),
    ("rx_steps(dy=0.02)", "#rx_steps: 0 0.02 0", (0, 0.02, 0)),
]


@pytest.mark.parametrize(("call", "line", "result"), CALLS, ids=[row[0] for row in CALLS])
def test_functions_print_and_return_as_in_gprmax(
    call: str, line: str, result: object, capsys: pytest.CaptureFixture[str]
) -> None:
    names = {name: getattr(input_cmd_funcs, name) for name in input_cmd_funcs.__all__}
    names.update(A=(1, 2, 3), B=(4, 5, 6), C=(7, 8, 9), O=(10, 20))
    assert eval(call, names) == result
    assert capsys.readouterr().out == line + "\n"


def test_a_turned_edge_keeps_its_lower_end_first() -> None:
    assert input_cmd_funcs.rotate90_edge(1, 2, 4, 2, "x", (10, 20)) == (28, 11, 28, 14)
    assert input_cmd_funcs.rotate90_edge(1, 2, 1, 5, "y", (10, 20)) == (25, 11, 28, 11)


def test_an_impossible_turn_names_its_cause() -> None:
    with pytest.raises(ValueError, match="polarisation"):
        input_cmd_funcs.hertzian_dipole("z", 1, 2, 3, "w", dxdy=(1, 1), rotate90origin=(0, 0))
    with pytest.raises(ValueError, match="dxdy"):
        input_cmd_funcs.rx(1, 2, 3, polarisation="y", rotate90origin=(0, 0))
    with pytest.raises(ValueError, match="rotate90origin"):
        input_cmd_funcs.rotate90_point(1, 2)
