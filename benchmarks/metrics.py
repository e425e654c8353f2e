"""Time BLEU, ROUGE-L and CIDEr-D, tokenizing included, in Seesay and in pycocoevalcap (which needs Java).

    python benchmarks/metrics.py DATASET... [--pictures 1000 40000] [--repeats 3]

Each picture's first caption is scored against its others. Each run is a fresh process, timed from start to exit.
"""

import argparse
import json
import os
import platform
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from itertools import count, islice
from pathlib import Path

METRICS = ("bleu1", "bleu2", "bleu3", "bleu4", "rouge_l", "cider")


def with_seesay(pictures):
    from seesay.metrics import Evaluator

    scores = Evaluator([captions[1:] for captions in pictures]).score([captions[0] for captions in pictures]).corpus()
    return [scores[metric] / 100 for metric in METRICS]


def with_pycocoevalcap(pictures):
    from pycocoevalcap.bleu.bleu import Bleu
    from pycocoevalcap.cider.cider import Cider
    from pycocoevalcap.rouge.rouge import Rouge
    from pycocoevalcap.tokenizer.ptbtokenizer import PTBTokenizer

    # One call, so that Java starts once; its own evaluation script starts it twice.
    tokens = PTBTokenizer().tokenize({at: [{"caption": text} for text in texts] for at, texts in enumerate(pictures)})
    pair = {at: texts[1:] for at, texts in tokens.items()}, {at: texts[:1] for at, texts in tokens.items()}
    return [
        *Bleu().compute_score(*pair, verbose=0)[0],
        Rouge().compute_score(*pair)[0],
        Cider().compute_score(*pair)[0],
    ]


SCORERS = {"pycocoevalcap": with_pycocoevalcap, "seesay": with_seesay}


def endless(pictures):
    """The pictures over and over, with all but the 100 commonest words respelled on each later round.

    Plain repeats would keep the tables of words and n-grams small, which flatters any cache.
    """
    words = Counter(word for captions in pictures for text in captions for word in text.lower().split())
    common = {word for word, _ in words.most_common(100)}
    yield from pictures
    for round_number in count(1):

        def respell(word, ending="q" * round_number):
            return word[0] if word[0].lower() in common else word[0] + ending

        yield from ([re.sub(r"[A-Za-z]{4,}", respell, text) for text in captions] for captions in pictures)


def timed(scorer, corpus):
    """Wall seconds, CPU seconds with Java's included (0 on Windows, which does not count children), and scores."""
    before, start = os.times(), time.perf_counter()
    done = subprocess.run([sys.executable, __file__, "--run", scorer, corpus], capture_output=True, text=True)
    wall, after = time.perf_counter() - start, os.times()
    if done.returncode:
        sys.exit(done.stderr)
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return wall, cpu, json.loads(done.stdout)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("datasets", nargs="+", type=Path)
    parser.add_argument("--pictures", nargs="+", type=int, default=[1000, 40_000])
    parser.add_argument("--repeats", type=int, default=3, help="the fastest run of each is shown")
    parser.add_argument("--run", choices=SCORERS, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.run:
        print(json.dumps(SCORERS[arguments.run](json.loads(arguments.datasets[0].read_bytes()))))
        return

    from seesay.datasets import read_dataset

    real = [found.captions for path in arguments.datasets for found in read_dataset(path) if len(found.captions) > 1]
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}; {len(real):,} pictures\n")
    print("| Pictures | pycocoevalcap, s (CPU) | Seesay, s (CPU) | Times as fast (CPU) | Largest gap in a score |")
    print("| --- | --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        corpus = Path(folder, "corpus.json")
        for size in arguments.pictures:
            corpus.write_text(json.dumps(list(islice(endless(real), size))), encoding="utf-8")
            runs = [[timed(scorer, corpus) for scorer in SCORERS] for _ in range(arguments.repeats)]
            (their_wall, their_cpu, theirs), (wall, cpu, ours) = map(min, zip(*runs, strict=True))
            gap = max(abs(one - other) for one, other in zip(ours, theirs, strict=True))
            print(
                f"| {size:,} | {their_wall:.2f} ({their_cpu:.2f}) | {wall:.2f} ({cpu:.2f}) "
                f"| {their_wall / wall:.1f} ({their_cpu / cpu if cpu else 0:.1f}) | {gap:.0e} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
