"""Training tiny captioners, and running their folders."""

import json
import os
import shutil
import socket
import subprocess
import sys
from dataclasses import asdict, replace

import numpy as np
import pytest
from PIL import Image
from safetensors.numpy import load_file, save_file

from seesay import SetupError, UsageError
from seesay.cli.attention import attention
from seesay.cli.train import train as train_command
from seesay.decoding import search
from seesay.models.lstm import Lstm
from seesay.models.lstm.encoder import evened
from seesay.pictures import read_picture
from seesay.reports.attention import sheet
from seesay.training.lstm.corpus import split_up
from seesay.training.lstm.training import train


def recipe_file(recipe, folder):
    lines = (f"{name} = {json.dumps(value)}" for name, value in asdict(recipe).items() if value is not None)
    (folder / "recipe.toml").write_text("\n".join(lines))
    return folder / "recipe.toml"


@pytest.fixture(scope="module")
def trained(tiny, crops, seesay, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    recipe = recipe_file(replace(tiny, batch_norm=True), folder)
    for decoder in ("attention", "pooled"):
        seesay(train_command, recipe, crops, "--out", folder / decoder, "--decoder", decoder)
    return folder


@pytest.mark.parametrize("decoder", ["attention", "pooled"])
def test_captions_of_unseen_pictures_depend_on_the_picture(trained, splits, decoder):
    model = Lstm(trained / decoder)
    said = [search(model, model.start(read_picture(one.path).image), [3])[0].text for one in splits.test]
    assert said == [one.captions[0] for one in splits.test]
    assert len(set(said)) == 4
    files = {path.name for path in (trained / decoder).iterdir()}
    assert files == {"curves.png", "decoder.safetensors", "encoder.onnx", "seesay.json"}
    history = model.manifest.training["history"]
    assert history[0]["validation_accuracy"] < 0.6 < 0.95 < history[-1]["validation_accuracy"]


def test_the_command_captions_with_the_folder_and_without_pytorch(trained, photos, lessons, run, tmp_path):
    (tmp_path / "torch.py").write_text("raise ImportError('no PyTorch here')")
    done = run("--json", "--model", trained / "attention", photos / "chelsea.png", env={"PYTHONPATH": str(tmp_path)})
    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout)
    assert result["caption"] == lessons["chelsea.png"]
    assert {"word": "cat", "label": "cat", "verdict": "confirmed"} in result["mentions"]


@pytest.mark.parametrize(("decoder", "cells"), [("attention", 9), ("pooled", 1)])
@pytest.mark.parametrize("batch_norm", [False, True])
def test_numpy_steps_with_reordered_beams_give_what_was_trained(trained, tiny, tmp_path, decoder, cells, batch_norm):
    import torch

    from seesay.training.lstm.network import Network

    folder = shutil.copytree(trained / decoder, tmp_path / "model")
    torch.manual_seed(1)
    embeddings = torch.randn(len(Lstm(folder).manifest.words) + 1, 8)
    network = Network(12, embeddings, replace(tiny, decoder=decoder, batch_norm=batch_norm))
    grids = np.random.default_rng(0).normal(1, 2, (2, cells, 12)).astype(np.float16)
    features, captions = torch.from_numpy(np.stack(list(map(evened, grids)))), [[[9, 0]], [[5, 6, 0], [3, 4, 7, 0]]]
    with torch.no_grad():
        for parameter in network.parameters():
            parameter *= 3  # So that attention is far from even.
        network(features, captions)  # Moves the batch norm's statistics.
        chances, wanted, _ = network.eval()(features, captions)
    assert wanted.tolist() == [3, 5, 9, 4, 6, 0, 7, 0, 0]
    chances[:, 0] += tiny.brevity
    expected = chances[:, :-1].log_softmax(dim=1).numpy()

    save_file(network.served(), folder / "decoder.safetensors")
    model = Lstm(folder)
    state, first = model.start_from(grids[1])
    steps = [first, model.step(state, [5, 3], [0, 0]), model.step(state, [4, 6], [1, 0]), model.step(state, [7], [0])]
    np.testing.assert_allclose(np.vstack(steps), expected[[0, 4, 3, 6, 7, 8]], atol=1e-4)


@pytest.mark.parametrize(("decoder", "cells"), [("attention", 3), ("pooled", 1)])
def test_the_recurrent_weights_get_their_true_gradients(tiny, decoder, cells):
    import torch

    from seesay.training.lstm.network import Network

    torch.manual_seed(0)
    network = Network(5, torch.randn(6, 4), replace(tiny, decoder=decoder, hidden=4, dense=4)).double().eval()
    batch = torch.randn(2, cells, 5).double(), [[[4, 0]], [[1, 2, 0], [3, 4, 1, 0]]]
    names = ["from_hidden.weight", "from_context.weight", "opening.weight"]

    def chances(*weights):
        return torch.func.functional_call(network, dict(zip(names, weights, strict=True)), batch)[0]

    assert torch.autograd.gradcheck(chances, list(map(network.get_parameter, names)), fast_mode=True)


def test_a_sample_of_the_vocabulary_gives_about_the_loss_of_all_of_it(tiny):
    import torch

    from seesay.training.lstm.network import Network

    torch.manual_seed(0)
    network = Network(5, torch.randn(3000, 4), replace(tiny, decoder="pooled", dropout=0))
    batch = torch.randn(2, 1, 5), [[[2900, 0]], [[1, 2, 0], [3, 2999, 1, 0]]]
    with torch.no_grad():
        network.output.bias.normal_()
        samples = [network(*batch) for _ in range(20)]
        whole = network.eval()(*batch)
    losses = [torch.nn.functional.nll_loss(guesses.chances, guesses.wanted).item() for guesses in (whole, *samples)]
    assert whole.chances.shape[1] == 3000 and max(guesses.chances.shape[1] for guesses in samples) < 400
    assert np.mean(losses[1:]) == pytest.approx(losses[0], abs=0.08)


def test_a_run_killed_inside_an_epoch_ends_as_an_unbroken_one(trained, tiny, splits, tmp_path, monkeypatch, capsys):
    def stop_in_epoch_4(batches, what):
        yield batches[0]
        if what.startswith("Epoch 4 "):
            raise KeyboardInterrupt
        yield from batches[1:]

    recipe = replace(tiny, batch_norm=True, decoder="attention")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("seesay.training.fitting.progress", stop_in_epoch_4)
        patch.setattr("seesay.training.fitting._CHECKPOINT_SECONDS", -1)
        train(splits, tmp_path, replace(recipe, epochs=5))
    with pytest.raises(UsageError, match="other data or settings"):
        train(splits, tmp_path, replace(recipe, rate=0.01))
    train(splits, tmp_path, recipe)
    assert "Resuming after step 10 of 90" in capsys.readouterr().err
    assert (tmp_path / "decoder.safetensors").read_bytes() == (trained / "attention/decoder.safetensors").read_bytes()
    assert Lstm(tmp_path).manifest.training["history"] == Lstm(trained / "attention").manifest.training["history"]
    with pytest.raises(UsageError, match="holds a finished model"):
        train(splits, tmp_path, recipe)


def test_training_stops_when_validation_stalls_and_keeps_the_best_epoch(tiny, splits, tmp_path):
    odd = [replace(one, captions=("Stares flag night table zebra.",)) for one in splits.validation]
    train(splits._replace(validation=odd), tmp_path / "stopped", replace(tiny, patience=3))
    model = Lstm(tmp_path / "stopped")
    losses = [row["validation_loss"] for row in model.manifest.training["history"]]
    best = losses.index(min(losses)) + 1
    assert len(losses) == best + 3 < tiny.epochs
    assert "zebra" not in model.manifest.words
    train(splits._replace(validation=odd), tmp_path / "short", replace(tiny, epochs=best))
    assert len({(tmp_path / name / "decoder.safetensors").read_bytes() for name in ("stopped", "short")}) == 1


def test_a_run_leaves_alone_the_model_that_another_finished_meanwhile(tiny, splits, tmp_path, monkeypatch):
    def finish_another(steps, what):
        (tmp_path / "seesay.json").write_text("theirs")
        return steps

    monkeypatch.setattr("seesay.training.fitting.progress", finish_another)
    with pytest.raises(UsageError, match="holds a finished model"):
        train(splits, tmp_path, replace(tiny, epochs=1))
    assert (tmp_path / "seesay.json").read_text() == "theirs"
    assert not (tmp_path / "decoder.safetensors").exists()


def test_a_large_encoder_takes_its_weights_along(tiny, splits, tmp_path, monkeypatch):
    monkeypatch.setenv("SEESAY_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("torch.onnx._internal.exporter._onnx_program._LARGE_MODEL_THRESHOLD", 0)
    train(splits, tmp_path / "model", replace(tiny, epochs=1))
    shutil.rmtree(tmp_path / "cache")
    assert (tmp_path / "model/encoder.onnx.data").exists()
    _, first_word = Lstm(tmp_path / "model").start(Image.new("RGB", (99, 99)))
    assert np.isfinite(first_word).any()


def test_two_processes_train_the_same_model_as_one(tiny, crops, splits, tmp_path):
    # Batches of two pictures and of one, so that a process is sometimes left without.
    recipe = replace(tiny, decoder="attention", dropout=0, epochs=1, limit=12, batch=2, least_count=1, rate=0.002)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    launch = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1"]
    command = ["-m", "seesay", "train", recipe_file(recipe, tmp_path), crops, "--out", tmp_path / "two"]
    done = subprocess.run(
        [*launch, f"--master-port={port}", *command],
        capture_output=True,
        text=True,
        env=os.environ | {"GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo", "OMP_NUM_THREADS": "1"},
    )
    assert done.returncode == 0, done.stderr
    assert done.stderr.count("Epoch 1:") == 1

    train(split_up([one for part in splits for one in part], limit=12), tmp_path / "one", recipe)
    one, two = (Lstm(tmp_path / name).manifest.training for name in ("one", "two"))
    assert (one["processes"], two["processes"]) == (1, 2)
    assert two["history"][0] == pytest.approx(one["history"][0], abs=2e-4)
    one, two = (load_file(tmp_path / name / "decoder.safetensors") for name in ("one", "two"))
    for name in ("output.weight", "from_hidden.weight", "picture.weight"):
        np.testing.assert_allclose(two[name], one[name], atol=2e-5)


def test_a_missing_or_broken_picture_is_named_before_training(tiny, splits, tmp_path):
    (tmp_path / "cut.jpg").write_bytes(splits.test[0].path.read_bytes()[:300])
    for path, fault in ((None, "gone.jpg: not found"), (tmp_path / "cut.jpg", "cut.jpg: damaged")):
        bad = replace(splits.validation[0], file_name="gone.jpg", path=path)
        with pytest.raises(UsageError, match=fault):
            train(splits._replace(validation=[bad]), tmp_path / "out", tiny)
    assert not list((tmp_path / "out").iterdir())


def test_a_damaged_folder_and_a_newer_one_are_refused(trained, tmp_path):
    folder = shutil.copytree(trained / "pooled", tmp_path / "model")
    (folder / "decoder.safetensors").write_bytes(b"cut")
    with pytest.raises(SetupError, match="not a whole Seesay model folder"):
        Lstm(folder)
    (folder / "seesay.json").write_text('{"format": 2, "type": "lstm"}')
    with pytest.raises(SetupError, match="newer Seesay"):
        Lstm(folder)


def test_a_drawing_is_bright_where_the_model_looked():
    top_right = np.eye(9, dtype=np.float32)[[2]]
    panel = np.asarray(sheet(Image.new("RGB", (224, 112), "red"), ["cat"], top_right))[28:140, 230:454, 0]
    assert panel[10, 210] > 240
    assert max(panel[10, 10], panel[100, 210], panel[100, 10]) < 50


def test_attention_is_drawn_for_any_picture_and_any_words(trained, photos, lessons, seesay, tmp_path):
    arguments = [photos / "coffee.png", "--out", tmp_path / "look.png", "--model"]
    assert seesay(attention, *arguments, trained / "attention").stdout.strip() == lessons["coffee.png"]
    with pytest.raises(UsageError, match="exists"):
        seesay(attention, *arguments, trained / "attention")
    seesay(attention, *arguments, trained / "attention", "--overwrite", "--caption", "A zebra.")
    with Image.open(tmp_path / "look.png") as drawing:
        assert drawing.width == 3 * 230
    with pytest.raises(UsageError, match="not a model with attention"):
        seesay(attention, *arguments, trained / "pooled", "--overwrite")
