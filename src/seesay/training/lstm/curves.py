"""The plot of loss and accuracy."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from matplotlib.figure import Figure

from seesay.files import replacing

CURVES = "curves.png"


def draw_curves(history: Sequence[Mapping[str, float]], target: Path) -> None:
    figure = Figure(figsize=(9, 3.5), layout="constrained")
    titles = {"loss": "Cross-entropy a word", "accuracy": "Share of next words guessed right"}
    for axes, (measure, title) in zip(figure.subplots(1, 2), titles.items(), strict=True):
        for split, style in (("training", "o--"), ("validation", "s-")):
            axes.plot(range(1, len(history) + 1), [row[f"{split}_{measure}"] for row in history], style, label=split)
        axes.set(title=title, xlabel="Epoch")
        axes.locator_params("x", integer=True)
        axes.legend()
    with replacing(target) as draft:
        figure.savefig(draft)
