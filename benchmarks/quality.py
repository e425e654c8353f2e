"""What each part of Seesay is worth: a Markdown table with 95% intervals."""

import coco

from seesay import Options, hub
from seesay.choosing import Chooser
from seesay.decoding import search
from seesay.metrics import intervals
from seesay.models.detr import Detr
from seesay.models.loading import find_captioner, load_vectors
from seesay.models.smolvlm import LanguageModel
from seesay.progress import progress

METRICS = {"cider": "CIDEr-D", "chair_s": "CHAIRs", "recall": "Recall", "bleu4": "BLEU-4", "length": "Words"}
# A row's name, its model, whether the prompt lists the detected labels, and its rule.
ROWS = [
    ("As published, the likeliest candidate", hub.CAPTIONER, False, "likelihood"),
    ("With the adapter, told no labels", None, False, "likelihood"),
    ("Told the detected labels", None, True, "likelihood"),
    ("Chosen by the paper's score", None, True, "paper"),
    ("**Checked (the default)**", None, True, "checked"),
]


def main():
    parser = coco.parser(__doc__)
    parser.add_argument("--split", choices=["val", "held"], default="val")
    arguments = parser.parse_args()
    photos = coco.load(arguments.data, arguments.split)
    labels, vectors = Detr(hub.find_source(hub.DETECTOR), int8=True).labels, load_vectors(None)[0]
    print(f"| System | {' | '.join(METRICS.values())} |\n|{' --- |' * (len(METRICS) + 1)}")
    searched = {}
    for name, model_name, told, select in ROWS:
        options = Options(select=select)
        chooser = Chooser(labels, vectors, options)
        key = (model_name, told, select == "checked")
        if key not in searched:
            model = LanguageModel(*find_captioner(model_name), int8=True)
            searched[key] = [
                search(model, model.prefill(features, objects if told else ()), options.beams, chooser.rule(objects))
                for features, objects in progress(photos.seen, name)
            ]
        ranked = [chooser.rank(drafts, seen[1]) for drafts, seen in zip(searched[key], photos.seen, strict=True)]
        scores = photos.evaluator.score([candidates[0].caption if candidates else None for candidates in ranked])
        figures, bounds = scores.corpus(), intervals(scores)
        cells = [f"{figures[metric]:.1f}" for metric in METRICS]
        cells[:3] = ["{:.1f} ({:.1f} to {:.1f})".format(figures[metric], *bounds[metric]) for metric in [*METRICS][:3]]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
