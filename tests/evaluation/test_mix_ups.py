"""Names that only look alike."""

from pathlib import Path

from seesay.datasets import CaptionedPicture, Result, match_results, read_dataset


def test_only_a_folder_named_as_a_split_is_one(tmp_path):
    for folder in ("train station", "val2014"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "a.jpg").touch()
        (tmp_path / folder / "a.txt").write_text("A thing.")
    assert [picture.split for picture in read_dataset(tmp_path)] == [None, "val"]


def test_a_match_across_different_folders_is_pointed_out():
    def notes(name):
        pictures = [CaptionedPicture("", "cats/1.jpg", None, ("A cat.",))]
        return match_results(pictures, [(Path("results"), [Result("", name, "A dog.", None, None)])]).notes

    assert notes("pets/cats/1.jpg") == notes("1.jpg") == []
    assert "dogs/1.jpg" in notes("dogs/1.jpg")[0]
