"""`seesay study`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from seesay.cli import shared
from seesay.cli.evaluate import Meteor
from seesay.cli.train import Dataset, Epochs, LeastCount, Limit, Seed
from seesay.errors import UsageError

_ENCODER = "A timm model in place of the paper's. For `encoders`, give two or more."


def study(
    name: Annotated[Literal["rescoring", "encoders"], Argument(help="Misawa et al.'s study, or Tisha et al.'s.")],
    dataset: Dataset,
    out: Annotated[Path, Option(metavar="DIR", help="For models, results and tables. Name it again to resume.")],
    word2vec: Annotated[Path, Option(metavar="FILE", exists=True, dir_okay=False, help="The GoogleNews vectors.")],
    glove: Annotated[Path | None, Option(metavar="FILE", help="GloVe vectors, for `encoders`.")] = None,
    images: shared.Images = None,
    encoder: Annotated[list[str] | None, Option(metavar="NAME", help=_ENCODER)] = None,
    detector: shared.Detector = None,
    epochs: Epochs = None,
    least_count: LeastCount = None,
    limit: Limit = None,
    seed: Seed = None,
    meteor: Meteor = None,
    device: shared.DeviceOption = "auto",
) -> None:
    """Rerun a paper's experiments, and print its tables."""
    from seesay.datasets import read_dataset
    from seesay.studies.bench import Bench
    from seesay.studies.encoders import ENCODERS, encoder_study
    from seesay.studies.rescoring import rescoring_study
    from seesay.training.lstm.corpus import split_up
    from seesay.training.lstm.recipes import find_recipe

    if name == "rescoring" and (glove or len(encoder or []) > 1):
        raise UsageError("The rescoring study takes one --encoder at most, and no --glove.")
    if name == "encoders" and (detector or not glove):
        raise UsageError("The encoder study needs --glove FILE, and takes no --detector.")
    settings = {"epochs": epochs, "least_count": least_count, "limit": limit, "seed": seed}
    recipe = find_recipe("inceptionv3-glove" if glove else "attention", encoder=encoder and encoder[0], **settings)
    bench = Bench(split_up(read_dataset(dataset, images=images), recipe.seed, recipe.limit), out, device, meteor)
    if glove:
        print(encoder_study(bench, recipe, word2vec, glove, encoder or ENCODERS), end="")
    else:
        print(rescoring_study(bench, recipe, word2vec, detector), end="")
    shared.warn(f"Wrote {out / 'tables.md'} and {out / 'comparison.html'}")
