"""Time `groundwave.simulate` and `groundwave.vjp`, from NumPy to NumPy, beside TIDE on the same NVIDIA GPU.

Both get the same grid, time step, ground and antennas, in single precision. TIDE's inputs and traces stay on the GPU,
and it gets its fastest batch size. Nothing is timed until its results have been checked.
"""

import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

import gpu_peers
import groundwave as gw
from gpu_peers import PML_CELLS, SPEED_OF_LIGHT

Floats = NDArray[np.float32]
REPEATS = 3
# TIDE gives a node the values of one cell, where Groundwave takes the mean of four, so the traces differ a little.
LEAST_CORRELATION = 0.95
MEMORY_LIMIT = 2_000_000_000
SLAB = gpu_peers.Grid(cells=(300, 150), cell=0.002, steps=1273, traces=200, batches=(50, 100, 200))
SLAB_MODELS = 1000
SLAB_TRACES = 50


@dataclass(frozen=True)
class Survey:
    """Shots into 64 receivers, in ground that differs from cell to cell. The cells include the PML."""

    name: str
    cells: tuple[int, int]
    cell: float
    frequency: float
    steps: int
    shots: int
    batches: tuple[int, ...]
    in_boreholes: bool

    @property
    def dt(self) -> float:
        return 0.999 * float(gw.time_step(self.cell))

    def permittivity(self, with_target: bool = False) -> Floats:
        """Return air over three rippled layers, as [x, depth] without the PML. The target is a wet disc."""
        x = np.linspace(0, 1, self.cells[0] - 2 * PML_CELLS)[:, np.newaxis]
        depth = np.linspace(0, 1, self.cells[1] - 2 * PML_CELLS)
        layers = 5 + 2 * (depth > 0.3 + 0.03 * np.sin(9 * x)) + 3 * (depth > 0.65)
        ripples = 0.5 * np.sin(31 * x + 7 * depth) * np.sin(43 * depth)
        is_target = with_target & (np.hypot((x - 0.5) * self.cells[0] / self.cells[1], depth - 0.45) < 0.08)
        return np.where(depth < 0.1, 1, layers + ripples + 2 * is_target).astype(np.float32)

    def antennas(self, count: int, borehole: float) -> NDArray[np.int64]:
        """Return cells as [antenna, 2]: down the borehole at this fraction of the width, or just above the road."""
        if self.in_boreholes:
            fractions = np.linspace((borehole, 0.15), (borehole, 0.95), count)
        else:
            fractions = np.linspace((0.05, 0.09), (0.95, 0.09), count)
        return np.asarray(fractions * (np.array(self.cells) - 2 * PML_CELLS), dtype=np.int64)

    def arguments(self, with_target: bool = False) -> dict[str, Any]:
        """Return the arguments of `simulate`, whose maps are [y, x] with y up, and include the PML."""
        permittivity = np.ascontiguousarray(np.pad(self.permittivity(with_target), PML_CELLS, "edge").T[::-1])
        corner = np.array([PML_CELLS, self.cells[1] - PML_CELLS])
        return {
            "permittivity": permittivity,
            "conductivity": 0.0005 * (permittivity - 1),
            "cell": self.cell,
            "dt": self.dt,
            "wavelet": gw.ricker(self.frequency, self.steps, self.dt),
            "sources": (corner + self.antennas(self.shots, 0.08) * [1, -1]) * self.cell,
            "receivers": (corner + self.antennas(64, 0.92) * [1, -1]) * self.cell,
        }


SURVEYS = [
    Survey("crosshole", (240, 400), 0.025, 100e6, 2500, 32, (8, 16, 32), in_boreholes=True),
    Survey("road", (1600, 600), 0.0025, 900e6, 4241, 16, (8, 16), in_boreholes=False),
]


def best_seconds(call: Callable[[], object], repeats: int = REPEATS) -> float:
    """Return the least time of a call that has been made before."""
    times = []
    for _ in range(repeats):
        torch.cuda.synchronize()
        start = time.perf_counter()
        call()
        torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return min(times)


class Tide:
    """TIDE, set up for a survey."""

    def __init__(self, survey: Survey) -> None:
        self.survey = survey
        self.pulse = torch.tensor(survey.arguments()["wavelet"], dtype=torch.float32, device="cuda")
        self.sources = torch.tensor(survey.antennas(survey.shots, 0.08)[:, np.newaxis], device="cuda")
        self.receivers = torch.tensor(survey.antennas(64, 0.92), device="cuda")
        self.start = self.ground(with_target=False)

    def ground(self, with_target: bool) -> list[torch.Tensor]:
        permittivity = torch.tensor(self.survey.permittivity(with_target), device="cuda")
        return [permittivity, 0.0005 * (permittivity - 1)]

    def shots(self, ground: list[torch.Tensor], sources: torch.Tensor, compression: bool = False) -> torch.Tensor:
        """Return traces as [shot, receiver, sample]. A gradient keeps seven fields in each period of the pulse."""
        import tide

        survey = self.survey
        antennas = tide.Acquisition(sources, self.receivers.repeat(len(sources), 1, 1))
        operator = tide.MaxwellTM(
            tide.Discretization(survey.cell, survey.dt, 2, tide.CPML(PML_CELLS), max_velocity=SPEED_OF_LIGHT),
            tide.Experiment(antennas, self.pulse.repeat(len(sources), 1, 1)),
            execution=tide.ExecutionOptions(backend=tide.BackendPreference.NATIVE),
            storage=tide.StorageOptions(compression=compression),
            model_gradient_sampling_interval=int(1 / (7 * survey.frequency * survey.dt))
            if ground[0].requires_grad
            else 1,
        )
        return operator(tide.EMModel(*ground, torch.ones_like(ground[0]))).receiver_data.permute(1, 2, 0)

    def traces(self, ground: list[torch.Tensor], batch: int) -> torch.Tensor:
        with torch.no_grad():
            return torch.cat([self.shots(ground, group) for group in self.sources.split(batch)])

    def gradient(self, observed: torch.Tensor, scale: float, batch: int, compression: bool) -> torch.Tensor:
        """Differentiate half the squared residual, and return the permittivity's gradient."""
        ground = [one.clone().requires_grad_() for one in self.start]
        for group, data in zip(self.sources.split(batch), observed.split(batch), strict=True):
            (((self.shots(ground, group, compression) - data) * scale).square().sum() / 2).backward()
        return ground[0].grad


def ensure(condition: object, complaint: str) -> None:
    if not condition:
        sys.exit(complaint)


def compare_survey(survey: Survey) -> None:
    arguments = survey.arguments()
    traces = gw.simulate(**arguments, device="cuda")
    on_cpu = gw.simulate(**arguments | {"sources": arguments["sources"][-1:]}, device="cpu")
    ensure(np.array_equal(traces[-1:], on_cpu), f"{survey.name}: the GPU's last shot is not the CPU's")
    tide = Tide(survey)

    def solve(batch: int) -> torch.Tensor:
        return tide.traces(tide.start, batch)

    correlation = abs(np.corrcoef(solve(survey.batches[-1]).cpu().numpy().ravel(), traces.ravel())[0, 1])
    ensure(correlation > LEAST_CORRELATION, f"{survey.name}: the correlation with TIDE is only {correlation:.3f}")

    batch = min(survey.batches, key=lambda batch: best_seconds(lambda: solve(batch), 1))
    peer = best_seconds(lambda: solve(batch))
    own = best_seconds(lambda: gw.simulate(**arguments, device="cuda"))
    print(f"{survey.name}: {own:.4f} s, TIDE {peer:.3f} s, {peer / own:.1f} times; correlation {correlation:.4f}")


def compare_gradient(survey: Survey) -> None:
    """Time the forward run and the gradient of a squared residual, for data that have the target."""
    arguments = survey.arguments()
    observed = gw.simulate(**survey.arguments(with_target=True), device="cuda")

    def gradient(shots: slice = slice(None), device: str = "cuda") -> NDArray[np.floating[Any]]:
        own = arguments | {"sources": arguments["sources"][shots]}
        residual, pullback = gw.vjp(**own, device=device, progress=False)
        residual -= observed[shots]
        return pullback(residual, progress=False).permittivity

    def ensure_close(actual: NDArray[np.floating[Any]], expected: NDArray[np.floating[Any]], what: str) -> None:
        error = np.linalg.norm(actual - expected) / np.linalg.norm(expected)
        ensure(error < 1e-5, f"{survey.name}: the gradient differs by {error:.1e} {what}")

    middle = slice(survey.shots // 2, survey.shots // 2 + 1)
    ensure_close(gradient(middle), gradient(middle, "cpu"), "from the CPU's")
    whole = gradient()
    tide = Tide(survey)
    data = tide.traces(tide.ground(with_target=True), survey.batches[-1])
    scale = float(1 / (tide.traces(tide.start, survey.batches[-1]) - data).abs().max())
    # Both gradients have spikes at the antennas, which stand half a cell apart in the two.
    columns, rows = survey.cells
    away_from_antennas = np.s_[round(0.12 * columns) : -round(0.12 * columns), round(0.12 * rows) :]
    peers = tide.gradient(data, scale, survey.batches[-1], False).cpu().numpy()[away_from_antennas]
    inside = whole[::-1].T[PML_CELLS:-PML_CELLS, PML_CELLS:-PML_CELLS][away_from_antennas]
    correlation = np.corrcoef(peers.ravel(), inside.ravel())[0, 1]
    ensure(correlation > LEAST_CORRELATION, f"{survey.name}: the gradients' correlation is only {correlation:.3f}")

    settings = [(batch, compression) for batch in survey.batches[-2:] for compression in (False, True)]
    peer = min(best_seconds(partial(tide.gradient, data, scale, *setting), 2) for setting in settings)
    torch.cuda.empty_cache()
    own = best_seconds(gradient)
    print(f"{survey.name}, gradient: {own:.4f} s, TIDE {peer:.3f} s, {peer / own:.1f} times", end="; ")
    print(f"correlation {correlation:.4f}")
    gw.set_memory_limit(MEMORY_LIMIT)
    ensure_close(gradient(), whole, "under a memory limit")
    print(f"{survey.name}, gradient in {MEMORY_LIMIT / 1e9:g} GB: {best_seconds(gradient):.4f} s")
    gw.set_memory_limit(None)


def slab_arguments() -> dict[str, Any]:
    """Return the arguments for slabs that each have a concrete of their own, with one steel bar."""
    random = np.random.default_rng(0)
    columns, rows = SLAB.cells
    permittivity = 5 + 2 * random.random((SLAB_MODELS, rows, columns), dtype=np.float32)
    permittivity[:, 125:] = 1
    conductivity = 0.002 * (permittivity - 1)
    for model, (row, column) in enumerate(random.integers((30, 40), (100, 250), (SLAB_MODELS, 2))):
        conductivity[model, row : row + 8, column : column + 8] = np.inf
    sources = np.linspace((0.08, 0.25), (0.472, 0.25), SLAB_TRACES)
    return {
        "permittivity": permittivity,
        "conductivity": conductivity,
        "cell": SLAB.cell,
        "wavelet": gw.ricker(1.5e9, SLAB.steps, gw.time_step(SLAB.cell)),
        "sources": sources,
        "receivers": sources[:, np.newaxis] + (0.04, 0),
    }


def compare_many_models() -> None:
    arguments = slab_arguments()
    some = {name: arguments[name][::111] for name in ("permittivity", "conductivity")}
    traces = gw.simulate(**arguments, device="cuda", progress=False)
    ensure(np.array_equal(traces[::111], gw.simulate(**arguments | some, device="cpu")), "a slab is not the CPU's")
    peer_rate = SLAB.traces / gpu_peers.best_seconds("TIDE", SLAB)
    own = best_seconds(lambda: gw.simulate(**arguments, device="cuda", progress=False), 1)
    rate = SLAB_MODELS * SLAB_TRACES / own
    print(f"{SLAB_MODELS} slabs: {own:.2f} s, {rate:.0f} traces/s, TIDE {peer_rate:.0f}, {rate / peer_rate:.1f} times")


def time_small_call() -> None:
    permittivity = np.random.default_rng(0).uniform(2, 4, (100, 100))
    wavelet = gw.ricker(1.6e9, 100, gw.time_step(0.004))

    def call(device: str = "cuda") -> NDArray[np.floating[Any]]:
        return gw.simulate(
            permittivity,
            0.001,
            cell=0.004,
            wavelet=wavelet,
            sources=[[0.2, 0.2]],
            receivers=[[0.24, 0.2]],
            device=device,
        )

    ensure(np.array_equal(call(), call("cpu")), "the small call is not the CPU's")
    times = sorted(best_seconds(call, 1) for _ in range(101))
    print(f"100 x 100 cells, 100 steps: {1e3 * times[50]:.2f} ms (the median of 101 calls)")


def main() -> None:
    print(gw.device_name("cuda"))
    time_small_call()
    for survey in SURVEYS:
        compare_survey(survey)
        compare_gradient(survey)
    compare_many_models()


if __name__ == "__main__":
    main()
