"""Colours, fonts, words and grain, shared by the makers."""

import numpy as np
from matplotlib import font_manager
from PIL import Image, ImageFont

SIZES = [(224, 224), (320, 240), (480, 640), (640, 480), (800, 600), (1024, 768), (1280, 720), (720, 1280)]
FONTS = [
    *("DejaVu Sans", "DejaVu Serif", "DejaVu Sans Mono", "Liberation Sans", "Liberation Serif", "Liberation Mono"),
    *("Noto Sans", "Noto Serif"),
]
THEMES = [
    *[("#ffffff", "#111111")] * 3,
    *[("#f6f1e4", "#3b3024"), ("#eef2f7", "#1a3f8f"), ("#ffffff", "#666666"), ("#ffe14d", "#000000")],
    *[("#121212", "#e6e6e6"), ("#1e2433", "#b8c4dd"), ("#000000", "#3cf060"), ("#1558c0", "#ffffff")],
]
_WHO = "The council,Our team,Your landlord,The library,Each member,A courier,The clinic,Dr. Quill,This office"
_DOES = "will review,has approved,must return,cannot accept,quickly signed,is preparing,may cancel,just received"
_WHAT = "the annual budget,your request,both invoices,a new timetable,the tax form,every order,six parcels,the quiz"
_WHEN = "on Tuesday.,before 9:30 am.,by 14 March.,for $48.50.,within 28 days.,next week!,in room 207.,(see page 6)."
PHRASES = [
    *("Download now", "Sign in", "Add to basket", "Next", "Cancel", "Learn more", "Save changes", "SUBSCRIBE", "OK"),
    *("Harbour Books", "Northwind", "Fresh & Local", "EXIT", "Settings", "Privacy policy", "Maple Street", "SALE 50%"),
]


def sentence(chance):
    return " ".join(chance.choice(part.split(",")) for part in (_WHO, _DOES, _WHAT, _WHEN))


def prose(chance, sentences):
    return " ".join(sentence(chance) for _ in range(sentences))


def font(chance, size, family=None):
    wanted = font_manager.FontProperties([family or chance.choice(FONTS)], weight=chance.choice([400, 400, 700]))
    return ImageFont.truetype(font_manager.findfont(wanted, fallback_to_default=False), size)


def colour(chance, low=0, high=255):
    return tuple(chance.randint(low, high) for _ in range(3))


def normal(chance, shape):
    return np.random.default_rng(chance.getrandbits(32)).standard_normal(shape, np.float32)


def grainy(chance, pixels, strength):
    pixels = np.asarray(pixels, np.float32)
    grain = normal(chance, (*pixels.shape[:2], chance.choice([1, 3])))
    return Image.fromarray((pixels + strength * grain).clip(0, 255).round().astype(np.uint8))


def lighting(chance, size, depth):
    """Uneven light: a smooth factor for each pixel, from 1 - depth to 1."""
    corners = np.array([[1 - depth * chance.random() for _ in range(3)] for _ in range(3)], np.float32)
    return np.asarray(Image.fromarray(corners).resize(size, Image.Resampling.BICUBIC))[..., None]
