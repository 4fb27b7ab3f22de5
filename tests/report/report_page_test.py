#!/usr/bin/env python3
"""Opens what `parity report` writes with the programs that users open it with.

Usage: report_page_test.py PARITY_BINARY
The page is loaded in headless Chromium; without Chromium this exits with 77.
"""

import csv
import html
import json
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

Json = dict[str, Any]

SKIPPED = 77
CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
COMPARE_PY = Path("/usr/share/benchmark/compare.py")
MARKUP = '<img src="x.png"><script>document.title="run"</script> & {{answer}}'
CASES = {"sum/short": 0.25, "sum/long": 2.0, "search/all": 4e6, "sort/keys": 30.0}

# The report forbids scripts, so another page holds it in a frame and looks at it from outside.
PROBE = """<iframe src="page.html" width="1000" height="800"></iframe><pre id="found"></pre>
<script>
onload = () => {
  const page = frames[0].document;
  const all = (selector, root = page) => [...root.querySelectorAll(selector)];
  const box = element => element.getBoundingClientRect();
  const overlap = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 &&
                            Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 3;
  const clipped = [], colliding = [];
  for (const svg of all("svg")) {
    const frame = box(svg), texts = all("text", svg);
    for (const part of all("text, path, polyline", svg)) {
      const b = box(part);
      if (b.left < frame.left || b.right > frame.right || b.top < frame.top ||
          b.bottom > frame.bottom) clipped.push(part.outerHTML);
    }
    texts.forEach((a, i) => texts.slice(0, i).forEach(b => {
      if (overlap(box(a), box(b))) colliding.push([a.textContent, b.textContent]);
    }));
  }
  found.textContent = JSON.stringify({
    clipped, colliding,
    answer: page.getElementById("answer").textContent,
    sections: Object.fromEntries(all("section").map(s => [s.id, s.innerText])),
    points: all(".point").map(p => ({
      section: p.closest("section").id, title: p.textContent, shape: p.getAttribute("d"),
      hollow: p.getAttribute("fill") == "none",
      x: box(p).left + box(p).width / 2, y: box(p).top + box(p).height / 2})),
    shapes: Object.fromEntries(["curve", "bar"].map(kind => [kind, all("." + kind).map(
      s => ({title: s.textContent, ...box(s).toJSON()}))])),
    labels: all("svg text").map(t => ({text: t.textContent, ...box(t).toJSON()})),
    fetching: all("script, link, img, iframe, object, [src], [href]").length,
    tooWide: [page.documentElement, ...all(".table")]
      .filter(e => e.scrollWidth > e.clientWidth).length});
};
</script>"""


def timed(case: str, variant: str, ms: float, ratio: float, intensity: float) -> Json:
    def side(median: float) -> Json:
        samples = [median * (1 + step / 1000) for step in range(-5, 6)]
        return {"digest": "d", "median_ms": median, "samples_ms": samples}

    size = 1e9 / max(intensity, 1)
    return {
        "case": case,
        "variant": variant,
        "verdict": "identical",
        "bytes": size,
        "operations": size * intensity,
        "backends": {"cuda": side(ms), "kokkos": side(ms * ratio)},
        "ratio": {"median": ratio, "low": ratio - 0.005, "high": ratio + 0.005},
    }


def record(gpu: str, tuned_ratio: float) -> Json:
    results = []
    for place, (case, intensity) in enumerate(CASES.items()):
        results.append(timed(case, "direct", 5, 0.8 + 0.2 * place, intensity))
        results.append(timed(case, "tuned", 0.4, tuned_ratio, intensity))
    for n, ratio in ((1000, 1.2), (100000, 1.02), (10000000, 1.0)):
        sweep = {"label": f"n={n}", "parameters": {"n": n}, "swept": ["n"]}
        results.append(timed("sum/long", "tuned", 0.003 + n / 1e8, ratio, 2) | sweep)
    results[1]["causes"] = [MARKUP]
    for name, registers in (("cuda", 32), ("kokkos", 77)):
        kernel = {"name": f"{name}_sum", "registers": registers, "grid": [9], "block": [128]}
        results[1]["backends"][name]["profile"] = {"kernels": [kernel]}
    environment = {"gpu": gpu, "kokkos": "4.7.1", "command": f"parity compare # {gpu}"}
    ceilings = {"copy_gb_per_s": 3000, "fp32_gflop_per_s": 60000, "fp64_gflop_per_s": 30000}
    return {"format": 1, "environment": environment | ceilings, "results": results}


def two_programs() -> Json:
    """Rounding from launch 200, a mistake at 1600, and a NaN at 2400."""

    def site(kernel: str, launch: int, array: str, distance: float) -> Json:
        names = {"kernel": [f"cuda_{kernel}", kernel], "array": [array, array]}
        return names | {"launch": [launch, launch + 9], "distance": distance}

    def history(name: str, distances: list[float]) -> Json:
        launches = [0, 200, 1600, 2400][: len(distances)]
        ending = {"last_distance": distances[-1], "differs": distances[-1] != 0}
        return {"names": [name, name], "launches": launches, "distances": distances} | ending

    def share(name: str, launches: int, *ms: float) -> Json:
        return {"names": [[name], [name]], "launches": [launches, launches], "ms": ms}

    arrays = [history("rho", [0, 1e-16, 1e-8]), history("v", [0, 1e-16]), history("x", [0])]
    arrays += [history(f"{MARKUP}{i}", [0, 1e-16, 1e-16, 1.0]) for i in range(5)]
    kernels = [share("limit", 20, 1, 7), share(MARKUP, 20, 2, 5), share("push", 20, 3, 2)]
    kernels += [share(f"halo_{i}", 80, 0.1, 0.1) for i in range(30)]
    divergence = {"first": site("push", 200, "v", 1e-16), "suspect": site("mix", 1600, "rho", 1e-8)}
    divergence["first_nan"] = site(MARKUP, 2400, "v", 1)
    row = {"case": "programs", "variant": "traced", "verdict": "differs", "baseline": "A"}
    programs = {"contestants": ["A", "B"], "commands": ["./original", MARKUP], "arrays": arrays}
    programs |= {"divergence": divergence, "kernels": kernels}
    row |= {"backends": {"A": {"median_ms": 10}, "B": {"median_ms": 20}}}
    programs |= {"outside_kernels": [share("copies", 0, 1, 3)]}
    return {"format": 1, "environment": {"gpu": "Card A"}, "results": [row | programs]}


def chromium(folder: Path, *arguments: str) -> str:
    # Its sandbox cannot start as root or in most containers, and it opens only our own files.
    options = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage"]
    options += ["--disable-background-networking", "--no-first-run"]
    options += ["--allow-file-access-from-files", f"--user-data-dir={folder / 'profile'}"]
    command = [str(CHROMIUM), *options, *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True, timeout=240).stdout


class Page(unittest.TestCase):
    folder: Path
    page: Json

    @classmethod
    def setUpClass(cls) -> None:
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.folder = Path(scratch.name)

    @classmethod
    def open_page(cls) -> None:
        (cls.folder / "probe.html").write_text(PROBE)
        dom = chromium(cls.folder, "--dump-dom", (cls.folder / "probe.html").as_uri())
        cls.page = json.loads(html.unescape(re.findall('"found">(.*?)</pre>', dom, re.DOTALL)[0]))

    @classmethod
    def report(cls, *arguments: str) -> None:
        subprocess.run(
            [Path(sys.argv[1]).resolve(), "report", *arguments], cwd=cls.folder, check=True
        )


class Report(Page):
    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        first, second = record("Card A", 1.01), record("Card B", 1.05)
        mismatch = {"output": "y", "left": "cuda", "right": "kokkos", "count": 3, "compared": 9}
        mismatch |= {"beyond_tolerance": 3, "first_index": [4], "left_value": "1 (0x3f800000)"}
        wrong = {"case": "=bad", "variant": "tuned", "verdict": "differs", "replay": MARKUP}
        second["results"].append(wrong | {"mismatches": [mismatch]})
        for name, content in (("a.json", first), ("b.json", second)):
            (cls.folder / name).write_text(json.dumps(content))
        outputs = ["--html", "page.html", "--svg", "ratios.svg", "--junit", "junit.xml"]
        cls.report("a.json", "b.json", *outputs, "--csv", "table.csv")
        cls.open_page()

    def points(self, section: str, start: str = "") -> list[Json]:
        points = self.page["points"]
        return [p for p in points if p["section"] == section and p["title"].startswith(start)]

    def test_leads_with_the_answer(self) -> None:
        self.assertIn("1 of 23 results did not pass", self.page["answer"])
        self.assertIn("1.010 to 1.050 times CUDA's time in the tuned", self.page["answer"])

    def test_plots_every_ratio_with_direct_beside_tuned(self) -> None:
        self.assertEqual(len(self.points("ratios")), 22)
        direct = self.points("ratios", "sum/short direct")[0]
        card_a, card_b = self.points("ratios", "sum/short tuned")
        self.assertIn("1.010 [1.005, 1.015]", card_a["title"])
        self.assertAlmostEqual(direct["y"], card_a["y"], delta=1)
        self.assertLess(direct["x"], card_a["x"])
        self.assertLess(card_a["x"], card_b["x"])

    def test_needs_no_colour(self) -> None:
        for section in ("ratios", "roofline"):
            points = self.points(section, "sum/short tuned" if section == "ratios" else "sum/short")
            looks = {(point["shape"], point["hollow"]) for point in points}
            self.assertEqual(len(looks), 2 if section == "ratios" else 4)

    def test_roofline_puts_the_faster_variant_higher(self) -> None:
        direct, tuned = (self.points("roofline", f"sort/keys {v}")[0] for v in ("direct", "tuned"))
        self.assertAlmostEqual(direct["x"], tuned["x"], delta=1)
        self.assertLess(tuned["y"], direct["y"])
        self.assertIn("copy 3000 GB/s", self.page["sections"]["roofline"])

    def test_sweep_rises_with_size(self) -> None:
        small, middle, large = self.points("sweeps")[:3]
        self.assertTrue(small["x"] < middle["x"] < large["x"])
        self.assertTrue(small["y"] > middle["y"] > large["y"])

    def test_shows_causes_mismatches_and_both_environments(self) -> None:
        sections = self.page["sections"]
        self.assertRegex(sections["causes"], r"cuda_sum.*\t32\t.*\n.*kokkos_sum.*\t77\t")
        self.assertIn("differ in 3 of 9 elements", sections["mismatches"])
        self.assertIn("1 (0x3f800000)", sections["mismatches"])
        self.assertIn("GPU\tCard A\tCard B", sections["environment"])
        self.assertIn("parity compare # Card B", sections["commands"])

    def test_is_self_contained_and_keeps_text_as_text(self) -> None:
        self.assertEqual(self.page["fetching"], 0)
        self.assertIn(MARKUP, self.page["sections"]["causes"])
        self.assertIn(MARKUP, self.page["sections"]["mismatches"])

    def test_nothing_is_clipped_or_overprinted(self) -> None:
        self.assertEqual(self.page["clipped"], [])
        self.assertEqual(self.page["colliding"], [])
        self.assertEqual(self.page["tooWide"], 0)

    def test_prints_on_a_few_pages(self) -> None:
        pdf = self.folder / "page.pdf"
        chromium(self.folder, f"--print-to-pdf={pdf}", (self.folder / "page.html").as_uri())
        self.assertIn(len(re.findall(rb"/Type /Page\b", pdf.read_bytes())), range(2, 8))

    def test_svg_junit_and_csv_parse(self) -> None:
        svg = ElementTree.parse(self.folder / "ratios.svg")
        self.assertEqual(len(svg.findall(".//{http://www.w3.org/2000/svg}title")), 22)
        junit = ElementTree.parse(self.folder / "junit.xml")
        self.assertEqual(len(junit.findall(".//testcase")), 23)
        self.assertIn(MARKUP, junit.findtext(".//failure", ""))
        rows = list(csv.DictReader((self.folder / "table.csv").read_text().splitlines()))
        self.assertEqual((rows[1]["label"], rows[1]["ratio"]), ("Card A, Kokkos 4.7.1", "1.01"))
        self.assertEqual(rows[-1]["case"], "'=bad")

    @unittest.skipUnless(COMPARE_PY.exists(), "needs libbenchmark-tools and python3-scipy")
    def test_google_benchmark_compares_two_runs(self) -> None:
        for name in "ab":
            self.report(f"{name}.json", "--benchmark-json", f"{name}.benchmark.json")
        files = ["a.benchmark.json", "b.benchmark.json"]
        command = ["/usr/bin/python3", str(COMPARE_PY), "--no-color", "benchmarks", *files]
        shown = subprocess.check_output(command, cwd=self.folder, text=True)
        self.assertRegex(shown, r"sum/short/tuned/kokkos_median +\+0\.0396 ")
        self.assertRegex(shown, r"sum/short/tuned/kokkos_pvalue +0\.0001 .* 11 vs 11")


class Programs(Page):
    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        (cls.folder / "programs.json").write_text(json.dumps(two_programs()))
        cls.report("programs.json", "--html", "page.html", "--junit", "junit.xml")
        cls.open_page()

    def shape(self, kind: str, start: str) -> Json:
        return next(s for s in self.page["shapes"][kind] if s["title"].startswith(start))

    def test_leads_with_three_sentences(self) -> None:
        self.assertRegex(self.page["answer"], "^The programs differ.*\n.* is mix.*\n.*in limit")

    def test_distance_is_on_a_log_scale(self) -> None:
        self.assertEqual(len(self.page["shapes"]["curve"]), 2 * 7)
        low, middle, high = (self.shape("curve", name)["top"] for name in ("v:", "rho:", "<img"))
        self.assertGreater(low - middle, 50)
        self.assertAlmostEqual(low - middle, middle - high, delta=3)

    def test_marks_the_suspect_at_its_launch(self) -> None:
        labels = {label["text"]: label for label in reversed(self.page["labels"])}
        tick = (labels["1.6k"]["left"] + labels["1.6k"]["right"]) / 2
        self.assertAlmostEqual(labels["suspect: mix"]["right"], tick, delta=2)

    def test_bars_are_shares_of_the_gap(self) -> None:
        limit, push = self.shape("bar", "limit: +6.00 ms, 60%"), self.shape("bar", "push: -1.00")
        copies = self.shape("bar", "outside kernels: copies")
        self.assertAlmostEqual(limit["width"], 6 * push["width"], delta=1)
        self.assertAlmostEqual(limit["width"], 3 * copies["width"], delta=1)
        self.assertAlmostEqual(push["right"], limit["left"], delta=1)

    def test_lists_every_kernel_last(self) -> None:
        self.assertNotIn("halo_29", self.page["sections"]["time"])
        self.assertIn("halo_29", self.page["sections"]["kernels"])

    def test_labels_stay_text_and_in_their_places(self) -> None:
        self.assertEqual(self.page["fetching"], 0)
        self.assertIn(MARKUP, self.page["sections"]["parting"])
        for problem in ("clipped", "colliding", "tooWide"):
            self.assertFalse(self.page[problem], problem)
        self.assertIn(
            MARKUP, ElementTree.parse(self.folder / "junit.xml").findtext(".//failure", "")
        )


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    if not CHROMIUM:
        print("skipped: neither chromium nor google-chrome is installed")
        sys.exit(SKIPPED)
    unittest.main(argv=sys.argv[:1])
