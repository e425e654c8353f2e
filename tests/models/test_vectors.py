import gzip
import random

import numpy as np
import pytest

from seesay import UsageError
from seesay.models.loading import load_vectors

WORDS = {"dog": [3, 0, 4], "hot": [0, 2, 0], "teddy_bear": [1, 0, 0], "TV": [0, 0, 2], "café": [0, 1, 0]}
GLOVE = "".join(f"{word} {' '.join(f'{n}.0' for n in numbers)}\n" for word, numbers in WORDS.items()).encode()
BINARY = b"5 3\n" + b"".join(w.encode() + b" " + np.array(n, "<f4").tobytes() + b"\n" for w, n in WORDS.items())


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SEESAY_CACHE", str(tmp_path / "cache"))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("glove.txt", GLOVE),
        ("windows.txt", b"\xef\xbb\xbf" + GLOVE.replace(b"\n", b"\r\n")),
        ("untidy.txt", GLOVE + b"\n. . . 1 1 1\n\n"),
        ("marked.vec", b"\xef\xbb\xbf5 3\n" + GLOVE),
        ("word2vec.vec", b"5 3\n" + GLOVE),
        ("text-called.bin", b"5 3\n" + GLOVE),
        ("word2vec.bin", BINARY),
        ("word2vec.bin.gz", gzip.compress(BINARY)),
        ("glove.txt.gz", gzip.compress(GLOVE)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_format_gives_the_same_vectors(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    vectors, _ = load_vectors(str(tmp_path / name))
    half = 0.5**0.5
    expected = [[0.6, 0, 0.8], [1, 0, 0], [0.6 * half, half, 0.8 * half], [0, 0, 1], [0, 1, 0], [0, 0, 0], [0, 0, 0]]
    table = vectors.table(["dog", "teddy bear", "hot dog", "tv", "café", "hot zebra", "z" * 99])
    np.testing.assert_allclose(table, expected, atol=1e-6)


def test_a_file_is_converted_once_and_again_when_it_changes(tmp_path, capsys):
    path = tmp_path / "glove.txt"
    path.write_bytes(GLOVE)
    assert load_vectors(str(path))[0].vector("cat") is load_vectors(str(path))[0].vector("cat") is None
    assert capsys.readouterr().err.count("Preparing") == 1
    path.write_bytes(GLOVE + b"cat 1 0 0\n")
    assert load_vectors(str(path))[0].vector("cat").tolist() == [1, 0, 0]


@pytest.mark.parametrize("content", [b"", b"some words\n", BINARY[:-9], GLOVE + b"cat 1 0\n", b"dog nan 1\n"])
def test_a_bad_file_is_named(tmp_path, content):
    (tmp_path / "bad.bin").write_bytes(content)
    with pytest.raises(UsageError, match=r"bad\.bin: cannot be read"):
        load_vectors(str(tmp_path / "bad.bin"))


def test_a_mangled_file_is_read_or_named(tmp_path):
    chance = random.Random(0)
    for number in range(120):
        content = bytearray(chance.choice([GLOVE, BINARY, b"5 3\n" + GLOVE, gzip.compress(GLOVE, mtime=0)]))
        path = tmp_path / f"{number}.bin{'.gz' * content.startswith(bytes([31]))}"
        at = chance.randrange(len(content))
        content[at : at + chance.randrange(4)] = chance.choice([b"", b" ", b"\n", b"-", b"9", chance.randbytes(2)])
        path.write_bytes(content)
        try:
            assert np.isfinite(load_vectors(str(path))[0].table(["dog", "hot dog"])).all()
        except UsageError as error:
            assert path.name in str(error)


def test_a_missing_file_is_not_looked_for_on_the_hub():
    with pytest.raises(UsageError, match="no such file"):
        load_vectors("vectors/missing.bin")


def test_the_real_glove_file(data):
    vectors, _ = load_vectors(str(data / "vectors/glove-6B-100d-slice.txt"))
    assert vectors.vector("cat") @ vectors.vector("dog") == pytest.approx(0.8798, abs=1e-3)


def test_the_default_encoder_gives_its_known_similarities(vectors):
    assert vectors.vector("cat") @ vectors.vector("dog") == pytest.approx(0.66, abs=0.01)
