"""The measured tables of the docs, by name."""

from collections import Counter
from collections.abc import Callable
from statistics import geometric_mean

from . import causes, programs, sweeps
from .results import (
    HEADLINE,
    Row,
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

CARDS = {HEADLINE: "H200", "h100": "H100"}
SHARE_TARGETS = {
    "qap/crossover": 0.70,
    "qap/replace": 0.65,
    "stencil/f32": 0.95,
    "fcm/membership-3": 0.95,
    "fcm/membership-32": 0.95,
}
GAIN_TARGETS = {
    "particles/cell": 1.3,
    "particles/neighbours": 2,
    "particles/neighbours-f64": 2,
    "factor/semiprime": 50,
    "qap/crossover": 16,
    "qap/evaluate": 5,
    "fcm/membership-32": 6,
    "fcm/cluster": 5,
    "jagged/many": 20,
    "jagged/long": 20,
}
LEAST_EXPERT_GENES = 25
VERSIONS = ("kokkos-3.4", "kokkos-4.7", "kokkos-5.0-pre")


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


def headline() -> str:
    body = [
        [
            f"`{row['case']}`",
            row["verdict"],
            figure(time_of(row)),
            figure(time_of(row, "kokkos")),
            f"{row['ratio']['median']:.3f}",
            f"{find(row['case'], 'direct')['ratio']['median']:.3f}",
        ]
        for row in rows(variant="tuned")
    ]
    means = [f"**{mean_ratio('kokkos-4.7', variant):.3f}**" for variant in ("tuned", "direct")]
    heading = ["case", "bytes", "tuned CUDA, ms", "tuned Kokkos, ms", "ratio", "ratio in `direct`"]
    return table(heading, [*body, ["geometric mean", "", "", "", *means]], 2) + source()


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


def expert() -> str:
    contestants = ("cuda", "kokkos", "cuda-expert")
    body = [
        [
            row["parameters"]["n"],
            *(figure(time_of(row, name)) for name in contestants),
            f"{time_of(row, 'kokkos') / time_of(row, 'cuda-expert'):.2f}",
        ]
        for row in rows("expert")
        if int(row["parameters"]["n"]) >= LEAST_EXPERT_GENES
    ]
    heading = ["`qap/evaluate`, `n`", "tuned CUDA, ms", "tuned Kokkos, ms", "`cuda-expert`, ms"]
    return table([*heading, "Kokkos over expert"], body) + source("expert")


def targets() -> str:
    def cell(measured: str, met: bool) -> str:
        return measured if met else f"**{measured}, missed**"

    def share(case: str, name: str) -> str:
        reached = share_of(find(case, name=name))
        return cell(f"{reached:.1%}", reached >= SHARE_TARGETS[case])

    def gain(case: str, name: str) -> str:
        times = gain_of(case, name=name)
        return cell(figure(times), times >= GAIN_TARGETS[case])

    body = []
    for case in cases():
        if case in SHARE_TARGETS:
            target = f"{SHARE_TARGETS[case]:.0%} of copy"
            body.append([f"`{case}`", target, *(share(case, name) for name in CARDS)])
        if case in GAIN_TARGETS:
            target = f"{GAIN_TARGETS[case]:g} x direct"
            body.append([f"`{case}`", target, *(gain(case, name) for name in CARDS)])
    worst = [max(row["ratio"]["median"] for row in rows(name, "tuned")) for name in CARDS]
    means = [mean_ratio(name, "tuned") for name in CARDS]
    for what, most, ratios in (("worst ratio", 1.03, worst), ("geometric mean", 1.01, means)):
        body.append([what, str(most), *(cell(f"{ratio:.3f}", ratio <= most) for ratio in ratios)])
    return table(["tuned", "target", *CARDS.values()], body, 2) + "".join(map(source, CARDS))


def versions() -> str:
    heading = [load(name)["environment"]["kokkos"] for name in VERSIONS]
    body = [
        [f"`{case}`", *(f"{find(case, name=name)['ratio']['median']:.3f}" for name in VERSIONS)]
        for case in cases()
    ]
    means = ["geometric mean", *(f"{mean_ratio(name, 'tuned'):.3f}" for name in VERSIONS)]
    return table(["tuned case", *heading], [*body, means]) + "".join(map(source, VERSIONS))


def units() -> str:
    profiles = {(row["case"], row["backend"]): row for row in rows("limiting-units")}
    body = []
    for case in dict.fromkeys(case for case, _ in profiles):
        cuda, kokkos = profiles[case, "cuda"], profiles[case, "kokkos"]
        unit = max(cuda["busy_percent"], key=cuda["busy_percent"].get)
        busy = [f"{side['busy_percent'][unit]:.0f}%" for side in (cuda, kokkos)]
        extra = kokkos["warp_instructions"] / cuda["warp_instructions"]
        body.append([f"`{case}`", unit, *busy, f"{extra:.3f}"])
    heading = ["case", "busiest unit", "in CUDA", "in Kokkos", "instructions, Kokkos / CUDA"]
    return table(heading, body, 2) + source("limiting-units")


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
    return table(heading, body, 2) + source("fast-math")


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
        expert,
        *(headline, full, targets, versions, units, replace_traffic, peers, host, fast_math),
        *(overheads, gate_power, porting_steps, undone_steps, mutants),
        *(causes.explained_tile, causes.planted_causes, causes.cloverleaf, causes.followed_advice),
        *(sweeps.break_even, sweeps.scaling, sweeps.shapes),
        *(programs.public_programs, programs.planted_in_programs),
        *(programs.tracing_cost, programs.trace_scaling),
    )
}
