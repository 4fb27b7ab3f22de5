"""Checks and times one peer, in a process of its own so that its failure harms no other."""

import json
import math
import pkgutil
import statistics
import time
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import numpy
import torch

from . import Peer
from .peer import Arrays, Launch

_WARM_UPS = 2
_FEWEST_SAMPLES = 5
_MOST_SAMPLES = 200
_SECONDS = 0.3
# Far more than any L2 cache holds. Reading it also takes long enough for Python to enqueue the
# launch meanwhile, so the time to call a one-kernel peer is not counted against it.
_FLUSH_BYTES = 1 << 30


def _load(folder: Path) -> Arrays:
    return {path.stem: torch.from_numpy(numpy.load(path)).cuda() for path in folder.glob("*.npy")}


def _largest_error(outputs: dict[str, Any], expected: Arrays) -> float:
    """The largest difference in any output, as a share of that output's largest element."""
    errors = []
    for name, array in outputs.items():
        got, wanted = torch.as_tensor(array, device="cuda"), expected[name]
        if got.shape != wanted.shape:
            raise ValueError(f"{name} has shape {tuple(got.shape)}, not {tuple(wanted.shape)}")
        error = float((got - wanted).abs().max()) / (float(wanted.abs().max()) or 1)
        errors.append(math.inf if math.isnan(error) else error)
    return max(errors)


def _median_ms(launch: Launch) -> float:
    flush = torch.ones(_FLUSH_BYTES // 4, device="cuda")
    start, stop = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    for _ in range(_WARM_UPS):
        launch()
    torch.cuda.synchronize()
    samples: list[float] = []
    deadline = time.monotonic() + _SECONDS
    while len(samples) < (_MOST_SAMPLES if time.monotonic() < deadline else _FEWEST_SAMPLES):
        flush.sum()
        start.record()
        launch()
        stop.record()
        stop.synchronize()
        samples.append(start.elapsed_time(stop))
    return statistics.median(samples)


def serve(peer: Peer, folder: Path, driver: Connection) -> None:
    """Prepares the peer and says so, waits for its turn on the GPU, then sends its findings."""
    try:
        parameters = json.loads((folder / "run.json").read_text())["results"][0]["parameters"]
        prepare = pkgutil.resolve_name(f"{__package__}.{peer.prepare}")
        launch = prepare(_load(folder / "inputs"), parameters)
        expected = _load(folder)
        torch.cuda.synchronize()
        driver.send({})
        driver.recv()
        error = _largest_error(launch(), expected)
        driver.send(
            {
                "peer_ms": _median_ms(launch),
                "agrees": error <= peer.tolerance,
                "largest_error": error if math.isfinite(error) else None,
            }
        )
    except Exception as failure:  # noqa: BLE001 - whatever a library raises is this peer's result
        driver.send({"error": f"{type(failure).__name__}: {str(failure)[:2000]}"})
