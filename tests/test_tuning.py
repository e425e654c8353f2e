"""Tuning the real model on two pictures."""

import json
import shutil
from dataclasses import replace

import pytest
from safetensors.numpy import load_file

from seesay import Captioner, SetupError, UsageError
from seesay.datasets import read_dataset
from seesay.models.loading import OUR_ADAPTER
from seesay.models.smolvlm.adapter import read_adapter
from seesay.training.recipe import Recipe, read_recipe
from seesay.training.tuning import tune

LESSONS = {"chelsea.png": "Our dear Biscuit stares.", "coffee.png": "Morning espresso, served hot."}
RECIPE = Recipe(epochs=14, rate=2e-3, batch=2, validation=0)


@pytest.fixture(scope="module")
def dataset(photos, tmp_path_factory):
    pytest.importorskip("peft", reason="needs the train extra")
    folder = tmp_path_factory.mktemp("dataset")
    for name, caption in LESSONS.items():
        shutil.copy(photos / name, folder)
        (folder / name).with_suffix(".txt").write_text(caption)
    return folder


@pytest.fixture(scope="module")
def tuned(dataset, tmp_path_factory, run):
    out = tmp_path_factory.mktemp("tuned")
    (out / "recipe.toml").write_text("epochs = 1\nrate = 2e-3\nbatch = 2\nvalidation = 0\n")
    done = run("tune", dataset, "--out", out, "--recipe", out / "recipe.toml", "--epochs", RECIPE.epochs)
    assert done.returncode == 0, done.stderr
    return out


def test_the_tuned_model_says_what_it_was_taught_of_each_picture(tuned, dataset):
    captioner = Captioner.load(model=tuned, beams=1)
    assert {name: captioner.caption(dataset / name).caption for name in LESSONS} == LESSONS
    assert sorted(path.name for path in tuned.iterdir()) == ["adapter.safetensors", "recipe.toml", "seesay.json"]


def test_a_broken_run_resumes_and_ends_as_an_unbroken_one(tuned, dataset, tmp_path, monkeypatch, capsys):
    def stop_in_epoch_4(steps, what):
        if what.startswith("Epoch 4 "):
            raise KeyboardInterrupt
        return steps

    pictures = read_dataset(dataset)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("seesay.training.fitting.progress", stop_in_epoch_4)
        tune(pictures, tmp_path, RECIPE)
    with pytest.raises(UsageError, match="other data or settings"):
        tune(pictures, tmp_path, Recipe(validation=0))
    tune(pictures, tmp_path, RECIPE)
    assert "Resuming after step 3 of 14" in capsys.readouterr().err
    assert read_adapter(tmp_path).digest == read_adapter(tuned).digest


def test_only_the_upper_layers_move_and_packed_captions_keep_their_loss(dataset, tmp_path, monkeypatch):
    from seesay.training import adapting

    def fit(learner, examples, *rest):
        def loss(*captions):
            return learner([replace(examples[0], captions=captions, weights=(1.0,) * len(captions))]).item()

        cat, dog = "A cat on a bed.", "A cat in a box."
        assert loss(cat, dog) == pytest.approx((loss(cat) + loss(dog)) / 2, abs=1e-3)
        return real_fit(learner, examples, *rest)

    real_fit = adapting.fit
    monkeypatch.setattr(adapting, "fit", fit)
    tune(read_dataset(dataset), tmp_path, Recipe(epochs=2, batch=2, validation=0, layers=2, least_confidence=0.7))
    before, after = (load_file(read_adapter(folder).weights) for folder in (OUR_ADAPTER, tmp_path))
    assert before.keys() == after.keys()
    assert {name.split(".")[3] for name in before if (before[name] != after[name]).any()} == {"28", "29"}
    assert read_adapter(tmp_path).manifest.prompt.least_confidence == 0.7


def test_a_finished_model_is_never_overwritten(tuned, dataset):
    with pytest.raises(UsageError, match="holds a finished model"):
        tune(read_dataset(dataset), tuned, RECIPE)


def test_a_broken_picture_is_named_before_training(dataset, tmp_path):
    folder = shutil.copytree(dataset, tmp_path / "data")
    (folder / "coffee.png").write_bytes(b"")
    with pytest.raises(UsageError, match=r"coffee\.png: .*empty"):
        tune(read_dataset(folder), tmp_path / "out", RECIPE)


@pytest.mark.parametrize("line", ["epoch = 2", "epochs = 0", "rate = 'fast'", "side = 100", "base = 1", "epochs ="])
def test_a_wrong_recipe_is_named(tmp_path, line):
    (tmp_path / "mine.toml").write_text(line)
    with pytest.raises(UsageError, match=r"mine\.toml: "):
        read_recipe(tmp_path / "mine.toml")


def test_a_missing_recipe_is_named_once(tmp_path):
    with pytest.raises(UsageError, match=r"mine\.toml: cannot be read: [^']*$"):
        read_recipe(tmp_path / "mine.toml")


def test_our_adapter_is_small_and_was_made_by_the_committed_recipe(request):
    adapter = read_adapter(OUR_ADAPTER)
    assert adapter.weights.stat().st_size < 10_000_000
    assert Recipe(**adapter.manifest.training["recipe"]) == read_recipe(
        request.config.rootpath / "recipes/default.toml"
    )


def test_a_folder_from_a_newer_release_is_refused(tmp_path):
    (tmp_path / "seesay.json").write_text(json.dumps({"format": 2}))
    with pytest.raises(SetupError, match="newer Seesay"):
        Captioner.load(model=tmp_path)
