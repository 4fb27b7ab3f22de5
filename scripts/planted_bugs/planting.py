"""Lists the bugs, and writes them all into the kernels, each behind a switch."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

from edited_copy import ROOT, find_once

HERE = Path(__file__).resolve().parent
BARRIER = re.compile(r"__syncthreads\(\)|team\.team_barrier\(\)")
ENTRY = re.compile(r"^Launch (cuda|kokkos)_\w+\(Workspace& workspace\) \{", re.MULTILINE)


@dataclass
class Bug:
    """`replace` takes the place of `find`. In it, BUG is 1 when the bug is on, and else 0."""

    file: str
    start: int
    find: str
    replace: str
    bug: str


def kernel_files() -> list[str]:
    paths = [path for side in ("native_cuda", "kokkos") for path in (ROOT / side).rglob("*")]
    sources = [path for path in paths if path.suffix in (".cu", ".cuh", ".cpp", ".hpp")]
    return sorted(str(path.relative_to(ROOT)) for path in sources)


def all_bugs() -> list[Bug]:
    """The edits of edits.json, and the removal of every barrier."""
    edits = json.loads((HERE / "edits.json").read_text("utf-8"))
    bugs = [Bug(start=find_once(edit["file"], edit["find"]), **edit) for edit in edits]
    for file in kernel_files():
        barriers = BARRIER.finditer((ROOT / file).read_text("utf-8"))
        for number, barrier in enumerate(barriers, 1):
            replace = f"(BUG ? void() : {barrier[0]})"
            bugs.append(
                Bug(file, barrier.start(), barrier[0], replace, f"barrier {number} removed")
            )
    return sorted(bugs, key=lambda bug: (bug.file, bug.start))


def plant(bugs: list[Bug], source: Path) -> None:
    """Bugs are numbered from 1, in the order given."""
    for file in kernel_files():
        text = (ROOT / file).read_text("utf-8")
        for number, bug in reversed(list(enumerate(bugs, 1))):
            if bug.file == file:
                switched = bug.replace.replace("BUG", f"::parity::mutants::is_on({number})")
                text = text[: bug.start] + switched + text[bug.start + len(bug.find) :]
        text = ENTRY.sub(r"\g<0> mutants::turn_on();", text)
        (source / file).write_text('#include "scripts/planted_bugs/switch.hpp"\n' + text, "utf-8")
