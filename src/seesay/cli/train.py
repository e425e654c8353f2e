"""`seesay train`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from seesay.cli import shared

Dataset = Annotated[Path, Argument(help="Pictures with captions, in any format that `evaluate` reads.")]
Epochs = Annotated[int | None, Option(metavar="N", help="The most passes over the data.")]
Limit = Annotated[int | None, Option(metavar="N", help="Use only this many pictures, of all splits together.")]
Seed = Annotated[int | None, Option(metavar="N", help="The same seed gives the same model. [default: 0]")]
LeastCount = Annotated[int | None, Option(metavar="N", help="Rarer words are not learned. [default: 5]")]

_RECIPES = "attention, resnet50-word2vec, inceptionv3-glove, inception-resnet-v2, or a TOML file."
_VECTORS = "The first embeddings: a word2vec or GloVe file, `captions` to train word2vec on them, or `random`."


def train(
    recipe: Annotated[str, Argument(help=_RECIPES)],
    dataset: Dataset,
    out: Annotated[Path, Option(metavar="DIR", help="The model folder to write. Name it again to resume.")],
    images: shared.Images = None,
    encoder: Annotated[str | None, Option(metavar="NAME", help="A timm model: its name, or a folder.")] = None,
    decoder: Annotated[Literal["attention", "pooled"] | None, Option(help="How the LSTM sees the picture.")] = None,
    vectors: Annotated[str | None, Option(metavar="FILE", help=_VECTORS)] = None,
    epochs: Epochs = None,
    least_count: LeastCount = None,
    limit: Limit = None,
    seed: Seed = None,
    device: shared.DeviceOption = "auto",
) -> None:
    """Train a CNN + LSTM captioner. Options override the recipe."""
    from seesay.datasets import read_dataset
    from seesay.training.lstm import training
    from seesay.training.lstm.corpus import split_up
    from seesay.training.lstm.recipes import find_recipe

    parts = {"encoder": encoder, "decoder": decoder, "vectors": vectors}
    settings = find_recipe(recipe, **parts, epochs=epochs, least_count=least_count, limit=limit, seed=seed)
    training.train(split_up(read_dataset(dataset, images=images), settings.seed, settings.limit), out, settings, device)
