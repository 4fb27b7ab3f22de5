#!/usr/bin/env python3
"""Asks Nsight Compute which unit limits each tuned kernel, on both sides, and how busy it is."""

import argparse
import csv
import json
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

PERCENT = ".pct_of_peak_sustained_elapsed"
UNITS = {
    "instruction issue": "sm__issue_active.avg" + PERCENT,
    "FMA pipe": "sm__pipe_fma_cycles_active.avg" + PERCENT,
    "integer multiply pipe": "sm__pipe_fmaheavy_cycles_active.avg" + PERCENT,
    "ALU pipe": "sm__pipe_alu_cycles_active.avg" + PERCENT,
    "FP64 pipe": "sm__pipe_fp64_cycles_active.avg" + PERCENT,
    "tensor pipe": "sm__pipe_tensor_cycles_active.avg" + PERCENT,
    "special-function pipe": "sm__inst_executed_pipe_xu.avg" + PERCENT,
    "L1 and shared memory": "l1tex__throughput.avg" + PERCENT,
    "L2": "lts__throughput.avg" + PERCENT,
    "device memory": "gpu__dram_throughput.avg" + PERCENT,
}
DURATION = "gpu__time_duration.sum"
INSTRUCTIONS = "smsp__inst_executed.sum"
TRAFFIC = ["dram__bytes_read.sum", "dram__bytes_write.sum"]


def profile(parity: str, case: str, backend: str, folder: Path) -> tuple[dict[str, Any], Any]:
    """The longest kernel of one run, and the run's environment."""
    log, record = folder / "ncu.csv", folder / "run.json"
    command = ["ncu", "--clock-control", "none", "--csv", "--page", "raw", "--print-units", "base"]
    command += ["--metrics", ",".join([*UNITS.values(), DURATION, INSTRUCTIONS, *TRAFFIC])]
    command += ["--log-file", str(log), parity, "run", case, "--size", "full"]
    command += ["--backend", backend, "--json", str(record)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    lines = [line for line in log.read_text("utf-8").splitlines() if line.startswith('"')]
    kernels = list(csv.DictReader(lines))[1:]  # The first row holds the units.
    # Kokkos sets up its locks with a kernel, which would outlast a small case's own.
    kernels = [kernel for kernel in kernels if "init_lock_array" not in kernel["Kernel Name"]]

    def number(kernel: dict[str, str], metric: str) -> float:
        return float(kernel[metric].replace(",", ""))

    longest = max(kernels, key=lambda kernel: number(kernel, DURATION))
    run = json.loads(record.read_text("utf-8"))
    row = {
        "case": case,
        "backend": backend,
        "kernel": longest["Kernel Name"],
        "duration_ms": number(longest, DURATION) / 1e6,
        "warp_instructions": number(longest, INSTRUCTIONS),
        "device_memory_bytes": sum(number(longest, metric) for metric in TRAFFIC),
        "busy_percent": {unit: number(longest, metric) for unit, metric in UNITS.items()},
    }
    return row, run["environment"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parity", required=True, help="the program")
    parser.add_argument("--json", type=Path, required=True, help="the file to write")
    parser.add_argument("--backend", action="append", help="by default cuda and kokkos")
    parser.add_argument("cases", nargs="+", help="such as qap/replace")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        profiles = [
            profile(arguments.parity, case, backend, Path(folder))
            for case in arguments.cases
            for backend in arguments.backend or ("cuda", "kokkos")
        ]
    environment = profiles[-1][1] | {"command": shlex.join(sys.argv)}
    result = {"environment": environment, "results": [row for row, _ in profiles]}
    arguments.json.write_text(json.dumps(result, indent=1) + "\n", "utf-8")


if __name__ == "__main__":
    main()
