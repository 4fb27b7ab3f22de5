"""y[i] = sum over k of weights[k] * x[i + k - 2], with zero beyond the ends."""

import torch
from torch.nn import functional

from .peer import Arrays, Launch, Parameters, compiled


def _weights(parameters: Parameters) -> list[float]:
    return [float(weight) for weight in parameters["weights"].split(",")]


def shifted_sum(inputs: Arrays, parameters: Parameters) -> Launch:
    weights = _weights(parameters)

    def stencil(x: torch.Tensor) -> torch.Tensor:
        padded = functional.pad(x, (2, 2))
        y = weights[0] * padded[: len(x)]
        for k in range(1, len(weights)):
            y = y + weights[k] * padded[k : k + len(x)]
        return y

    run = compiled(stencil, inputs["x"])
    return lambda: {"y": run(inputs["x"])}


def conv1d(inputs: Arrays, parameters: Parameters) -> Launch:
    torch.backends.cudnn.benchmark = True
    torch.backends.cudnn.allow_tf32 = False
    x = inputs["x"].view(1, 1, -1)
    weights = x.new_tensor(_weights(parameters)).view(1, 1, -1)
    return lambda: {"y": functional.conv1d(x, weights, padding=2).view(-1)}


def correlate1d(inputs: Arrays, parameters: Parameters) -> Launch:
    import cupy
    from cupyx.scipy import ndimage

    x = cupy.asarray(inputs["x"])
    y = cupy.empty_like(x)
    weights = cupy.asarray(_weights(parameters), dtype=x.dtype)
    return lambda: {"y": ndimage.correlate1d(x, weights, output=y, mode="constant")}


def elementwise(inputs: Arrays, parameters: Parameters) -> Launch:
    import cupy

    terms = [
        f"(i + {k - 2} >= 0 && i + {k - 2} < n ? T({weight!r}) * x[i + {k - 2}] : T(0))"
        for k, weight in enumerate(_weights(parameters))
    ]
    kernel = cupy.ElementwiseKernel(
        "raw T x, int64 n", "T y", "y = " + " + ".join(terms), "stencil"
    )
    x = cupy.asarray(inputs["x"])
    y = cupy.empty_like(x)
    return lambda: {"y": kernel(x, x.size, y)}
