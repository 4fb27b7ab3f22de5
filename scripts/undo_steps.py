#!/usr/bin/env python3
"""Measures the price of Kokkos's own idiom, by putting it in the place of one helper at a time.

`build` needs no GPU. It makes one program from the last commit, and one for each step of
undo_steps.json. `run` has each compare the step's cases, so every time has its CUDA time beside it.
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


def build(folder: Path, cmake_options: list[str]) -> None:
    copy = EditedCopy(folder / "source", "cuda", cmake_options)
    shutil.copy(copy.build(), folder / "parity")
    for number, step in enumerate(load_steps()):
        path = copy.source / step["file"]
        text = path.read_text("utf-8")
        for wanted, undone in step["edits"].items():
            text = text.replace(wanted, undone)
        path.write_text(text, "utf-8")
        shutil.copy(copy.build(), folder / f"parity-{number}")
        copy.restore()


def run(folder: Path, result: Path) -> None:
    @functools.cache
    def compare(program: str, selection: str) -> Any:
        record = folder / "record.json"
        command = [str(folder / program), "compare", *selection.split(), "--variant", "tuned"]
        command += ["--backend", "cuda", "--backend", "kokkos"]
        command += ["--size", "full", "--max-seconds", "0.1"]
        subprocess.run([*command, "--json", record], check=True, stdout=subprocess.DEVNULL)
        return json.loads(record.read_text("utf-8"))

    def times(row: Any) -> dict[str, Any]:
        medians = {f"{side}_ms": run["median_ms"] for side, run in row["backends"].items()}
        return medians | {"ratio": row["ratio"]}

    rows = []
    for number, step in enumerate(load_steps()):
        for selection in step["selections"]:
            kept, undone = (compare(name, selection) for name in ("parity", f"parity-{number}"))
            rows += [
                {"step": step["step"], "case": row["case"], "label": row.get("label", "")}
                | {"helper": times(row), "idiom": times(other)}
                for row, other in zip(kept["results"], undone["results"], strict=True)
            ]
    environment = kept["environment"]
    environment["command"] = shlex.join(sys.argv)
    result.write_text(json.dumps({"environment": environment, "results": rows}, indent=1) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_commands(parser)
    arguments, cmake_options = parser.parse_known_args()
    if arguments.command == "build":
        build(arguments.folder.resolve(), cmake_options)
    elif arguments.command == "run":
        run(arguments.folder.resolve(), arguments.json)
    else:
        print(len(load_steps()), "steps can be undone")


if __name__ == "__main__":
    main()
