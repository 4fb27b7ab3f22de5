"""Tables from the result files of benchmarks/sweeps.sh."""

from collections.abc import Callable

from .results import (
    CARD_FOLDERS,
    HEADLINE,
    Row,
    card_of,
    figure,
    find,
    rows,
    share_of,
    source,
    table,
    time_of,
)

LEVEL = 1.03
LEAST_KEPT = 0.6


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
    heading = ["headline case", "changed to"]
    body: dict[tuple[str, str], list[str]] = {}
    for folder in CARD_FOLDERS:
        heading += [f"{card_of(folder + 'shapes')}, CUDA", "Kokkos"]
        for row in rows(folder + "shapes"):
            case = row["case"].replace("fcm/custom", "fcm/membership-32")
            headline = find(case, name=folder + HEADLINE)
            kept = [share_of(row, side) / share_of(headline, side) for side in ("cuda", "kokkos")]
            cells = [f"{each:.0%}" if each >= LEAST_KEPT else f"**{each:.0%}**" for each in kept]
            body.setdefault((f"`{case}`", row["label"]), []).extend(cells)
    sources = "".join(source(folder + "shapes") for folder in CARD_FOLDERS)
    return table(heading, ([*shape, *cells] for shape, cells in body.items()), 2) + sources


def cliffs() -> str:
    """Each profile of a shape, against that of its headline case."""
    profiles = {(row["case"], row["backend"]): row for row in rows("cliffs")}

    def instructions(row: Row) -> float:
        return float(row["whole_run"]["warp_instructions"] / row["whole_run"]["operations"])

    def l1_time(row: Row) -> float:
        busy = row["busy_percent"]["L1 and shared memory"] * row["duration_ms"]
        return float(busy / row["whole_run"]["operations"])

    def cells(case: str, side: str) -> list[str]:
        row, headline = profiles[case, side], profiles[case.split()[0], side]
        return [
            figure(1000 * row["duration_ms"]),
            *(f"{cost(row) / cost(headline):.2f}" for cost in (instructions, l1_time)),
            f"{row['whole_run']['issue_percent']:.0f}%",
            f"{row['busy_percent']['L1 and shared memory']:.0f}%",
        ]

    body = []
    for case in dict.fromkeys(case for case, _ in profiles):
        name, *settings = case.split()
        both = zip(cells(case, "cuda"), cells(case, "kokkos"), strict=True)
        body.append([f"`{name}`", " ".join(sorted(settings)), *map(" / ".join, both)])
    heading = ["headline case", "changed to", "kernel, us", "instructions", "L1 time"]
    return table([*heading, "issue slots used", "L1 busy"], body, 2) + source("cliffs")


def shortest_rows() -> str:
    """The file's last row is the swept shape."""
    sides = ("cuda", "kokkos")
    swept = rows("shortest-rows")
    body = [
        [f"n={row['parameters']['n']}", *(figure(1000 * time_of(row, side)) for side in sides)]
        for row in swept
    ]
    last, headline = swept[-1], find(swept[-1]["case"])
    work = last["operations"] / headline["operations"]
    allowed = [figure(1000 * time_of(headline, side) * work / LEAST_KEPT) for side in sides]
    body.append([f"what {LEAST_KEPT:.0%} allows at {body[-1][0]}", *allowed])
    heading = [
        f"`{last['case']}`, islands={last['parameters']['islands']}",
        "CUDA, us",
        "Kokkos, us",
    ]
    return table(heading, body) + source("shortest-rows")
