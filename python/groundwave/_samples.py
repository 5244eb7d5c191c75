"""One sample of a training set, from what the user yields to the arrays that are stored."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arrays import Map, Maps, Shots
from ._scene import Scene

Labels: TypeAlias = Mapping[str, ArrayLike]
Item: TypeAlias = (
    Scene
    | ArrayLike
    | tuple[Scene | ArrayLike, Labels]
    | tuple[ArrayLike, ArrayLike]
    | tuple[ArrayLike, ArrayLike, Labels]
)
# A dataset's path, the type of its elements, its shape in one sample, and its bytes.
Stored: TypeAlias = tuple[str, str, tuple[int, ...], bytes]

DIGEST_BYTES = 16


@dataclass(frozen=True)
class Sample:
    """A copy of what the user has yielded, which stays as it is if a generator goes on to change its own."""

    ground: _core.Scene | Maps
    labels: list[Stored]
    digest: bytes
    """It stands for everything that the sample is computed from."""

    @classmethod
    def of(cls, item: Item, shots: Shots | None, common: bytes) -> "Sample":
        """Check and copy one item. `common` is a digest of the settings that all the samples share."""
        parts: list[Any] = list(item) if _is_group(item) else [item]  # type: ignore[arg-type]
        labels = _labels(parts.pop()) if parts and isinstance(parts[-1], Mapping) else []
        digest = hashlib.sha256(common)
        for name, kind, shape, values in labels:
            digest.update(repr((name, kind, shape, len(values))).encode() + values)

        ground: _core.Scene | Maps
        if len(parts) == 1 and isinstance(parts[0], Scene):
            ground = _scene(parts[0], shots)
            digest.update(ground.fingerprint().encode())
        elif len(parts) in (1, 2) and not isinstance(parts[0], Scene):
            ground = _maps(parts[0], parts[1] if len(parts) == 2 else 0.0, shots)
            for (one,) in (ground.permittivity, ground.conductivity):
                digest.update(repr(np.shape(one)).encode())
                digest.update(np.asarray(one).data)
        else:
            raise ValueError("it must be a scene or one or two maps, with or without a dictionary of labels after them")
        return cls(ground, labels, digest.digest()[:DIGEST_BYTES])

    @property
    def kind(self) -> tuple[int, int] | None:
        """Samples of the same kind can be computed in one call. It is the size of the maps, or None for a scene."""
        return self.ground.cells if isinstance(self.ground, Maps) else None

    def maps(self) -> list[Stored]:
        """Return the permittivity and the conductivity of each cell, in single precision."""
        columns, rows = self.ground.cells
        values: list[Map]
        if isinstance(self.ground, Maps):
            values = self.ground.permittivity + self.ground.conductivity
        else:
            values = list(self.ground.arrays())
        named = zip(("permittivity", "conductivity"), values, strict=True)
        return [stored(name, np.broadcast_to(np.asarray(one, np.float32), (rows, columns))) for name, one in named]


def _is_group(item: object) -> bool:
    """Return whether an item has several parts. Any other list is a map."""
    if isinstance(item, list) and item:
        return isinstance(item[0], Scene) or isinstance(item[-1], Mapping)
    return isinstance(item, tuple)


def _scene(scene: Scene, shots: Shots | None) -> _core.Scene:
    if shots is not None:
        raise ValueError("it is a scene, which has its own antennas, but `sources` and the like are given for maps")
    return scene._compile_whole()


def _maps(permittivity: ArrayLike, conductivity: ArrayLike, shots: Shots | None) -> Maps:
    maps = Maps.of(permittivity, conductivity)
    if shots is None:
        raise ValueError("it is a map, so `cell`, `wavelet`, `sources` and `receivers` must be given")
    if maps.has_model_axis:
        raise ValueError("`permittivity` and `conductivity` must be [y, x], since a sample is one model")
    first, second = (one if isinstance(one, float) else np.copy(one) for one in maps.permittivity + maps.conductivity)
    return replace(maps, permittivity=[first], conductivity=[second])


def _labels(labels: Labels) -> list[Stored]:
    for name in labels:
        if not isinstance(name, str) or name in ("", ".") or "/" in name or "\0" in name:
            raise ValueError(f"a label is called {name!r}, but its name must be text with no slash in it")
    return [stored(f"labels/{name}", labels[name]) for name in sorted(labels)]


def stored(name: str, value: ArrayLike) -> Stored:
    """Return a text, a number or an array of numbers as it is stored. Booleans become 0 and 1."""
    if isinstance(value, str):
        return name, "text", (), value.encode(errors="backslashreplace")
    array = np.asarray(value)
    if array.dtype in (np.bool_, np.uint8):
        kind = "|u1"
    elif array.dtype.kind in "iu" and (array <= np.iinfo(np.int64).max).all():
        kind = "<i8"
    elif array.dtype.kind == "f":
        kind = "<f4" if array.dtype.itemsize <= 4 else "<f8"
    else:
        raise ValueError(f"`{name}` holds {array.dtype}, but must be one text, or real numbers that fit in 64 bits")
    return name, kind, array.shape, array.astype(kind, copy=False).tobytes()
