"""Finding, reading and saving pages."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from seesay.alt.markup import Gap, find_gaps
from seesay.alt.site import Site, is_generated, site_of
from seesay.errors import SetupError, UsageError, unreadable
from seesay.files import check_destination, replacing

HTML = (".html", ".htm", ".xhtml")
MARKDOWN = (".md", ".markdown")
LARGEST_PAGE = 50 * 1000**2

_OTHERS_CODE = {"node_modules", "site-packages"}


@dataclass(frozen=True)
class Page:
    path: Path
    site: Site
    source: str
    """Bytes that are not UTF-8 are kept as surrogates, so any encoding that extends ASCII comes back as it was."""
    gaps: list[Gap]

    def picture(self, gap: Gap) -> Path | bytes:
        return self.site.picture(Path(os.path.realpath(self.path)), gap)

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
    """Each page once. `root` names the site's folder."""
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
        folder = path.resolve() if path.is_dir() else None
        for found in _search(path) if folder else [path]:
            if isinstance(found, UsageError):
                yield found
                continue
            real = Path(os.path.realpath(found))
            site = site_of(found.parent.resolve() if folder else real.parent, folder, root and root.resolve())
            if not real.is_relative_to(site.root):
                yield UsageError(f"{found}: leads outside the site's folder, which --root can name")
            elif real not in seen:
                seen.add(real)
                yield _read(found, site)


def _search(folder: Path) -> Iterator[Path | UsageError]:
    errors: list[OSError] = []
    for parent, folders, names in os.walk(folder, onerror=errors.append):
        own = (name for name in folders if not name.startswith(".") and name not in _OTHERS_CODE)
        folders[:] = sorted(name for name in own if not is_generated(Path(parent, name)))
        pages = (name for name in sorted(names) if name.lower().endswith(HTML + MARKDOWN) and name[0] != ".")
        yield from (Path(parent, name) for name in pages)
    yield from (unreadable(error.filename, error) for error in errors)


def _read(path: Path, site: Site) -> Page | UsageError:
    try:
        if path.stat().st_size > LARGEST_PAGE:
            return UsageError(f"{path}: is larger than the limit of {LARGEST_PAGE // 1000**2} MB")
        if not path.is_file():
            return UsageError(f"{path}: is a pipe or device, not a page")
        source = path.read_bytes().decode("utf-8", "surrogateescape")
    except OSError as error:
        return unreadable(path, error)
    if "\0" in source:
        return UsageError(f"{path}: is UTF-16, or is not text. Save it as UTF-8.")
    return Page(path, site, source, find_gaps(source, path.suffix.lower() in MARKDOWN))
