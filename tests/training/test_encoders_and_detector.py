"""The loading code of models whose published weights the tests do without."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from seesay import SetupError, UsageError
from seesay.models.loading import load_detector
from seesay.training.lstm.recipes import RECIPES

torch = pytest.importorskip("torch", reason="needs the train extra")


def test_cached_features_are_timms_own_and_are_mapped_not_read(tiny, photos, monkeypatch):
    import timm

    from seesay.training.lstm.encoders import FeatureStore, read_features

    model = timm.create_model(f"local-dir:{tiny.encoder}", pretrained=True).eval()
    settings = timm.data.resolve_model_data_config(model)
    settings |= {"crop_pct": 1, "crop_mode": "squash", "interpolation": "bicubic"}
    with torch.no_grad(), Image.open(photos / "coffee.png") as photo:
        expected = model.forward_features(timm.data.create_transform(**settings)(photo)[None])[0].flatten(1).T.numpy()
    grid = read_features(FeatureStore(replace(tiny, decoder="attention")).add(photos / "coffee.png"))
    assert isinstance(grid, np.memmap)
    np.testing.assert_allclose(grid, expected, rtol=2e-3, atol=1e-4)

    monkeypatch.delattr("seesay.training.lstm.encoders.Encoder")
    mean = read_features(FeatureStore(tiny).add(photos / "coffee.png"))
    np.testing.assert_allclose(mean[0], expected.mean(axis=0), rtol=2e-3, atol=1e-4)


@pytest.mark.parametrize(
    ("architecture", "side", "shape"),
    [
        (Path(RECIPES["attention"].encoder).stem, 64, (4, 2048)),
        ("test_vit", 160, (100, 64)),
        ("test_mambaout", 160, (25, 64)),
    ],
)
def test_resnet152_and_other_layouts_give_a_grid(untrained, architecture, side, shape):
    from seesay.training.lstm.encoders import Grid, find_encoder

    with torch.no_grad():
        assert Grid(find_encoder(untrained(architecture)))(torch.zeros(side, side, 3)).shape == shape


def test_an_encoder_that_cannot_be_had_is_an_error(untrained, monkeypatch):
    from seesay.training.lstm.encoders import FeatureStore, find_encoder

    def refuse(*_, **__):
        raise OSError("refused")

    monkeypatch.setattr("huggingface_hub.hf_hub_download", refuse)
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *_, **__: None)
    with pytest.raises(SetupError, match=r"timm/resnet152.a1_in1k: could not download.*--encoder"):
        FeatureStore(RECIPES["attention"])
    assert find_encoder("resnet50").name == "timm/resnet50.a1_in1k"
    for name in ("resnet51", "resnet50.wrong"):
        with pytest.raises(UsageError, match="timm has no weights"):
            find_encoder(name)


def test_faster_rcnn_loads_from_pytorchs_cache_and_gives_boxes_on_the_full_picture(labels, tmp_path, monkeypatch):
    from torchvision import models

    def refuse(*_, **__):
        raise OSError("refused")

    name = "fasterrcnn_mobilenet_v3_large_320_fpn"
    monkeypatch.setenv("TORCH_HOME", str(tmp_path))
    monkeypatch.setattr("torch.hub.download_url_to_file", refuse)
    with pytest.raises(SetupError, match="fasterrcnn_resnet50_fpn: could not get its weights"):
        load_detector("fasterrcnn_resnet50_fpn", "cpu")
    with pytest.raises(UsageError, match="not one of torchvision's"):
        load_detector("fasterrcnn_other", "cpu")
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    with pytest.raises(SetupError, match="finds no CUDA"):
        load_detector(name, "cuda")

    torch.manual_seed(0)
    weights = models.get_model(name, weights=None, weights_backbone=None).state_dict()
    weights["roi_heads.box_predictor.cls_score.bias"][17] = 9  # COCO's number for a cat.
    torch.save(weights, tmp_path / "hub/checkpoints" / Path(models.get_model_weights(name).DEFAULT.url).name)
    detector, _ = load_detector(name, "cpu")
    assert detector.labels == labels
    found = detector.detect(Image.new("RGB", (160, 80), "grey"), (1600, 800))
    assert {one.label for one in found} == {"cat"}
    assert np.max([one.box for one in found], axis=0)[2:].tolist() == pytest.approx([1600, 800], rel=0.1)
