"""`seesay attention`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from seesay.cli import shared
from seesay.errors import UsageError


def attention(
    picture: Annotated[Path, Argument(help="Any picture.")],
    model: Annotated[Path, Option(metavar="DIR", help="A folder from `seesay train attention`.")],
    out: Annotated[Path, Option(metavar="FILE", help="The PNG file to write.")] = Path("attention.png"),
    caption: Annotated[str | None, Option(metavar="TEXT", help="Draw these words, not the model's own.")] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the file if it exists.")] = False,
) -> None:
    """Draw where a trained attention model looks for each word."""
    from seesay.files import check_destination, replacing
    from seesay.models.lstm import Lstm
    from seesay.models.lstm.folder import is_lstm
    from seesay.reports.attention import draw_attention

    check_destination(out, [picture], ".png")
    if out.exists() and not overwrite:
        raise UsageError(f"{out}: exists. Name another file, or pass --overwrite.")
    if not is_lstm(model) or not (captioner := Lstm(model)).attends:
        raise UsageError(f"{model}: not a model with attention. `seesay train attention` makes one.")
    caption, drawing = draw_attention(captioner, picture, caption)
    with replacing(out) as draft:
        drawing.save(draft)
    shared.show(caption)
    shared.warn(f"Wrote {out}")
