"""The tables of what --explain found."""

import textwrap

from .results import FOLDER, Row, figure, find, load, rows, source, table, time_of

SEVERAL = ("more-for-each-team", "8 times the work for each team")
ALIGNED = ("aligned-scratch", "`alignas(16)` structs in aligned scratch")
# For each case: the patch of benchmarks/advice that follows the advice, and that in words.
CHANGES = {
    "particles/cell": ALIGNED,
    "particles/neighbours": ALIGNED,
    "particles/neighbours-f64": ("launch-bounds", "`LaunchBounds<256, 4>`"),
    "factor/semiprime": ("read-seldom", "read the flag at every 32nd trial"),
    "stencil/f32": SEVERAL,
    "fcm/membership-3": SEVERAL,
    "fcm/membership-32": SEVERAL,
    "fcm/cluster": SEVERAL,
    "jagged/many": ("state-in-registers", "a thread's state in variables"),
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


def first_cause(case: str) -> str:
    name = "own-gaps/" + case.replace("/", "-")
    if not (FOLDER / f"{name}.json").exists():
        return "not recorded"
    return f"`{blamed_on(rows(name)[0], 'kokkos')[0]}`"


def followed_advice() -> str:
    body = []
    for row in rows("followed-advice"):
        sides = row["backends"].items()
        ratios = {name: side["ratio"]["median"] for name, side in sides if name != "cuda"}
        change = ["not tried", ""]
        if row["case"] in CHANGES:
            patch, words = CHANGES[row["case"]]
            path = f"../benchmarks/advice/{row['case'].split('/')[0]}.{patch}.patch"
            change = [f"[{words}]({path})", f"{ratios[patch]:.2f}"]
        best = min(ratios, key=ratios.__getitem__)
        figures = [f"{ratios['kokkos']:.2f}", change[1], f"{ratios[best]:.2f}, `{best}`"]
        body.append([f"`{row['case']}`", first_cause(row["case"]), change[0], *figures])
    causes_source = source("own-gaps/stencil-f32").replace("stencil-f32", "*").lstrip()
    causes_source = "The causes: " + causes_source
    heading = ["case", "cause", "change", "ratio", "after it", "best patch tried"]
    return table(heading, body, 3) + source("followed-advice") + causes_source
