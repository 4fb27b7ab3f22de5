"""The README's plot: a panel for each of the three ratios, all on one logarithmic scale."""

from math import log
from xml.sax.saxutils import escape

from .portability import STEPS, three_ratios
from .results import HEADLINE, load

MEANINGS = ("the cost of a plain port", "the cost of the layer", "the cost of staying portable")
TICKS = (0.5, 0.7, 0.85, 1, 1.2, 1.4, 2, 3)
NAMES_WIDTH = 180
PANEL_WIDTH = 240
VALUES_WIDTH = 60
TOP = 76
LINE = 22


def text(x: float, y: float, words: str, anchor: str = "start", bold: bool = False) -> str:
    weight = ' font-weight="bold"' if bold else ""
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}"{weight}>{escape(words)}</text>'


def ratios_svg() -> str:
    ratios = three_ratios()
    everything = [ratio for steps in ratios.values() for ratio in steps]
    low, high = min(*everything, 1) / 1.05, max(*everything, 1) * 1.05
    width, bottom = NAMES_WIDTH + len(STEPS) * PANEL_WIDTH, TOP + len(ratios) * LINE

    def x_of(step: int, ratio: float) -> float:
        share = log(ratio / low) / log(high / low)
        return NAMES_WIDTH + step * PANEL_WIDTH + share * (PANEL_WIDTH - VALUES_WIDTH)

    setting = load(HEADLINE)["environment"]
    title = f"Kokkos's time over CUDA's ({setting['gpu']}, Kokkos {setting['kokkos']})"
    parts = [f'<rect width="{width}" height="{bottom + 28}" fill="white"/>']
    parts.append(text(12, 22, title, bold=True))
    for step, name in enumerate(STEPS):
        parts.append(text(x_of(step, low), TOP - 26, name, bold=True))
        parts.append(text(x_of(step, low), TOP - 10, MEANINGS[step]))
        for tick in (tick for tick in TICKS if low <= tick <= high):
            x, ink = x_of(step, tick), "#555" if tick == 1 else "#ddd"
            parts.append(f'<path d="M{x:.1f} {TOP}V{bottom}" stroke="{ink}"/>')
            parts.append(text(x, bottom + 16, f"{tick:g}", "middle"))
    for line, (case, steps) in enumerate(ratios.items()):
        y, is_mean = TOP + line * LINE + 4, line == len(ratios) - 1
        parts.append(text(12, y + 11, case, bold=is_mean))
        for step, ratio in enumerate(steps):
            left, right = sorted((x_of(step, 1), x_of(step, ratio)))
            colour = "#d55e00" if ratio > 1 else "#0072b2"
            parts.append(f'<path d="M{left:.1f} {y}H{right:.1f}v14H{left:.1f}z" fill="{colour}"/>')
            parts.append(text(x_of(step, high) + 4, y + 11, f"{ratio:.3f}", bold=is_mean))
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {bottom + 28}" '
        f'font-family="sans-serif" font-size="12" role="img"><title>{escape(title)}</title>'
    )
    return "\n".join([opening, *parts, "</svg>\n"])
