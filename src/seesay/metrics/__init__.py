"""Caption metrics: BLEU, METEOR, ROUGE-L, CIDEr-D and CHAIR, for each picture and for the corpus."""

from seesay.metrics.evaluator import Evaluator
from seesay.metrics.resampling import intervals, paired_test
from seesay.metrics.scores import Scores
from seesay.metrics.tokenizer import tokenize

__all__ = ["Evaluator", "Scores", "intervals", "paired_test", "tokenize"]
