"""Knows picture files by their first bytes, and decodes them.

Each format's own reader is called, not `Image.open`, which holds every format to Pillow's limit on pixels and hides why
a file is unreadable.
"""

import io
import os
import re
import stat
import struct
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import IO

import numpy as np
import pi_heif
from PIL import (
    AvifImagePlugin,
    BmpImagePlugin,
    GifImagePlugin,
    Image,
    ImageFile,
    JpegImagePlugin,
    PngImagePlugin,
    TiffImagePlugin,
    WebPImagePlugin,
)

from seesay.pictures import raw
from seesay.pictures.borrowing import no_complaints, no_warnings, our_pixel_limit
from seesay.pictures.frames import Frame, Refused, array_frame, check_size, fitted, image_frame

MAX_FILE_BYTES = 2 * 1000**3
TOO_LARGE = f"the file is larger than the limit of {MAX_FILE_BYTES / 1e9:.0f} GB"
SUFFIX = re.compile(rf"\.(jpe?g|jpe|jfif|mpo|a?png|webp|gif|tiff?|bmp|hei[cf]|hif|avif|{raw.KINDS})", re.IGNORECASE)

_SIGNATURES = {
    "JPEG": rb"\xff\xd8\xff",
    "PNG": rb"\x89PNG\r\n\x1a\n",
    "WebP": rb"RIFF.{4}WEBP",
    "GIF": rb"GIF8[79]a",
    "TIFF": rb"II[*+]\0|MM\0[*+]",
    "BMP": rb"BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0",  # The header's length tells it from a note on BMWs.
    "AVIF": rb".{4}ftyp(avi[fs]|m[is]f1(.{4})+avi[fs])",
    "HEIC": rb".{4}ftyp(he[iv][cxms]|m[is]f1)",
    "camera RAW": raw.SIGNATURE,
}
_ANY_SIGNATURE = re.compile(b"|".join(_SIGNATURES.values()), re.DOTALL)
_START = 48
_PILLOW_READERS: dict[str, Callable[[IO[bytes]], ImageFile.ImageFile]] = {
    "JPEG": JpegImagePlugin.JpegImageFile,
    "PNG": PngImagePlugin.PngImageFile,
    "WebP": WebPImagePlugin.WebPImageFile,
    "GIF": GifImagePlugin.GifImageFile,
    "TIFF": TiffImagePlugin.TiffImageFile,
    "BMP": BmpImagePlugin.BmpImageFile,
    "AVIF": AvifImagePlugin.AvifImageFile,
}
_WHILE_OPENING = {"JPEG": our_pixel_limit, "TIFF": no_complaints}
_WHILE_LOADING = {"AVIF": our_pixel_limit, "TIFF": no_complaints}


def format_of(file: IO[bytes]) -> str | None:
    """The name of the format that `file` begins like, if Seesay reads it."""
    start = file.read(_START)
    file.seek(0)
    return next((name for name, signature in _SIGNATURES.items() if re.match(signature, start, re.DOTALL)), None)


def begins_like_picture(path: str) -> bool:
    with open(path, "rb", buffering=0) as file:  # noqa: PTH123  (Quicker, and a folder may hold 50,000 sidecars.)
        return _ANY_SIGNATURE.match(file.read(_START)) is not None


def decode(source: str | os.PathLike[str] | bytes, longest_side: int | None) -> Frame:
    """The first frame of a file, which for a JPEG is decoded no larger than `longest_side` needs."""
    with _opened(source) as file:
        length = file.seek(0, os.SEEK_END)
        file.seek(0)
        if length == 0:
            raise Refused("the file is empty")
        name = format_of(file)
        if name is None:
            raise Refused(f"not a picture in a known format ({', '.join(_SIGNATURES)})")
        if length > MAX_FILE_BYTES:
            raise Refused(TOO_LARGE)
        try:
            if name == "camera RAW" or (name == "TIFF" and _is_raw_tiff(file, source)):
                return _decode_raw(file, longest_side)
            return _decode_heic(file, length) if name == "HEIC" else _decode_with_pillow(file, name, longest_side)
        except Image.DecompressionBombError as error:
            limit = 2 * (Image.MAX_IMAGE_PIXELS or 0) / 1e6
            raise Refused(f"larger than the limit of {limit:.0f} megapixels for {name}") from error


def _opened(source: str | os.PathLike[str] | bytes) -> IO[bytes]:
    if isinstance(source, bytes):
        return io.BytesIO(source)
    path = Path(source)
    mode = path.stat().st_mode
    if not stat.S_ISREG(mode):  # Opening a pipe would wait for a writer.
        raise Refused("a folder, not a picture" if stat.S_ISDIR(mode) else "a pipe or device, not a file")
    return path.open("rb")


def _is_raw_tiff(file: IO[bytes], source: str | os.PathLike[str] | bytes) -> bool:
    with no_warnings():
        return (not isinstance(source, bytes) and raw.is_named_raw(os.fspath(source))) or raw.has_raw_tags(file)


def _decode_raw(file: IO[bytes], longest_side: int | None) -> Frame:
    with no_complaints(), our_pixel_limit():
        preview, orientation = raw.preview_of(file)
    if isinstance(preview, bytes):
        return replace(_decode_with_pillow(io.BytesIO(preview), "JPEG", longest_side), orientation=orientation)
    return replace(array_frame(preview), orientation=orientation)


def _decode_heic(file: IO[bytes], length: int) -> Frame:
    """libheif turns the picture as its container says, and the array shares libheif's memory."""
    _check_boxes_are_whole(file, length)
    heif = pi_heif.open_heif(file)
    check_size(heif.size)
    return replace(array_frame(np.asarray(heif)), owner=heif)


def _check_boxes_are_whole(file: IO[bytes], length: int) -> None:
    """libheif leaves the missing tiles of a cut-off file empty, and says nothing."""
    start = 0
    while start + 16 <= length:
        file.seek(start)
        size, kind, long_size = struct.unpack(">I4sQ", file.read(16))
        size = long_size if size == 1 else size
        if size < 8:  # 0 means "to the end of the file".
            break
        start += size
        if start > length and kind in (b"mdat", b"meta"):
            raise EOFError(f"{start - length:,} bytes are missing")
    file.seek(0)


def _decode_with_pillow(file: IO[bytes], name: str, longest_side: int | None) -> Frame:
    with no_warnings(), _WHILE_OPENING.get(name, nullcontext)():
        image = _PILLOW_READERS[name](file)
    full_size = image.size
    check_size(full_size)
    image.draft(None, fitted(full_size, longest_side))
    with _WHILE_LOADING.get(name, nullcontext)():
        image.load()
    with no_warnings():
        return replace(image_frame(image), full_size=full_size)
