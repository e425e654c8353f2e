"""From a file, bytes, a PIL image or an array to an upright RGB picture."""

import io
import os
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray
from pi_heif import register_heif_opener
from PIL import Image, ImageOps

from seesay.errors import PictureError

PictureSource = str | os.PathLike[str] | bytes | Image.Image | NDArray[Any]
register_heif_opener()


@dataclass(frozen=True)
class Picture:
    image: Image.Image
    size: tuple[int, int]
    name: str


def source_name(source: PictureSource) -> str:
    if isinstance(source, str | os.PathLike):
        return os.fspath(source)
    return "<bytes>" if isinstance(source, bytes) else "<image>" if isinstance(source, Image.Image) else "<array>"


def read_picture(source: PictureSource, longest_side: int | None = None, name: str | None = None) -> Picture:
    name = name or source_name(source)
    try:
        if isinstance(source, str | os.PathLike | bytes):
            image = Image.open(io.BytesIO(source) if isinstance(source, bytes) else source)
        else:
            image = source if isinstance(source, Image.Image) else Image.fromarray(source)
        image = ImageOps.exif_transpose(image).convert("RGB")
    except Exception as error:
        raise PictureError(name, str(error)) from error
    size = image.size
    if longest_side:
        image.thumbnail((longest_side, longest_side))
    return Picture(image, size, name)
