"""The checks that a planted bug must not get past."""

import os
import re
import signal
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

# What a sanitizer prints for a fault in a kernel, as opposed to a failure of its own.
FINDING = re.compile(r"Race reported between|Invalid __\w+__ (read|write)")
CUDA_TOO = ["--backend", "cuda"]
TIME_LIMIT_SECONDS = 300
# The slowest plain check takes a few seconds.
HANG_SECONDS = 40


@dataclass
class Check:
    name: str
    command: list[str]
    sanitized: bool = False


def checks_of(program: Path, file: str, host: bool) -> Iterator[Check]:
    """From the cheapest to the dearest."""
    folder, scenario = file.split("/")[:2]
    side = "cuda" if folder == "native_cuda" else "kokkos"
    if "expert" in file:
        side = "cuda-expert"
    check = [str(program), "check", scenario]
    check += ["--variant", "direct" if "direct" in file else "tuned"]
    suspect = side if side == "cuda-expert" else "kokkos"
    yield Check("parity check", [*check, "--backend", suspect, *([] if host else CUDA_TOO)])
    if side == "kokkos":
        teams = [*check, "--backend", "kokkos-host", "--sweep", "team_size=2,3"]
        yield Check("host teams", teams)
    for tool in () if host else ("racecheck", "memcheck"):
        sanitizer = ["compute-sanitizer", "--tool", tool]
        yield Check(tool, [*sanitizer, *check, "--backend", side, "--bare-buffers"], True)


def symptom(check: Check, bug: int) -> str | None:
    """How the check fails with this bug on. Bug 0 is none."""
    seconds = TIME_LIMIT_SECONDS if check.sanitized else HANG_SECONDS
    with subprocess.Popen(
        ["timeout", str(seconds), *check.command],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
        env=os.environ | {"PARITY_BUG": str(bug), "OMP_NUM_THREADS": "3"},
    ) as process:
        output = ""
        for line in process.stdout or ():
            output += line
            if check.sanitized and (finding := FINDING.search(line)):
                os.killpg(process.pid, signal.SIGKILL)
                return "race" if finding[1] is None else "stray access"
    status = process.returncode
    if status == 0:
        return None
    if status == 1 and " results: " in output:
        return "wrong result"
    if status == 4 and " results: " in output or status < 0:
        return "fault"
    if status == 124 and not check.sanitized:
        return "hang"
    raise RuntimeError(f"bug {bug}: {' '.join(check.command)} gave {status}\n{output}")
