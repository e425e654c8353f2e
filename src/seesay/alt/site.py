"""A site's pages, and the files that their addresses name. Nothing outside the site's folder is opened."""

import base64
import os
import posixpath
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from seesay.alt.markup import Gap, find_gaps
from seesay.errors import SetupError, UsageError
from seesay.files import check_destination, replacing

HTML = (".html", ".htm", ".xhtml")
MARKDOWN = (".md", ".markdown")
LARGEST_PAGE = 50 * 1000**2

_OTHERS_CODE = {"node_modules", "site-packages"}
_REMOTE = re.compile(r"//|[a-z][a-z\d+.-]*:", re.IGNORECASE)
_EMBEDDED = re.compile(r"data:image/(?!svg)[^,]*;base64,(.*)", re.IGNORECASE | re.DOTALL)


class NotOpened(Exception):
    """Says why a picture is left for a person."""


@dataclass(frozen=True)
class Page:
    path: Path
    root: Path
    """The site's folder, with links resolved."""
    source: str
    """Bytes that are not UTF-8 are kept as surrogates, so any encoding that extends ASCII comes back as it was."""
    gaps: list[Gap]

    def picture(self, gap: Gap) -> Path | bytes:
        """What a browser would fetch from a server of the site's folder."""
        if embedded := _EMBEDDED.fullmatch(gap.address):
            with suppress(ValueError):
                return base64.b64decode(unquote(embedded[1]))
        if gap.address.lower().startswith(("data:", "file:")) or not gap.address:
            raise NotOpened("names no picture that Seesay can open")
        path = self.path.resolve().as_posix()
        for address in filter(None, (gap.base, gap.address)):
            path = self._follow(path, address)
        picture = Path(os.path.realpath(posixpath.normpath(path)))
        if not picture.is_relative_to(self.root):
            raise NotOpened("outside the site's folder, which --root can name")
        if re.search("[\udc80-\udcff\ufffd]", path) and not os.path.lexists(picture):
            raise NotOpened("its address is not in UTF-8. Save the page as UTF-8")
        if picture.suffix.lower() == ".svg":
            raise NotOpened("an SVG drawing, which Seesay cannot read")
        return picture

    def _follow(self, start: str, address: str) -> str:
        address = re.sub(r"\\|%5C", "/", re.split("[?#]", address)[0], flags=re.IGNORECASE)
        path = unquote(address, errors="surrogateescape")
        if _REMOTE.match(address):
            raise NotOpened("remote, so not opened")
        if re.search(r"\{x+\}|\0", path):
            raise NotOpened("a template makes its address")
        if path.startswith("/"):
            return self.root.as_posix() + path
        return posixpath.join(posixpath.dirname(start), path) if path else start

    def check_writable(self) -> None:
        check_destination(self.path.resolve(), [], *HTML, *MARKDOWN)
        if not os.access(self.path, os.W_OK):
            raise SetupError(f"{self.path}: is read-only")

    def save(self, source: str) -> None:
        with replacing(self.path) as draft:
            draft.write_bytes(as_bytes(source))
            if self.path.read_bytes() != as_bytes(self.source):
                raise UsageError(f"{self.path}: was edited meanwhile, so nothing was written. Run again.")


def as_bytes(source: str) -> bytes:
    return source.encode("utf-8", "surrogateescape")


def find_pages(paths: Iterable[Path], root: Path | None = None) -> Iterator[Page | UsageError]:
    """Each page once. Without `root`, the site is the named folder, or a named file's own folder."""
    paths = list(paths)
    if root and not os.path.isdir(root):  # noqa: PTH112  (Path.is_dir raises where permission is lacking)
        raise UsageError(f"{root}: no such folder")
    for path in paths:
        if not os.path.exists(path):  # noqa: PTH110
            raise UsageError(f"{path}: no such file or folder")
        if not path.is_dir() and path.suffix.lower() not in HTML + MARKDOWN:
            raise UsageError(f"{path}: not a page. Its name must end in {', '.join(HTML + MARKDOWN)}")
    seen = set()
    for path in paths:
        site = (root or path).resolve() if root or path.is_dir() else path.resolve().parent
        for found in _search(path) if path.is_dir() else [path]:
            if isinstance(found, UsageError):
                yield found
            elif not (real := Path(os.path.realpath(found))).is_relative_to(site):
                yield UsageError(f"{found}: leads outside the site's folder, which --root can name")
            elif real not in seen:
                seen.add(real)
                yield _read(found, site)


def _search(folder: Path) -> Iterator[Path | UsageError]:
    errors: list[OSError] = []
    for parent, folders, names in os.walk(folder, onerror=errors.append):
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name not in _OTHERS_CODE)
        pages = (name for name in sorted(names) if name.lower().endswith(HTML + MARKDOWN) and name[0] != ".")
        yield from (Path(parent, name) for name in pages)
    yield from (UsageError(f"{error.filename}: cannot be read: {error.strerror}") for error in errors)


def _read(path: Path, root: Path) -> Page | UsageError:
    try:
        if path.stat().st_size > LARGEST_PAGE:
            return UsageError(f"{path}: is larger than the limit of {LARGEST_PAGE // 1000**2} MB")
        if not path.is_file():
            return UsageError(f"{path}: is a pipe or device, not a page")
        source = path.read_bytes().decode("utf-8", "surrogateescape")
    except OSError as error:
        return UsageError(f"{path}: cannot be read: {error.strerror or error}")
    if "\0" in source:
        return UsageError(f"{path}: is UTF-16, or is not text. Save it as UTF-8.")
    return Page(path, root, source, find_gaps(source, path.suffix.lower() in MARKDOWN))
