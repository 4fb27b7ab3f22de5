"""Fuzzy c-means with m = 2. Unlike Parity, these spend nothing on zero or tiny distances."""

import warnings

import torch

from .peer import Arrays, Launch, Parameters, compiled


def _membership(distance: torch.Tensor) -> torch.Tensor:
    closeness = distance.reciprocal()
    return closeness / closeness.sum(dim=1, keepdim=True)


def _distance(points: torch.Tensor, centres: torch.Tensor) -> torch.Tensor:
    """Unrolled over the features, so that Inductor fuses it into the sum over clusters."""
    distance = (points[:, 0, None] - centres[:, 0]).square()
    for feature in range(1, points.shape[1]):
        distance = distance + (points[:, feature, None] - centres[:, feature]).square()
    return distance


def _move(points: torch.Tensor, centres: torch.Tensor) -> torch.Tensor:
    weight = _membership(_distance(points, centres)).square()
    return weight.T @ points / weight.sum(dim=0)[:, None]


def _finish(points: torch.Tensor, centres: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    distance = _distance(points, centres)
    u = _membership(distance)
    return u, (u.square() * distance).sum(dim=1).sum()


def membership(inputs: Arrays, _: Parameters) -> Launch:
    run = compiled(_membership, inputs["distance"])
    return lambda: {"membership": run(inputs["distance"])}


def cluster(inputs: Arrays, parameters: Parameters) -> Launch:
    # Parity rounds in full f32, so its peer does too.
    warnings.filterwarnings("ignore", "TensorFloat32")
    points, start = inputs["points"], inputs["start"]
    move = compiled(_move, points, start)
    finish = compiled(_finish, points, start)

    def launch() -> Arrays:
        centres = start
        for _ in range(parameters["iterations"]):
            centres = move(points, centres)
        u, objective = finish(points, centres)
        return {"centres": centres, "membership": u, "objective": objective}

    return launch
