"""Readers of captioned datasets, of a captioner's results, and of the objects truly in each picture."""

from seesay.datasets.matching import Matched, match_results
from seesay.datasets.objects import Objects, read_objects, read_synonyms
from seesay.datasets.reading import read_dataset
from seesay.datasets.records import CaptionedPicture, Result
from seesay.datasets.results import read_results

__all__ = [
    "CaptionedPicture",
    "Matched",
    "Objects",
    "Result",
    "match_results",
    "read_dataset",
    "read_objects",
    "read_results",
    "read_synonyms",
]
