import csv
import json

import pytest

GOOD = ("A brown dog runs on the grass.", "Two cats sleep on a couch.", "A man rides a horse.")


def test_evaluate_prints_every_metric_as_json(run, write, write_results, references):
    results = write_results("results.jsonl", GOOD[0], "A dog on a couch.", None, seconds=0.25)
    objects = write("objects.json", {"1": ["dog"], "2": ["cat", "couch"], "3": ["horse"]})
    done = run("evaluate", results, references, "--objects", objects, "--no-meteor", "--json")
    scores = json.loads(done.stdout)
    assert [scores[name] for name in ("chair_s", "chair_i", "recall")] == pytest.approx([100 / 3, 100 / 3, 50])
    assert (scores["meteor"], scores["pictures"], scores["seconds"]) == (None, 3, 0.25)
    assert all(scores[name] > 1 for name in scores["signatures"])
    assert "no caption for 1 picture (photos/3.jpg)" in done.stderr
    assert "Without --synonyms" in done.stderr


def test_without_java_meteor_is_left_out_with_the_remedy(run, write_results, references, tmp_path):
    arguments = ("evaluate", write_results("results.jsonl", *GOOD), references)
    done = run(*arguments, env={"PATH": str(tmp_path)})
    assert (done.returncode, "METEOR" in done.stdout, "CIDEr-D" in done.stdout) == (0, False, True)
    assert "METEOR was left out" in done.stderr
    assert "Java" in done.stderr
    assert run(*arguments, "--meteor", env={"PATH": str(tmp_path)}).returncode == 2


def test_cider_of_one_picture_is_an_explanation(run, write_results, references):
    done = run("evaluate", write_results("results.jsonl", GOOD[0]), references, "--subset", "--no-meteor", "--json")
    scores = json.loads(done.stdout)
    assert (scores["cider"], scores["rouge_l"], scores["left_out"]) == (None, 100, ["2.jpg", "3.jpg"])
    assert "needs two or more" in done.stderr


def test_scores_for_each_picture_keep_captions_as_text(run, write_results, references, tmp_path):
    captions = (GOOD[0], "=1+1", '<b>Un café</b>;=2+2, "noir"')
    results = write_results("results.jsonl", *captions)
    for name in ("each.csv", "each.jsonl"):
        assert run("evaluate", results, references, "--no-meteor", "--per-picture", tmp_path / name).returncode == 0
    table = list(csv.DictReader((tmp_path / "each.csv").read_text(encoding="utf-8-sig").splitlines()))
    lines = [json.loads(line) for line in (tmp_path / "each.jsonl").read_text().splitlines()]
    assert [row["caption"] for row in table] == [captions[0], "'=1+1", captions[2].replace(";=", ";'=")]
    assert tuple(line["caption"] for line in lines) == captions
    assert [float(row["rouge_l"]) for row in table] == [line["rouge_l"] for line in lines] == [100, 0, 0]


def test_compare_tests_each_system_against_the_first(run, write_results, references, tmp_path):
    first = write_results("first.jsonl", *GOOD, seconds=2)
    same = write_results("same.jsonl", *map(str.upper, GOOD))
    worse = write_results("worse.jsonl", GOOD[0], "A bus.", "A train.")
    done = run("compare", first, same, worse, references, "--no-meteor", "--json", cwd=tmp_path)
    systems = json.loads(done.stdout)["systems"]
    assert [(each["name"], each["captions_differing"], each["seconds"]) for each in systems] == [
        ("first", None, 2),
        ("same", 0, None),
        ("worse", 2, None),
    ]
    assert set(systems[1]["p_values"].values()) == {1}
    assert systems[2]["p_values"]["cider"] == pytest.approx(0.5, abs=0.05)  # Two pictures differ: 2 swaps of 4.
    low, high = systems[2]["intervals"]["cider"]
    assert low < systems[2]["cider"] < high
    assert (tmp_path / "comparison.html").is_file()


def test_compare_prints_a_table_for_one_file_named_twice(run, write_results, references, tmp_path):
    results = write_results("results.jsonl", *GOOD)
    done = run("compare", results, results, references, "--no-meteor", "--no-report", cwd=tmp_path)
    assert done.stdout.split()[:4] == ["results", "(1)", "results", "(2)"]
    assert done.stdout.count("p=1.000") == 7
    assert not list(tmp_path.glob("*.html"))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("evaluate references.json results.jsonl", "Name the results first"),
        ("evaluate results.jsonl references.json --synonyms words.txt", "needs --objects"),
        ("evaluate results.jsonl references.json --per-picture results.jsonl", "is one of the inputs"),
        ("evaluate absent.json references.json --per-picture each.xlsx", "must end in .csv"),
        ("compare absent.json references.json --report absent/report.html", "report.html: cannot be written"),
        ("compare absent.json references.json --report .", "is a folder"),
        ("compare results.jsonl results.jsonl references.json --names a,a", "2 different names"),
    ],
)
def test_wrong_use_is_one_line_before_any_work(run, write_results, references, tmp_path, arguments, cause):
    write_results("results.jsonl", *GOOD)
    done = run(*arguments.split(), cwd=tmp_path)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert cause in done.stderr
