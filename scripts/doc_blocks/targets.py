"""The tuned kernels' targets, and what each card measured."""

from collections.abc import Iterator
from statistics import geometric_mean

from .portability import EXPERT, tuned_ratios
from .results import (
    CARD_FOLDERS,
    HEADLINE,
    card_of,
    figure,
    gain_of,
    rows,
    share_of,
    source,
    table,
    time_of,
)

SHARE_TARGETS = {
    "qap/crossover": 0.70,
    "qap/replace": 0.65,
    "stencil/f32": 0.95,
    "fcm/membership-3": 0.95,
    "fcm/membership-32": 0.95,
}
GAIN_TARGETS = {
    "particles/cell": 1.3,
    "particles/neighbours": 2,
    "particles/neighbours-f64": 2,
    "factor/semiprime": 50,
    "qap/crossover": 16,
    "qap/evaluate": 5,
    "fcm/membership-32": 6,
    "fcm/cluster": 5,
    "jagged/many": 20,
    "jagged/long": 20,
}
TIME_TARGETS = {"qap/evaluate": 0.9}


def measured(name: str) -> Iterator[tuple[str, str, str, bool]]:
    """What has a target, the target, the file's figure, and whether that meets it."""
    tuned = rows(name, "tuned")
    for row in tuned:
        case = row["case"]
        if least := SHARE_TARGETS.get(case):
            share = share_of(row)
            yield f"`{case}`", f"{least:.0%} of copy", f"{share:.1%}", share >= least
        if (least := GAIN_TARGETS.get(case)) and rows(name, "direct"):
            times = gain_of(case, name=name)
            yield f"`{case}`", f"{least:g} x direct", figure(times), times >= least
        if most := TIME_TARGETS.get(case):
            ms = time_of(row, EXPERT)
            yield f"`{case}`, expert", f"{most:g} ms", figure(ms), ms <= most
    to_twin, to_best = zip(*map(tuned_ratios, tuned), strict=True)
    for what, most, ratio in (
        ("worst ratio to the twin", 1.03, max(to_twin)),
        ("mean ratio to the twin", 1.01, geometric_mean(to_twin)),
        ("mean ratio to the best CUDA", 1.1, geometric_mean(to_best)),
    ):
        yield what, f"{most:.2f}", f"{ratio:.3f}", ratio <= most


def targets() -> str:
    names = [folder + HEADLINE for folder in CARD_FOLDERS]
    cards = [
        {
            (what, target): value if met else f"**{value}, missed**"
            for what, target, value, met in measured(name)
        }
        for name in names
    ]
    body = [[*line, *(card.get(line, "not run") for card in cards)] for line in cards[0]]
    return table(["tuned", "target", *map(card_of, names)], body, 2) + "".join(map(source, names))
