#!/usr/bin/env python3
"""Plants bugs in the kernels, and sees whether each is caught.

`build` needs no GPU. It makes one program from the last commit, with every bug behind a switch, and
`run` turns them on one at a time. With `--host`, both take only the Kokkos bugs, on OpenMP.
"""

import argparse
import json
import shlex
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from edited_copy import ROOT, EditedCopy, add_commands
from planted_bugs.catching import checks_of, symptom
from planted_bugs.planting import all_bugs, plant

Row = dict[str, str | None]


def build(folder: Path, host: bool, cmake_options: list[str]) -> int:
    bugs = [bug for bug in all_bugs() if not host or bug.file.startswith("kokkos")]
    copy = EditedCopy(folder / "source", "host" if host else "cuda", cmake_options)
    plant(bugs, copy.source)
    # The program would call itself dirty, for the bugs in it.
    describe = ["git", "describe", "--always", "--abbrev=12", "--dirty", "--exclude=*"]
    (folder / "commit").write_bytes(subprocess.check_output(describe, cwd=ROOT))
    shutil.copy(copy.build(), folder / "parity")
    planted = [{"file": bug.file, "bug": bug.bug} for bug in bugs]
    (folder / "planted.json").write_text(json.dumps(planted), "utf-8")
    return 0


def run(folder: Path, host: bool, tuned: bool, jobs: int, result: Path) -> int:
    program = folder / "parity"
    planted = json.loads((folder / "planted.json").read_text("utf-8"))
    wanted = {n: bug for n, bug in enumerate(planted, 1) if not (tuned and "direct" in bug["file"])}

    def catch(number: int) -> Row:
        bug = wanted[number]
        row: Row = bug | {"caught_by": None, "symptom": None}
        for check in checks_of(program, bug["file"], host):
            if found := symptom(check, number):
                row |= {"caught_by": check.name, "symptom": found}
                break
        print(f"{row['caught_by'] or 'SURVIVED':13} {row['file']}: {row['bug']}", flush=True)
        return row

    # Without this, a machine on which nothing works would seem to catch every bug.
    checks = [check for bug in wanted.values() for check in checks_of(program, bug["file"], host)]
    controls = {shlex.join(check.command): check for check in checks if not check.sanitized}
    with ThreadPoolExecutor(jobs) as pool:
        symptoms = pool.map(lambda check: symptom(check, 0), controls.values())
        for command, found in zip(controls, symptoms, strict=True):
            if found:
                sys.exit(f"{command}: {found}, with no bug on")
        rows = list(pool.map(catch, wanted))

    clean = folder / "clean.json"
    subprocess.run(
        [program, "check", "stencil/f32", "--size", "small", "--json", clean], check=True
    )
    environment = json.loads(clean.read_text("utf-8"))["environment"]
    environment["commit"] = (folder / "commit").read_text("utf-8").strip()
    environment["command"] = shlex.join(sys.argv)
    result.write_text(json.dumps({"environment": environment, "mutants": rows}, indent=1) + "\n")
    return 0 if all(row["caught_by"] for row in rows) else 1


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--host", action="store_true")
    running = add_commands(parser)
    running.add_argument("--jobs", type=int, default=1, help="bugs to try at once")
    running.add_argument("--tuned", action="store_true", help="leave out the direct kernels' bugs")
    arguments, cmake_options = parser.parse_known_args()
    if arguments.command == "build":
        return build(arguments.folder.resolve(), arguments.host, cmake_options)
    if arguments.command == "run":
        folder = arguments.folder.resolve()
        return run(folder, arguments.host, arguments.tuned, arguments.jobs, arguments.json)
    print(len(all_bugs()), "planted bugs apply")
    return 0


if __name__ == "__main__":
    sys.exit(main())
