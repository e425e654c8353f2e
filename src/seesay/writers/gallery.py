"""A page to look through: each picture with its description."""

import base64
import io
import os
import re
from collections.abc import Iterable
from importlib.resources import files
from typing import IO
from urllib.parse import quote

import jinja2

from seesay.errors import PictureError
from seesay.pictures import read_picture
from seesay.writers.ledger import Ledger, stamp_of
from seesay.writers.wording import Record

_BROWSERS_SHOW = re.compile(r".*\.(jpe?g|jfif|a?png|webp|gif|bmp|avif)", re.IGNORECASE | re.DOTALL)
_THUMBNAIL_SIDE = 320


def write_gallery(
    file: IO[str], entries: Iterable[tuple[str, Record]], count: int, ledger: Ledger, include_text: bool
) -> None:
    """Each entry is a picture's path, and its record with the way there from the page."""

    def card(picture: str, record: Record) -> dict[str, str]:
        name = record["path"]
        link = f"file:///{quote(name, safe='/:')}" if re.match(r"[A-Z]:/", name) else quote(os.fsencode(name))
        if "error" in record:
            return {"name": name, "link": link, "source": "", "text": f"Failed: {record['error']}"}
        source = link if _BROWSERS_SHOW.fullmatch(name) else ""
        if not source and (include_text or record["kind"] == "photo"):  # A document's thumbnail may be legible.
            source = _thumbnail(picture, ledger)
        return {"name": name, "link": link, "source": source, "text": record["description"]}

    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    template = environment.from_string(files(__package__).joinpath("gallery.html").read_text(encoding="utf-8"))
    file.writelines(template.generate(cards=(card(*entry) for entry in entries), count=count))


def _thumbnail(picture: str, ledger: Ledger) -> str:
    key, stamp = ledger.key(picture), stamp_of(picture)
    if (jpeg := ledger.thumbnail(key, stamp)) is None:
        encoded = io.BytesIO()
        try:
            read_picture(picture, _THUMBNAIL_SIDE).image.save(encoded, "JPEG", quality=70)
        except PictureError:
            return ""
        ledger.keep_thumbnail(key, stamp, jpeg := encoded.getvalue())
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"
