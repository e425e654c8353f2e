import io
import os
import struct
import subprocess
import sys
import warnings
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageOps

from seesay.errors import PictureError
from seesay.pictures import read_picture, source_name

FORMATS = ["JPEG", "PNG", "WEBP", "GIF", "TIFF", "BMP", "AVIF"]


@pytest.fixture(scope="module")
def cat(photos):
    return Image.open(photos / "chelsea.png").resize((150, 100))


def encoded(image, format, **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def difference(first, second):
    assert first.size == second.size
    return np.abs(np.asarray(first, float) - np.asarray(second, float)).mean()


def cause(source):
    with pytest.raises(PictureError) as caught:
        read_picture(source, 640)
    assert "\n" not in caught.value.cause
    assert caught.value.name == source_name(source)
    return caught.value.cause


@pytest.mark.parametrize("format", FORMATS)
def test_a_format_is_known_by_its_bytes(cat, tmp_path, format):
    path = tmp_path / "-a 'çat' 猫.txt"
    path.write_bytes(encoded(cat, format))
    picture = read_picture(path)
    assert (picture.image.mode, picture.size, picture.name) == ("RGB", cat.size, str(path))
    assert difference(picture.image, cat) < 5


@pytest.mark.parametrize("format", ["EPS", "PPM", "ICO", "PDF"])
def test_other_formats_are_not_opened(cat, format):
    assert cause(encoded(cat, format)).startswith("not a picture")


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_picture_is_turned_exactly_once(cat, format, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    file = encoded(cat, format, exif=exif.tobytes())
    upright = ImageOps.exif_transpose(Image.open(io.BytesIO(file)))
    assert upright.size == ((100, 150) if orientation > 4 else (150, 100))
    for source in file, Image.open(io.BytesIO(file)), read_picture(file).image:
        assert difference(read_picture(source).image, upright) == 0
    small = read_picture(file, 120)
    assert small.size == upright.size
    assert difference(small.image, upright.resize(small.image.size)) < 1


def test_damaged_exif_does_not_spoil_a_picture(cat):
    with warnings.catch_warnings(action="error"):
        for exif in b"Exif\0\0junk", b"Exif\0\0II*\0\x08\0\0\0\xff\xff\x12\x01":
            assert read_picture(encoded(cat, "JPEG", exif=exif)).size == cat.size


@pytest.mark.parametrize("mode", ["L", "P", "LA", "PA", "RGBA", "CMYK", "YCbCr", "HSV", "LAB", "RGBX", "1"])
def test_every_mode_keeps_its_look(cat, mode):
    image = (cat.quantize() if mode.startswith("P") else cat).convert(mode)
    assert difference(read_picture(image).image, image.convert("RGB")) == 0


@pytest.mark.parametrize(
    ("dtype", "white"), [("uint16", 65535), (">u2", 4095), ("int64", 255), ("float32", 1), ("float64", 255)]
)
def test_deep_pixels_are_scaled(cat, dtype, white):
    array = (np.asarray(cat, float) * white / 255).astype(dtype)
    assert difference(read_picture(array).image, cat) < 1


@pytest.mark.parametrize(
    ("format", "dtype", "white"), [("PNG", "uint16", 65535), ("TIFF", ">u2", 65535), ("TIFF", "float32", 1)]
)
def test_deep_files_are_scaled(cat, format, dtype, white):
    grey = cat.convert("L")
    file = encoded(Image.fromarray((np.asarray(grey, float) * white / 255).astype(dtype)), format)
    assert difference(read_picture(file).image, grey.convert("RGB")) < 1


def test_signed_and_missing_numbers():
    image = read_picture(np.array([[-1, 1, np.nan, np.inf]])).image
    assert np.asarray(image)[0, :, 0].tolist() == [0, 255, 128, 128]


@pytest.mark.parametrize("colours", [["white"], ["black"], ["white", "black"], ["yellow"]])
@pytest.mark.parametrize("format", ["PNG", "GIF", "WEBP"])
def test_a_logo_shows_against_its_background(colours, format):
    logo = Image.new("RGBA", (200, 100))
    for place, colour in enumerate(colours):
        ImageDraw.Draw(logo).rectangle((20 + 100 * place, 20, 80 + 100 * place, 80), colour)
    grey = read_picture(encoded(logo, format)).image.convert("L")
    assert all(
        abs(grey.getpixel((50 + 100 * place, 50)) - grey.getpixel((2, 2))) > 100 for place in range(len(colours))
    )


@pytest.mark.parametrize("format", ["GIF", "PNG", "WEBP", "TIFF", "MPO", "AVIF"])
def test_the_first_frame_is_taken(cat, format):
    file = encoded(cat, format, save_all=True, append_images=[ImageOps.invert(cat)])
    assert difference(read_picture(file).image, cat) < 5


def test_the_callers_pixels_are_left_alone(cat):
    image, array = Image.open(io.BytesIO(encoded(cat, "JPEG"))), np.array(cat)
    for source in image, array:
        read_picture(source, 70)
        read_picture(source).image.paste("red", (0, 0, 150, 100))
    assert difference(image, cat) < 5
    assert np.array_equal(array, cat)


@given(st.integers(1, 3000), st.integers(1, 300), st.integers(1, 700), st.sampled_from(["JPEG", "BMP"]))
def test_sizes(width, height, longest_side, format):
    picture = read_picture(encoded(Image.new("L", (width, height), 200), format), longest_side)
    small = picture.image
    assert picture.size == (width, height)
    assert small.width <= width and small.height <= height
    assert min(small.size) >= min(width, height, longest_side, 64)
    assert max(small.size) <= longest_side or min(small.size) <= 64
    assert small.getextrema() == ((200, 200),) * 3


def test_strips_join_without_seams(cat):
    large = cat.resize((3001, 2003))
    assert difference(read_picture(large, 150).image, large.resize((150, 100))) < 1


def test_detail_is_read_again(cat):
    picture = read_picture(encoded(cat, "PNG"), 100)
    assert difference(picture.in_detail(4000), cat) == 0
    assert picture.in_detail(96).size == (96, 64)


def test_threads_agree(cat):
    files = [encoded(cat, format) for format in FORMATS] * 4
    filters = list(warnings.filters)
    with ThreadPoolExecutor(4) as pool:
        assert [picture.image for picture in pool.map(read_picture, files)] == [read_picture(f).image for f in files]
    assert warnings.filters == filters


@pytest.mark.parametrize(("format", "options"), [*((f, {}) for f in FORMATS), ("TIFF", {"compression": "tiff_lzw"})])
@pytest.mark.parametrize("kept", [0.02, 0.5, 0.9])
def test_a_cut_off_file_is_refused_quietly(cat, capfd, recwarn, format, options, kept):
    file = encoded(cat, format, **options)
    assert cause(file[: int(len(file) * kept)]).startswith("damaged or cut off")
    assert capfd.readouterr().err == ""
    assert not recwarn


def test_libtiff_is_kept_quiet(cat, capfd):
    file = encoded(cat, "TIFF", compression="tiff_lzw")
    assert cause(file[:200] + b"\xff" * 200 + file[400:]).startswith("damaged")
    assert capfd.readouterr().err == ""


def test_pillows_tiff_reader_is_kept_quiet(run, cat, tmp_path):
    """In a process of its own, since pytest takes over what is logged."""
    samples = struct.pack("<HHI", 277, 3, 1)
    (tmp_path / "a.tif").write_bytes(encoded(cat.convert("RGB"), "TIFF").replace(samples + b"\x03", samples + b"\xff"))
    (line,) = run(tmp_path / "a.tif").stderr.splitlines()
    assert "a.tif: damaged" in line


@given(format=st.sampled_from(FORMATS), place=st.integers(0, 400), junk=st.binary(min_size=1, max_size=2))
def test_any_damage_gives_a_picture_or_a_picture_error(cat, format, place, junk):
    file = encoded(cat.resize((24, 16)), format)
    try:
        assert read_picture(file[:place] + junk + file[place + len(junk) :], 64).image.mode == "RGB"
    except PictureError as error:
        assert len(str(error).splitlines()) == 1


def test_what_is_no_picture(tmp_path):
    assert cause(b"") == "the file is empty"
    assert cause(b"BMW sells cars, and this is a note on them").startswith("not a picture")
    assert cause(tmp_path) == "a folder, not a picture"
    assert "file" in cause(tmp_path / "absent.jpg")
    assert cause(None).startswith("not a path")
    assert cause(np.zeros((0, 4))) == "it has no pixels"
    assert "(3, 8, 8)" in cause(np.zeros((3, 8, 8)))
    assert "object" in cause(np.zeros((8, 8), object))


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="this system has no named pipes")
def test_a_pipe_is_not_waited_for(tmp_path):
    os.mkfifo(tmp_path / "pipe.jpg")
    assert cause(tmp_path / "pipe.jpg") == "a pipe or device, not a file"


@pytest.mark.parametrize(("size", "limit"), [((20000, 13000), "250 megapixels"), ((1, 600_000), "200,000 pixels")])
def test_too_many_pixels_are_refused_from_the_header(size, limit):
    file = encoded(Image.new("L", (1, 1)), "PNG")
    header = b"IHDR" + struct.pack(">II", *size) + file[24:29]
    assert limit in cause(file[:12] + header + struct.pack(">I", zlib.crc32(header)) + file[33:])


@pytest.mark.skipif(sys.platform != "linux", reason="peak memory is read from Linux's /proc")
def test_200_megapixels_take_little_memory_and_leave_pillows_limit(tmp_path):
    Image.new("L", (16320, 12240), 90).save(tmp_path / "huge.jpg")
    program = """
import re, sys
from PIL import Image
limit = Image.MAX_IMAGE_PIXELS
from seesay.pictures import read_picture
picture = read_picture(sys.argv[1], 640)
assert (picture.size, picture.image.size, Image.MAX_IMAGE_PIXELS) == ((16320, 12240), (640, 480), limit)
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""
    done = subprocess.run([sys.executable, "-c", program, tmp_path / "huge.jpg"], capture_output=True, text=True)
    assert done.stderr == ""
    assert int(done.stdout) < 150_000


@pytest.mark.parametrize("format", ["JPEG", "AVIF", "PNG", "BMP"])
def test_pillows_limit_is_not_ours(cat, monkeypatch, format):
    """A limit that the strips pass, and the whole picture does not."""
    file = encoded(cat, format)
    monkeypatch.setattr("seesay.pictures.frames._STRIP_PIXELS", 1000)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 2000)
    assert (read_picture(file).size, Image.MAX_IMAGE_PIXELS) == (cat.size, 2000)


def test_every_sample_is_read_quietly(data, capfd, recwarn):
    for path in (data / "formats").iterdir():
        image = read_picture(path, 640).image
        assert image.mode == "RGB"
        assert np.ptp(image) > 20 or image.size == (10, 10), path.name  # The tiny ones are plain.
    assert capfd.readouterr().err == ""
    assert not recwarn


@pytest.mark.parametrize(
    ("first", "second"),
    [*(("Landscape_1.jpg", f"Landscape_{n}.jpg") for n in "367"), ("kimono.avif", "kimono.rotate90.avif")],
)
def test_turned_samples_match_the_upright_ones(data, first, second):
    upright, turned = (read_picture(data / "formats" / name, 200) for name in (first, second))
    assert upright.size == turned.size
    assert difference(upright.image, turned.image) < 3


def test_a_cut_off_heic_is_refused(data, capfd):
    file = (data / "formats" / "IMG_5195.HEIC").read_bytes()
    assert all(cause(file[:length]).startswith("damaged or cut off") for length in (100, len(file) // 2))
    assert capfd.readouterr().err == ""


def test_a_damaged_ink_profile_is_passed_over(cat):
    assert difference(read_picture(encoded(cat.convert("CMYK"), "JPEG", icc_profile=b"junk")).image, cat) < 5


def test_an_ink_profile_is_applied():
    profile = Path("/usr/share/color/icc/ghostscript/default_cmyk.icc")
    if not profile.exists():
        pytest.skip("Ghostscript's CMYK profile (libgs-common) is not installed")
    file = encoded(Image.new("CMYK", (8, 8), (255, 0, 0, 0)), "JPEG", icc_profile=profile.read_bytes())
    printers_cyan = pytest.approx((0, 174, 239), abs=10)  # Without the profile: 0, 255, 255.
    assert read_picture(file).image.getpixel((4, 4)) == printers_cyan
