"""Both studies from end to end on tiny models, and the arithmetic of their tables."""

import json
from dataclasses import replace

import numpy as np
import pytest

from seesay import Captioner, Options, UsageError
from seesay.choosing import Chooser
from seesay.cli.compare import compare
from seesay.cli.study import study
from seesay.datasets import CaptionedPicture, read_results
from seesay.decoding import Draft
from seesay.models.vectors import FileVectors
from seesay.studies.bench import Bench
from seesay.studies.encoders import _effects
from seesay.studies.rescoring import _likeliest, _rescored, _sweep, rescoring_study
from seesay.studies.tables import as_text


@pytest.fixture(scope="module")
def word2vec(vector_file):
    return vector_file("word2vec.txt", dict(zip(["cat", "cup", "dog", "rocket", "flag"], np.eye(5, 6), strict=True)))


def row_of(tables, title):
    return next(line for line in tables.splitlines() if line.startswith(f"| {title}")).strip("| ").split(" | ")


def test_the_rescoring_study_chooses_as_the_product_does_and_resumes(tiny, splits, word2vec, tmp_path, monkeypatch):
    few = splits._replace(validation=splits.validation[:2], test=splits.test[:2])
    bench, recipe = Bench(few, tmp_path, meteor=False), replace(tiny, decoder="attention", batch_norm=True)
    tables = rescoring_study(bench, recipe, word2vec)
    assert row_of(tables, "Baseline")[4] == "100.0 [100.0, 100.0]"
    assert row_of(tables, "Threshold")[2:] == ["0.40", "0.45", "0.50", "0.55", "0.60", "0.65", "0.70", "0.75", "0.80"]
    assert row_of(tables, "20, published")[7] == "76.6"
    product = Captioner.load(model=tmp_path / "attention", vectors=word2vec, select="paper", beams=20)
    stored = read_results(tmp_path / "results/paper-20.jsonl")
    assert stored[0].caption == product.caption(few.test[0].path).caption

    [journal] = (tmp_path / "work").glob("checking-*")
    journal.write_text(journal.read_text()[:-5])
    monkeypatch.delattr("seesay.models.detr.Detr.detect")
    assert rescoring_study(bench, recipe, word2vec) == tables == (tmp_path / "tables.md").read_text()
    with pytest.raises(UsageError, match="other data or settings"):
        rescoring_study(bench, replace(recipe, seed=1), word2vec)


def test_each_union_is_rescored_among_its_own_drafts(word2vec, sure):
    chooser = Chooser(["cat", "dog"], FileVectors(word2vec), Options(select="paper"))
    found = [{1: [Draft("A dog runs.", -1)], 2: [Draft("A dog sits.", -0.5), Draft("A cat runs.", -2)]}]
    assert _rescored(chooser, found, [sure("cat")], [(1,), (1, 2)]) == [["A dog runs."], ["A cat runs."]]
    assert _likeliest(found, (1, 2)) == ["A dog sits."]


def test_the_sweep_takes_the_best_threshold_and_of_equals_the_papers():
    right, wrong = ["a cat sits", "two dogs run"], ["a cat sits", "two men run"]
    pictures = [CaptionedPicture(text, "", None, (text,)) for text in right]
    assert _sweep(pictures, [right, wrong, right, *[wrong] * 7])[0] == 0.45
    assert _sweep(pictures, [wrong] * 10)[0] == 0.6


def test_the_encoder_study_gives_the_figures_of_compare(encoder, crops, word2vec, vector_file, seesay, tmp_path):
    glove = vector_file("glove.txt", dict(zip(["cat", "cup", "flag", "table"], np.eye(4), strict=True)))
    out, twin = tmp_path / "out", tmp_path / "twin"
    twin.symlink_to(encoder)
    vectors, encoders = ["--word2vec", word2vec, "--glove", glove], ["--encoder", encoder, "--encoder", twin]
    tables = seesay(study, "encoders", crops, "--out", out, *vectors, *encoders, "--epochs", 5, "--no-meteor").stdout
    assert "the same 3 words" in tables
    assert "at width 4" in tables
    assert row_of(tables, "Encoder:")[1:] == ["+0.0 [+0.0, +0.0]"] * 2
    files = [out / f"results/{name}.jsonl" for name in ("test_resnet-random", "twin-glove")]
    compared = seesay(compare, *files, crops, "--split", "test", "--no-meteor", "--no-report", "--json")
    for system in json.loads(compared.stdout)["systems"]:
        assert row_of(tables, system["name"])[1] == f"{system['bleu1']:.1f}"


def test_the_two_effects_come_apart(untrained, splits, tmp_path):
    right = [(one.captions[0], None) for one in splits.test]
    wrong = [("Zebras graze here now.", None)] * len(right)
    systems = dict(zip("abcdef", [wrong, right, wrong, wrong, right, wrong], strict=True))
    effects = _effects(list(Bench(splits, tmp_path, meteor=False).compare(systems, ["a"]).values()), "one", "two")
    gains = [row.split(" | ")[1].partition(" ")[0] for row in effects.splitlines()[4:]]
    assert gains == ["+100.0", "+0.0", "+100.0", "+0.0", "+50.0", "-100.0"]


def test_names_stay_text_in_a_table():
    assert as_text("a|b\n<i>_x_ inception_v3") == r"a\|b \<i\>\_x_ inception_v3"
