"""What a user would write in PyTorch or CuPy instead of Parity's kernels."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Peer:
    name: str
    # The "module:function" that takes the inputs and parameters, and returns the timed work.
    # It is named, not imported, so that Parity can start while PyTorch loads.
    prepare: str
    # The largest difference from Parity's output, as a share of that output's largest element.
    tolerance: float


_MEMBERSHIP = [Peer("torch.compile", "fcm:membership", 1e-5)]
_JAGGED = [
    Peer("torch.searchsorted", "jagged:eager", 1e-9),
    Peer("torch.compile of searchsorted", "jagged:fused", 1e-9),
]

PEERS: dict[str, list[Peer]] = {
    "stencil/f32": [
        Peer("torch.compile", "stencil:shifted_sum", 1e-6),
        Peer("torch conv1d", "stencil:conv1d", 1e-6),
        Peer("CuPy correlate1d", "stencil:correlate1d", 1e-6),
        Peer("CuPy ElementwiseKernel", "stencil:elementwise", 1e-6),
    ],
    "fcm/membership-3": _MEMBERSHIP,
    "fcm/membership-32": _MEMBERSHIP,
    # Each iteration feeds on the rounding of the last.
    "fcm/cluster": [Peer("torch.compile", "fcm:cluster", 1e-3)],
    "qap/evaluate": [Peer("torch.compile", "qap:costs", 0)],
    "jagged/many": _JAGGED,
    "jagged/long": _JAGGED,
}
