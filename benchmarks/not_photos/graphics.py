"""Charts by matplotlib, diagrams and icons."""

import io

import matplotlib.style
from matplotlib.figure import Figure
from PIL import Image, ImageDraw

from not_photos.parts import THEMES, colour, font, normal

_LABELS = ["North", "South", "East", "West", "Online", "Other", "Retail"]
_SYMBOLS = "☀☁☂★☎☕☘☠☺♞♠♥♫♻⚑⚓⚙⚠⚡✂✈✉✎✔✖❄❤➜"


def chart(chance, _photo):
    style = chance.choice(["default", "default", "ggplot", "dark_background", "bmh", "fivethirtyeight", "grayscale"])
    labels = chance.sample(_LABELS, chance.randint(3, 6))
    values = [chance.uniform(5, 90) for _ in labels]
    file = io.BytesIO()
    with matplotlib.style.context(style):
        figure = Figure((chance.uniform(4, 8), chance.uniform(3, 5)), layout="tight")
        axes = figure.subplots()
        chance.choice(
            [
                lambda: axes.bar(labels, values),
                lambda: axes.barh(labels, values),
                lambda: axes.pie(values, labels=labels),
                lambda: axes.legend(axes.plot(normal(chance, (40, 3)).cumsum(0)), labels[:3]),
                lambda: axes.scatter(*normal(chance, (2, 150)), alpha=0.6),
                lambda: axes.hist(normal(chance, 500), 20),
                lambda: axes.imshow(normal(chance, (8, 12))),
            ]
        )()
        axes.set_title(chance.choice(["Sales by region", "Visits in 2024", "Share of votes", ""]))
        figure.savefig(file, dpi=chance.choice([72, 100, 130]))
    return Image.open(file).convert("RGB")


def diagram(chance, _photo):
    paper, ink = chance.choice(THEMES)
    image = Image.new("RGB", (1600, 1200), paper)
    draw, face = ImageDraw.Draw(image), font(chance, chance.randint(28, 40))
    places = chance.sample([(x, y) for x in (300, 800, 1300) for y in (200, 600, 1000)], chance.randint(3, 6))
    draw.line(places, ink, 4)
    for (x, y), word in zip(places, ["Start", "Check", "Approve", "Send", "Archive", "End"], strict=False):
        chance.choice([draw.ellipse, draw.rectangle])((x - 170, y - 90, x + 170, y + 90), paper, ink, 4)
        draw.text((x, y), word, ink, face, anchor="mm")
    return image.reduce(chance.choice([2, 3]))


def icon(chance, _photo):
    side = chance.choice([24, 32, 48, 64, 128, 256, 512])
    image = Image.new("RGBA", (1024, 1024), chance.choice([(0, 0, 0, 0), "white"]))
    draw, ink = ImageDraw.Draw(image), colour(chance, 0, 160)
    if chance.random() < 0.5:
        draw.rounded_rectangle((40, 40, 984, 984), chance.choice([120, 470]), ink)
        ink = "white"
    draw.text((512, 512), chance.choice(_SYMBOLS), ink, font(chance, 760, "DejaVu Sans"), anchor="mm")
    image = image.resize((side, side), Image.Resampling.LANCZOS)
    return image.convert("RGB") if image.getpixel((0, 0))[3] else image
