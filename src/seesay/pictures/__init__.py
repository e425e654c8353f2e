"""From a file, bytes, a PIL image or an array to an upright RGB picture."""

import base64
import errno
import io
import os
import threading
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from seesay.errors import PictureError, gist_of
from seesay.pictures.formats import decode
from seesay.pictures.frames import Frame, Refused, Size, array_frame, image_frame, resized, upright_rgb
from seesay.pictures.raw import NEEDS_EXTRA

PictureSource = str | os.PathLike[str] | bytes | Image.Image | NDArray[Any]

_LONGEST_SHOWN = 3200
_ONE_AT_A_TIME = threading.Lock()  # Decoding a huge picture takes more memory than all the models.
_NO_MEMORY = "too large for the memory that is free"
PASSING_CAUSES = frozenset({_NO_MEMORY, NEEDS_EXTRA, *(os.strerror(code).lower() for code in errno.errorcode)})
"""Causes of failure that lie with the computer, so that the same file may be read another time."""


@dataclass(frozen=True)
class Picture:
    image: Image.Image
    """Upright 8-bit RGB, perhaps smaller than `size`."""
    size: Size
    """The width and height of the upright picture at full size."""
    name: str
    source: PictureSource | None = field(default=None, repr=False, compare=False)

    def in_detail(self, longest_side: int) -> Image.Image:
        """The picture at up to `longest_side`, read again if `image` holds less than that."""
        has_enough = self.image.size == self.size or max(self.image.size) >= longest_side
        source = self.image if has_enough or self.source is None else self.source
        return read_picture(source, longest_side, self.name).image

    def jpeg(self, quality: int) -> bytes:
        """`image`, to be shown. A thin one may be longer than JPEG allows."""
        size, file = self.image.size, io.BytesIO()
        self.image.resize(resized(size, min(_LONGEST_SHOWN, max(size)))).save(file, "JPEG", quality=quality)
        return file.getvalue()

    def data_uri(self, quality: int) -> str:
        return f"data:image/jpeg;base64,{base64.b64encode(self.jpeg(quality)).decode()}"


def source_name(source: PictureSource) -> str:
    """What results and errors call `source`."""
    if isinstance(source, str | os.PathLike):
        return os.fsdecode(source)
    if isinstance(source, Image.Image):
        return "<image>"
    return "<array>" if isinstance(source, np.ndarray) else f"<{type(source).__name__}>"


def read_picture(source: PictureSource, longest_side: int | None = None, name: str | None = None) -> Picture:
    """Read `source`, no larger than `longest_side` where that is given. Every failure is a `PictureError`."""
    name = name or source_name(source)
    try:
        with _ONE_AT_A_TIME:
            frame = _first_frame(source, longest_side)
            return Picture(upright_rgb(frame, longest_side), frame.upright_size, name, source)
    except Exception as error:  # Decoders raise errors of every class on damaged input.
        raise PictureError(name, cause_of(error)) from error


def cause_of(error: Exception) -> str:
    """Why reading failed, in one line."""
    if isinstance(error, Refused):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return error.strerror.lower()
    if isinstance(error, MemoryError):
        return _NO_MEMORY
    return f"damaged or cut off ({gist_of(error)})"


def _first_frame(source: object, longest_side: int | None) -> Frame:
    if isinstance(source, str | os.PathLike | bytes):
        return decode(source, longest_side)
    if isinstance(source, Image.Image):
        return image_frame(source)
    if isinstance(source, np.ndarray):
        return array_frame(source)
    raise Refused("not a path, bytes, a PIL image or an array")
