"""The tables of docs/evidence.md."""

from statistics import median

from .results import Row, figure, load, source, table

# The change to each port that follows the first advice of --explain.
CHANGES = {
    "stencil-2d": "a tile of 128 x 2",
    "Himeno": "reduce into a View",
    "transpose": "a tile in scratch",
    "miniBUDE": "`--use_fast_math`",
    "CloverLeaf": "tiles of 128 x 2",
}


def cases(name: str) -> list[Row]:
    return list(load(f"programs/{name}")["rows"])


def origin(*names: str) -> str:
    return "".join(source(f"programs/{name}") for name in names)


def answer(row: Row) -> str:
    if row["exit"] == 0 and row["rounding_only"]:
        return f"rounding alone, up to {row['largest_own_error']['distance']:.0e} from one kernel"
    if row["exit"] == 0:
        return "within the tolerance" if row["verdict"] != "identical" else "the same bits"
    verdict = "differ" if row["exit"] == 1 else "**cannot tell**"
    if not row["culprits"]:
        return verdict
    first = row["culprits"][0]
    standing = "confirmed" if first["confirmed"] else "unconfirmed"
    kernel = first["kernel"][1] or first["kernel"][0]
    return f"{verdict}; `{kernel.split('::')[-1]}`, {standing}"


def verdicts(name: str) -> str:
    body = []
    for row in cases(name):
        if row["exit"] is None:
            body.append([row["name"], "**stopped** by us", "", "", f"{row['seconds']:.0f}"])
            continue
        results = sum(row["coverage"][key] for key in ("arrays", "handovers", "printed"))
        results += row["coverage"]["exit_codes"]
        body.append(
            [row["name"], answer(row), row["exit"], f"{results:,}", f"{row['seconds']:.0f}"]
        )
    heading = ["port", "Parity says", "exit", "results compared", "seconds"]
    return table(heading, body, text_columns=2) + origin(name)


def public_programs() -> str:
    return verdicts("verdicts")


def unseen_programs() -> str:
    def outcome(row: Row) -> str:
        return {0: "passes", 1: "differs", 4: "**not traced**", 5: "**cannot tell**"}[row["exit"]]

    unseen = {row["name"]: outcome(row) for row in cases("pairs-unseen")}
    body = [[row["name"], unseen[row["name"]], outcome(row)] for row in cases("pairs")]
    heading = ["port", "unseen", "once Parity was mended on them"]
    return table(heading, body, text_columns=3) + origin("pairs-unseen", "pairs")


def large_program_on_gpu() -> str:
    return verdicts("sparta-cuda")


def large_program() -> str:
    return verdicts("sparta")


def lockstep_cost() -> str:
    body = [
        [row["name"], answer(row)]
        + [f"{row[key]:,.0f}" for key in ("seconds", "arrays_mib", "peak_mib")]
        for row in cases("lockstep-cost")
    ]
    heading = ["port", "Parity says", "seconds", "A's arrays, MiB", "Parity's peak, MiB"]
    return table(heading, body, text_columns=2) + origin("lockstep-cost")


def planted_table(results: str) -> str:
    def counts(rows: list[Row]) -> list[int]:
        return [
            len(rows),
            sum(row["exit"] == 0 for row in rows),
            sum(row["exit"] == 5 for row in rows),
            sum(row["first_right"] for row in rows),
            sum(row["confirmed_wrong"] for row in rows),
        ]

    counted = [row for row in cases(results) if row["outcome"] == "counted"]
    body = [
        [name, *counts([row for row in counted if row["program"] == name])]
        for name in dict.fromkeys(row["program"] for row in counted)
    ]
    heading = ["planted in", "mistakes", "passed", "cannot tell", "right kernel first"]
    heading.append("wrong kernel confirmed")
    return table(heading, [*body, ["all", *counts(counted)]]) + origin(results)


def planted_in_programs() -> str:
    return planted_table("planted")


def planted_in_unseen() -> str:
    return planted_table("planted-unseen")


def main_loops() -> str:
    body = [
        [row["name"], *(figure(row[key]) for key in ("own_ratio", "loop_ratio", "whole_ratio"))]
        for row in cases("times")
    ]
    heading = ["Kokkos over CUDA", "by its own timer", "Parity's main loop", "Parity's whole run"]
    return table(heading, body) + origin("times")


def advised_programs() -> str:
    advised = {row["name"]: figure(row["own_ratio"]) for row in cases("advised")}
    body = []
    for row in cases("explained"):
        first = next(cause for cause in row["causes"] if "of the gap" in cause)
        name, cause = row["name"], first.split(": ")[0].split(", in ")[0]
        body.append([name, cause, CHANGES[name], figure(row["own_ratio"]), advised[name]])
    heading = ["port", "first cause", "the change", "Kokkos over CUDA", "after it"]
    return table(heading, body, text_columns=3) + origin("explained", "advised")


def time_to_verdict() -> str:
    body = []
    for row in cases("soon"):
        own = sum(row["plain_seconds"])
        body.append([row["name"], *map(figure, (own, row["seconds"], row["seconds"] / own))])
    heading = ["identical bits", "both programs, seconds", "Parity, seconds", "over theirs"]
    return table(heading, body) + origin("soon")


def tracing_cost() -> str:
    body = [
        [row["name"], figure(1000 * median(row["plain"]["own_timer"]))]
        + [figure(row[key]) for key in ("ratio", "process_ratio")]
        for row in cases("overhead")
    ]
    heading = [
        "on a GPU",
        "its own timer, ms",
        "traced over that",
        "the whole process, traced over plain",
    ]
    return table(heading, body) + origin("overhead")


def host_tracing_cost() -> str:
    body = [
        [row["name"], figure(1000 * median(row["plain"]["own_timer"])), figure(row["ratio"])]
        + [figure(median(row["traced"]["process_s"])), figure(row["diff_cpu_s"])]
        for row in cases("host-overhead")
    ]
    heading = ["on a host", "its own timer, ms", "traced over that", "`trace`, seconds"]
    return table([*heading, "`diff`, CPU seconds"], body) + origin("host-overhead")


def trace_scaling() -> str:
    columns = ("trace_mib", "cpu_seconds", "peak_mib")
    body = [
        [f"{row['launches']:,}", *(figure(row[column]) for column in columns)]
        for row in cases("scaling")
    ]
    heading = ["launches on each side", "each trace, MiB", "`diff`, CPU seconds", "peak MiB"]
    return table(heading, body, text_columns=0) + origin("scaling")
