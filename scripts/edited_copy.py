"""A clone of the last commit, to edit and build without touching the checkout."""

import argparse
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def find_once(file: str, wanted: str) -> int:
    """Where `wanted` starts in a file of the checkout."""
    text = (ROOT / file).read_text("utf-8")
    if text.count(wanted) != 1:
        sys.exit(f"{file} must hold exactly one {wanted!r}")
    return text.index(wanted)


def add_commands(parser: argparse.ArgumentParser) -> argparse.ArgumentParser:
    """Adds `verify`, `build` and `run`, and returns the parser of `run`."""
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("verify", help="check that every edit still applies to the sources")
    building = commands.add_parser("build", help="build in FOLDER; -D options go to CMake")
    building.add_argument("folder", type=Path)
    running = commands.add_parser("run", help="run what was built there")
    running.add_argument("folder", type=Path)
    running.add_argument("--json", type=Path, required=True)
    return running


class EditedCopy:
    def __init__(self, source: Path, preset: str, cmake_options: list[str]) -> None:
        self.source, self.preset = source, preset
        if (source / ".git").is_dir():
            # An earlier build's clone is brought up to date, so that only what changed is compiled.
            for command in (["fetch", str(ROOT), "HEAD"], ["checkout", "--force", "FETCH_HEAD"]):
                subprocess.run(["git", *command, "--quiet"], cwd=source, check=True)
        else:
            subprocess.run(["git", "clone", "--quiet", ROOT, source], check=True)
        configure = ["cmake", "--preset", preset, "-DPARITY_BUILD_TESTS=OFF", *cmake_options]
        subprocess.run(configure, cwd=source, check=True)

    def build(self) -> Path:
        command = ["cmake", "--build", "--preset", self.preset, "--target", "parity"]
        jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(os.cpu_count())
        subprocess.run([*command, "--parallel", jobs], cwd=self.source, check=True)
        return self.source / "build" / self.preset / "parity"

    def restore(self) -> None:
        subprocess.run(["git", "checkout", "--quiet", "."], cwd=self.source, check=True)
