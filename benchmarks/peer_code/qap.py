"""cost = sum of flow[i][j] * distance[p[i]][p[j]], for each permutation p."""

import torch

from .peer import Arrays, Launch, Parameters, compiled


def _costs(flow: torch.Tensor, distance: torch.Tensor, population: torch.Tensor) -> torch.Tensor:
    """Inductor fuses the gather into the sum. Products take 32 bits, and their sum 64."""
    p = population.int()
    return (flow * distance[p[:, :, None], p[:, None, :]]).sum(dim=(1, 2))


def costs(inputs: Arrays, _: Parameters) -> Launch:
    arguments = inputs["flow"], inputs["distance"], inputs["population"]
    run = compiled(_costs, *arguments)
    return lambda: {"cost": run(*arguments)}
