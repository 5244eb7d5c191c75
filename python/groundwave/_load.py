"""Reads scenes, and gprMax models with or without #python blocks."""

import copy
import os
from pathlib import Path

from . import _checks, _core
from ._builder import Table, plain
from ._gprmax.blocks import expand, has_blocks
from ._paths import FilePath, absolute, existing
from ._running import warn
from ._scene import Scene


def builtin_scenes() -> list[str]:
    """Return the names of the built-in scenes, which `load` takes."""
    return _core.builtin_names()


def load(name: FilePath, *, traces: int | None = None, run_python: bool = False) -> Scene:
    """Read a built-in scene, a TOML scene or a gprMax model.

    Args:
        name: A name from `builtin_scenes`, or the path of a ``.toml`` or a gprMax ``.in`` file.
        traces: The number of traces, in place of the scene's own. A gprMax model has one unless this is given.
        run_python: Whether to run a gprMax model's ``#python`` blocks. They can do anything that you can, so ask for
            this only if you trust the model. Without it, a model that has such a block is refused.

    Raises:
        FileNotFoundError: There is no such file.
        SceneError: The scene cannot be read or is not valid.
    """
    count = None if traces is None else _checks.whole("traces", traces)
    path = absolute(name)
    is_bare_word = os.fspath(name) == path.stem and not path.is_file()
    if not is_bare_word:
        existing(path)
    if run_python and not is_bare_word and path.suffix.lower() != ".toml":
        text = _core.read_text(path)
        if has_blocks(text):
            return ScriptedScene(text, path, count or 1)
    settings, warnings = _core.open_scene(Path(name) if is_bare_word else path, path.parent)
    warn(warnings)
    scene = Scene._of(settings, path.parent)
    if count is not None:
        scene.survey["traces"] = count
    return scene


class ScriptedScene(Scene):
    """A gprMax model with #python blocks. Its settings are those of its first trace.

    gprMax runs the blocks afresh for each trace, so each trace may have ground and antennas of its own.
    """

    def __init__(self, text: str, path: Path, traces: int) -> None:
        self._text = text
        self._path = path
        self._expansions = self._expand(traces)
        self.folder = path.parent
        self.settings, warnings = _core.read_gprmax_text(self._expansions[0], path, None)
        self.survey["traces"] = traces
        self._as_loaded = copy.deepcopy(self.settings)
        warn(warnings)

    def _expand(self, traces: int) -> list[str]:
        """Run the blocks for each trace, and return the models that they give."""
        # As in gprMax, a name that one run defines is still there in the next.
        namespace: dict[str, object] = {}
        texts = []
        for run in range(1, traces + 1):
            expansion = expand(self._text, self._path, run=run, runs=traces, namespace=namespace)
            print(expansion.printed, end="")
            texts.append(expansion.text)
        return texts

    def _for_traces(self, traces: int | None) -> list[Scene]:
        count = _checks.whole("traces", self.survey.get("traces", 1)) if traces is None else traces
        texts = self._expansions if count == len(self._expansions) else self._expand(count)
        if set(texts) == {self._expansions[0]}:
            return super()._for_traces(count)
        if _without_count(self.settings) != _without_count(self._as_loaded):
            raise ValueError(
                f"the scene has been changed, but the #python blocks of {self._path.name} build each trace's model "
                "afresh, which would undo that; change the file instead"
            )
        parts = (_core.read_gprmax_text(text, self._path, trace) for trace, text in enumerate(texts))
        return [Scene._of(settings, self.folder) for settings, _ in parts]


def _without_count(settings: Table) -> object:
    """Return the settings in a form that can be compared, without the number of traces or any empty table."""
    survey = {key: value for key, value in settings.get("survey", {}).items() if key != "traces"}
    return plain("settings", {key: value for key, value in (settings | {"survey": survey}).items() if value})
