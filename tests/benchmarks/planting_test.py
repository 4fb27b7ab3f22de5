"""Takes stores.cpp built as it is, the same built with mistakes, and the planted source."""

import json
import os
import re
import struct
import subprocess
import sys
import unittest
from pathlib import Path

ORIGINAL, PLANTED, SOURCE = sys.argv[1:4]
SITES = json.loads(Path(SOURCE).with_name("planted.json").read_text())["sites"]
LINES = (Path(__file__).parent / "standalone/stores.cpp").read_text().splitlines()
MARKED = {n: line.split("// store: ")[1] for n, line in enumerate(LINES, 1) if "// store:" in line}
SITE = {name: number for number, name in enumerate(MARKED.values())}
FILL, STEP, SUM = range(3)


def run(switch: str, program: str = PLANTED) -> subprocess.CompletedProcess[str]:
    environment = os.environ | {"PLANTED": switch}
    return subprocess.run([program], env=environment, capture_output=True, text=True, check=False)


def results(switch: str, program: str = PLANTED) -> dict[str, list[float]]:
    rows = [line.split() for line in run(switch, program).stdout.splitlines() if "0x" in line]
    return {name: [float.fromhex(word) for word in words] for name, *words in rows}


RIGHT = results("", ORIGINAL)


def changes(switch: str) -> dict[str, list[float]]:
    return {name: values for name, values in results(switch).items() if values != RIGHT[name]}


def doubled(name: str) -> dict[str, list[float]]:
    return {name: [2 * value for value in RIGHT[name]]}


class Planting(unittest.TestCase):
    def test_takes_the_marked_statements(self) -> None:
        self.assertEqual([site["line"] for site in SITES], list(MARKED))
        self.assertEqual(SITES[SITE["add"]]["text"], "b[i] += a(i)")

    def test_switch_off_changes_nothing(self) -> None:
        self.assertEqual(len(RIGHT), 6)
        self.assertEqual(results(""), RIGHT)
        self.assertEqual(results("survey"), RIGHT)

    def test_survey_lists_what_a_launch_reaches(self) -> None:
        reached = re.findall(r"launch 1 kernel 0 site (\d+) real", run("survey").stderr)
        self.assertEqual(list(map(int, reached)), [SITE["shared"], SITE["fill"]])

    def test_scale(self) -> None:
        for site, array in (("add", "b"), ("member", "x"), ("atomic", "d")):
            self.assertEqual(changes(f"scale:{STEP}:{SITE[site]}:1:2:1"), doubled(array))
        self.assertEqual(changes(f"scale:{SUM}:{SITE['sum']}:1:2:1"), {"sum": [20100]})

    def test_shared_function_is_wrong_in_one_kernel(self) -> None:
        self.assertEqual(changes(f"scale:{FILL}:{SITE['shared']}:1:2:1"), doubled("c"))

    def test_float_temporary(self) -> None:
        rounded = [struct.unpack("f", struct.pack("f", value))[0] for value in RIGHT["x"]]
        self.assertEqual(changes(f"float:{STEP}:{SITE['member']}:1:1:1"), {"x": rounded})

    def test_few_cells_are_the_same_in_every_run(self) -> None:
        switch = f"scale:{STEP}:{SITE['member']}:1:2:31"
        wrong = changes(switch)["x"]
        self.assertIn(sum(x != y for x, y in zip(wrong, RIGHT["x"], strict=True)), range(2, 15))
        self.assertEqual(changes(switch), {"x": wrong})

    def test_late_start(self) -> None:
        # The steps are launches 2 to 5, so the last two add nothing.
        self.assertEqual(changes(f"scale:{STEP}:{SITE['add']}:4:0:1"), {"b": RIGHT["x"]})

    def test_wrong_index(self) -> None:
        shifted = RIGHT["x"][:1] + RIGHT["x"][:-1]
        self.assertEqual(changes(f"index:{STEP}:{SITE['member']}:1:1:1"), {"x": shifted})

    def test_two_at_once(self) -> None:
        switch = f"scale:{FILL}:{SITE['shared']}:1:2:1,scale:{STEP}:{SITE['atomic']}:1:2:1"
        self.assertEqual(changes(switch), doubled("c") | doubled("d"))

    def test_refuses_a_bad_switch(self) -> None:
        self.assertIn("is not KIND:KERNEL", run("scale:1").stderr)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
