#!/usr/bin/env python3
"""Measures how far a fast-maths build moves each float output of the tuned small cases."""

import argparse
import json
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray


def ranks(values: NDArray[Any]) -> NDArray[np.int64]:
    """Numbers the floats in rising order, so that a difference counts ULPs."""
    bits = values.view(f"i{values.itemsize}").astype(np.int64)
    return np.where(bits < 0, -(bits & (2 ** (8 * values.itemsize - 1) - 1)), bits)


def drift(exact: str, fast: str, case: str, folder: Path) -> list[dict[str, Any]]:
    for name, program in (("exact", exact), ("fast", fast)):
        run = [program, "run", case, "--size", "small", "--backend", "cuda"]
        run += ["--out", str(folder / case / name), "--json", str(folder / f"{name}.json")]
        subprocess.run(run, check=True, stdout=subprocess.DEVNULL)
    rows = []
    for path in sorted((folder / case / "exact").glob("*.npy")):
        before, after = np.load(path).ravel(), np.load(folder / case / "fast" / path.name).ravel()
        if before.dtype.kind != "f":
            continue
        ulps = np.abs(ranks(before) - ranks(after))
        rows.append(
            {
                "case": case,
                "output": path.stem,
                "changed_share": float(np.mean(ulps > 0)),
                "median_ulps": float(np.median(ulps)),
                "max_ulps": int(ulps.max()),
            }
        )
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--exact", required=True, help="parity from the cuda preset")
    parser.add_argument("--fast", required=True, help="parity from the fast-math preset")
    parser.add_argument("--json", type=Path, required=True, help="the file to write")
    parser.add_argument("cases", nargs="+")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, ThreadPoolExecutor(4) as pool:
        folder = Path(name)
        by_case = pool.map(
            lambda case: drift(arguments.exact, arguments.fast, case, folder), arguments.cases
        )
        rows = [row for case_rows in by_case for row in case_rows]
        environment = json.loads((folder / "fast.json").read_text("utf-8"))["environment"]
    environment["command"] = shlex.join(sys.argv)
    result = {"environment": environment, "results": rows}
    arguments.json.write_text(json.dumps(result, indent=1) + "\n", "utf-8")


if __name__ == "__main__":
    main()
