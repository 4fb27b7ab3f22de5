"""The three ratios of each case, and what stands between Kokkos and the best CUDA."""

from statistics import geometric_mean

from .results import Row, figure, find, rows, slowdown, source, table, time_of

EXPERT = "cuda-expert"
STEPS = ("direct", "tuned", "tuned, over the best CUDA")
LACKING = {
    "particles/cell": "a reciprocal with no test of its range",
    "particles/neighbours": "asynchronous copies, votes, a texture, and that reciprocal",
    "particles/neighbours-f64": "the same",
    "qap/crossover": "asynchronous and bulk copies to and from shared memory, and a shuffle",
    "qap/evaluate": "`ldmatrix`, 200 KB of shared memory, and a warp's sum in one instruction",
    "fcm/cluster": "asynchronous copies, overlapping launches, and divisions with no range test",
}


def tuned_ratios(row: Row) -> list[float]:
    """Kokkos's time over its twin's, and over the best CUDA's."""
    best = EXPERT if row["case"] in LACKING else "cuda"
    return [row["ratio"]["median"], slowdown(row, "kokkos", best)]


def three_ratios() -> dict[str, list[float]]:
    """Kokkos's time over CUDA's at each of `STEPS`, by case, and last their geometric means."""
    ratios = {
        row["case"]: [find(row["case"], "direct")["ratio"]["median"], *tuned_ratios(row)]
        for row in rows(variant="tuned")
    }
    means = [geometric_mean(step) for step in zip(*ratios.values(), strict=True)]
    return ratios | {"geometric mean": means}


def headline() -> str:
    *cases, (label, means) = three_ratios().items()
    body = [
        [f"`{case}`", find(case)["verdict"], figure(time_of(find(case), "kokkos"))]
        + [f"{ratio:.3f}" for ratio in ratios]
        for case, ratios in cases
    ]
    body.append([label, "", "", *(f"**{mean:.3f}**" for mean in means)])
    return table(["case", "bytes", "tuned Kokkos, ms", *STEPS], body, 2) + source()


def expert() -> str:
    body = [
        [f"`{case}`", features, figure(time_of(find(case), EXPERT))]
        + [f"{time_of(find(case)) / time_of(find(case), EXPERT):.2f} times"]
        for case, features in LACKING.items()
    ]
    heading = ["case", "what portable Kokkos lacks", f"`{EXPERT}`, ms", "gain over tuned CUDA"]
    return table(heading, body, 2) + source()
