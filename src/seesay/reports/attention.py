"""A drawing of where an attention model looks for each word."""

import math
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from seesay.decoding import search
from seesay.errors import PictureError, UsageError
from seesay.models.lstm import Lstm
from seesay.models.lstm.cleaning import words_of
from seesay.pictures import PictureSource, read_picture
from seesay.pictures.frames import resized
from seesay.triage import SIDE
from seesay.types import Floats

_PANEL, _LABEL, _GAP, _COLUMNS = 224, 28, 6, 5
_BEAMS = (3,)
_MOST_WORDS = 100
_DIMMEST = 0.15


def draw_attention(model: Lstm, source: PictureSource, caption: str | None = None) -> tuple[str, Image.Image]:
    """The caption, by default the model's likeliest, and a panel for each word, bright where the model looked."""
    picture = read_picture(source, SIDE)
    if caption is None:
        drafts = search(model, model.start(picture.image), _BEAMS)
        if not drafts:
            raise PictureError(picture.name, "the model writes no whole sentence for it")
        caption = drafts[0].text
    if not 0 < len(words := words_of(caption)) <= _MOST_WORDS:
        raise UsageError(f"The caption must have from 1 to {_MOST_WORDS} words.")
    return caption, sheet(picture.image, words, model.attention(model.start(picture.image), words))


def sheet(image: Image.Image, words: Sequence[str], attention: Floats) -> Image.Image:
    """`attention` is [words, cells], for a square grid that spans the picture."""
    side = math.isqrt(attention.shape[1])
    if side**2 != attention.shape[1]:
        raise UsageError(f"This model's encoder gives {attention.shape[1]} cells, which make no square grid.")
    small = image.resize(resized(image.size, _PANEL))
    panels = [("", small)]
    for word, weights in zip(words, attention, strict=True):
        light = _DIMMEST + (1 - _DIMMEST) * weights.reshape(side, side) / weights.max()
        mask = Image.fromarray(np.rint(255 * light).astype(np.uint8)).resize(small.size, Image.Resampling.BICUBIC)
        panels.append((word, Image.composite(small, Image.new("RGB", small.size), mask)))

    width, height = _PANEL + _GAP, small.height + _LABEL + _GAP
    page = Image.new("RGB", (width * min(len(panels), _COLUMNS), height * math.ceil(len(panels) / _COLUMNS)), "white")
    pen, font = ImageDraw.Draw(page), ImageFont.load_default(_LABEL * 2 // 3)
    for number, (word, panel) in enumerate(panels):
        left, top = number % _COLUMNS * width, number // _COLUMNS * height
        pen.text((left + _GAP, top + _GAP // 2), word, "black", font)
        page.paste(panel, (left, top + _LABEL))
    return page
