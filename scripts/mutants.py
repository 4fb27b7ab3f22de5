#!/usr/bin/env python3
"""Plants the bugs of scripts/mutants/*.json in the kernels, and sees whether each is caught.

`build` works on a clone of the last commit and needs no GPU. Scenarios share no kernel, so one
program holds a bug for each scenario, and `run` checks each scenario, so each bug, on its own.
With `--host`, both take only the Kokkos bugs, and run them on OpenMP.
"""

import argparse
import itertools
import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
Mutant = dict[str, str]


def load_rounds(host: bool = False) -> list[list[Mutant]]:
    by_scenario = [
        [{**mutant, "scenario": path.stem} for mutant in json.loads(path.read_text("utf-8"))]
        for path in sorted((ROOT / "scripts/mutants").glob("*.json"))
    ]
    for mutant in itertools.chain(*by_scenario):
        if (ROOT / mutant["file"]).read_text("utf-8").count(mutant["find"]) != 1:
            sys.exit(f"{mutant['file']} must hold exactly one {mutant['find']!r}")
    if host:
        by_scenario = [[m for m in own if m["file"].startswith("kokkos")] for own in by_scenario]
    return [[m for m in row if m] for row in itertools.zip_longest(*by_scenario)]


def build(folder: Path, host: bool, cmake_options: list[str]) -> int:
    source, preset = folder / "source", "host" if host else "cuda"
    subprocess.run(["git", "clone", "--quiet", ROOT, source], check=True)
    configure = ["cmake", "--preset", preset, "-DPARITY_BUILD_TESTS=OFF", *cmake_options]
    subprocess.run(configure, cwd=source, check=True)
    planted: list[Mutant] = []
    for number, mutants in enumerate([[], *load_rounds(host)]):
        for mutant in mutants:
            text = (ROOT / mutant["file"]).read_text("utf-8")
            text = text.replace(mutant["find"], mutant["replace"])
            (source / mutant["file"]).write_text(text, "utf-8")
            planted.append({**mutant, "program": f"parity-{number}"})
        compile_all = ["cmake", "--build", "--preset", preset, "--parallel", str(os.cpu_count())]
        subprocess.run(compile_all, cwd=source, check=True)
        shutil.copy(source / "build" / preset / "parity", folder / f"parity-{number}")
        for mutant in mutants:
            shutil.copy(ROOT / mutant["file"], source / mutant["file"])
    (folder / "planted.json").write_text(json.dumps(planted), "utf-8")
    return 0


def backends(host: bool) -> list[str]:
    return ["--backend", "kokkos", *([] if host else ["--backend", "cuda"])]


def catcher(folder: Path, host: bool, mutant: Mutant) -> str | None:
    """The first check that fails with the bug in place."""
    check = [str(folder / mutant["program"]), "check", mutant["scenario"]]
    check += ["--variant", "direct" if "direct" in mutant["file"] else "tuned"]
    side = "cuda" if mutant["file"].startswith("native_cuda") else "kokkos"
    checks = {"parity check": [*check, *backends(host)]}
    if side == "kokkos":
        checks["host teams"] = [*check, "--backend", "kokkos-host", "--sweep", "team_size=2,3"]
    for tool in () if host else ("racecheck", "memcheck"):
        sanitizer = ["compute-sanitizer", "--tool", tool, "--error-exitcode", "1"]
        checks[tool] = [*sanitizer, *check, "--backend", side, "--bare-buffers"]
    for name, command in checks.items():
        run = subprocess.run(
            command, capture_output=True, env={**os.environ, "OMP_NUM_THREADS": "3"}
        )
        if run.returncode == 2:
            sys.exit(f"{' '.join(command)}: {run.stderr.decode()}")
        if run.returncode != 0:
            return name
    return None


def run(folder: Path, host: bool, result: Path) -> int:
    # Without this, a machine on which nothing works would seem to catch every bug.
    clean = [str(folder / "parity-0"), "check", *backends(host)]
    subprocess.run([*clean, "--json", folder / "clean.json"], check=True)
    environment = json.loads((folder / "clean.json").read_text("utf-8"))["environment"]
    environment["command"] = shlex.join(sys.argv)
    planted: list[Mutant] = json.loads((folder / "planted.json").read_text("utf-8"))
    catchers = [catcher(folder, host, mutant) for mutant in planted]
    rows = [
        {"file": mutant["file"], "bug": mutant["bug"], "caught_by": caught_by}
        for mutant, caught_by in zip(planted, catchers, strict=True)
    ]
    result.write_text(json.dumps({"environment": environment, "mutants": rows}, indent=1) + "\n")
    for row in rows:
        print(f"{row['caught_by'] or 'SURVIVED':13} {row['file']}: {row['bug']}")
    return 0 if all(catchers) else 1


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--host", action="store_true")
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("verify", help="check that every bug still applies to the sources")
    building = commands.add_parser("build", help="build the programs; -D options go to CMake")
    building.add_argument("folder", type=Path)
    running = commands.add_parser("run", help="run them")
    running.add_argument("folder", type=Path)
    running.add_argument("--json", type=Path, required=True)
    arguments, cmake_options = parser.parse_known_args()
    if arguments.command == "build":
        return build(arguments.folder.resolve(), arguments.host, cmake_options)
    if arguments.command == "run":
        return run(arguments.folder.resolve(), arguments.host, arguments.json)
    print(sum(map(len, load_rounds())), "planted bugs apply")
    return 0


if __name__ == "__main__":
    sys.exit(main())
