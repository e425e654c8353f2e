"""Settings of the whole process, which a decoder needs changed for a moment. Each is put back."""

import logging
import os
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from PIL import Image

from seesay.pictures.frames import MAX_PIXELS

_TURN = threading.RLock()
logging.getLogger("PIL").addHandler(logging.NullHandler())  # Or Python prints the faults that it also raises.


@contextmanager
def no_warnings() -> Iterator[None]:
    with _TURN, warnings.catch_warnings(action="ignore"):
        yield


@contextmanager
def no_complaints() -> Iterator[None]:
    """Also shuts off standard error, to which libtiff and LibRaw write themselves."""
    with no_warnings(), Path(os.devnull).open("wb") as nowhere:
        saved = os.dup(2)
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(saved, 2)
            os.close(saved)


@contextmanager
def our_pixel_limit() -> Iterator[None]:
    """Pillow's own refuses a phone's JPEG of 200 megapixels, and its AVIF of 48."""
    with _TURN:
        saved = Image.MAX_IMAGE_PIXELS
        Image.MAX_IMAGE_PIXELS = saved and max(saved, 2 * MAX_PIXELS)  # An AVIF gets half of it.
        try:
            yield
        finally:
            Image.MAX_IMAGE_PIXELS = saved
