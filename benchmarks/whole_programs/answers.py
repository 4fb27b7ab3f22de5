"""What Parity says of pairs of programs: their verdicts, and their times beside their own."""

import argparse
import shlex
import statistics
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from .running import Row, compare, lines_of, own_timer, timed, working_folder


def gathered(measured: list[tuple[Row, Row]]) -> Row:
    environment = next((record["environment"] for record, _ in measured if record), None)
    if environment is None:
        raise SystemExit("no case ended within its limit")
    return {"environment": environment, "rows": [row for _, row in measured]}


def verdicts(given: argparse.Namespace, _work: Path) -> Row:
    def judge(line: list[str]) -> tuple[Row, Row]:
        name, a, b = line[:3]
        with working_folder() as folder:
            options = [*(line[3:] or ["--accept-rounding"]), "--max-seconds", "0"]
            try:
                measured = compare(given.parity, [a, b, *options], folder, given.limit)
            except subprocess.TimeoutExpired:
                return {}, {"name": name, "a": a, "b": b, "exit": None, "seconds": given.limit}
            plain_seconds = [timed(["sh", "-c", f"{one} || :"], folder)[1] for one in (a, b)]
        record, code, seconds, peak_mib = measured
        found = record["results"][0]
        divergence = found.get("divergence", {})
        for culprit in divergence.setdefault("culprits", []):
            culprit.pop("elements", None)
        row = {"name": name, "a": a, "b": b, "options": options, "exit": code, "seconds": seconds}
        row |= {key: found.get(key) for key in ("verdict", "coverage", "runs")}
        row |= {key: divergence.get(key) for key in ("rounding_only", "culprits")}
        arrays_mib = sum(array["bytes"][0] for array in found.get("arrays", [])) / 2**20
        row |= {"arrays_mib": arrays_mib, "peak_mib": peak_mib}
        largest = max(
            divergence.get("own_errors", []), key=lambda one: one["distance"], default=None
        )
        return record, row | {"largest_own_error": largest, "plain_seconds": plain_seconds}

    with ThreadPoolExecutor(given.jobs) as pool:
        return gathered(list(pool.map(judge, lines_of(given.table)))) | {"jobs": given.jobs}


def times(given: argparse.Namespace, _work: Path) -> Row:
    def measure(line: list[str]) -> tuple[Row, Row]:
        name, a, b, *timers = line[:5]
        # Any finite results pass, so that no time goes to lockstep.
        options = ["--tolerance", "1e300", "--max-seconds", str(given.seconds), *line[5:]]
        own: list[list[float]] = [[], []]
        with working_folder() as folder:
            try:
                arguments = [a, b, *options, *given.options]
                record = compare(given.parity, arguments, folder, given.limit)[0]
            except subprocess.TimeoutExpired:
                return {}, {"name": name, "a": a, "b": b, "stopped_after": given.limit}
            for _ in range(given.runs):
                for samples, command, timer in zip(own, (a, b), timers, strict=True):
                    samples.append(own_timer(timer, timed(shlex.split(command), folder)[0]))
        found = record["results"][0]
        whole = [found["backends"][side]["median_ms"] for side in found["contestants"]]
        loop = [statistics.median(samples) for samples in found["main_loop"]["samples_ms"]]
        return record, {
            "name": name,
            "a": a,
            "b": b,
            "own_timers": own,
            "own_ratio": statistics.median(own[1]) / statistics.median(own[0]),
            "main_loop": found["main_loop"],
            "loop_ratio": loop[1] / loop[0],
            "whole_ratio": whole[1] / whole[0],
            "loses_most": found["kernels"][0],
            "causes": found.get("causes", []),
        }

    return gathered([measure(line) for line in lines_of(given.table)])
