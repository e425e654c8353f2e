"""A site's folder, and the files that its addresses name. Nothing outside that folder is opened."""

# Path.exists raises where permission is lacking.
# ruff: noqa: PTH110

import base64
import os
import posixpath
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from seesay.alt.markup import EXPRESSION, NOT_UTF8, Gap

_REMOTE = re.compile(r"//|[a-z][a-z\d+.-]*:", re.IGNORECASE)
_EMBEDDED = re.compile(r"data:image/(?!svg)[^,]*;base64,(.*)", re.IGNORECASE | re.DOTALL)
_FRONT_PAGES = ("index.html", "index.md", "README.md")


class _Generator(NamedTuple):
    settings: tuple[str, ...]
    served: tuple[str, ...]
    """The folders that it lays over each other at `/`. The first holds the pages."""
    made: tuple[str, ...]


_GENERATORS = (
    _Generator(
        ("hugo.toml", "hugo.yaml", "hugo.yml", "hugo.json", "config.toml", "config.yaml", "config/_default"),
        ("content", "static", "assets"),
        ("public",),
    ),
    _Generator(("mkdocs.yml", "mkdocs.yaml"), ("docs",), ("site",)),
    _Generator(("_config.yml", "_config.yaml"), (".",), ("_site", "vendor")),  # Jekyll.
)


class NotOpened(Exception):
    """Says why a picture is left for a person."""


@dataclass(frozen=True)
class Site:
    root: Path
    """With links resolved."""
    tops: tuple[Path, ...]
    """Where `/` may lead."""
    served: tuple[Path, ...] = ()
    """A generator's folders, for a page in one of them."""

    def picture(self, page: Path, gap: Gap) -> Path | bytes:
        """What a browser would fetch, once the site is built and served."""
        if embedded := _EMBEDDED.fullmatch(gap.address):
            with suppress(ValueError):
                return base64.b64decode(unquote(embedded[1]))
        if gap.address.lower().startswith(("data:", "file:")) or not gap.address:
            raise NotOpened("names no picture that Seesay can open")
        paths = [place.as_posix() for place in self._places(page)]
        for address in filter(None, (gap.base, gap.address)):
            paths = self._follow(paths, address)
        try:
            files = [Path(os.path.realpath(posixpath.normpath(path))) for path in paths]
        except UnicodeEncodeError:
            raise NotOpened("this locale cannot spell its name. Set PYTHONUTF8=1") from None
        found = {file: None for file in files if file.is_relative_to(self.root) and os.path.lexists(file)}
        picture, *others = found or files[:1]
        if others:
            raise NotOpened(f"may be {picture} or {others[0]}")
        if not picture.is_relative_to(self.root):
            raise NotOpened("outside the site's folder, which --root can name")
        if not found and NOT_UTF8.search(paths[0]):
            raise NotOpened("its address is not in UTF-8. Save the page as UTF-8")
        if picture.suffix.lower() == ".svg":
            raise NotOpened("an SVG drawing, which Seesay cannot read")
        return picture

    def _places(self, page: Path) -> list[Path]:
        """Where the page lies, and where a generator may serve it: `a/b.md` becomes `a/b/index.html`."""
        inner = [page.relative_to(folder) for folder in self.served if page.is_relative_to(folder)]
        if page.suffix == ".md" and page.stem not in ("index", "_index", "README"):
            inner += [path.with_suffix("") / "index.html" for path in inner]
        return [page, *(folder / path for folder in self.served for path in inner)]

    def _follow(self, starts: list[str], address: str) -> list[str]:
        address = re.sub(r"\\|%5C", "/", re.split("[?#]", address)[0], flags=re.IGNORECASE)
        path = unquote(address, errors="surrogateescape")
        if _REMOTE.match(address):
            raise NotOpened("remote, so not opened")
        if EXPRESSION.search(path) or "\0" in path:
            raise NotOpened("a template makes its address")
        if path.startswith("/"):
            return [top.as_posix() + path for top in self.tops]
        return [posixpath.join(posixpath.dirname(start), path) for start in starts] if path else starts


def site_of(folder: Path, named: Path | None, root: Path | None) -> Site:
    """For a page in `folder`, which was found under `named` or was named itself. `root` is the user's own choice."""
    project = _project(folder)
    repository = project[-1] if _holds(project[-1], [".git"]) else None
    home = next((above for above in project if is_generated(above) or _generator(above)), None)
    if root is None and named:
        root = home if home and named.is_relative_to(home) else named
    elif root is None:
        root = repository or home or [folder, *takewhile(lambda up: _holds(up, _FRONT_PAGES), project[1:])][-1]
    if home and home.is_relative_to(root):
        generator = _generator(home)
        served = tuple(home / name for name in generator.served) if generator else (home,)
        return Site(root, served, served) if any(map(folder.is_relative_to, served)) else Site(root, (*served, root))
    inside = [above for above in project if above.is_relative_to(root)]
    with_index = [above for above in inside if _holds(above, ["index.html"])]
    return Site(root, (root, *inside[-1:], *with_index[-1:]))


def is_generated(folder: Path) -> bool:
    """Whether the next build would undo a change there."""
    return any(folder.name in each.made and _generator(folder.parent) is each for each in _GENERATORS)


def _project(folder: Path) -> list[Path]:
    """`folder` and those above it, up to its repository. A home folder is no project, though it may be a repository."""
    home = Path(os.path.realpath(os.path.expanduser("~")))  # noqa: PTH111  (Path.home may raise)
    project = [folder, *takewhile(lambda above: not home.is_relative_to(above), folder.parents)]
    return project[: next((count for count, above in enumerate(project, 1) if _holds(above, [".git"])), None)]


def _generator(folder: Path) -> _Generator | None:
    found = (each for each in _GENERATORS if _holds(folder, each.served[:1]) and _holds(folder, each.settings))
    return next(found, None)


def _holds(folder: Path, names: Iterable[str]) -> bool:
    return any(os.path.exists(folder / name) for name in names)
