"""`groundwave.torch`. These tests are skipped where torch is not installed."""

import weakref

import numpy as np
import pytest

import groundwave as gw

torch = pytest.importorskip("torch")

CELL = 0.02
SURVEY = {"cell": CELL, "sources": [[0.22, 0.22], [0.24, 0.26]], "receivers": [[0.26, 0.24], [0.22, 0.22]]}


def tensors(home="cpu"):
    """The permittivity and the conductivity of the cells outside the PML, and a wavelet."""
    random = np.random.default_rng(0)
    arrays = random.uniform(2, 5, (4, 4)), random.uniform(0.01, 0.02, (4, 4)), random.standard_normal(12)
    return [torch.tensor(one, device=home, requires_grad=True) for one in arrays]


def traces_of(permittivity, conductivity, wavelet, **keywords):
    maps = (
        torch.nn.functional.pad(one, (10,) * 4, value=outside)
        for one, outside in [(permittivity, 3), (conductivity, 0)]
    )
    return gw.torch.simulate(*maps, wavelet=wavelet, **SURVEY, **keywords)


@pytest.mark.parametrize("mode", ["TM", "TE"])
def test_gradcheck_passes(device, mode):
    inputs = tensors("cuda" if device == "cuda" and torch.cuda.is_available() else "cpu")

    def function(*arguments):
        return 1e-3 * traces_of(*arguments, mode=mode, sample_every=1, device=device)

    try:
        traces = function(*inputs)
    except gw.DeviceError as error:
        pytest.skip(str(error))
    assert traces.dtype == torch.float64 and traces.device == inputs[0].device and traces.abs().max() > 1
    assert torch.autograd.gradcheck(function, inputs)


def test_the_devices_memory_is_freed_by_the_backward_pass():
    traces = traces_of(*tensors())
    pullback = weakref.ref(traces.grad_fn.saved_tensors[0].pullback)
    traces.sum().backward(retain_graph=True)
    assert pullback() is not None
    traces.sum().backward()
    assert pullback() is None


def test_nothing_is_kept_without_a_gradient():
    with torch.no_grad():
        plain = traces_of(*tensors())
    assert not plain.requires_grad and torch.equal(plain, traces_of(*tensors()))


def test_a_gradient_of_the_positions_is_refused_by_name():
    positions = torch.tensor(SURVEY["sources"], requires_grad=True)
    with pytest.raises(ValueError, match="`sources` requires a gradient"):
        gw.torch.simulate(torch.full((24, 24), 3.0), wavelet=[1.0, 0.0], **SURVEY | {"sources": positions})
