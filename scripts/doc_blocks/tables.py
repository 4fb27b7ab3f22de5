"""The measured tables of the docs, by name."""

from collections import Counter
from collections.abc import Callable
from statistics import geometric_mean

from . import causes, portability, programs
from .results import (
    HEADLINE,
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

VERSIONS = ("kokkos-3.4", HEADLINE)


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
    heading = [f"Kokkos {load(name)['environment']['kokkos']}" for name in VERSIONS]
    body = [
        [f"`{case}`", *(f"{find(case, name=name)['ratio']['median']:.3f}" for name in VERSIONS)]
        for case in cases()
    ]
    means = ["geometric mean", *(f"{mean_ratio(name, 'tuned'):.3f}" for name in VERSIONS)]
    return table(["tuned case", *heading], [*body, means]) + "".join(map(source, VERSIONS))


def shapes() -> str:
    body = [
        [f"`{row['case'].replace('fcm/custom', 'fcm/membership')}`", row["label"]]
        + [figure(time_of(row)), interval(row["ratio"])]
        + [f"{share_of(row):.0%} of {row['backends']['cuda']['ceiling']}"]
        for row in rows("shapes")
    ]
    heading = ["tuned case", "shape", "CUDA, ms", "ratio (95% interval)", "CUDA's share"]
    return table(heading, body, 2) + source("shapes")


def host() -> str:
    side = rows("host")[0]["baseline"]  # kokkos-host in a CUDA build, else kokkos
    body = [
        [f"`{case}`"]
        + [figure(time_of(find(case, v, "host"), side)) for v in ("direct", "tuned")]
        + [figure(gain_of(case, side, "host"))]
        for case in cases()
    ]
    return table(["case", "direct, ms", "tuned, ms", "gain"], body) + source("host")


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


def idiom_prices() -> str:
    body = []
    for row in rows("idiom-prices"):
        helper, idiom = (row[form]["ratio"]["median"] for form in ("helper", "idiom"))
        case = f"`{row['case']}` {row['label']}".strip()
        body.append(
            [row["step"], case, f"{helper:.3f}", f"{idiom:.3f}", f"{idiom / helper - 1:+.1%}"]
        )
    heading = ["idiom", "case", "ratio with the helper", "with the idiom", "price"]
    return table(heading, body, 2) + source("idiom-prices")


TABLES: dict[str, Callable[[], str]] = {
    function.__name__.replace("_", "-"): function
    for function in (
        *(portability.headline, portability.expert),
        *(full, versions, shapes, host),
        *(overheads, gate_power, porting_steps, idiom_prices),
        *(causes.explained_tile, causes.planted_causes, causes.followed_advice),
        *(programs.public_programs, programs.unseen_programs, programs.lockstep_cost),
        *(programs.large_program_on_gpu, programs.large_program),
        *(programs.planted_in_programs, programs.planted_in_unseen),
        *(programs.main_loops, programs.advised_programs, programs.time_to_verdict),
        *(programs.tracing_cost, programs.host_tracing_cost, programs.trace_scaling),
    )
}
