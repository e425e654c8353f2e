"""DNG files made here, read by the real LibRaw."""

import io
import sys

import numpy as np
import pytest
from PIL import Image, ImageOps

from seesay.errors import PictureError
from seesay.folders import find_pictures
from seesay.pictures import PASSING_CAUSES, read_picture

pytest.importorskip("rawpy", reason="needs the raw extra")
tifffile = pytest.importorskip("tifffile")


@pytest.fixture(scope="module")
def cat(photos):
    return Image.open(photos / "chelsea.png").resize((600, 400))


def dng(sensor, preview, orientation=1):
    """As cameras lay it out: a preview first, and the mosaic in a sub-directory."""
    pixels = np.asarray(sensor, np.uint16) * 257
    mosaic = pixels[..., 1].copy()
    mosaic[::2, ::2], mosaic[1::2, 1::2] = pixels[::2, ::2, 0], pixels[1::2, 1::2, 2]
    camera = [(271, "s", 0, "Make"), (272, "s", 0, "Model"), (274, "H", 1, orientation), (50706, "B", 4, (1, 4, 0, 0))]
    pattern = [(33421, "H", 2, (2, 2)), (33422, "B", 4, (0, 1, 1, 2))]
    jpeg, file = io.BytesIO(), io.BytesIO()
    preview.save(jpeg, "JPEG", quality=95)
    layout = {"shape": (*preview.size[::-1], 3), "dtype": np.uint8, "rowsperstrip": preview.height, "metadata": None}
    with tifffile.TiffWriter(file) as tiff:
        tiff.write(iter([jpeg.getvalue()]), compression="zlib", subfiletype=1, subifds=1, extratags=camera, **layout)
        tiff.write(mosaic, photometric="cfa", extratags=pattern, metadata=None)
    file.seek(0)
    tags = tifffile.TiffFile(file).pages[0].tags  # tifffile stores a ready JPEG only under another name.
    tags["Compression"].overwrite(7)
    tags["PhotometricInterpretation"].overwrite(6)
    return file.getvalue()


def likeness(first, second):
    levels = [np.asarray(image.convert("L").resize((60, 60)), float).ravel() for image in (first, second)]
    return np.corrcoef(levels)[0, 1]


def upright(image, orientation):
    image = image.copy()
    image.getexif()[274] = orientation
    return ImageOps.exif_transpose(image)


@pytest.mark.parametrize("orientation", [1, 3, 6, 8])
@pytest.mark.parametrize("has_preview", [True, False])
def test_the_preview_or_else_the_sensor_data_is_turned_upright(cat, orientation, has_preview):
    other = Image.linear_gradient("L").convert("RGB")
    file = dng(other.resize(cat.size), cat, orientation) if has_preview else dng(cat, other, orientation)
    picture, expected = read_picture(file, 640), upright(cat, orientation)
    assert picture.size == tuple(side // (1 if has_preview else 2) for side in expected.size)
    assert likeness(picture.image, expected) > 0.9


def test_the_preview_is_enough_where_the_sensor_data_cannot_be_read(cat):
    assert likeness(read_picture(dng(cat, cat)[:-200_000]).image, cat) > 0.99


def test_a_damaged_raw_fails_quietly_in_one_line(cat, tmp_path, capfd):
    (tmp_path / "a.NEF").write_bytes(dng(cat, cat)[:300])
    (tmp_path / "b.cr3").write_bytes(b"\0\0\0\x18ftypcrx " + bytes(200))
    (tmp_path / "c").write_bytes(b"FUJIFILMCCD-RAW " + bytes(200))
    paths = list(find_pictures([tmp_path]))
    assert len(paths) == 3
    for path in paths:
        with pytest.raises(PictureError, match="a RAW file that is damaged"):
            read_picture(path)
    assert capfd.readouterr().err == ""


def test_without_the_extra_a_raw_gets_the_install_command_and_a_cameras_tiff_still_opens(cat, monkeypatch):
    monkeypatch.setitem(sys.modules, "rawpy", None)
    with pytest.raises(PictureError, match=r"pip install .*\[raw\]") as caught:
        read_picture(dng(cat, cat))
    assert caught.value.cause in PASSING_CAUSES
    cat.save(tiff := io.BytesIO(), "TIFF", tiffinfo={271: "NIKON"})
    assert read_picture(tiff.getvalue()).size == cat.size
