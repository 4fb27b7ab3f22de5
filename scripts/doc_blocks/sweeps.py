"""Tables from the result files of benchmarks/sweeps.sh."""

from collections.abc import Callable

from .results import Row, figure, find, rows, share_of, source, table, time_of

LEVEL = 1.03


def series() -> dict[str, list[Row]]:
    """Each swept case's rows, rising in size, with the headline's last."""
    by_case: dict[str, list[Row]] = {}
    for row in rows("sizes"):
        by_case.setdefault(row["case"], []).append(row)
    return {case: [*sorted(swept, key=time_of), find(case)] for case, swept in by_case.items()}


def level_from(swept: list[Row], ratio_of: Callable[[Row], float]) -> str:
    first = max((i + 1 for i, row in enumerate(swept) if ratio_of(row) > LEVEL), default=0)
    if first == len(swept):
        return "none measured"
    name = swept[0]["swept"][0]
    size = f"`{name}={swept[first]['parameters'][name]}` ({figure(time_of(swept[first]))} ms)"
    return size + (", the smallest measured" if first == 0 else "")


def break_even() -> str:
    def with_dispatch(row: Row) -> float:
        cuda, kokkos = (
            time_of(row, side) + row["backends"][side]["dispatch_ms"] for side in ("cuda", "kokkos")
        )
        return float(kokkos / cuda)

    body = [
        [f"`{case}`", level_from(swept, lambda row: row["ratio"]["median"])]
        + [level_from(swept, with_dispatch)]
        for case, swept in series().items()
    ]
    heading = ["tuned case", "within 3% on the device from", "with the host's dispatch added"]
    return table(heading, body, 3) + source("sizes")


def scaling() -> str:
    body = []
    for case, swept in series().items():
        small, large = swept[-2:]
        amount = "bytes" if large["backends"]["cuda"]["ceiling"] == "copy" else "operations"
        memory = [row["backends"]["cuda"]["memory_bytes"] for row in (small, large)]
        growth = [large[amount] / small[amount], time_of(large) / time_of(small)]
        body.append([f"`{case}`", *map(figure, [*growth, memory[1] / memory[0]])])
    return table(["tuned case", "work grows by", "time by", "memory by"], body) + source("sizes")


def shapes() -> str:
    body = []
    for row in rows("shapes"):
        case = row["case"].replace("fcm/custom", "fcm/membership-32")
        kept = [share_of(row, side) / share_of(find(case), side) for side in ("cuda", "kokkos")]
        body.append([f"`{case}`", row["label"], *(f"{each:.0%}" for each in kept)])
    return table(["headline case", "changed to", "CUDA", "Kokkos"], body, 2) + source("shapes")
