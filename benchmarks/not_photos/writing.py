"""Pictures of writing, each with the words that it holds."""

import textwrap

from PIL import Image, ImageDraw, ImageFilter, ImageOps

from not_photos.parts import PHRASES, THEMES, colour, font, grainy, lighting, prose, sentence

_SCRIPTS = {
    "Noto Sans": "Вода будет отключена во вторник|Скачать сейчас|Спасибо за покупку|ОСТОРОЖНО|Настройки|НЕ КУРИТЬ",  # noqa: RUF001
    "Noto Serif": "Новости нашего города|Москва|ВНИМАНИЕ|Сохранить изменения|Ласкаво просимо|Библиотека работает",
    "Noto Sans Arabic": "سيتم قطع المياه يوم الثلاثاء|خروج|مرحبا بكم في المكتبة|شكرا لزيارتكم|تحميل الآن",
    "Noto Sans Devanagari": "मंगलवार को पानी बंद रहेगा|आपका स्वागत है|धन्यवाद|अभी डाउनलोड करें|पुस्तकालय खुला है",
    "Noto Sans Thai": "น้ำจะหยุดไหลในวันอังคาร|ทางออก|ยินดีต้อนรับ|ขอบคุณที่ใช้บริการ|ห้องสมุดเปิดแล้ว",
    "Noto Sans Hebrew": "המים ינותקו ביום שלישי|ברוכים הבאים|תודה רבה|הספרייה פתוחה|יציאה",
}


def _printed(lines, face, theme, margin, spacing=1.4):
    step = face.size * spacing
    size = int(max(map(face.getlength, lines)) + 2 * margin), int(step * len(lines) + 2 * margin)
    page = Image.new("RGB", size, theme[0])
    for row, line in enumerate(lines):
        ImageDraw.Draw(page).text((margin, margin + step * (row + 0.5)), line, theme[1], face, anchor="lm")
    return page


def button(chance, _photo):
    words, face = chance.choice(PHRASES), font(chance, chance.choice([13, 16, 20, 28, 48, 110]))
    plate = _printed([words], face, chance.choice(THEMES), chance.randint(2, face.size))
    return ImageOps.expand(plate, chance.choice([0, 0, 6, 40, 200]), chance.choice(["white", "#202124"])), words


def logo(chance, _photo):
    words, face = chance.choice(PHRASES), font(chance, chance.randint(24, 90))
    unit = face.size
    ink = chance.choice(["white", "black", colour(chance, 0, 170)])
    image = Image.new("RGBA", (int(face.getlength(words)) + 3 * unit, unit * chance.randint(2, 5)))
    draw, middle = ImageDraw.Draw(image), image.height / 2
    draw.regular_polygon((unit, middle, unit * 0.7), chance.choice([3, 5, 6]), fill=colour(chance, 40, 220))
    draw.text((2.4 * unit, middle), words, ink, face, anchor="lm")
    return image, words


def document(chance, _photo):
    lines = textwrap.wrap(prose(chance, chance.randint(1, 9)), chance.randint(30, 80))
    face = font(chance, chance.randint(12, 30))
    page = _printed(lines, face, chance.choice(THEMES), chance.randint(10, 80), chance.uniform(1.2, 1.8))
    sheet = Image.new("RGB", (page.width, max(page.height, int(page.width * chance.choice([0, 0.75, 1.4])))))
    sheet.paste(page.getpixel((0, 0)), (0, 0, *sheet.size))
    sheet.paste(page)
    return sheet, "\n".join(lines)


def two_columns(chance, _photo):
    face, theme, title = font(chance, chance.randint(14, 22)), chance.choice(THEMES), sentence(chance)
    columns = [textwrap.wrap(prose(chance, 4), 34) for _ in range(2)]
    head, left, right = (_printed(lines, face, theme, face.size) for lines in ([title], *columns))
    page = Image.new("RGB", (max(left.width + right.width, head.width), 3 * left.height), theme[0])
    page.paste(head, ((page.width - head.width) // 2, 0))
    page.paste(left, (0, head.height))
    page.paste(right, (left.width, head.height))
    return page, "\n".join([title, *columns[0], *columns[1]])


def receipt(chance, _photo):
    goods = chance.sample(["Milk", "Rye bread", "Green tea", "Soap", "Rice 2 kg", "Stamps", "Butter", "Oats"], 6)
    lines = [chance.choice(PHRASES), *(f"{name:<18}{chance.uniform(1, 40):>8.2f}" for name in [*goods, "TOTAL"])]
    return _printed(lines, font(chance, chance.randint(14, 30), "Liberation Mono"), THEMES[0], 30), "\n".join(lines)


def _photographed(chance, paper, photo, share):
    """The paper askew on a surface, in uneven light, and sometimes sideways or upside down."""
    paper = paper.convert("RGBA").rotate(chance.uniform(-9, 9), Image.Resampling.BICUBIC, expand=True)
    size = int(paper.width / share), int(max(paper.height / share, paper.width * 0.6))
    scene = photo.crop((0, 0, photo.width // 3, photo.height // 3)).resize(size, Image.Resampling.BICUBIC)
    scene.paste(paper, ((size[0] - paper.width) // 2, (size[1] - paper.height) // 2), paper)
    lit = lighting(chance, size, 0.35) * scene.filter(ImageFilter.GaussianBlur(chance.uniform(0.3, 1)))
    return grainy(chance, lit, chance.uniform(1, 5)).rotate(chance.choice([0, 0, 0, 90, 180, 270]), expand=True)


def photographed_page(chance, photo):
    lines = textwrap.wrap(prose(chance, chance.randint(4, 14)), chance.randint(35, 65))
    paper = _printed(lines, font(chance, chance.randint(16, 26)), ("#f2efe8", "#222222"), 70)
    return _photographed(chance, paper, photo, chance.uniform(0.7, 1)), "\n".join(lines)


def photographed_label(chance, photo):
    lines = [chance.choice(PHRASES), *textwrap.wrap(prose(chance, chance.randint(1, 2)), 24)]
    paper = _printed(lines, font(chance, chance.randint(24, 44)), chance.choice(THEMES[:7]), 30)
    return _photographed(chance, paper, photo, chance.uniform(0.7, 0.95)), "\n".join(lines)


def other_script(chance, _photo):
    family = chance.choice(list(_SCRIPTS))
    lines = chance.sample(_SCRIPTS[family].split("|"), chance.choice([1, 1, 3, 5]))
    return _printed(lines, font(chance, chance.randint(16, 48), family), chance.choice(THEMES), 30, 1.8), ""


def photo_with_sign(chance, photo):
    words = chance.choice(PHRASES)
    sign = _printed([words], font(chance, chance.randint(26, 36)), chance.choice(THEMES), 8)
    photo.paste(grainy(chance, lighting(chance, sign.size, 0.2) * sign, 3), (10, chance.randint(10, photo.height // 2)))
    return photo, words
