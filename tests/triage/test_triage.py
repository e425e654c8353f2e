import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageFilter, ImageFont, ImageOps

from seesay.models.reading import RapidReader
from seesay.pictures import read_picture
from seesay.triage import SIDE, Finding, Triage

LETTER = "Dear tenant,\nThe water will be shut off on Tuesday\nfrom 9 am to 1 pm, for repairs."


@pytest.fixture(scope="module")
def look():
    triage = Triage(RapidReader())
    return lambda source, side=SIDE: triage.look(read_picture(source, side))


@pytest.fixture(scope="module")
def coffee(photos):
    return Image.open(photos / "coffee.png").convert("RGB")


def written(text, size=(480, 140), paper="white", ink="black", font=22, at=(16, 16)):
    page = Image.new("RGB", size, paper) if isinstance(paper, str) else paper.copy()
    ImageDraw.Draw(page).text(at, text, ink, ImageFont.load_default(font) if isinstance(font, int) else font, spacing=8)
    return page


def grainy(pixels, strength):
    pixels = np.asarray(pixels, float)
    return (pixels + np.random.default_rng(0).normal(0, strength, pixels.shape)).clip(0, 255).astype(np.uint8)


def installed(file, size):
    try:
        return ImageFont.truetype(file, size)
    except OSError:
        pytest.skip(f"the font {file} is not installed")


def test_the_known_not_photos(look, data):
    for name, expected in json.loads((data / "not-photos" / "expected.json").read_text()).items():
        finding = look(data / "not-photos" / name)
        assert finding.kind == expected["kind"], name
        if "says" in expected:
            assert expected["says"] in finding.text
            assert expected["says"] in finding.description
            assert expected["says"] not in finding.caption
        else:
            assert (finding.text, finding.caption) == (None, None)


@given(st.integers(1, 700), st.integers(1, 700), st.tuples(*[st.integers(0, 255)] * 3))
def test_any_one_colour_is_blank(look, width, height, colour):
    assert look(Image.new("RGB", (width, height), colour)).kind == "blank"


@settings(max_examples=25)
@given(st.sampled_from([1, 2, 5, 40, 300]), st.sampled_from([1, 3, 33, 900]), st.sampled_from([2, 256]))
def test_nothing_is_quoted_from_random_pixels_of_any_shape(look, width, height, levels):
    pixels = np.random.default_rng(0).integers(0, levels, (height, width)) * (255 // (levels - 1))
    assert look(pixels).text is None


@pytest.mark.parametrize("shape", [(1, 500), (3000, 2), (200_000, 1)])
def test_a_strip_a_few_pixels_across_is_no_photo(look, shape):
    assert look(np.random.default_rng(0).integers(256, size=(*shape, 3))).kind == "unclear"


def test_a_finger_over_the_lens(look):
    glow = ImageOps.colorize(Image.radial_gradient("L").resize((640, 480)), "#d03010", "#400500")
    finding = look(grainy(glow, 4))
    assert finding.kind == "blank"
    assert "uncover the lens" in finding.description


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda photo: grainy(np.asarray(photo) * 0.05, 3), "Too dark"),
        (lambda photo: photo.filter(ImageFilter.GaussianBlur(12)), "Too blurred"),
        (lambda photo: photo.filter(ImageFilter.BoxBlur((45, 0))), "Too blurred"),
        (lambda photo: grainy(np.full((400, 600, 3), 128), 60), "noise"),
    ],
)
def test_spoilt_photos_are_unclear(look, coffee, spoil, said):
    finding = look(spoil(coffee))
    assert finding.kind == "unclear"
    assert said in finding.description


@pytest.mark.parametrize(
    "change",
    [
        lambda photo: photo.convert("L"),
        lambda photo: photo.filter(ImageFilter.GaussianBlur(2)),
        lambda photo: photo.point(lambda level: level * 0.15 + 180),
        lambda photo: photo.point(lambda level: level**3 / 255**2 / 2),
        lambda photo: ImageOps.expand(photo.reduce(2), 200, "white"),
        lambda photo: photo.resize((64, 48)),
    ],
    ids=["grey", "soft", "fog", "night", "on white", "thumbnail"],
)
def test_hard_photos_stay_photos(look, coffee, change):
    assert look(change(coffee)) == Finding("photo")


@pytest.mark.parametrize("name", ["astronaut.png", "chelsea.png", "rocket.jpg", "hubble_deep_field.jpg", "grass.png"])
def test_ordinary_photos(look, photos, name):
    assert look(photos / name) == Finding("photo")


@pytest.mark.parametrize("grain", [0, 2])
def test_a_bird_in_an_empty_sky(look, grain):
    sky = Image.new("RGB", (800, 600), "#87beeb")
    ImageDraw.Draw(sky).line([(380, 290), (400, 305), (420, 288)], "#222222", 4)
    assert look(grainy(sky, grain)) == Finding("photo")


def test_a_photo_keeps_its_kind_and_gains_its_sign(look, coffee):
    photo = coffee.copy()
    photo.paste(Image.fromarray(grainy(written("Maple Street", (220, 60), "#205030", "white", 32), 3)), (20, 20))
    assert look(photo) == Finding("photo", "Maple Street", "Writing in it says: Maple Street")


@pytest.mark.parametrize(("paper", "ink"), [("white", "black"), ("#121212", "#c8c8c8"), ("white", "#d8d8d8")])
def test_a_letter_is_read_whole(look, paper, ink):
    finding = look(written(LETTER, paper=paper, ink=ink))
    assert (finding.kind, finding.text) == ("text", LETTER)
    assert finding.description.endswith(LETTER.replace("\n", " "))


@pytest.mark.parametrize("degrees", [6, 90, 184, 270])
def test_a_photographed_letter_is_read_any_way_up(look, degrees):
    page = written(LETTER, (520, 200), "#d8d4c8", at=(50, 50))
    finding = look(grainy(page.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor="#c0b8a8"), 4))
    assert (finding.kind, finding.text) == ("text", LETTER)


@pytest.mark.parametrize("side", [200, SIDE, None])
def test_small_words_on_a_large_screen(look, side):
    assert look(written("No signal", (3840, 2160), "black", "silver", 24, (1800, 1000)), side).text == "No signal"


def test_huge_letters_are_read_in_one_piece(look):
    assert look(written("SALE", (1400, 640), font=500)).text == "SALE"


def test_a_long_screenshot_is_read_across_the_seams_of_tiles(look):
    lines = [f"Message number {number}" for number in range(10, 22)]
    page = Image.new("RGB", (260, 2200), "white")
    for row, line in enumerate(lines):
        page = written(line, paper=page, font=18, at=(16, 20 + 177 * row))
    assert look(page).text.splitlines() == lines


def test_a_scanned_page(look, photos):
    finding = look(photos / "page.png")
    assert finding.kind == "text"
    assert finding.text.startswith("Region-based segmentation\nLet us first determine markers of the coins")


@pytest.mark.parametrize(
    ("font", "text"),
    [
        ("NotoSans-Regular.ttf", "Вода будет отключена во вторник"),
        ("NotoSans-Regular.ttf", "РЕСТОРАН"),  # noqa: RUF001
        ("NotoSans-Regular.ttf", "Tiếng Việt rất đẹp\nCảm ơn bạn đã đến"),
        ("NotoSansArabic-Regular.ttf", "سيتم قطع المياه يوم الثلاثاء"),
        ("NotoSansDevanagari-Regular.ttf", "मंगलवार को पानी बंद रहेगा"),
        ("NotoSansThai-Regular.ttf", "น้ำจะหยุดไหลในวันอังคาร"),
    ],
)
def test_other_scripts_are_not_garbled(look, font, text):
    finding = look(written(text, font=installed(font, 24)))
    assert (finding.kind, finding.text) == ("text", None)
    assert "cannot be read" in finding.description


def test_what_can_be_read_beside_another_script_is_kept(look):
    finding = look(written("Größe: déjà vu\nДобро пожаловать", font=installed("NotoSans-Regular.ttf", 24)))  # noqa: RUF001
    assert finding.text == "Größe: déjà vu"
    assert "Some of its writing cannot be read" in finding.description


def test_a_chart_is_a_graphic_with_its_writing(look):
    chart = written("Sales by region", (480, 360), at=(160, 10))
    for place, height in enumerate([120, 250, 180]):
        ImageDraw.Draw(chart).rectangle((60 + 130 * place, 330 - height, 150 + 130 * place, 330), "steelblue")
    finding = look(chart)
    assert (finding.kind, finding.text) == ("graphic", "Sales by region")


@pytest.mark.parametrize("side", [32, 256])
def test_an_icon_is_a_graphic_and_its_ring_no_letter(look, side):
    icon = Image.new("RGBA", (512, 512))
    ImageDraw.Draw(icon).ellipse((60, 60, 452, 452), outline="navy", width=70)
    finding = look(icon.resize((side, side)))
    assert (finding.kind, finding.text) == ("graphic", None)


def test_threads_share_a_reader_from_its_first_use(look, coffee):
    sources = [written(LETTER), coffee, written("Sign in", (120, 60))] * 2
    triage = Triage(RapidReader())
    with ThreadPoolExecutor(6) as pool:
        findings = list(pool.map(lambda source: triage.look(read_picture(source, SIDE)), sources))
    assert findings == [look(source) for source in sources[:3]] * 2


def test_reading_is_quiet_and_agrees_with_rapidocrs_own_pipeline(tmp_path):
    written(LETTER).save(tmp_path / "letter.png")
    program = """
import sys
from seesay.models.reading import RapidReader
from seesay.pictures import read_picture
from seesay.triage import Triage
ours = Triage(RapidReader()).look(read_picture(sys.argv[1])).text
assert not {"rapidocr", "requests"} & set(sys.modules)
import rapidocr
models = rapidocr.__path__[0] + "/models/PP-OCRv6_{}_small.onnx"  # Named, so that it never downloads them.
settings = {f"{part}.model_path": models.format(part.lower()) for part in ("Det", "Rec")}
settings |= {"Global.log_level": "error", "Global.use_cls": False, "Det.limit_side_len": 192}
assert ours == "\\n".join(rapidocr.RapidOCR(params=settings)(sys.argv[1]).txts)
"""
    done = subprocess.run([sys.executable, "-c", program, tmp_path / "letter.png"], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_a_page_with_a_large_photo_is_still_text(look, coffee):
    page = written(LETTER, (1280, 800), font=15, at=(30, 460))
    page.paste(coffee, (30, 30))
    finding = look(page)
    assert (finding.kind, finding.text) == ("text", LETTER)


def test_a_letter_shared_by_two_boxes_is_read_once():
    class Splitting(RapidReader):
        def find(self, image):
            ((start, end, end_below, start_below),) = super().find(image)
            step = (end - start) * 0.45
            first = [start, end - step, end_below - step, start_below]
            return [np.array(first), np.array([start + step, end, end_below, start_below + step])]

    assert Triage(Splitting()).look(read_picture(written("Download now", font=50))).text == "Download now"
