#!/usr/bin/env python3
"""Times PyTorch and CuPy against Parity's tuned kernels, on the same inputs and card.

Exits with 0 if every peer ran and agreed with Parity, 1 if one did not, and 2 for bad usage.
"""

import argparse
import importlib
import importlib.metadata
import importlib.util
import json
import multiprocessing
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

from peer_code import PEERS, Peer

Row = dict[str, Any]

# The most that a peer may take to compile, and then to be timed.
PATIENCE_SECONDS = 300
BEGAN = time.monotonic()


def announce(step: str) -> None:
    print(f"[{time.monotonic() - BEGAN:5.1f} s] {step}", flush=True)


class Contestant:
    """One peer's process, and the row that it fills in."""

    def __init__(self, case: str, peer: Peer, folder: Path, failure: str | None) -> None:
        from peer_code.measure import serve

        self.row: Row = {"case": case, "peer": peer.name, "peer_ms": None, "cuda_ms": None}
        self.row |= {"kokkos_ms": None, "agrees": False, "largest_error": None}
        self.row["tolerance"] = peer.tolerance
        if failure:
            self.row["error"] = failure
            return
        # Forking saves importing PyTorch again, and is safe while this process has not used CUDA.
        context = multiprocessing.get_context("fork")
        self.pipe, other_end = context.Pipe()
        self.process = context.Process(target=serve, args=(peer, folder, other_end), daemon=True)
        self.process.start()
        other_end.close()

    def listen(self) -> None:
        if "error" in self.row:
            return
        try:
            answered = self.pipe.poll(PATIENCE_SECONDS)
            self.row |= self.pipe.recv() if answered else {"error": "it took too long"}
        except (EOFError, OSError):
            self.row["error"] = "its process ended without an answer"
        if "error" in self.row or self.row["peer_ms"] is not None:
            self.process.kill()
            self.process.join()

    def take_turn(self) -> None:
        if "error" not in self.row:
            with suppress(OSError):  # a process that has died is reported by `listen`
                self.pipe.send("go")
            self.listen()


def call_parity(options: argparse.Namespace, arguments: list[str]) -> str | None:
    """Runs the tuned variant, and returns what went wrong, if anything."""
    command = [options.parity, *arguments, "--variant", "tuned", "--size", options.size]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode == 0:
        return None
    return f"{shlex.join(command)} exited with {done.returncode}: {done.stderr or done.stdout}"


def write_arrays(options: argparse.Namespace, case: str, folder: Path) -> str | None:
    folder.mkdir(parents=True)
    run = ["run", case, "--backend", "cuda", "--out"]
    failure = call_parity(options, [*run, str(folder), "--json", str(folder / "run.json")])
    if case == "fcm/cluster" and not failure:
        # Parity chooses the first centres itself, and shows them when it does not iterate.
        failure = call_parity(options, [*run, str(folder / "first"), "--set", "iterations=0"])
        if not failure:
            (folder / "first" / "centres.npy").replace(folder / "inputs" / "start.npy")
    return failure


def run_parity(options: argparse.Namespace, cases: list[str], scratch: Path) -> tuple[Row, Row]:
    """Writes every case's arrays, then times it. Returns the failures by case, and the record."""
    with ThreadPoolExecutor() as pool:
        outcomes = pool.map(lambda case: write_arrays(options, case, scratch / case), cases)
        failures = dict(zip(cases, outcomes, strict=True))
    announce("timing Parity")
    working = [case for case in cases if not failures[case]]
    path = scratch / "compare.json"
    compare = ["compare", *working, "--backend", "cuda", "--backend", "kokkos", "--json", str(path)]
    compare += ["--max-seconds", "0.5"]
    if working and (failure := call_parity(options, compare)):
        print(failure, file=sys.stderr)
    return failures, json.loads(path.read_text()) if path.exists() else {}


def library_versions() -> dict[str, str]:
    versions = {}
    for package in importlib.metadata.distributions():
        name = package.name.split("-cuda")[0]  # CuPy's package is named after its CUDA version
        if name in ("torch", "triton", "cupy"):
            versions[name] = package.version
    return versions


def measure(options: argparse.Namespace, peers: dict[str, list[Peer]], scratch: Path) -> Row:
    announce("writing Parity's inputs and outputs")
    with ThreadPoolExecutor() as pool:
        parity = pool.submit(run_parity, options, list(peers), scratch)
        importlib.import_module("torch._inductor.compile_fx")  # once, for every peer's process
    failures, record = parity.result()
    announce("compiling the peers")
    contestants = [
        Contestant(case, peer, scratch / case, failures[case])
        for case in peers
        for peer in peers[case]
    ]
    for contestant in contestants:
        contestant.listen()
        announce(f"prepared {contestant.row['peer']} for {contestant.row['case']}")

    timed = {result["case"]: result["backends"] for result in record.get("results", [])}
    for contestant in contestants:
        row = contestant.row
        for backend, result in timed.get(row["case"], {}).items():
            row[f"{backend}_ms"] = result.get("median_ms")
        contestant.take_turn()
        announce(describe(row))
    rows = [contestant.row for contestant in contestants]
    environment = record.get("environment", {})
    environment |= library_versions() | {"command": shlex.join(sys.argv)}
    return {"environment": environment, "size": options.size, "results": rows}


def describe(row: Row) -> str:
    start = f"{row['case']:18} {row['peer']:30}"
    if "error" in row:
        return f"{start} failed: {row['error']}"
    verdict = "agrees" if row["agrees"] else f"DIFFERS by {row['largest_error']}"
    against = f"{row['peer_ms'] / row['cuda_ms']:7.2f} x CUDA" if row["cuda_ms"] else "no CUDA time"
    return f"{start} {row['peer_ms']:10.4f} ms  {against}  {verdict}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parity", required=True, metavar="BINARY", help="a CUDA build")
    parser.add_argument("--json", required=True, type=Path, metavar="OUT")
    parser.add_argument("--size", choices=("small", "full"), default="full")
    parser.add_argument("cases", nargs="*", metavar="CASE", help="scenarios or cases; default: all")
    options = parser.parse_args()
    if not shutil.which(options.parity):
        parser.error(f"{options.parity} is not a program")
    if options.json.is_dir() or not os.access(options.json.parent, os.W_OK):
        parser.error(f"cannot write {options.json}")

    # The peers already compile side by side, one to a process.
    os.environ.setdefault("TORCHINDUCTOR_COMPILE_THREADS", "1")
    # Asking CUDA itself whether there is a GPU would make forking unsafe.
    os.environ["PYTORCH_NVML_BASED_CUDA_CHECK"] = "1"
    if not all(importlib.util.find_spec(name) for name in ("torch", "numpy")):
        parser.error("the peers need PyTorch with CUDA, NumPy and CuPy")
    peers = {} if options.cases else PEERS
    for name in options.cases:
        named = {case: PEERS[case] for case in PEERS if name in (case, case.split("/")[0])}
        if not named:
            parser.error(f"{name} has no peer; these have: {', '.join(PEERS)}")
        peers |= named

    with tempfile.TemporaryDirectory(prefix="parity-peers-") as scratch:
        record = measure(options, peers, Path(scratch))
    partial = options.json.with_name(options.json.name + ".partial")
    partial.write_text(json.dumps(record, indent=2) + "\n")
    partial.replace(options.json)
    return 0 if all(row["agrees"] and row["cuda_ms"] for row in record["results"]) else 1


if __name__ == "__main__":
    sys.exit(main())
