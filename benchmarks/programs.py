#!/usr/bin/env python3
"""Measures the comparison of whole programs. Each command prints a result file.

A table has a line for each case, with tabs between its columns. A timer is a pattern whose last
match in a program's output is its own time. Commands run among the current folder's files.
"""

import argparse
import json
import os
import tempfile
from pathlib import Path

from whole_programs import answers, costs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parity", type=os.path.abspath, help="the program")
    commands = parser.add_subparsers(required=True)

    command = commands.add_parser("verdicts", help="under --accept-rounding, and how soon")
    command.add_argument("table", type=Path, help="of a name, A, B, and any options in its place")
    command.add_argument("--jobs", type=int, default=1)
    command.add_argument("--limit", type=float, help="seconds, after which a case has no verdict")
    command.set_defaults(measure=answers.verdicts)

    command = commands.add_parser("times", help="the main loop's ratio beside the programs' own")
    command.add_argument("table", type=Path, help="of a name, A, B, their timers, and any options")
    command.add_argument("--runs", type=int, default=3, help="for the programs' own timers")
    command.add_argument("--seconds", type=float, default=10, help="of Parity's timed runs")
    command.add_argument("--limit", type=float, help="seconds, after which a case has no times")
    command.add_argument("--explain", dest="options", action="append_const", const="--explain")
    command.set_defaults(measure=answers.times, options=[])

    command = commands.add_parser("overhead", help="what tracing costs")
    command.add_argument("table", type=Path, help="of a name, a command and its timer")
    command.add_argument("--runs", type=int, default=3)
    command.add_argument("--gpu-memory", action="store_true")
    command.set_defaults(measure=costs.overhead)

    command = commands.add_parser("scaling", help="diff on up to a million launches")
    command.add_argument("rod", help="the tests' program of that name")
    command.set_defaults(measure=costs.scaling)

    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        result = given.measure(given, Path(work))
    del result["environment"]["command"]
    print(json.dumps(result, indent=1))


if __name__ == "__main__":
    main()
