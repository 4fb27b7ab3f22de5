"""Reads docs/results/, and writes Markdown tables."""

import json
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).resolve().parents[2] / "docs" / "results"
HEADLINE = "kokkos-4.7"
Row = dict[str, Any]


@cache
def load(name: str) -> Row:
    record: Row = json.loads((FOLDER / f"{name}.json").read_text("utf-8"))
    return record


def rows(name: str = HEADLINE, variant: str | None = None) -> list[Row]:
    return [row for row in load(name)["results"] if variant in (None, row.get("variant"))]


def find(case: str, variant: str = "tuned", name: str = HEADLINE) -> Row:
    return {row["case"]: row for row in rows(name, variant)}[case]


def time_of(row: Row, backend: str = "cuda") -> float:
    return float(row["backends"][backend]["median_ms"])


def share_of(row: Row, backend: str = "cuda") -> float:
    return float(row["backends"][backend]["ceiling_share"])


def gain_of(case: str, backend: str = "cuda", name: str = HEADLINE) -> float:
    direct, tuned = find(case, "direct", name), find(case, "tuned", name)
    return time_of(direct, backend) / time_of(tuned, backend)


def slowdown(row: Row, slower: str, faster: str) -> float:
    """The ratio of any two contestants, from those to the baseline."""
    sides = row["backends"]
    over, under = (sides[name].get("ratio", {"median": 1})["median"] for name in (slower, faster))
    return float(over / under)


def figure(value: float) -> str:
    """Three significant digits, with no exponent."""
    return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}"


def interval(ratio: Row) -> str:
    return f"{ratio['median']:.3f} ({ratio['low']:.3f} to {ratio['high']:.3f})"


def source(name: str = HEADLINE) -> str:
    """One sentence on where a table's figures come from."""
    setting = load(name)["environment"]
    where = setting.get("gpu") or setting["cpu"]
    if setting.get("gpu"):
        where += f", CUDA {setting['cuda'] or setting['driver']}"
    elif setting["host_threads"]:
        where += f", {setting['host_threads']} threads"
    kokkos = f", Kokkos {setting['kokkos']}" if setting.get("kokkos") else ""
    return f"\n{where}{kokkos}, commit {setting['commit']}; from `docs/results/{name}.json`.\n"


def table(heading: Sequence[str], body: Iterable[Sequence[object]], text_columns: int = 1) -> str:
    rule = ["---" if column < text_columns else "---:" for column in range(len(heading))]
    return "".join(f"| {' | '.join(map(str, cells))} |\n" for cells in [heading, rule, *body])
