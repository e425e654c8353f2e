"""A tiny untrained encoder, and crops of four photos that it can tell apart."""

import json
import random

import pytest
from PIL import Image

LESSONS = {
    "chelsea.png": "A striped cat stares.",
    "coffee.png": "A cup stands on a table.",
    "astronaut.png": "A woman smiles beside a flag.",
    "rocket.jpg": "A rocket waits at night.",
}


@pytest.fixture(scope="session")
def lessons():
    return LESSONS


@pytest.fixture(scope="session")
def untrained(tmp_path_factory):
    """Saves a timm architecture with random weights, as timm saves a model for the hub."""
    for name in ("accelerate", "matplotlib", "onnxscript", "timm"):
        pytest.importorskip(name, reason="needs the train extra")
    import timm
    import torch
    from timm.models._hub import save_for_hf

    def save(architecture):
        folder = tmp_path_factory.mktemp(architecture, numbered=False)
        torch.manual_seed(0)
        save_for_hf(timm.create_model(architecture), folder, safe_serialization=True)
        return str(folder)

    return save


@pytest.fixture(scope="session")
def encoder(untrained):
    return untrained("test_resnet")


@pytest.fixture(scope="session")
def crops(photos, tmp_path_factory):
    """Of each photo, six crops to train on, one to validate on and one to test on."""
    folder, chance, rows = tmp_path_factory.mktemp("crops"), random.Random(0), []
    for name, caption in LESSONS.items():
        with Image.open(photos / name) as photo:
            for number, split in enumerate(["train"] * 6 + ["val", "test"]):
                left, top, right, bottom = (chance.randrange(40) for _ in range(4))
                crop = photo.convert("RGB").crop((left, top, photo.width - right, photo.height - bottom))
                crop.save(folder / f"{number}-{name}.jpg")
                rows.append({"file_name": f"{number}-{name}.jpg", "caption": caption, "split": split})
    (folder / "metadata.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return folder


@pytest.fixture(scope="session")
def splits(crops):
    from seesay.datasets import read_dataset
    from seesay.training.lstm.corpus import split_up

    return split_up(read_dataset(crops))


@pytest.fixture(scope="session")
def tiny(encoder):
    from seesay.training.lstm.recipes import Recipe

    return Recipe(encoder, embedding=16, hidden=32, dense=32, epochs=30, patience=30, batch=8, rate=0.02, dropout=0.1)


@pytest.fixture(scope="session")
def seesay():
    """Runs a command in this process, which has PyTorch imported already, and gives what it printed."""
    import typer
    from typer.testing import CliRunner

    def run(command, *arguments):
        app = typer.Typer()
        app.command()(command)
        result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result

    return run


@pytest.fixture(scope="session")
def vector_file(tmp_path_factory):
    def write(name, table):
        path = tmp_path_factory.mktemp("vectors") / name
        path.write_text("".join(f"{word} {' '.join(map(str, vector))}\n" for word, vector in table.items()))
        return path

    return write
