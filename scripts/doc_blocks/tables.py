"""The measured tables of the docs, by name."""

from collections import Counter
from collections.abc import Callable
from statistics import geometric_mean

from . import causes, portability, programs, sweeps
from .results import (
    HEADLINE,
    Row,
    card_of,
    figure,
    find,
    gain_of,
    interval,
    load,
    rows,
    share_of,
    source,
    table,
    time_of,
)

VERSIONS = ("kokkos-3.4", "kokkos-5.0-pre", "h100")


def cases() -> list[str]:
    return [row["case"] for row in rows(variant="tuned")]


def mean_ratio(name: str, variant: str) -> float:
    return geometric_mean(row["ratio"]["median"] for row in rows(name, variant))


def gain(scenario: str) -> str:
    gains = [
        f"`{case}` {figure(gain_of(case))} times in CUDA and {figure(gain_of(case, 'kokkos'))} "
        "in Kokkos"
        for case in cases()
        if case.startswith(scenario + "/")
    ]
    return f"[Measured](../performance.md), `tuned` is faster than `direct`: {'; '.join(gains)}.\n"


def full() -> str:
    body = [
        [
            f"`{row['case']}`",
            row["variant"],
            figure(time_of(row)),
            figure(time_of(row, "kokkos")),
            interval(row["ratio"]),
            f"{share_of(row):.0%} of {row['backends']['cuda']['ceiling']}",
        ]
        for row in rows()
    ]
    heading = ["case", "variant", "CUDA, ms", "Kokkos, ms", "ratio (95% interval)", "CUDA's share"]
    setting = load("kokkos-4.7")["environment"]
    ceilings = (
        f"Ceilings in that run: copy {setting['copy_gb_per_s']:,.0f} GB/s, "
        f"FP32 {setting['fp32_gflop_per_s'] / 1e3:.1f} and "
        f"FP64 {setting['fp64_gflop_per_s'] / 1e3:.1f} TFLOP/s, "
        f"int32 {setting['int32_gop_per_s'] / 1e3:.1f} Top/s.\n"
    )
    return table(heading, body, 2) + source() + ceilings


def versions() -> str:
    heading = [f"{load(name)['environment']['kokkos']}, {card_of(name)}" for name in VERSIONS]
    body = [
        [f"`{case}`", *(f"{find(case, name=name)['ratio']['median']:.3f}" for name in VERSIONS)]
        for case in cases()
    ]
    means = ["geometric mean", *(f"{mean_ratio(name, 'tuned'):.3f}" for name in VERSIONS)]
    return table(["tuned case", *heading], [*body, means]) + "".join(map(source, VERSIONS))


def replace_traffic() -> str:
    declared = find("qap/replace")["bytes"]
    copy = load(HEADLINE)["environment"]["copy_gb_per_s"]
    body = []
    for row in rows("limiting-units"):
        if row["case"] == "qap/replace":
            moved = row["device_memory_bytes"]
            rate = moved / row["duration_ms"] / 1e6
            body.append([row["backend"], f"{moved / declared:.2f}", f"{rate / copy:.0%}"])
    heading = ["`qap/replace`", "bytes moved over bytes declared", "share of copy, in bytes moved"]
    return table(heading, body) + source("limiting-units")


def evolve() -> str:
    (row,) = rows("evolve")
    body = [[row["label"], *(figure(time_of(row, side)) for side in ("cuda", "kokkos"))]]
    body[0].append(interval(row["ratio"]))
    return table(["tuned `qap`", "CUDA, ms", "Kokkos, ms", "ratio"], body) + source("evolve")


def peers() -> str:
    body = [
        [f"`{row['case']}`", row["peer"], "agrees" if row["agrees"] else "**differs**"]
        + [figure(row["peer_ms"]), figure(row["peer_ms"] / row["cuda_ms"])]
        for row in rows("peers")
    ]
    heading = ["case", "peer", "answer", "ms", "over tuned CUDA"]
    return table(heading, body, 3) + source("peers")


def host() -> str:
    body = [
        [f"`{case}`"]
        + [figure(time_of(find(case, v, "host"), "kokkos-host")) for v in ("direct", "tuned")]
        + [figure(gain_of(case, "kokkos-host", "host"))]
        for case in cases()
    ]
    return table(["case", "direct, ms", "tuned, ms", "gain"], body) + source("host")


def fast_math() -> str:
    body = []
    for row in rows("fast-math", "tuned"):
        case = row["case"]
        drifts = [drift for drift in rows("fast-math-drift") if drift["case"] == case]
        gains = [time_of(find(case), side) / time_of(row, side) for side in ("cuda", "kokkos")]
        moved = [f"`{d['output']}` {d['median_ulps']:,.0f} / {d['max_ulps']:,}" for d in drifts]
        body.append([f"`{case}`", ", ".join(moved), *(f"{each:.2f}" for each in gains)])
    heading = ["case", "ULPs moved, median / largest", "speed-up, CUDA", "speed-up, Kokkos"]
    return table(heading, body, 2) + source("fast-math") + source("fast-math-drift")


def overheads() -> str:
    body = [
        [f"`{row['case']}`", row["backends"]["cuda"]["timer"]]
        + [
            figure(1e3 * row["backends"][side][key])
            for key in ("median_ms", "dispatch_ms")
            for side in ("cuda", "kokkos")
        ]
        for row in rows("overheads")
    ]
    heading = ["case", "timer", "CUDA, us", "Kokkos, us", "dispatch, CUDA", "dispatch, Kokkos"]
    return table(heading, body, 2) + source("overheads")


def gate_power() -> str:
    body = []
    for variant, name in (("same", "the same kernel"), ("slower", "5% more work")):
        trials = rows("gate-power", variant)
        gates = Counter(row["gate"] for row in trials)
        ratios = sorted(row["ratio"]["median"] for row in trials)
        outcomes = [gates[outcome] for outcome in ("passed", "inconclusive", "failed")]
        body.append([name, *outcomes, f"{ratios[0]:.3f} to {ratios[-1]:.3f}"])
    heading = ["second side, at `--max-ratio 1.02`", "passed", "inconclusive", "failed", "ratios"]
    return table(heading, body) + source("gate-power")


def porting_steps() -> str:
    body = [
        [f"`{row['variant']}`", figure(time_of(row)), figure(time_of(row, "kokkos"))]
        + [interval(row["ratio"])]
        for row in rows("porting-steps")
    ]
    return table(["Kokkos form", "CUDA, ms", "Kokkos, ms", "ratio"], body) + source("porting-steps")


def undone_steps() -> str:
    body = [
        [row["step"], f"`{' '.join(word for word in row['case'].split() if word != '--set')}`"]
        + [f"{row[form]['ratio']['median']:.3f}" for form in ("without", "with")]
        for row in rows("undone-steps")
    ]
    heading = ["step", "case", "ratio without it", "with it"]
    return table(heading, body, 2) + source("undone-steps")


def mutants() -> str:
    planted = load("mutants")["mutants"]
    catchers = Counter(row["caught_by"] for row in planted)

    def counts(bugs: list[Row]) -> list[int]:
        cuda = sum(bug["file"].startswith("native_cuda") for bug in bugs)
        return [cuda, len(bugs) - cuda, len(bugs)]

    body = [
        [catcher or "**nothing**", *counts([row for row in planted if row["caught_by"] == catcher])]
        for catcher, _ in catchers.most_common()
    ]
    body.append(["all planted bugs", *counts(planted)])
    return table(["first caught by", "in CUDA", "in Kokkos", "in all"], body) + source("mutants")


TABLES: dict[str, Callable[[], str]] = {
    function.__name__.replace("_", "-"): function
    for function in (
        *(portability.headline, portability.expert, portability.units),
        *(full, evolve, versions, replace_traffic, peers, host, fast_math),
        *(overheads, gate_power, porting_steps, undone_steps, mutants),
        *(causes.explained_tile, causes.planted_causes, causes.followed_advice),
        *(sweeps.break_even, sweeps.scaling, sweeps.shapes),
        *(programs.public_programs, programs.large_program, programs.planted_in_programs),
        *(programs.main_loops, programs.advised_programs),
        *(programs.tracing_cost, programs.host_tracing_cost, programs.trace_scaling),
    )
}
