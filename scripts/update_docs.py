#!/usr/bin/env python3
"""Fills the generated blocks of the docs from the sources and from docs/results/.

A block runs from a line `<!-- KIND: ARGUMENTS -->` to a line `<!-- end -->`:

    code: FILE "words"           the phase whose opening comment starts with those words
    pair: CUDA KOKKOS "words"    the same phase from both twins
    file: FILE                   a whole file
    gain: SCENARIO               what tuned gained over direct
    table: NAME                  one of doc_blocks.tables.TABLES

It also draws docs/results/ratios.svg.
"""

import argparse
import re
import shlex
import sys
from pathlib import Path

from doc_blocks import plot, snippets, tables

ROOT = Path(__file__).resolve().parent.parent
PLOT = ROOT / "docs" / "results" / "ratios.svg"
BLOCK = re.compile(r"^(<!-- (\w+): (.*?) -->\n).*?^(<!-- end -->)$", re.MULTILINE | re.DOTALL)


def render(kind: str, arguments: list[str]) -> str:
    if kind in ("code", "pair"):
        *files, words = arguments
        return "\n".join(snippets.fenced(ROOT, file, words) for file in files)
    if kind == "file":
        return snippets.fenced(ROOT, arguments[0], None)
    if kind == "gain":
        return tables.gain(arguments[0])
    return tables.TABLES[arguments[0]]()


def fill(page: str) -> str:
    return BLOCK.sub(lambda m: m[1] + render(m[2], shlex.split(m[3])) + m[4], page)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--check", action="store_true", help="change nothing; fail if stale")
    check = parser.parse_args().check
    status = 0
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md")), PLOT]:
        old = page.read_text(encoding="utf-8")
        try:
            new = plot.ratios_svg() if page == PLOT else fill(old)
        except (LookupError, OSError) as error:
            print(f"{page.relative_to(ROOT)}: {error!r}", file=sys.stderr)
            status = 2
            continue
        if new != old and check:
            print(f"{page.relative_to(ROOT)} is stale: run scripts/update_docs.py", file=sys.stderr)
            status = status or 1
        elif new != old:
            page.write_text(new, encoding="utf-8")
    return status


if __name__ == "__main__":
    sys.exit(main())
