"""A 2D simulator of ground-penetrating radar, which gives gprMax's traces on a GPU or the CPU.

Units are SI. Maps are indexed as ``[y, x]``, with y up. Positions are x and then y, in metres from the lower left
corner.

>>> import groundwave as gw
>>> result = gw.load("rebar").run(traces=3)
>>> result.traces.shape[:2]
(3, 1)

`load` and `Scene` give a scene, and `Scene.run` its `Result`. `simulate` takes the ground as arrays instead. `open`
reads a result or a measured line, and `training_set` streams many simulations to one file. `vjp` and
`groundwave.torch.simulate` give gradients, and `invert` finds the ground that gives some data.
"""

import importlib
from types import ModuleType

from ._arrays import ricker, simulate, time_step
from ._core import VERSION, DeviceError, SceneError
from ._gradients import Gradients, Pullback, vjp
from ._inversion import Inverted, invert
from ._load import builtin_scenes, load
from ._open import open
from ._radargram import Radargram
from ._result import Arrival, PipeFit, Result, Velocities
from ._running import GroundwaveWarning, device_name, set_memory_limit, set_threads
from ._scene import Scene, run_many
from ._stepping import Diffusion, Simulation
from ._training import training_set

__version__: str = VERSION

__all__ = [
    "Arrival",
    "DeviceError",
    "Diffusion",
    "Gradients",
    "GroundwaveWarning",
    "Inverted",
    "PipeFit",
    "Pullback",
    "Radargram",
    "Result",
    "Scene",
    "SceneError",
    "Simulation",
    "Velocities",
    "builtin_scenes",
    "device_name",
    "invert",
    "load",
    "open",
    "ricker",
    "run_many",
    "set_memory_limit",
    "set_threads",
    "simulate",
    "time_step",
    "training_set",
    "vjp",
]


def __getattr__(name: str) -> ModuleType:
    """Import `groundwave.torch`, and with it torch, when it is first used."""
    if name == "torch":
        return importlib.import_module(".torch", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
