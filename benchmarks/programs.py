#!/usr/bin/env python3
"""Measures the comparison of whole programs. Each command prints a result file."""

import argparse
import json
import os
import re
import shlex
import statistics
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

Row = dict[str, Any]


def traced(parity: str, folder: Path, command: list[str]) -> list[str]:
    return [parity, "trace", "--out", str(folder), "--", *command]


def output_of(command: list[str]) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def diff(parity: str, a: Path, b: Path) -> tuple[Row, float, float]:
    """The record, the CPU seconds and the peak MiB."""
    result = b / "result.json"
    command = [parity, "diff", str(a), str(b), "--json", str(result)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    usage = os.wait4(process.pid, 0)[2]
    return json.loads(result.read_text()), usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def scaling(given: argparse.Namespace, work: Path) -> Row:
    rows = []
    for launches in (100_000, 1_000_000):
        steps = f"steps={launches // 3 + 1}"
        output_of(traced(given.parity, work / "a", [given.rod, steps]))
        output_of(traced(given.parity, work / "b", [given.rod, steps, "reordered"]))
        record, seconds, mib = diff(given.parity, work / "a", work / "b")
        found = record["results"][0]
        rows.append(
            {
                "launches": sum(kernel["launches"][0] for kernel in found["kernels"]),
                "trace_mib": (work / "a/rank-0.values").stat().st_size / 2**20,
                "cpu_seconds": seconds,
                "peak_mib": mib,
                "suspect": found["divergence"]["suspect"],
            }
        )
    return {"environment": record["environment"], "rows": rows}


def peak_gpu_mib(command: list[str]) -> int:
    query = ["nvidia-smi", "--query-gpu=memory.used", "--format=csv,noheader,nounits", "-i", "0"]
    with subprocess.Popen([*query, "-lms", "10"], stdout=subprocess.PIPE, text=True) as watcher:
        try:
            output_of(command)
        finally:
            watcher.terminate()
        return max(int(line) for line in watcher.communicate()[0].split())


def overhead(given: argparse.Namespace, work: Path) -> Row:
    rows = []
    for text in given.commands:
        ways = {"plain": shlex.split(text), "traced": traced(given.parity, work, shlex.split(text))}
        row: Row = {"command": text, **{way: {"solver_s": [], "process_s": []} for way in ways}}
        for _ in range(given.runs):
            for way, command in ways.items():
                start = time.perf_counter()
                output = output_of(command)
                row[way]["process_s"].append(time.perf_counter() - start)
                row[way]["solver_s"].append(float(re.findall(given.timer, output)[-1]))
        for way, command in ways.items():
            row[way]["peak_gpu_mib"] = peak_gpu_mib(command)
        plain, slowed = (statistics.median(row[way]["solver_s"]) for way in ways)
        row["ratio"] = slowed / plain
        row["extra_gpu_mib"] = row["traced"]["peak_gpu_mib"] - row["plain"]["peak_gpu_mib"]
        rows.append(row)
    return {"environment": diff(given.parity, work, work)[0]["environment"], "rows": rows}


def judge(kernel: str, suspect: Row | None) -> str:
    if suspect is None:
        return "right" if kernel == "-" else "missed"
    names = suspect["kernel"][1].split(" + ")
    return "right" if any(kernel in (name, name.split("#")[0]) for name in names) else "wrong"


def planted(given: argparse.Namespace, work: Path) -> Row:
    cases = [line.split("\t") for line in Path(given.cases).read_text().splitlines()]

    def compare(number: int) -> Any:
        command = [given.parity, "programs", *cases[number][2:], "--max-seconds", "0"]
        command += ["--json", "-", "--out", str(Path(given.out or work) / str(number))]
        return json.loads(subprocess.run(command, check=False, capture_output=True).stdout)

    with ThreadPoolExecutor(given.jobs) as pool:
        records = list(pool.map(compare, range(len(cases))))
    rows = []
    for (mistake, kernel, a, b), record in zip(cases, records, strict=True):
        found = record["results"][0]
        suspect = found["divergence"]["suspect"]
        outcome = "failed" if found["verdict"] == "failed" else judge(kernel, suspect)
        rows.append({"mistake": mistake, "in": kernel, "a": a, "b": b, "outcome": outcome})
        rows[-1].update(found["divergence"])
    return {"environment": records[0]["environment"], "rows": rows}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parity", help="the program")
    commands = parser.add_subparsers(required=True)

    command = commands.add_parser("scaling", help="diff on up to a million launches")
    command.add_argument("rod", help="the tests' program of that name")
    command.set_defaults(measure=scaling)

    command = commands.add_parser("overhead", help="what tracing costs in time and GPU memory")
    command.add_argument("timer", help="a pattern whose last match is a program's own seconds")
    command.add_argument("commands", nargs="+")
    command.add_argument("--runs", type=int, default=3)
    command.set_defaults(measure=overhead)

    command = commands.add_parser("planted", help="whether the suspect is the right kernel")
    command.add_argument("cases", help="lines of a mistake, its kernel or -, A and B, with tabs")
    command.add_argument("--jobs", type=int, default=1)
    command.add_argument("--out", help="a folder to keep the traces in")
    command.set_defaults(measure=planted)

    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        result = given.measure(given, Path(work))
    del result["environment"]["command"]
    print(json.dumps(result, indent=1))


if __name__ == "__main__":
    main()
