"""What every peer is given, and what it returns."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import torch

Arrays = dict[str, torch.Tensor]
Parameters = dict[str, Any]
# The timed work. Its outputs, tensors or CuPy arrays, carry Parity's names.
Launch = Callable[[], dict[str, Any]]


class _NotYet(Exception):
    pass


def compiled(function: Callable[..., Any], *example: torch.Tensor) -> Callable[..., Any]:
    """torch.compile with Inductor, compiled now but not run.

    Inductor picks among its kernels by timing them on the first run. Peers compile in parallel,
    so that run has to wait until this one has the GPU to itself.
    """
    may_run = False

    def backend(graph: torch.fx.GraphModule, inputs: list[Any]) -> Callable[..., Any]:
        kernels = torch._inductor.compile(graph, inputs, {"max_autotune_pointwise": True})

        def call(*arguments: torch.Tensor) -> Any:
            if not may_run:
                raise _NotYet
            return kernels(*arguments)

        return call

    result: Callable[..., Any] = torch.compile(
        function, backend=backend, fullgraph=True, dynamic=False
    )
    with suppress(_NotYet):
        result(*example)
    may_run = True
    return result
