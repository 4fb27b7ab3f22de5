"""The tables of what --explain found."""

import textwrap

from .results import FOLDER, Row, find, load, rows, slowdown, source, table

LEAST_GAP = 1.05
# For each first cause: the patch of benchmarks/advice that follows its advice, and that in words.
CHANGES = {
    "narrow scratch": ("aligned-scratch", "`alignas(16)` structs in aligned scratch"),
    "thin teams": ("longer-ranges", "a tile 8 times as long for each team"),
    "mdrange overhead": ("several-rows", "8 rows for each index"),
    "crowding threads": ("fewer-resident", "half as many resident blocks"),
    "more instructions": ("stepped-offsets", "step the offsets, not multiply them out"),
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
    files = {"slow": ["planted-slow", "planted-set-up"], "differing": ["planted-differing"]}
    for what, names in files.items():
        pairs = [row for name in names for row in rows(name)]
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
    sources = (source(name) for names in files.values() for name in names)
    return table(heading, body) + "".join(sources)


def advice_row(row: Row, slower: str, faster: str) -> list[str]:
    scenario = row["case"].split("/")[0]
    cause = blamed_on(find(row["case"], "direct", f"own-gaps/{scenario}"), slower)[0]
    start = [f"`{row['case']}`", {"cuda": "CUDA", "kokkos": "Kokkos"}[slower]]
    if cause.startswith("unknown"):
        return [*start, "**not known**", "", f"{slowdown(row, slower, faster):.2f}", ""]
    patch, words = CHANGES[cause]
    return [
        *start,
        f"`{cause}`",
        f"[{words}](../benchmarks/advice/{scenario}.{patch}.patch)",
        *(f"{slowdown(row, name, faster):.2f}" for name in (slower, patch)),
    ]


def followed_advice() -> str:
    body = []
    for row in rows("followed-advice"):
        ratio = slowdown(row, "kokkos", "cuda")
        if ratio > LEAST_GAP:
            body.append(advice_row(row, "kokkos", "cuda"))
        elif ratio < 1 / LEAST_GAP:
            body.append(advice_row(row, "cuda", "kokkos"))
    heading = ["case", "slower", "cause", "change", "gap", "after it"]
    records = (load(f"own-gaps/{path.stem}") for path in FOLDER.glob("own-gaps/*.json"))
    commits = sorted({record["environment"]["commit"] for record in records})
    causes_source = f"`docs/results/own-gaps/*.json`, observed at {' and '.join(commits)}.\n"
    return (
        table(heading, body, 4) + source("followed-advice") + f"The causes are from {causes_source}"
    )
