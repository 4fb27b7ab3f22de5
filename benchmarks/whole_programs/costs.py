"""What tracing and comparing cost, in time and memory."""

import argparse
import shlex
import statistics
import subprocess
from pathlib import Path

from .running import Row, diff, lines_of, own_timer, timed, traced


def scaling(given: argparse.Namespace, work: Path) -> Row:
    rows = []
    for launches in (100_000, 1_000_000):
        steps = f"steps={launches // 3 + 1}"
        timed(traced(given.parity, work / "a", [given.rod, steps]))
        timed(traced(given.parity, work / "b", [given.rod, steps, "reordered"]))
        record, seconds, mib = diff(given.parity, work / "a", work / "b")
        found = record["results"][0]
        rows.append(
            {
                "launches": sum(kernel["launches"][0] for kernel in found["kernels"]),
                "trace_mib": (work / "a/rank-0.values").stat().st_size / 2**20,
                "cpu_seconds": seconds,
                "peak_mib": mib,
            }
        )
    return {"environment": record["environment"], "rows": rows}


def peak_gpu_mib(command: list[str]) -> int:
    query = ["nvidia-smi", "--query-gpu=memory.used", "--format=csv,noheader,nounits", "-i", "0"]
    with subprocess.Popen([*query, "-lms", "10"], stdout=subprocess.PIPE, text=True) as watcher:
        try:
            timed(command)
        finally:
            watcher.terminate()
        return max(int(line) for line in watcher.communicate()[0].split())


def overhead(given: argparse.Namespace, work: Path) -> Row:
    rows = []
    for name, text, timer in lines_of(given.table):
        ways = {"plain": shlex.split(text), "traced": traced(given.parity, work, shlex.split(text))}
        row: Row = {"name": name, "command": text}
        row |= {way: {"own_timer": [], "process_s": []} for way in ways}
        for _ in range(given.runs):
            for way, command in ways.items():
                output, seconds = timed(command)
                row[way]["process_s"].append(seconds)
                row[way]["own_timer"].append(own_timer(timer, output))
        for key, clock in (("ratio", "own_timer"), ("process_ratio", "process_s")):
            plain, slowed = (statistics.median(row[way][clock]) for way in ways)
            row[key] = slowed / plain
        if given.gpu_memory:
            plain, slowed = (peak_gpu_mib(command) for command in ways.values())
            row["extra_gpu_mib"] = slowed - plain
        record, row["diff_cpu_s"], _ = diff(given.parity, work, work)
        rows.append(row)
    return {"environment": record["environment"], "rows": rows}
