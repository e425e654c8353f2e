"""`seesay tune`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from seesay.cli import shared


def tune(
    dataset: Annotated[Path, Argument(help="Pictures with captions, in any format that `evaluate` reads.")],
    out: Annotated[Path, Option(metavar="DIR", help="The model folder to write. Name it again to resume.")],
    images: shared.Images = None,
    split: shared.Split = None,
    recipe: Annotated[Path | None, Option(metavar="FILE", help="Settings in TOML. Options override them.")] = None,
    model: Annotated[str | None, Option(metavar="NAME", help="Start from this model, not Seesay's own.")] = None,
    detector: shared.Detector = None,
    epochs: Annotated[int | None, Option(metavar="N", help="Passes over the data. [default: 1]")] = None,
    rate: Annotated[float | None, Option(metavar="RATE", help="Peak learning rate. [default: 0.0005]")] = None,
    validation: Annotated[float | None, Option(metavar="SHARE", help="The share set aside. [default: 0.1]")] = None,
    limit: Annotated[int | None, Option(metavar="N", help="Use only this many pictures.")] = None,
    seed: Annotated[int | None, Option(metavar="N", help="The same seed gives the same model. [default: 0]")] = None,
    device: shared.DeviceOption = "auto",
) -> None:
    """Adapt the captioner to your own captions."""
    from seesay.datasets import read_dataset
    from seesay.progress import note
    from seesay.training import tuning
    from seesay.training.recipe import Recipe, read_recipe
    from seesay.training.settings import with_options

    given = {"model": model, "detector": detector, "epochs": epochs, "rate": rate}
    given |= {"validation": validation, "limit": limit, "seed": seed}
    settings = with_options(read_recipe(recipe) if recipe else Recipe(), **given)
    pictures = read_dataset(dataset, images=images, split=split)
    kept = [picture for picture in pictures if split or picture.split not in ("val", "test")]
    if len(kept) < len(pictures):
        note(f"Leaving out the {len(pictures) - len(kept)} pictures of the dataset's validation and test splits.")
    tuning.tune(kept, out, settings, device)
    note(f"Done. Use it with: seesay --model {out} PICTURE")
