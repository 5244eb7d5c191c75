"""Decides what a block can import: substitutes for gprMax 3's modules, and the modules beside the model."""

import contextlib
import importlib
import math
import sys
from collections.abc import Iterator, Mapping, Sequence
from decimal import ROUND_FLOOR, ROUND_HALF_DOWN, Decimal
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import module_from_spec
from pathlib import Path
from types import ModuleType

import numpy as np

from . import input_cmd_funcs

# gprMax takes these from SciPy. They are the CODATA 2022 values, which the solver uses too.
_EPSILON_0 = 8.8541878188e-12
_MU_0 = 1.25663706127e-6
CONSTANTS = {"c": 299_792_458.0, "e0": _EPSILON_0, "m0": _MU_0, "z0": math.sqrt(_MU_0 / _EPSILON_0)}

# These are the packages that gprMax 3 installs.
_GPRMAX_PACKAGES = ("gprMax", "user_libs")


class GeneralError(ValueError):
    """The exception that gprMax 3 has for any failure."""

    def __init__(self, message: str, *args: object) -> None:
        super().__init__(message, *args)
        self.message = message


class CmdInputError(ValueError):
    """The exception that gprMax 3 has for a wrong command."""

    def __init__(self, message: str, *args: object) -> None:
        super().__init__(message, *args)
        self.message = message


def round_value(value: float, decimalplaces: int = 0) -> float:
    """Rounds to the nearest integer, with halves going towards zero, or else down to `decimalplaces`."""
    exact = Decimal(value)
    if decimalplaces == 0:
        return int(exact.to_integral_value(ROUND_HALF_DOWN))
    return float(exact.quantize(Decimal(10) ** -decimalplaces, ROUND_FLOOR))


# This table gives the names in each substitute for a module of gprMax.
_SUBSTITUTES: dict[str, Mapping[str, object]] = {
    "constants": {**CONSTANTS, "floattype": np.float32, "complextype": np.complex64, "np": np},
    "exceptions": {"CmdInputError": CmdInputError, "GeneralError": GeneralError},
    "input_cmd_funcs": {name: getattr(input_cmd_funcs, name) for name in input_cmd_funcs.__all__},
    "utilities": {"round_value": round_value},
}


class _UnsupportedModuleFinder:
    """An import hook that explains why the other parts of gprMax cannot be imported."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name == "user_libs.antennas":
            raise ImportError(
                "user_libs.antennas has 3D antennas, and Groundwave simulates only 2D models; "
                "use #hertzian_dipole and #rx instead",
                name=name,
            )
        if name.startswith("gprMax."):
            provided = ", ".join(f"gprMax.{module}" for module in _SUBSTITUTES)
            raise ImportError(f"Groundwave does not provide {name}; a block can import {provided}", name=name)
        if name == "user_libs" and PathFinder.find_spec(name) is None:
            # An empty package lets the import go on to the antennas, and so to the message above.
            return ModuleSpec(name, loader=None, is_package=True)
        return None


@contextlib.contextmanager
def model_imports(folder: Path) -> Iterator[None]:
    """Sets up the imports for a model in `folder`, and undoes that afterwards. The caller must hold a lock."""
    with _substitute_gprmax(), _search_first(folder):
        yield


@contextlib.contextmanager
def _substitute_gprmax() -> Iterator[None]:
    """Hides any real gprMax, since version 4 lacks the modules that blocks import."""
    real_modules = _remove_modules(_GPRMAX_PACKAGES)
    package = module_from_spec(ModuleSpec("gprMax", loader=None, is_package=True))
    sys.modules["gprMax"] = package
    for name, contents in _SUBSTITUTES.items():
        module = module_from_spec(ModuleSpec(f"gprMax.{name}", loader=None))
        vars(module).update(contents)
        setattr(package, name, module)
        sys.modules[module.__name__] = module
    finder = _UnsupportedModuleFinder()
    sys.meta_path.insert(0, finder)
    try:
        yield
    finally:
        sys.meta_path.remove(finder)
        _remove_modules(_GPRMAX_PACKAGES)
        sys.modules.update(real_modules)


@contextlib.contextmanager
def _search_first(folder: Path) -> Iterator[None]:
    """Makes the modules in `folder` importable.

    They are forgotten afterwards, because they may be edited, and because another model may have
    its own modules with the same names.
    """
    known_modules = set(sys.modules)
    old_path = sys.path
    old_dont_write_bytecode = sys.dont_write_bytecode
    sys.path = [str(folder), *old_path]
    # Cached bytecode would hide an edit that is made within a second and keeps the file's size.
    sys.dont_write_bytecode = True
    importlib.invalidate_caches()
    try:
        yield
    finally:
        new_modules = set(sys.modules) - known_modules
        _remove_modules([name for name in new_modules if _lies_in(name, folder)])
        sys.path = old_path
        sys.dont_write_bytecode = old_dont_write_bytecode


def _lies_in(name: str, folder: Path) -> bool:
    """Tells whether an imported module is a `.py` file or a package that lies directly in `folder`."""
    spec: ModuleSpec | None = getattr(sys.modules.get(name), "__spec__", None)
    if spec is None or "." in name:
        return False
    if spec.submodule_search_locations is not None:
        return any(Path(location).parent == folder for location in spec.submodule_search_locations)
    return spec.origin == str(folder / f"{name}.py")


def _remove_modules(packages: Sequence[str]) -> dict[str, ModuleType]:
    """Takes top-level modules and their submodules out of `sys.modules`, and returns them."""
    names = [name for name in list(sys.modules) if name.partition(".")[0] in packages]
    return {name: sys.modules.pop(name) for name in names}
