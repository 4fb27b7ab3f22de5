"""Hayashi-Yoshida covariance by binary search.

The increments that one interval overlaps in another row, the table, add up to a difference of
two of that row's values. Two searches find them, and running sums do the same for the weights.
As in Parity, whatever follows from the rows' lengths alone is worked out untimed.
"""

import torch

from .peer import Arrays, Launch, Parameters, compiled

# Pairs of a table and an interval in one eager batch: enough to fill the GPU.
_BATCH = 1 << 26
# The compiled form takes the tables in this many equal batches.
_FUSED_BATCHES = 8


def _padded(inputs: Arrays, order: torch.Tensor) -> tuple[Arrays, torch.Tensor]:
    """The rows in `order`, each filled up with its last tick at no weight, and the real ticks."""
    offset = inputs["offset"]
    lengths = offset.diff()[order, None]
    place = torch.arange(int(lengths.max()), device=offset.device)
    index = offset[order, None] + torch.minimum(place, lengths - 1)
    real = place < lengths
    rows = {name: inputs[name][index] for name in ("time", "value", "weight")}
    rows["weight"] *= real & (place > 0)
    return rows, real


def _overlaps(
    time: torch.Tensor,
    value: torch.Tensor,
    weight_sum: torch.Tensor,
    start: torch.Tensor,
    end: torch.Tensor,
) -> tuple[torch.Tensor, torch.Tensor]:
    """For each table and each interval (start, end], the increments and weights it overlaps."""
    shape = len(time), -1
    first = torch.searchsorted(time, start.expand(shape).contiguous(), right=True)
    last = torch.searchsorted(time, end.expand(shape).contiguous())
    first = (first - 1).clamp(min=0)
    last = torch.maximum(last.clamp(max=time.shape[1] - 1), first)
    return (
        value.gather(1, last) - value.gather(1, first),
        weight_sum.gather(1, last) - weight_sum.gather(1, first),
    )


def eager(inputs: Arrays, _: Parameters) -> Launch:
    """Each table is asked only by the rows that are no longer, and the rest is mirrored."""
    lengths, order = inputs["offset"].diff().sort()
    back = order.argsort()
    tables, real = _padded(inputs, order)
    ticks = {name: array[real] for name, array in tables.items()}
    starts_row = (real.cumsum(dim=1) == 1)[real]
    ends = lengths.cumsum(dim=0).tolist()
    rows = len(ends)
    step = max(1, _BATCH // ends[-1])
    batches = []
    for low in range(0, rows, step):
        high = min(low + step, rows)
        batches.append((low, high, lengths[:high].repeat(high - low)))

    def launch() -> Arrays:
        weight_sum = tables["weight"].cumsum(dim=1)
        start = ticks["time"].roll(1)
        increment = (ticks["value"] - ticks["value"].roll(1)).masked_fill_(starts_row, 0)
        sums = increment.new_zeros(2, rows, rows)
        for low, high, segments in batches:
            asked = ends[high - 1]
            overlaps = _overlaps(
                tables["time"][low:high],
                tables["value"][low:high],
                weight_sum[low:high],
                start[:asked],
                ticks["time"][:asked],
            )
            amounts = increment, ticks["weight"]
            for matrix, theirs, own in zip(sums, overlaps, amounts, strict=True):
                products = theirs.mul_(own[:asked]).view(-1)
                totals = torch.segment_reduce(products, "sum", lengths=segments, unsafe=True)
                matrix[low:high, :high] = totals.view(high - low, high)
        whole = (sums.tril() + sums.tril(-1).mT)[:, back][:, :, back]
        return {"covariance": whole[0], "overlap": whole[1]}

    return launch


def fused(inputs: Arrays, _: Parameters) -> Launch:
    """Every table against every padded row, so that searches and sums fuse into one kernel."""
    count = len(inputs["offset"]) - 1
    rows = _padded(inputs, torch.arange(count, device="cuda"))[0]

    def against_all(time: torch.Tensor, value: torch.Tensor, weight: torch.Tensor) -> torch.Tensor:
        start, end = rows["time"][:, :-1].flatten(), rows["time"][:, 1:].flatten()
        increments, weights = _overlaps(time, value, weight.cumsum(dim=1), start, end)
        shape = len(time), count, -1
        covariance = (increments.view(shape) * rows["value"].diff(dim=1)).sum(dim=2)
        overlap = (weights.view(shape) * rows["weight"][:, 1:]).sum(dim=2)
        return torch.stack((covariance, overlap))

    parts = _FUSED_BATCHES if count % _FUSED_BATCHES == 0 else 1
    batches = [[array.chunk(parts)[i].clone() for array in rows.values()] for i in range(parts)]
    run = compiled(against_all, *batches[0])

    def launch() -> Arrays:
        whole = torch.cat([run(*batch) for batch in batches], dim=1)
        return {"covariance": whole[0], "overlap": whole[1]}

    return launch
