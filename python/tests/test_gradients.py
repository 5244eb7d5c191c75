"""Gradients of `simulate`, against finite differences and against themselves with every step kept."""

import numpy as np
import pytest
from support import CELL, FREQUENCY, distance, random_ground, survey

import groundwave as gw

PML = 10
SAMPLES = 420
WAVELET = gw.ricker(FREQUENCY, SAMPLES, gw.time_step(CELL))
POLES = [(np.random.default_rng(5).uniform(0, 2, (56, 70)), 3e-10), (0.5, 2e-9)]
PHYSICS = {
    "TM": {},
    "TE": {"mode": "TE"},
    "TE across": {"mode": "TE", "axis": "x", "component": "Ey"},
    "TM with poles": {"debye": POLES},
    "TE with poles": {"mode": "TE", "debye": POLES},
    "tall cells": {"mode": "TE", "cell": (CELL, 0.011)},
}


def arguments(**changes):
    """The second receiver stands on the first source."""
    permittivity, conductivity = random_ground(0)
    ground = {"permittivity": permittivity, "conductivity": conductivity + 0.001}
    return ground | survey(wavelet=WAVELET, receivers=[[0.2, 0.2], [0.15, 0.4], [0.55, 0.42]]) | changes


def gradients_of(keywords, seed=1):
    """The gradients of the traces' product with white noise."""
    traces, pullback = gw.vjp(**keywords)
    weights = np.random.default_rng(seed).standard_normal(traces.shape)
    return traces, weights, pullback(weights)


def double_on(device):
    try:
        gw.simulate(**arguments(device=device, precision="double"))
    except gw.DeviceError as error:
        pytest.skip(str(error))
    return {"device": device, "precision": "double"}


@pytest.mark.parametrize("physics", PHYSICS)
def test_gradients_match_finite_differences(device, physics):
    keywords = arguments(**PHYSICS[physics], **double_on(device))
    traces, weights, gradients = gradients_of(keywords | {"sample_every": 1})
    assert np.array_equal(traces, gw.simulate(**keywords))
    random = np.random.default_rng(2)
    for name, step in [("permittivity", 1e-5), ("conductivity", 1e-6), ("wavelet", 1e-3)]:
        direction = random.standard_normal(keywords[name].shape)
        if direction.ndim == 2:
            direction = np.pad(direction[PML:-PML, PML:-PML], PML)
        ahead, behind = (gw.simulate(**keywords | {name: keywords[name] + by * direction}) for by in (step, -step))
        expected = np.sum(weights * (ahead - behind)) / (2 * step)
        assert np.sum(getattr(gradients, name) * direction) == pytest.approx(expected, rel=1e-6), name
    for one in gradients[:2]:
        assert not one[20:24, 30:36].any() and np.array_equal(one, np.pad(one[PML:-PML, PML:-PML], PML))


def within_band(gradient):
    """The derivatives along pulses of the wavelet's own shape, at every delay that fits in the window."""
    return np.correlate(gradient, WAVELET[:300], "valid")


@pytest.mark.parametrize("physics", PHYSICS)
def test_the_defaults_match_the_exact_gradients_for_a_noisy_residual(device, physics):
    keywords = arguments(**PHYSICS[physics])
    *_, exact = gradients_of(keywords | {"device": "cpu", "precision": "double", "sample_every": 1})
    *_, usual = gradients_of(keywords | {"device": device})
    assert usual.permittivity.dtype == np.float32
    assert distance(usual.permittivity, exact.permittivity) < 1e-3
    assert distance(usual.conductivity, exact.conductivity) < 1e-3
    assert distance(within_band(usual.wavelet), within_band(exact.wavelet)) < 1e-3


@pytest.mark.parametrize("mode", ["TM", "TE"])
@pytest.mark.parametrize("kernel", ["naive", "shared", "fused", "blocked", "resident"])
def test_every_kernel_gives_the_same_gradients(device, kernel, mode):
    if kernel == "resident" and device != "cuda":
        pytest.skip("only CUDA has this kernel")
    *_, expected = gradients_of(arguments(mode=mode, device="cpu", kernel="naive"))
    *_, actual = gradients_of(arguments(mode=mode, device=device, kernel=kernel))
    for own, reference in zip(actual, expected, strict=True):
        assert distance(own, reference) < (1e-4 if device == "wgpu" else 1e-6)


# A shot's frames take 7.5 MB or more. So the first limit leaves room for fewer shots, and the second needs checkpoints.
@pytest.mark.parametrize("limit", [16e6, 3e6])
def test_a_memory_limit_does_not_change_the_gradients(device, limit):
    keywords = arguments(device=device, sample_every=1)
    *_, expected = gradients_of(keywords)
    gw.set_memory_limit(int(limit))
    *_, limited = gradients_of(keywords)
    for own, reference in zip(limited, expected, strict=True):
        assert distance(own, reference) < 1e-6


def test_too_little_memory_is_refused_with_what_is_needed():
    gw.set_memory_limit(1_000_000)
    with pytest.raises(ValueError, match="needs .*B even with checkpoints"):
        gw.vjp(**arguments(device="cpu", precision="double", sample_every=1))


def test_each_model_has_its_own_gradient_and_shared_arguments_have_the_sum(device):
    maps = np.stack([random_ground(seed)[0] for seed in range(3)])
    traces, pullback = gw.vjp(**arguments(permittivity=maps, conductivity=0.002, device=device))
    together = pullback(traces)
    assert together.conductivity.shape == () and together.wavelet.shape == (SAMPLES,)
    alone = []
    for own in maps:
        traces, pullback = gw.vjp(**arguments(permittivity=own, conductivity=0.002, device=device))
        alone.append(pullback(traces))
        assert np.array_equal(pullback(traces).permittivity, alone[-1].permittivity)
    permittivity, conductivity, wavelet = (np.stack(one) for one in zip(*alone, strict=True))
    assert distance(together.permittivity, permittivity) < 1e-4
    assert distance(together.conductivity, np.asarray(conductivity.sum())) < 1e-4
    assert distance(together.wavelet, wavelet.sum(axis=0)) < 1e-4


def test_each_shots_own_wavelet_has_its_own_gradient():
    keywords = arguments(wavelet=np.outer([1, -2, 0.5], WAVELET), precision="double", device="cpu")
    traces, weights, gradients = gradients_of(keywords | {"sample_every": 1})
    # The traces are linear in the wavelet.
    products = np.sum(gradients.wavelet * keywords["wavelet"], axis=1)
    assert products == pytest.approx(np.sum(weights * traces, axis=(1, 2)), rel=1e-9)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"component": "Hx"}, "`component` is Hx, but only a component of E"),
        ({"sources": [[0.05, 0.3]]}, "an antenna in the PML cannot be differentiated"),
        ({"sample_every": 0}, "`sample_every`"),
        ({"sample_every": SAMPLES + 1}, "`sample_every` is 421"),
    ],
)
def test_what_cannot_be_differentiated_is_refused_by_name(changes, message):
    with pytest.raises(ValueError, match=message):
        gw.vjp(**arguments(**changes))


def test_bad_derivatives_are_refused_by_name():
    traces, pullback = gw.vjp(**arguments())
    for bad in (traces[1:], np.full_like(traces, np.nan)):
        with pytest.raises(ValueError, match="`d_traces` has"):
            pullback(bad)
    assert not pullback(np.zeros_like(traces)).permittivity.any()
