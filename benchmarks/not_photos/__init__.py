"""A seeded generator of pictures that a captioner invents things about, and of photos that resemble them."""

import io
import random
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from not_photos import browser, camera, graphics, writing

# The right kind, the maker, and how many to make.
FAMILIES = [
    ("blank", camera.one_colour, 14),
    ("blank", camera.gradient, 12),
    ("blank", camera.covered_lens, 16),
    ("blank", camera.bare_wall, 8),
    ("unclear", camera.static, 16),
    ("unclear", camera.out_of_focus, 24),
    ("unclear", camera.shaken, 16),
    ("unclear", camera.too_dark, 16),
    ("text", writing.button, 24),
    ("text", writing.logo, 16),
    ("text", writing.document, 14),
    ("text", writing.two_columns, 6),
    ("text", writing.receipt, 8),
    ("text", writing.photographed_page, 14),
    ("text", writing.photographed_label, 12),
    ("text", writing.other_script, 24),
    ("text", browser.web_page, 14),
    ("text", browser.phone_screen, 8),
    ("graphic", graphics.chart, 24),
    ("graphic", graphics.diagram, 10),
    ("graphic", graphics.icon, 24),
    ("photo", camera.night, 10),
    ("photo", camera.fog, 10),
    ("photo", camera.speck_in_the_sky, 10),
    ("photo", camera.shallow_focus, 10),
    ("photo", camera.product_on_white, 10),
    ("photo", camera.black_and_white, 10),
    ("photo", writing.photo_with_sign, 10),
]


@dataclass(frozen=True)
class Sample:
    name: str
    family: str
    kind: str
    file: bytes
    text: str | None
    """All its writing in reading order, where that is known. Empty for a script that cannot be read."""


def generate(seed: int, photos: list[Path]) -> Iterator[Sample]:
    """Each maker takes a random source and a photo to use, and gives a picture, or a picture and its writing."""
    for kind, make, count in FAMILIES:
        for number in range(count):
            name = f"{make.__name__}-{number}"
            chance = random.Random(f"{seed} {name}")
            made = make(chance, Image.open(chance.choice(photos)).convert("RGB"))
            image, text = made if isinstance(made, tuple) else (made, None)
            file = io.BytesIO()
            if image.mode == "RGBA" or chance.random() < 0.5:
                image.save(file, "PNG", compress_level=1)
            else:
                image.save(file, "JPEG", quality=chance.randint(60, 95))
            yield Sample(name, make.__name__, kind, file.getvalue(), text)
