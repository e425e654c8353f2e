"""Pictures with nothing to make out, and the photos that come nearest to them."""

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageOps

from not_photos.parts import SIZES, colour, grainy, lighting


def one_colour(chance, _photo):
    fill = chance.choice(["black", "white", "gray", colour(chance), colour(chance)])
    return grainy(chance, Image.new("RGB", chance.choice([*SIZES, (1, 1), (16, 900)]), fill), chance.choice([0, 0, 2]))


def gradient(chance, _photo):
    ramp = chance.choice([Image.linear_gradient("L"), Image.radial_gradient("L")]).rotate(chance.choice([0, 90]))
    return ImageOps.colorize(
        ramp.resize(chance.choice(SIZES), Image.Resampling.BILINEAR), colour(chance), colour(chance)
    )


def covered_lens(chance, _photo):
    """By a cap, or by a finger with light shining through."""
    glow = chance.choice([colour(chance, 2, 16), (chance.randint(60, 240), chance.randint(10, 60), 15)])
    return grainy(chance, lighting(chance, chance.choice(SIZES), 0.7) * glow, chance.uniform(1, 7))


def bare_wall(chance, _photo):
    return grainy(chance, lighting(chance, chance.choice(SIZES), 0.25) * colour(chance, 190, 240), chance.uniform(1, 4))


def static(chance, _photo):
    size, grain = chance.choice(SIZES), chance.choice([1, 1, 2, 3])
    grey = Image.new("RGB", (size[0] // grain, size[1] // grain), (chance.randint(70, 170),) * 3)
    return grainy(chance, grey, chance.uniform(25, 120)).resize(size, chance.choice([0, 2]))


def out_of_focus(chance, photo):
    blurred = photo.filter(ImageFilter.GaussianBlur(max(photo.size) * chance.uniform(0.015, 0.06)))
    return grainy(chance, ImageOps.scale(blurred, chance.uniform(0.6, 2)), chance.choice([0, 1, 3]))


def shaken(chance, photo):
    length = int(max(photo.size) * chance.uniform(0.12, 0.25))
    path = Image.new("F", (length, length))
    ImageDraw.Draw(path).line((0, length // 2, length, length // 2), 1, width=2)
    kernel = np.asarray(path.rotate(chance.uniform(0, 180), Image.Resampling.BILINEAR))
    return grainy(chance, cv2.filter2D(np.asarray(photo), -1, kernel / kernel.sum()), chance.choice([0, 2]))


def too_dark(chance, photo):
    return grainy(chance, np.asarray(photo) * chance.uniform(0.015, 0.06), chance.uniform(1, 8))


def night(chance, photo):
    return grainy(chance, (np.asarray(photo) / 255) ** chance.uniform(2, 3) * chance.uniform(70, 160), 2)


def fog(chance, photo):
    contrast = chance.uniform(0.12, 0.3)
    return grainy(chance, np.asarray(photo.filter(ImageFilter.GaussianBlur(1))) * contrast + 205 * (1 - contrast), 1)


def speck_in_the_sky(chance, photo):
    blue = chance.choice([(120, 170, 235), (205, 210, 215)])
    sky = grainy(chance, lighting(chance, (800, 600), 0.15) * blue, chance.uniform(0.5, 2))
    span = chance.randint(30, 90)
    wings = Image.new("L", (100, 50))
    ImageDraw.Draw(wings).polygon([(0, 5), (35, 10), (50, 25), (65, 8), (99, 0), (70, 22), (52, 48), (30, 24)], 255)
    feathers = photo.resize((span, span // 2)).point(lambda level: level // 3)
    sky.paste(feathers, (chance.randint(50, 650), chance.randint(50, 500)), wings.resize(feathers.size))
    return sky


def _oval(size, share, softness):
    mask = Image.new("L", size)
    ImageDraw.Draw(mask).ellipse([side * (1 + sign * share) / 2 for sign in (-1, 1) for side in size], 255)
    return mask.filter(ImageFilter.GaussianBlur(softness))


def shallow_focus(chance, photo):
    behind = photo.filter(ImageFilter.GaussianBlur(chance.uniform(8, 20)))
    return Image.composite(photo, behind, _oval(photo.size, chance.uniform(0.3, 0.5), 6))


def product_on_white(chance, photo):
    mask = _oval(photo.size, chance.uniform(0.35, 0.8), 1)
    return Image.composite(photo, Image.new("RGB", photo.size, "white"), mask)


def black_and_white(chance, photo):
    grey = ImageOps.autocontrast(photo.convert("L"), cutoff=chance.uniform(1, 15))
    return ImageOps.expand(grey, chance.choice([0, 30, 80]), chance.choice([0, 255]))
