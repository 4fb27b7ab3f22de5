#!/usr/bin/env python3
"""Plants switchable mistakes in a Kokkos program, and measures how many of them Parity finds."""

import argparse
import json
import math
from pathlib import Path

from planting.measure import measure
from planting.rewrite import plant


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)

    command = commands.add_parser("plant", help="rewrite copies of a program's sources in place")
    command.add_argument("sources", nargs="+", type=Path, help="all that hold kernels or launches")

    command = commands.add_parser("measure", help="draw mistakes, and print a result file")
    command.add_argument("parity", help="the program")
    command.add_argument("table", type=Path, help="lines of a name, A and the planted B, with tabs")
    command.add_argument("--seed", type=int, required=True)
    command.add_argument("--count", type=int, required=True, help="of those that change a result")
    command.add_argument("--jobs", type=int, default=1)
    command.add_argument("--seconds", type=float, default=math.inf, help="start none after this")
    command.add_argument("--timeout", type=float, default=60, help="for one run of a program")

    given = parser.parse_args()
    if given.command == "plant":
        folder = given.sources[0].parent
        found = plant(given.sources, folder)
        sites, kernels = len(found["sites"]), len(found["kernels"])
        print(f"{sites} sites and {kernels} kernels, listed in {folder / 'planted.json'}")
    else:
        result = measure(given)
        print(json.dumps(result, indent=1))
        if any(program["control_exit"] != 0 for program in result["programs"]):
            raise SystemExit("A program fails with no mistake, so its rows show nothing.")


if __name__ == "__main__":
    main()
