import numpy as np
import pytest
from PIL import Image

from seesay import SetupError, hub
from seesay.models.building import building
from seesay.models.detr import Detr
from seesay.runtime import Graph


@pytest.fixture(scope="module")
def detectors():
    return [Detr(hub.find_source(hub.DETECTOR), int8=int8) for int8 in (False, True)]


@pytest.fixture
def product(tmp_path):
    def make(matrix):
        with building(tmp_path / "g.onnx", int8=True) as graph:
            graph.output(*graph.products(graph.input("x", [1, "rows", matrix.shape[1]]), matrix))
        run = Graph(tmp_path / "g.onnx")
        return lambda rows: run({"x": rows[None]})[0][0]

    return make


def test_int8_is_close_and_a_row_does_not_depend_on_its_batch(product):
    chance = np.random.default_rng(0)
    matrix, rows = chance.normal(size=(96, 576)).astype("f"), chance.normal(size=(6, 576)).astype("f")
    rows[0, 7], rows[1], rows[2] = 5000, rows[1] * 1e-3, 0
    run = product(matrix)
    together, exact = run(rows), rows @ matrix.T
    assert (np.linalg.norm(together - exact, axis=1) <= 0.03 * np.linalg.norm(exact, axis=1) + 1e-6).all()
    np.testing.assert_array_equal(together, np.concatenate([run(row[None]) for row in rows]))


def test_int8_does_not_saturate_where_every_product_is_the_largest(product):
    spikes = np.zeros((4, 64), "f")
    spikes[:, ::32] = 1  # The rotation spreads each spike evenly over its block.
    np.testing.assert_allclose(product(spikes)(spikes), spikes @ spikes.T, rtol=1e-5)


@pytest.mark.parametrize("name", ["astronaut.png", "chelsea.png", "coffee.png", "motorcycle_left.png"])
def test_the_int8_detector_finds_what_float32_finds(detectors, photos, name):
    image = Image.open(photos / name).convert("RGB")
    exact, quick = (detector.detect(image, image.size) for detector in detectors)
    assert exact != quick
    for one, other in ((exact, quick), (quick, exact)):
        sure = {seen.label for seen in one if seen.confidence > 0.98}
        assert sure and sure <= {seen.label for seen in other if seen.confidence > 0.95}
    assert any(np.allclose(seen.box, exact[0].box, atol=15) for seen in quick if seen.label == exact[0].label)


def test_nobody_is_told_to_delete_a_model_of_their_own(tmp_path):
    (tmp_path / "encoder.onnx").write_bytes(b"damaged")
    with pytest.raises(SetupError, match="cannot be loaded") as raised:
        Graph(tmp_path / "encoder.onnx")
    assert "Delete" not in str(raised.value)
