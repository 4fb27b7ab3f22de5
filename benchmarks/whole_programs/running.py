"""Runs programs and Parity, each in a folder of its own."""

import json
import os
import re
import select
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

Row = dict[str, Any]
SMALL_FILE_BYTES = 4 << 20


@contextmanager
def working_folder() -> Iterator[Path]:
    """A stand-in for the current one, so that programs that run at once share no output file."""
    with tempfile.TemporaryDirectory() as folder:
        for file in Path().iterdir():
            if file.is_file() and not os.access(file, os.X_OK):
                if file.stat().st_size <= SMALL_FILE_BYTES:
                    shutil.copyfile(file, Path(folder, file.name))
            else:
                Path(folder, file.name).symlink_to(file.resolve())
        yield Path(folder)


def lines_of(table: Path) -> list[list[str]]:
    return [line.split("\t") for line in table.read_text().splitlines() if line]


def traced(parity: str, folder: Path, command: list[str]) -> list[str]:
    return [parity, "trace", "--out", str(folder), "--", *command]


def timed(command: list[str], folder: Path | None = None) -> tuple[str, float]:
    """Both of its outputs, and its seconds. Exit 1 may be the program's own verdict."""
    start = time.perf_counter()
    ended = subprocess.run(
        command,
        cwd=folder,
        check=False,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    if ended.returncode != 1:
        ended.check_returncode()
    return ended.stdout, time.perf_counter() - start


def own_timer(pattern: str, output: str) -> float:
    return float(re.findall(pattern, output)[-1])


def own_mib(pid: int) -> float:
    """Without the files that it maps, which the system can drop."""
    status = Path(f"/proc/{pid}/status").read_text()
    return sum(map(int, re.findall(r"Rss(?:Anon|Shmem):\s+(\d+)", status))) / 1024


def compare(
    parity: str, arguments: list[str], folder: Path, limit: float | None = None
) -> tuple[Row, int, float, float]:
    """The record of `parity programs`, its exit code, seconds and peak MiB. Shows the report."""
    start = time.perf_counter()
    command = [parity, "programs", *arguments, "--json", "-"]
    peak = 0.0
    with subprocess.Popen(
        command, cwd=folder, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE
    ) as process:
        assert process.stdout is not None
        while not select.select([process.stdout], [], [], 0.05)[0]:
            peak = max(peak, own_mib(process.pid))
            if limit is not None and time.perf_counter() - start > limit:
                process.terminate()
                raise subprocess.TimeoutExpired(command, limit)
        output = process.communicate()[0]
    if not output:
        raise SystemExit(f"parity programs {arguments} exits {process.returncode} with no result")
    return json.loads(output), process.returncode, time.perf_counter() - start, peak


def diff(parity: str, a: Path, b: Path) -> tuple[Row, float, float]:
    """The record, the CPU seconds and the peak MiB."""
    result = b / "result.json"
    command = [parity, "diff", str(a), str(b), "--json", str(result)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    usage = os.wait4(process.pid, 0)[2]
    return json.loads(result.read_text()), usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
