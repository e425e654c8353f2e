"""A page to look through: each picture with its description."""

import json
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from typing import IO
from urllib.parse import quote

import jinja2

from seesay.errors import PictureError
from seesay.files import DRAFT, OWN_FOLDER, replacing, unwritable
from seesay.pictures import read_picture
from seesay.writers.ledger import Ledger, digest_of
from seesay.writers.wording import Record

_BROWSERS_SHOW = re.compile(r".*\.(jpe?g|jfif|a?png|webp|gif|bmp|avif)", re.IGNORECASE | re.DOTALL)
_THUMBNAIL = re.compile(r"[0-9a-f]{20}\.jpg")
_THUMBNAIL_SIDE = 320


class Gallery:
    """Thumbnails are files of their own: inside the page, those of a phone's HEICs would be too much for a browser."""

    def __init__(self, page: Path, ledger: Ledger) -> None:
        self._way = f"{OWN_FOLDER}/{page.name}"
        self._folder, self._ledger = page.parent / self._way, ledger
        self._thumbnails: dict[str, str] = {}
        self._there = {path.name for path in self._folder.glob("*")}

    def prepare(self, picture: str, name: str, key: bytes, stamp: str) -> None:
        """Make a thumbnail if browsers cannot show the picture. `name` is the way to it from the page."""
        if _BROWSERS_SHOW.fullmatch(name):
            return
        kind = json.loads(self._ledger.record(key)).get("kind")
        if kind == "photo" or (kind and self._ledger.include_text):  # A document's thumbnail may be legible.
            thumbnail = f"{digest_of(name, stamp)}.jpg"
            with suppress(PictureError):
                if thumbnail not in self._there:
                    self._make(picture, self._folder / thumbnail)
                self._thumbnails[name] = thumbnail

    def write(self, file: IO[str], records: Iterable[Record], count: int) -> None:
        """Also removes the thumbnails that the page no longer shows."""
        environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
        template = environment.from_string(files(__package__).joinpath("gallery.html").read_text(encoding="utf-8"))
        file.writelines(template.generate(cards=map(self._card, records), count=count))
        for name in self._there.difference(self._thumbnails.values()):
            if _THUMBNAIL.fullmatch(name) or DRAFT.fullmatch(name):
                (self._folder / name).unlink(missing_ok=True)

    def _make(self, picture: str, thumbnail: Path) -> None:
        small = read_picture(picture, _THUMBNAIL_SIDE).jpeg(70)
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise unwritable(self._folder, error) from error
        with self._ledger.drafting(), replacing(thumbnail) as draft:
            draft.write_bytes(small)

    def _card(self, record: Record) -> dict[str, str]:
        name = record["path"]
        link = f"file:///{quote(name, safe='/:')}" if re.match(r"[A-Z]:/", name) else quote(os.fsencode(name))
        if "error" in record:
            return {"name": name, "link": link, "source": "", "text": f"Failed: {record['error']}"}
        source = link if _BROWSERS_SHOW.fullmatch(name) else ""
        if thumbnail := self._thumbnails.get(name):
            source = quote(os.fsencode(f"{self._way}/{thumbnail}"))
        return {"name": name, "link": link, "source": source, "text": record["description"]}
