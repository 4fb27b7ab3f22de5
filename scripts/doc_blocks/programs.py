"""The tables of docs/evidence.md."""

from collections import Counter
from statistics import median

from .results import Row, figure, interval, load, table

PUBLIC = {
    "cloverleaf": "CloverLeaf, 960², 20 steps",
    "cloverleaf-exact": "the same order of addition, no contraction, 10 steps",
    "cloverleaf-960": "960², 87 steps",
    "cloverleaf-960-tiled": "with tiles of 128 x 2",
    "cloverleaf-3840": "3840², 87 steps",
    "cloverleaf-3840-tiled": "with tiles of 128 x 2",
    "tealeaf": "TeaLeaf, 512²",
    "babelstream": "BabelStream",
    "minibude": "miniBUDE, bm1",
}


def origin(*names: str) -> str:
    settings = [load(f"programs/{name}")["environment"] for name in names]
    machines = " and ".join(dict.fromkeys(one["gpu"] or one["cpu"] for one in settings))
    commits = " or ".join(dict.fromkeys(one["commit"] for one in settings))
    files = names[0] if len(names) == 1 else "*"
    return f"\n{machines}, commit {commits}; from `docs/results/programs/{files}.json`.\n"


def site(found: Row | None) -> str:
    if found is None:
        return "none"
    return f"`{found['array'][1]}` in `{found['kernel'][1]}`, by {found['distance']:.0e}"


def public_programs() -> str:
    body = []
    for name, title in PUBLIC.items():
        row = load(f"programs/{name}")["results"][0]
        sites = [site(row["divergence"][which]) for which in ("first", "suspect")]
        a, b = (figure(sum(share["ms"][side] for share in row["kernels"])) for side in (0, 1))
        ratio = interval(row["ratio"]) if row.get("ratio") else "too few runs"
        body.append([title, *sites, f"`{row['kernels'][0]['names'][1][0]}`", a, b, ratio])
    heading = ["program", "first difference", "suspect", "loses most", "CUDA's kernels, ms"]
    heading += ["Kokkos's", "whole run, Kokkos over CUDA"]
    return table(heading, body, text_columns=4) + origin(*PUBLIC)


def planted_in_programs() -> str:
    counts: dict[str, Counter[str]] = {}
    names = {"./clover": "CloverLeaf", "./tea": "TeaLeaf", "./flame": "the example"}
    for row in load("programs/planted")["rows"]:
        program = "harmless controls" if row["in"] == "-" else names[row["a"].split("_")[0]]
        counts.setdefault(program, Counter())[row["outcome"]] += 1
    body = [
        [program, count.total(), count["right"], count["missed"], count["wrong"]]
        for program, count in sorted(counts.items(), key=lambda item: -item[1].total())
    ]
    heading = ["planted in", "cases", "right", "no suspect", "wrong kernel"]
    return table(heading, body) + origin("planted")


def tracing_cost() -> str:
    body = []
    for row in load("programs/overhead")["rows"]:
        times = [figure(1000 * median(row[way]["solver_s"])) for way in ("plain", "traced")]
        body.append([f"`{row['command']}`", *times, figure(row["ratio"]), row["extra_gpu_mib"]])
    heading = ["command", "its own timer, ms", "traced", "ratio", "more GPU memory, MiB"]
    return table(heading, body) + origin("overhead")


def trace_scaling() -> str:
    columns = ("trace_mib", "cpu_seconds", "peak_mib")
    body = [
        [f"{row['launches']:,}", *(figure(row[column]) for column in columns)]
        for row in load("programs/scaling")["rows"]
    ]
    heading = ["launches on each side", "each trace, MiB", "`diff`, CPU seconds", "peak MiB"]
    return table(heading, body, text_columns=0) + origin("scaling")
