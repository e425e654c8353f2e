"""Our graphs against the reference implementation, on the real weights."""

import numpy as np
import pytest
from PIL import Image

from seesay import hub
from seesay.models.detr import Detr
from seesay.models.smolvlm import SmolVlm

torch = pytest.importorskip("torch", reason="needs the reference and train extras")
transformers = pytest.importorskip("transformers", reason="needs the reference and train extras")
pytest.importorskip("timm", reason="needs the reference and train extras")


def test_float32_gives_transformers_logits_on_branching_beams(photos):
    source = hub.find_source(hub.CAPTIONER)
    image = Image.open(photos / "astronaut.png").convert("RGB")
    processor = transformers.AutoProcessor.from_pretrained(source.name, revision=source.revision)
    theirs = transformers.AutoModelForImageTextToText.from_pretrained(
        source.name, revision=source.revision, dtype=torch.float32
    )
    question = [{"role": "user", "content": [{"type": "image"}, {"type": "text", "text": "A short image caption:"}]}]
    prompt = processor.apply_chat_template(question, add_generation_prompt=True) + " A"
    inputs = processor(
        text=prompt, images=[image], do_image_splitting=False, size={"longest_edge": 512}, return_tensors="pt"
    )

    def expected(tokens):
        ids = torch.cat([inputs["input_ids"], torch.tensor([tokens])], dim=1)
        with torch.no_grad():
            logits = theirs(input_ids=ids, pixel_values=inputs["pixel_values"]).logits
        return logits[0, -1 - len(tokens) :].log_softmax(-1).numpy()

    ours = SmolVlm(source, None, int8=False)
    state, first = ours.start(image, ())
    second = ours.step(state, [555, 4166], [0, 0])
    third = ours.step(state, [281, 314, 351], [1, 0, 1])
    np.testing.assert_allclose([first[0], second[1], third[2]], expected([4166, 351]), atol=5e-3)
    np.testing.assert_allclose([first[0], second[0], third[1]], expected([555, 314]), atol=5e-3)


def test_float32_gives_transformers_detections(photos):
    source = hub.find_source(hub.DETECTOR)
    image = Image.open(photos / "coffee.png").convert("RGB").resize((640, 480))
    processor = transformers.AutoImageProcessor.from_pretrained(source.name, revision=source.revision)
    theirs = transformers.DetrForObjectDetection.from_pretrained(source.name, revision=source.revision)
    with torch.no_grad():
        outputs = theirs(**processor(image, do_resize=False, return_tensors="pt"))
    (expected,) = processor.post_process_object_detection(outputs, 0.5, [(480, 640)])
    order = expected["scores"].argsort(descending=True)

    found = Detr(source).detect(image, image.size)
    assert [seen.label for seen in found] == [theirs.config.id2label[int(n)] for n in expected["labels"][order]]
    assert "cup" in [seen.label for seen in found]
    np.testing.assert_allclose([seen.confidence for seen in found], expected["scores"][order], atol=1e-3)
    np.testing.assert_allclose(
        [seen.box for seen in found], expected["boxes"][order].numpy().clip(0, [640, 480] * 2), atol=0.6
    )
