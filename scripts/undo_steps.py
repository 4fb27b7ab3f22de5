#!/usr/bin/env python3
"""Measures what each step of a port is worth, by undoing it alone in the tuned Kokkos kernels.

`build` needs no GPU. It makes one program from the last commit, and one for each step of
undo_steps.json. `run` has each compare the step's case, so every time has its CUDA time beside it.
With `--idiom`, the steps are those that put Kokkos's own idiom in the place of a helper.
"""

import argparse
import functools
import json
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from edited_copy import EditedCopy, add_commands, find_once


Step = dict[str, Any]


def load_steps() -> list[Step]:
    steps: list[Step] = json.loads(Path(__file__).with_suffix(".json").read_text("utf-8"))
    for step in steps:
        for wanted in step["edits"]:
            find_once(step["file"], wanted)
    return steps


def build(steps: dict[int, Step], folder: Path, cmake_options: list[str]) -> None:
    copy = EditedCopy(folder / "source", "cuda", cmake_options)
    shutil.copy(copy.build(), folder / "parity")
    for number, step in steps.items():
        path = copy.source / step["file"]
        text = path.read_text("utf-8")
        for wanted, undone in step["edits"].items():
            text = text.replace(wanted, undone)
        path.write_text(text, "utf-8")
        shutil.copy(copy.build(), folder / f"parity-{number}")
        copy.restore()


def run(steps: dict[int, Step], folder: Path, result: Path) -> None:
    @functools.cache
    def compare(program: str, case: str) -> Any:
        record = folder / "record.json"
        command = [str(folder / program), "compare", *case.split(), "--variant", "tuned"]
        command += ["--backend", "cuda", "--backend", "kokkos"]
        command += ["--size", "full", "--max-seconds", "0.2"]
        subprocess.run([*command, "--json", record], check=True, stdout=subprocess.DEVNULL)
        return json.loads(record.read_text("utf-8"))

    def times(record: Any) -> dict[str, Any]:
        row = record["results"][0]
        medians = {f"{side}_ms": run["median_ms"] for side, run in row["backends"].items()}
        return medians | {"ratio": row["ratio"]}

    rows = [
        {
            "step": step["step"],
            "case": case,
            "with": times(compare("parity", case)),
            "without": times(compare(f"parity-{number}", case)),
        }
        for number, step in steps.items()
        for case in step["cases"]
    ]
    environment = compare("parity", rows[0]["case"])["environment"]
    environment["command"] = shlex.join(sys.argv)
    result.write_text(json.dumps({"environment": environment, "results": rows}, indent=1) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--idiom", action="store_true", help="measure the price of the idiom")
    add_commands(parser)
    arguments, cmake_options = parser.parse_known_args()
    steps = {
        number: step
        for number, step in enumerate(load_steps())
        if step.get("idiom", False) == arguments.idiom
    }
    if arguments.command == "build":
        build(steps, arguments.folder.resolve(), cmake_options)
    elif arguments.command == "run":
        run(steps, arguments.folder.resolve(), arguments.json)
    else:
        print(len(load_steps()), "steps can be undone")


if __name__ == "__main__":
    main()
