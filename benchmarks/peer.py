"""The fastest peer: the same model on transformers, one tile, greedy, unchecked. Run alone, it captions files."""

import sys

import torch
from PIL import Image
from transformers import AutoModelForImageTextToText, AutoProcessor

from seesay import hub

NEW_TOKENS = 12


def load(precision):
    """A function from a batch of paths to their captions."""
    source, dtype = hub.find_source(hub.CAPTIONER), getattr(torch, precision)
    processor = AutoProcessor.from_pretrained(source.name, revision=source.revision)
    model = AutoModelForImageTextToText.from_pretrained(source.name, revision=source.revision, dtype=dtype)
    question = [{"role": "user", "content": [{"type": "image"}, {"type": "text", "text": "A short image caption:"}]}]
    prompt = processor.apply_chat_template(question, add_generation_prompt=True) + " A"
    one_tile = {"do_image_splitting": False, "size": {"longest_edge": 512}}

    @torch.inference_mode()
    def caption(paths):
        images = [[Image.open(path).convert("RGB")] for path in paths]
        inputs = processor(text=[prompt] * len(paths), images=images, return_tensors="pt", **one_tile)
        tokens = model.generate(**inputs.to(dtype), max_new_tokens=NEW_TOKENS, do_sample=False)
        return processor.batch_decode(tokens[:, inputs["input_ids"].shape[1] :], skip_special_tokens=True)

    return caption


if __name__ == "__main__":
    print(*load(sys.argv[1])(sys.argv[2:]), sep="\n")
