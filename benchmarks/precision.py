"""What the input size and int8 save, and what they change, on training photos with the model as published."""

import time
from statistics import fmean, median

import coco
import numpy as np
from tokenizers import Tokenizer

from seesay import hub
from seesay.datasets import read_dataset
from seesay.models.smolvlm import LanguageModel, VisionTower
from seesay.pictures import read_picture
from seesay.triage import SIDE

SETTINGS = [(512, False), (512, True), (384, False), (384, True)]


def loss(model, features, sentences):
    """Mean negative log probability of the sentences' tokens, all fed as one batch."""
    state, log_probabilities = model.prefill(features, ())
    rows, losses = [(0, tokens) for tokens in sentences], []
    while True:
        losses += [-log_probabilities[row, tokens[0]] for row, tokens in rows]
        if not (rows := [(row, tokens) for row, tokens in rows if len(tokens) > 1]):
            return fmean(losses)
        log_probabilities = model.step(state, [tokens[0] for _, tokens in rows], [row for row, _ in rows])
        rows = [(row, tokens[1:]) for row, (_, tokens) in enumerate(rows)]


def main():
    parser = coco.parser(__doc__)
    parser.add_argument("--photos", type=int, default=20)
    arguments = parser.parse_args()
    source = hub.find_source(hub.CAPTIONER)
    tokenizer = Tokenizer.from_file(str(source.file("tokenizer.json")))
    photos = []
    for picture in read_dataset(arguments.data / "coco/captions_train.json")[::50]:
        # The published model's answer is begun with "A".
        rests = [caption.strip()[1:] for caption in picture.captions if caption.lower().startswith("a ")]
        if rests and len(photos) < arguments.photos:
            sentences = [tokenizer.encode(rest, add_special_tokens=False).ids for rest in rests]
            photos.append((read_picture(picture.path, SIDE).image, sentences))

    print("| Input | Precision | Vision tower, s | Cosine to float32 | Loss on the references | Standard error |")
    print("| --- | --- | --- | --- | --- | --- |")
    exact, first_losses = {}, None
    for side, int8 in SETTINGS:
        tower, model = VisionTower(source, side, int8), LanguageModel(source, None, int8)
        times, units, losses = [], [], []
        for image, sentences in photos:
            began = time.perf_counter()
            features = tower(image)
            times.append(time.perf_counter() - began)
            units.append(features / np.linalg.norm(features, axis=1, keepdims=True))
            losses.append(loss(model, features, sentences))
        first_losses = first_losses or losses
        cosine = np.mean(np.sum(np.multiply(units, exact.setdefault(side, units)), axis=-1))
        error = np.std(np.subtract(losses, first_losses), ddof=1) / len(losses) ** 0.5
        cells = f"{median(times):.2f} | {cosine:.3f} | {fmean(losses):.3f} | {error:.3f}"
        print(f"| {side} px | {'int8' if int8 else 'float32'} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
