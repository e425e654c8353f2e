import json
import shutil

import pytest

REFERENCES = {
    1: ["A brown dog runs on the grass.", "A dog is running across a lawn."],
    2: ["Two cats sleep on a red couch.", "A pair of cats asleep on the sofa."],
    3: ["A man rides a horse on the beach.", "A rider on a horse by the sea."],
}


@pytest.fixture
def write(tmp_path):
    """Write text as it is, or anything else as JSON."""

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes((content if isinstance(content, str) else json.dumps(content)).encode())
        return path

    return write


@pytest.fixture
def references(write):
    """A COCO file of three pictures."""
    images = [{"id": key, "file_name": f"{key}.jpg"} for key in REFERENCES]
    annotations = [{"image_id": key, "caption": text} for key, texts in REFERENCES.items() for text in texts]
    return write("references.json", {"images": images, "annotations": annotations})


@pytest.fixture
def write_results(write):
    """Write Seesay's JSON lines for pictures 1.jpg, 2.jpg and so on."""

    def write_results(name, *captions, **fields):
        lines = [{"path": f"photos/{at}.jpg", "caption": text, **fields} for at, text in enumerate(captions, 1)]
        return write(name, "\n".join(map(json.dumps, lines)))

    return write_results


@pytest.fixture(scope="session")
def java():
    """For the tests that run the Java programs in pycocoevalcap."""
    pytest.importorskip("pycocoevalcap")
    if not shutil.which("java"):
        pytest.skip("Java is not installed")


@pytest.fixture(scope="session")
def example(data):
    """The references and captions of coco-caption's example."""
    from seesay.datasets import match_results, read_dataset, read_results

    results = data / "metrics" / "fakecap_results.json"
    pictures = read_dataset(data / "metrics" / "fakecap_references.json")
    matched = match_results(pictures, [(results, read_results(results))])
    return [picture.captions for picture in matched.pictures], [result.caption for result in matched.systems[0]]
