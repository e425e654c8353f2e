"""Camera RAW files, through the preview that the camera put in them. LibRaw finds it."""

import io
import re
from contextlib import suppress
from typing import IO, Any, BinaryIO, cast

from numpy.typing import NDArray
from PIL import Image
from PIL.ExifTags import Base
from PIL.JpegImagePlugin import JpegImageFile

from seesay.errors import missing_extra
from seesay.pictures.frames import Refused, check_size

KINDS = "3fr|arw|cr[23w]|dcr|dng|erf|iiq|kdc|mef|mrw|nef|nrw|orf|pef|raf|rw[2l]|sr[2fw]"
SIGNATURE = rb".{4}ftypcrx |FUJIFILMCCD-RAW|IIR[OS]\x08\0|MMOR\0\0|IIU\0|II\x1a\0\0\0HEAPCCDR|\0MRM"
"""Of the kinds that do not begin like any TIFF."""
NEEDS_EXTRA = str(missing_extra("raw", "Reading camera RAW"))

_NAME = re.compile(rf".*\.({KINDS})", re.IGNORECASE | re.DOTALL)
_SMALLEST_PREVIEW = 512
_ORIENTATIONS = (1, 2, 4, 3, 5, 8, 6, 7)  # EXIF's number for each of LibRaw's flips.
_SENSOR_DATA = 32803


def is_named_raw(name: str) -> bool:
    return _NAME.fullmatch(name) is not None


def has_raw_tags(file: IO[bytes]) -> bool:
    """Whether a TIFF is a camera's. Read as a plain one, it would give a tiny thumbnail or nothing."""
    is_raw = file.read(11)[8:] == b"CR\x02"
    with suppress(Exception):  # The TIFF reader says what is wrong with it.
        file.seek(0)
        tags = Image.Exif()
        tags.load_from_fp(file)
        is_thumbnail = Base.Make in tags and Base.SubIFDs in tags and tags.get(Base.NewSubfileType) == 1
        is_raw |= is_thumbnail or Base.DNGVersion in tags or tags.get(Base.PhotometricInterpretation) == _SENSOR_DATA
    file.seek(0)
    return is_raw


def preview_of(file: IO[bytes]) -> tuple[bytes | NDArray[Any], int]:
    """A JPEG or pixels, and their EXIF orientation. Without a fair preview, the sensor data is developed."""
    try:
        import rawpy
    except ImportError as error:
        raise Refused(NEEDS_EXTRA) from error
    try:
        with rawpy.imread(cast(BinaryIO, file)) as raw:
            orientation = _ORIENTATIONS[raw.sizes.flip & 7]
            with suppress(rawpy.LibRawNoThumbnailError, rawpy.LibRawUnsupportedThumbnailError):
                preview = raw.extract_thumb().data
                size = JpegImageFile(io.BytesIO(preview)).size if isinstance(preview, bytes) else preview.shape
                if max(size) >= _SMALLEST_PREVIEW:
                    return preview, orientation
            check_size((raw.sizes.raw_width, raw.sizes.raw_height))
            return raw.postprocess(half_size=True, use_camera_wb=True, user_flip=0), orientation
    except rawpy.LibRawError as error:
        raise Refused("a RAW file that is damaged or cut off, or from a camera that LibRaw does not know") from error
