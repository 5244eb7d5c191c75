"""`simulate` on torch's tensors, with gradients. torch is imported only when this module is."""

from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike

from . import _arrays, _gradients

# The arguments that have a gradient.
_DIFFERENTIABLE = ("permittivity", "conductivity", "wavelet")


def simulate(
    permittivity: torch.Tensor | ArrayLike,
    conductivity: torch.Tensor | ArrayLike = 0.0,
    *,
    wavelet: torch.Tensor | ArrayLike,
    sample_every: int | None = None,
    **keywords: Any,
) -> torch.Tensor:
    """Do what `groundwave.simulate` does, and return a tensor that can be differentiated once.

    The permittivity, the conductivity and the wavelet may require gradients, and `groundwave.vjp` says how those are
    computed. The traces are on the device of the first of those that is a tensor. If that is a GPU, it computes them
    unless ``device=`` is given. They are in double precision if a map is, unless ``precision=`` is given.
    """
    inputs = (permittivity, conductivity, wavelet)
    tensors = [one for one in inputs if isinstance(one, torch.Tensor)]
    home = tensors[0].device if tensors else torch.device("cpu")
    maps = [one for one in inputs[:2] if isinstance(one, torch.Tensor)] or tensors
    keywords.setdefault("precision", "double" if any(one.dtype == torch.float64 for one in maps) else "single")
    keywords.setdefault("device", str(home) if home.type == "cuda" else "auto")
    keywords = {name: _fixed(name, value) for name, value in keywords.items()}
    if torch.is_grad_enabled() and any(one.requires_grad for one in tensors):
        traces: torch.Tensor = _Simulate.apply(*inputs, home, keywords | {"sample_every": sample_every})
        return traces
    arrays = dict(zip(_DIFFERENTIABLE, map(_array, inputs), strict=True))
    return torch.from_numpy(_arrays.simulate(**arrays, **keywords)).to(home)


def _array(value: Any) -> Any:
    """Return a tensor as an array on the host, and anything else as it is."""
    if not isinstance(value, torch.Tensor):
        return value
    # NumPy has no bfloat16.
    wide = value.float() if value.dtype == torch.bfloat16 else value
    return wide.detach().cpu().numpy()


def _fixed(name: str, value: Any) -> Any:
    """Return an argument with arrays in place of its tensors, none of which may require a gradient."""
    if isinstance(value, list | tuple):
        return [_fixed(name, inner) for inner in value]
    if isinstance(value, torch.Tensor) and value.requires_grad and torch.is_grad_enabled():
        raise ValueError(f"`{name}` requires a gradient, but only {', '.join(_DIFFERENTIABLE)} can be differentiated")
    return _array(value)


class _Simulate(torch.autograd.Function):  # type: ignore[misc, unused-ignore]
    @staticmethod
    def forward(context: Any, *arguments: Any) -> torch.Tensor:
        *inputs, home, keywords = arguments
        arrays = dict(zip(_DIFFERENTIABLE, map(_array, inputs), strict=True))
        traces, pullback = _gradients.vjp(**arrays, **keywords)
        # torch frees a saved tensor after the backward pass, unless the graph is retained. The pullback's memory on
        # the device goes with it.
        holder = torch.empty(0)
        holder.pullback = pullback  # type: ignore[attr-defined, unused-ignore]
        context.save_for_backward(holder)
        context.places = [(one.device, one.dtype) if isinstance(one, torch.Tensor) else None for one in inputs]
        return torch.from_numpy(traces).to(home)

    @staticmethod
    @torch.autograd.function.once_differentiable  # type: ignore[untyped-decorator, unused-ignore]
    def backward(context: Any, d_traces: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        (holder,) = context.saved_tensors
        gradients = zip(holder.pullback(_array(d_traces)), context.places, context.needs_input_grad, strict=False)
        tensors = [torch.from_numpy(np.asarray(one)).to(*place) if needed else None for one, place, needed in gradients]
        return (*tensors, None, None)
