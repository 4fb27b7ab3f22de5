"""The tables of what --explain found."""

import textwrap

from .results import Row, figure, find, load, rows, source, table, time_of

# What each patch of benchmarks/advice does.
CHANGES = {
    "read-seldom": "read the flag at every 32nd trial",
    "larger-tile": "a tile 8 times as large for each team",
    "flat-range": "a flat `RangePolicy`",
    "aligned-scratch": "`alignas(16)` structs in aligned scratch",
    "launch-bounds": "`LaunchBounds` for CUDA's occupancy",
    "state-in-registers": "each thread's state in variables, not scratch",
    "larger-teams": "teams of 512",
}


def blamed_on(row: Row, contestant: str) -> list[str]:
    return [
        finding["kind"]
        for finding in row["findings"]
        if finding["effect"] == "cause"
        and (
            finding["names"].get("side") == contestant
            or (finding["names"].get("slower") == contestant and "share" in finding["figures"])
        )
    ]


def explained_tile() -> str:
    row = find("tile/default", "direct", "planted-slow")
    lines = [
        textwrap.fill(f"Why: {cause}", 110, subsequent_indent="     ")
        for cause in row["causes"][:2]
    ]
    return "```text\n" + "\n".join(lines) + "\n```\n"


def planted_causes() -> str:
    body = []
    for what in ("slow", "differing"):
        pairs = rows(f"planted-{what}")
        named = repaired = 0
        for row in pairs:
            first = blamed_on(row, "planted")[0]
            named += row["case"].replace("-", " ").startswith(first)
            repaired += first in blamed_on(row, "repaired")
        body.append([what, len(pairs), named, len(pairs) - named, repaired])
    heading = [
        "pairs",
        "in all",
        "planted cause first",
        "another first",
        "still named once repaired",
    ]
    return table(heading, body) + source("planted-slow") + source("planted-differing")


def cloverleaf() -> str:
    body = []
    for cells, target in (("960", 1.10), ("3840", 1.06)):
        before, after = (rows(f"cloverleaf-{cells}-{when}")[0] for when in ("before", "after"))
        ratios = [time_of(row, "B") / time_of(row, "A") for row in (before, after)]
        known = [kind for kind in blamed_on(before, "B") if not kind.startswith("unknown")]
        body.append(
            [
                f"{cells} x {cells}",
                ", ".join(f"`{kind}`" for kind in known),
                figure(time_of(before, "A")),
                *(f"{ratio:.2f}" for ratio in ratios),
                f"{target:.2f}" if ratios[1] <= target else f"**{target:.2f}, missed**",
            ]
        )
    heading = ["cells", "causes named", "CUDA, ms", "ratio before", "after", "target"]
    setting = load("cloverleaf-960-before")["environment"]
    return table(heading, body, 2) + (
        f"\n{setting['gpu']}, Kokkos {setting['kokkos']}, commit {setting['commit']}; "
        "from `docs/results/cloverleaf-*.json`.\n"
    )


def followed_advice() -> str:
    body = []
    for row in load("followed-advice")["results"]:
        cause = blamed_on(row, "kokkos")[0]
        ratios = {
            name: side.get("ratio", {}).get("median") for name, side in row["backends"].items()
        }
        scenario = row["case"].split("/")[0]
        changes = [name for name in ratios if name in CHANGES]
        if scenario == "particles":
            changes = ["launch-bounds" if cause == "register limit" else "aligned-scratch"]
        link = f"[{CHANGES[changes[0]]}](../benchmarks/advice/{scenario}.{changes[0]}.patch)"
        after = f"{ratios[changes[0]]:.2f}"
        body.append([f"`{row['case']}`", f"`{cause}`", link, f"{ratios['kokkos']:.2f}", after])
    heading = ["case", "first cause", "change", "ratio", "after it"]
    return table(heading, body, 3) + source("followed-advice")
