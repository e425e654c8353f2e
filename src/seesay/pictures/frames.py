"""From decoded pixels of any kind to upright 8-bit RGB, a strip at a time so that a huge picture is never copied."""

import io
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageCms, ImageFilter, ImageOps

Size = tuple[int, int]

MAX_PIXELS = 250_000_000
MAX_SIDE = 200_000
_THINNEST = 64
_STRIP_PIXELS = 2_000_000
_SIDEWAYS = (5, 6, 7, 8)


class Refused(Exception):
    """Its message is the cause, in a user's words."""


@dataclass(frozen=True)
class Frame:
    """Decoded pixels, before they are turned upright."""

    size: Size
    full_size: Size
    """Larger than `size` where the decoder has left detail out."""
    rows: Callable[[int, int], Image.Image]
    """A copy of the rows from one number up to another, as RGB, RGBA or CMYK."""
    orientation: int = 1
    profile: bytes | None = None
    owner: object = None
    """Kept alive because it frees the pixels when it goes."""

    @property
    def upright_size(self) -> Size:
        return self.full_size[::-1] if self.orientation in _SIDEWAYS else self.full_size


def check_size(size: Size) -> None:
    width, height = size
    if width * height == 0:
        raise Refused("it has no pixels")
    if width * height > MAX_PIXELS:
        raise Refused(f"{width} x {height} pixels is more than the limit of {MAX_PIXELS // 10**6} megapixels")
    if max(size) > MAX_SIDE:
        raise Refused(f"{width} x {height} pixels is longer than the limit of {MAX_SIDE:,} pixels a side")


def fitted(size: Size, longest_side: int | None) -> Size:
    """`size` brought down to `longest_side`, except that a thin picture keeps some thickness."""
    if longest_side is None:
        return size
    thick_enough = min(_THINNEST, longest_side) * max(size) / min(size)
    return resized(size, min(max(size), max(longest_side, thick_enough)))


def resized(size: Size, longest_side: float) -> Size:
    """`size` brought down or up to `longest_side`. Pillow's own helpers leave a thin picture no pixels."""
    scale = longest_side / max(size)
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def image_frame(image: Image.Image) -> Frame:
    check_size(image.size)
    image.load()  # Pillow turns a TIFF as it loads it, and then drops the tag.
    orientation = 1
    with suppress(Exception):  # Damaged EXIF is no reason to refuse sound pixels.
        orientation = int(image.getexif().get(ExifTags.Base.Orientation, 1))

    def rows(top: int, bottom: int) -> Image.Image:
        return image.crop((0, top, image.width, bottom))

    if image.mode.startswith(("I", "F")):
        return Frame(image.size, image.size, _scaled_rows(image.size, rows), orientation)
    mode = "CMYK" if image.mode == "CMYK" else "RGBA" if image.has_transparency_data else "RGB"
    profile = image.info.get("icc_profile")
    return Frame(image.size, image.size, lambda top, bottom: rows(top, bottom).convert(mode), orientation, profile)


def array_frame(array: NDArray[Any]) -> Frame:
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[:, :, 0]
    if not (array.ndim == 2 or (array.ndim == 3 and 2 <= array.shape[2] <= 4)) or array.dtype.kind not in "buif":
        raise Refused(f"an array must hold numbers as height x width x 1 to 4, not {array.dtype} as {array.shape}")
    size = array.shape[1], array.shape[0]
    check_size(size)
    return Frame(size, size, _scaled_rows(size, lambda top, bottom: array[top:bottom]))


def upright_rgb(frame: Frame, longest_side: int | None) -> Image.Image:
    size = fitted(frame.full_size, longest_side)
    factor = max(1, frame.size[0] // (2 * size[0]))  # Averaging blocks is quick; the last step gets a better filter.
    image = Image.new(frame.rows(0, 1).mode, (-(-frame.size[0] // factor), -(-frame.size[1] // factor)))
    for top, bottom in _strips(frame.size, factor):
        image.paste(frame.rows(top, bottom).reduce(factor), (0, top // factor))
    if image.size != size:
        image = image.resize(size, Image.Resampling.BICUBIC, (0, 0, frame.size[0] / factor, frame.size[1] / factor))
    if image.mode == "CMYK":
        image = _from_inks(image, frame.profile)
    elif image.mode == "RGBA":
        image = Image.alpha_composite(Image.new("RGBA", size, _background_for(image)), image).convert("RGB")
    image.getexif()[ExifTags.Base.Orientation] = frame.orientation
    ImageOps.exif_transpose(image, in_place=True)
    return image


def _strips(size: Size, multiple: int = 1) -> list[tuple[int, int]]:
    step = max(1, _STRIP_PIXELS // (size[0] * multiple)) * multiple
    return [(top, min(top + step, size[1])) for top in range(0, size[1], step)]


def _scaled_rows(size: Size, rows: Callable[[int, int], Any]) -> Callable[[int, int], Image.Image]:
    """Rows of 8-bit pixels from rows of any numbers."""
    dtype = np.asarray(rows(0, 1)).dtype

    def numbers(top: int, bottom: int) -> NDArray[np.float32]:
        with np.errstate(over="ignore"):
            return np.nan_to_num(np.asarray(rows(top, bottom)).astype(np.float32), posinf=0, neginf=0)

    black, white = 0.0, 255.0
    if dtype != np.uint8:
        ends = [(strip.min(), strip.max()) for strip in (numbers(*span) for span in _strips(size))]
        black, white = _black_and_white(float(np.min(ends)), float(np.max(ends)), whole_numbers=dtype.kind in "ui")

    def scaled(top: int, bottom: int) -> Image.Image:
        if dtype == np.uint8:
            image = Image.fromarray(rows(top, bottom))
        else:
            levels = numbers(top, bottom) * (255 / (white - black)) - black * 255 / (white - black)
            image = Image.fromarray(levels.clip(0, 255).round().astype(np.uint8))
        return image.convert("RGBA" if image.has_transparency_data else "RGB")

    return scaled


def _black_and_white(low: float, high: float, whole_numbers: bool) -> tuple[float, float]:
    """The smallest usual range that holds the values: cameras and scanners keep 10 or 12 bits in 16."""
    for white in (255, 1023, 4095, 65535) if whole_numbers else (1, 255, 65535):
        overshoot = 0 if whole_numbers else white / 4  # Resampling in floats leaves some.
        if -overshoot <= low and high <= white + overshoot:
            return 0, white
        if high <= white:
            break
    return (low, high) if low < high else (0, 1)


def _from_inks(image: Image.Image, profile: bytes | None) -> Image.Image:
    if profile:
        with suppress(ImageCms.PyCMSError, OSError):  # A damaged profile leaves the plain conversion.
            inks = ImageCms.ImageCmsProfile(io.BytesIO(profile))
            image = ImageCms.profileToProfile(image, inks, ImageCms.createProfile("sRGB"), outputMode="RGB") or image
    return image.convert("RGB")


def _background_for(image: Image.Image) -> str:
    """White, black or grey: the first that the outline of the content shows against."""
    small = image.reduce(max(1, max(image.size) // 256))
    alpha = small.getchannel("A")
    outline = np.asarray(alpha, np.float64) * (256.0 - np.asarray(alpha.filter(ImageFilter.MinFilter(3))))
    lightness = np.asarray(small.convert("L"))
    tolerated = 0.15 * outline.sum()
    if outline[lightness > 200].sum() <= tolerated:
        return "white"
    return "black" if outline[lightness < 55].sum() <= tolerated else "gray"
