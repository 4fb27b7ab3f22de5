"""Draws mistakes for planted programs, and records what `parity programs` says of each."""

import argparse
import json
import os
import random
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from whole_programs.running import Row, working_folder

# Each kind, and what the survey must have seen of a site for it.
KINDS = {
    "scale": "real",
    "float": "double",
    "cells": "cells",
    "late": "real",
    "index": "neighbour",
    "two": "real",
}
DOUBLE_FACTORS = (1.000001, 1.00001, 1.0001, 1.001, 1.01, 1.1, 2)
FLOAT_FACTORS = DOUBLE_FACTORS[3:]
SURVEY_LINE = re.compile(r"planted: launch (\d+) kernel (\d+) site (\d+) (\w+)")
MOST_ROUNDS = 40
REPEATS = 2
HUNG = -signal.SIGKILL


class NoTraceError(SystemExit):
    """A mistake may make a program run past the timeout, which costs that mistake alone."""


def run(command: list[str], folder: Path, seconds: float) -> tuple[int, str, str]:
    """The exit code, which is negative after a crash or a hang, and both outputs."""
    pipe = subprocess.PIPE
    with subprocess.Popen(
        command, cwd=folder, stdout=pipe, stderr=pipe, errors="replace", start_new_session=True
    ) as process:
        try:
            output, errors = process.communicate(timeout=seconds)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            return HUNG, "", "timed out"
    return process.returncode, output, errors


def names(site: Row) -> list[str]:
    return str(site["kernel"][1] or site["kernel"][0]).split(" + ")


def first_change(result: Row) -> tuple[str | None, float | None]:
    """The kernel in which two traces of one binary part, and how far."""
    changes = [
        (found["figures"]["launch"], found["names"]["kernel"], found["figures"].get("distance"))
        for found in result["findings"]
        if found["kind"] == "value differs" and "launch" in found["figures"]
    ]
    if first := (result.get("divergence") or {}).get("first"):
        changes.insert(0, (first["launch"][1], first["kernel"][1], first["distance"]))
    return min(changes, key=lambda change: change[0])[1:] if changes else (None, None)


class Program:
    def __init__(self, line: str, given: argparse.Namespace, trace: Path) -> None:
        self.name, self.a, self.b = line.split("\t")
        self.parity = os.path.abspath(shutil.which(given.parity) or given.parity)
        self.timeout: float = given.timeout
        self.right_trace = trace
        self.control = self.compare("")
        # What A has no array for is no result.
        arrays = self.control[1]["results"][0].get("arrays", [])
        self.temporaries = {one["names"][1] for one in arrays if not one["names"][0]}
        self.launches: dict[str, dict[tuple[int, int], list[int]]] = defaultdict(dict)
        with working_folder() as folder:
            code, _, survey = run(self.command("survey"), folder, self.timeout)
            for launch, kernel, site, trait in SURVEY_LINE.findall(survey):
                self.launches[trait].setdefault((int(kernel), int(site)), []).append(int(launch))
            if code != 0 or not self.launches:
                raise SystemExit(f"{self.b} fails, or is not planted: {survey[-500:]}")
            self.steady_lines = self.printed("", folder) & self.printed("", folder)
            self.trace("", folder, trace)
        self.unsteady: set[str] = set()
        self.leave_out_unsteady_reductions()
        if (repeat := self.truth(""))[0] != "unchanged":
            raise SystemExit(f"{self.b} does not repeat itself with no mistake: {repeat}")

    def leave_out_unsteady_reductions(self) -> None:
        """A struct's padding changes from run to run. A mistake there shows in what follows."""
        for _ in range(REPEATS):
            with working_folder() as folder:
                self.trace("", folder, folder / "trace")
                for found in self.diff(folder)[1]["findings"]:
                    if found["kind"].startswith("value") and found["effect"] != "note":
                        self.unsteady.add(found["names"]["kernel"])

    def diff(self, folder: Path) -> tuple[int, Row]:
        """Of the trace in the folder, against the one with no mistake."""
        command = [self.parity, "diff", str(self.right_trace), "trace", "--json", "-"]
        command += [word for kernel in sorted(self.unsteady) for word in ("--ignore", kernel)]
        code, output, errors = run(command, folder, self.timeout)
        if not output:
            raise NoTraceError(f"parity diff failed on {self.b}: {errors}")
        return code, json.loads(output)["results"][0]

    def command(self, switch: str) -> list[str]:
        return ["env", f"PLANTED={switch}", *shlex.split(self.b)]

    def printed(self, switch: str, folder: Path) -> set[str]:
        return set(run(self.command(switch), folder, self.timeout)[1].splitlines())

    def trace(self, switch: str, folder: Path, out: Path) -> int:
        command = [self.parity, "trace", "--out", str(out), "--", *self.command(switch)]
        return run(command, folder, self.timeout)[0]

    def draw(self, kind: str, chance: random.Random) -> str | None:
        """A value of PLANTED, or None if the site that was drawn cannot have this kind."""
        if kind == "two":
            pair = [self.draw(chance.choice(list(KINDS)[:-1]), chance) or "" for _ in range(2)]
            kernels = {switch.split(":")[1] for switch in pair if switch}
            return ",".join(pair) if len(kernels) == 2 else None
        if not (places := self.launches[KINDS[kind]]):
            return None
        (kernel, site), launches = chance.choice(list(places.items()))
        if kind == "late" and len(launches) == 1:
            return None
        if kind in ("float", "index"):
            return f"{kind}:{kernel}:{site}:1:1:1"
        start = chance.choice(launches[1:]) if kind == "late" else 1
        is_double = (kernel, site) in self.launches["double"]
        factor = chance.choice(DOUBLE_FACTORS if is_double else FLOAT_FACTORS)
        one_in = chance.choice((13, 101, 997)) if kind == "cells" else 1
        return f"scale:{kernel}:{site}:{start}:{factor}:{one_in}"

    def truth(self, switch: str) -> tuple[str, tuple[str | None, float | None]]:
        """Whether one mistake changes a result, and where first."""
        with working_folder() as folder:
            failed = self.trace(switch, folder, folder / "trace") != 0
            if failed and run(self.command(switch), folder, self.timeout)[0] < 0:
                return "crashed", (None, None)
            try:
                code, result = self.diff(folder)
            except NoTraceError:
                return "not traced", (None, None)
            kinds = {
                found["kind"]
                for found in result["findings"]
                if found["effect"] != "note"
                and found.get("names", {}).get("array") not in self.temporaries
            }
            if code != 0 and kinds - {
                "line differs",
                "perhaps a time",
                "value without counterpart",
            }:
                return "changed", first_change(result)
            # Printed lines are judged here, without Parity. A time can be the same twice by
            # chance, so a lost line has to stay lost.
            lost = self.steady_lines - self.printed(switch, folder)
            for _ in range(3):
                lost = lost and (lost & self.printed("", folder)) - self.printed(switch, folder)
            return "changed" if lost else "unchanged", (None, None)

    def kernel_of(self, switch: str) -> str | None:
        """A wrong index may only move values along, and then first shows in a later kernel."""
        kind, kernel, site = switch.split(":")[:3]
        return self.truth(f"scale:{kernel}:{site}:1:1.001:1")[1][0] if kind == "index" else None

    def compare(self, switch: str) -> tuple[int, Row]:
        command = [self.parity, "programs", self.a, shlex.join(self.command(switch))]
        command += ["--accept-rounding", "--max-seconds", "0", "--timeout", str(self.timeout)]
        with working_folder() as folder:
            code, output, _ = run([*command, "--json", "-"], folder, 20 * self.timeout)
        return code, json.loads(output) if output and code >= 0 else {"results": [{}]}

    def judge(self, kind: str, switch: str) -> Row:
        row: Row = {"program": self.name, "kind": kind, "planted": switch}
        changes = []
        for alone in switch.split(","):
            effect, change = self.truth(alone)
            if effect != "changed":
                return row | {"outcome": effect}
            changes.append((self.kernel_of(alone) or change[0], change[1]))
        kernels = [kernel for kernel, _ in changes]
        if len(set(kernels)) < len(kernels):
            return row | {"outcome": "same name"}
        code, record = self.compare(switch)
        culprits = (record["results"][0].get("divergence") or {}).get("culprits", [])
        # A read of unset memory is named without lockstep.
        culprits = culprits or [
            {"kernel": ["", found["names"]["kernel"]], "confirmed": False}
            for found in record["results"][0].get("findings", [])
            if found["kind"] == "reads unset" and "kernel" in found["names"]
        ]
        guilty = [set(str(kernel).split(" + ")) for kernel in kernels]
        right = [any(one.intersection(names(culprit)) for one in guilty) for culprit in culprits]
        listed = {name for culprit in culprits for name in names(culprit)}
        return row | {
            "outcome": "counted",
            "in": kernels,
            "distance": [distance for _, distance in changes],
            "exit": code,
            "culprits": [" + ".join(names(culprit)) for culprit in culprits],
            "first_right": right[:1] == [True],
            "all_listed": all(one & listed for one in guilty),
            "confirmed_wrong": any(
                culprit["confirmed"] and not is_right
                for culprit, is_right in zip(culprits, right, strict=True)
            ),
        }


def fresh_mistake(
    program: Program, turn: int, chance: random.Random, drawn: set[tuple[str, str]]
) -> tuple[Program, str, str] | None:
    """Of the kind whose turn it is, or of another if the program has no more of those."""
    kinds = list(KINDS)
    for kind in [kinds[turn % len(kinds)]] * 200 + chance.choices(kinds, k=200):
        if (switch := program.draw(kind, chance)) and (program.name, switch) not in drawn:
            drawn.add((program.name, switch))
            return program, kind, switch
    return None


def totals(rows: list[Row]) -> Row:
    counted = [row for row in rows if row["outcome"] == "counted"]
    result = dict(Counter(row["outcome"] for row in rows))
    result["passed"] = sum(row["exit"] == 0 for row in counted)
    result["cannot_tell"] = sum(row["exit"] == 5 for row in counted)
    for column in ("first_right", "all_listed", "confirmed_wrong"):
        result[column] = sum(row[column] for row in counted)
    return result


def measure(given: argparse.Namespace) -> Row:
    deadline = time.monotonic() + given.seconds
    chance = random.Random(given.seed)
    rows: list[Row] = []
    drawn: set[tuple[str, str]] = set()

    def attempt(mistake: tuple[Program, str, str] | None) -> Row | None:
        if mistake is None or time.monotonic() > deadline:
            return None
        row = mistake[0].judge(*mistake[1:])
        answer = [row.get(key) for key in ("exit", "first_right", "all_listed", "confirmed_wrong")]
        if row["outcome"] == "counted" and answer != [1, True, True, False]:
            print(f"not right: {json.dumps(row)}\n", end="", file=sys.stderr)
        return row

    with tempfile.TemporaryDirectory() as traces, ThreadPoolExecutor(given.jobs) as pool:
        lines = [line for line in given.table.read_text().splitlines() if line]
        folders = [Path(traces, str(number)) for number in range(len(lines))]
        programs = list(pool.map(Program, lines, [given] * len(lines), folders))
        controls = [program.control for program in programs]
        for program, (code, _) in zip(programs, controls, strict=True):
            print(f"{program.name} exits {code} with no mistake", file=sys.stderr)
        # Each slot has a program and a kind, and is drawn again until its mistake counts. A whole
        # round is drawn before any of it runs, so that --jobs does not change the draws.
        slots = [divmod(slot, len(programs)) for slot in range(given.count)]
        for _ in range(MOST_ROUNDS):
            mistakes = [fresh_mistake(programs[p], turn + p, chance, drawn) for turn, p in slots]
            tried, slots = slots, []
            for slot, row in zip(tried, pool.map(attempt, mistakes), strict=True):
                if row is not None:
                    rows.append(row)
                    if row["outcome"] != "counted":
                        slots.append(slot)
                    if len(rows) % 10 == 0:
                        print(totals(rows), file=sys.stderr)
    print(totals(rows), file=sys.stderr)
    environment = controls[0][1].get("environment", {})
    environment.pop("command", None)
    return {
        "environment": environment,
        "seed": given.seed,
        "programs": [
            {"name": program.name, "a": program.a, "b": program.b, "control_exit": code}
            for program, (code, _) in zip(programs, controls, strict=True)
        ],
        "totals": totals(rows),
        "rows": [row for row in rows if row["outcome"] not in ("unchanged", "same name")],
    }
