"""Sends a picture through the models, unless the ledger has its result."""

from seesay.errors import PictureError
from seesay.lanes import Lanes
from seesay.pictures import PASSING_CAUSES, read_picture
from seesay.types import Caption, Failure
from seesay.writers.ledger import Known, Ledger
from seesay.writers.outcomes import DONE_BEFORE, NO_CAPTION, Outcome
from seesay.writers.wording import without_writing


class Describer:
    def __init__(self, lanes: Lanes, ledger: Ledger) -> None:
        self._lanes, self._ledger = lanes, ledger
        self.expect = lanes.expect

    def recall(self, picture: str, key: bytes, stamp: str) -> Outcome | None:
        known = self._ledger.known(key, stamp)
        return known and _outcome(picture, known, None)

    def describe(self, picture: str, key: bytes, stamp: str) -> Outcome:
        """To be called in the picture's turn, once `recall` has nothing."""
        result = self._attempt(picture)
        if isinstance(result, Failure):
            lasting = "" if result.error in PASSING_CAUSES else stamp
            return _outcome(picture, self._ledger.remember(key, lasting, result.to_dict()), None)
        has_writing = result.text is not None
        result = result if self._ledger.include_text else without_writing(result)
        return _outcome(picture, self._ledger.remember(key, stamp, result.to_dict(), has_writing), result)

    def _attempt(self, picture: str) -> Caption | Failure:
        if not self._lanes.is_loaded:
            try:  # A broken link is tried in every run, and is no reason to load the models.
                read_picture(picture, 64)
            except PictureError as error:
                return Failure(error.name, error.cause)
        return self._lanes.attempt(picture)


def _outcome(picture: str, known: Known, result: Caption | None) -> Outcome:
    if known.error:
        return Outcome(picture, "failed", known.error)
    if known.kind in NO_CAPTION:
        return Outcome(picture, "skipped", known.kind, result=result)
    return Outcome(picture, "described", result=result) if result else Outcome(picture, "skipped", DONE_BEFORE)
