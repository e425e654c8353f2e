"""`seesay alt`."""

import sys
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from seesay.cli import shared
from seesay.errors import PictureError, SeesayError, UsageError
from seesay.options import Options

if TYPE_CHECKING:
    from seesay.alt import Gap, Page
    from seesay.lanes import Lanes


def alt(
    paths: Annotated[list[Path], Argument(help="HTML and Markdown files, or folders of them.")],
    write: Annotated[bool, Option("--write", help="Change the files, and print no diff.")] = False,
    check: Annotated[bool, Option("--check", help="Only list what lacks alt text; exit with 1 if any does.")] = False,
    root: Annotated[Path | None, Option(metavar="DIR", help="The site's folder. Nothing outside it is opened.")] = None,
    include_text: shared.IncludeText = False,
    neutral: shared.Neutral = False,
    model: shared.Model = None,
    device: shared.DeviceOption = "auto",
) -> None:
    """Propose missing alt text in HTML and Markdown, as a diff."""
    from seesay.alt import find_pages
    from seesay.datasets.text import counted
    from seesay.lanes import Lanes

    if write and check:
        raise UsageError("--check changes nothing. Pass either --check or --write.")
    options = Options(model, neutral=neutral, device=device)
    pages, read, unread = [], 0, 0
    for page in find_pages(paths, root):
        if isinstance(page, UsageError):
            unread += 1
            shared.warn(f"seesay: {page}")
        else:
            read += 1
            pages += [page] if page.gaps else []
    if not read + unread:
        raise UsageError(f"{', '.join(map(str, paths))}: no HTML or Markdown there")

    summary = f"{counted(sum(len(page.gaps) for page in pages), 'picture')} without alt text in {counted(read, 'page')}"
    if check:
        for line in (f"{_place(page, gap)}: no alt text" for page in pages for gap in page.gaps):
            shared.show(line)
        has_failed = bool(pages)
    else:
        with Lanes(options) as lanes:
            counts = _fill(pages, lanes, include_text, write)
        done = f"{counts['filled']:,} {'written' if write else 'proposed'}"
        summary += f": {done}, {counts['left']:,} left for you, {counts['failed']:,} failed" if pages else ""
        has_failed = bool(counts["failed"])
    shared.warn(f"{summary}.{f''' {counted(unread, 'page')} not read.''' if unread else ''}")
    if has_failed or unread:
        raise Exit(PictureError.exit_code)


def _fill(pages: list["Page"], lanes: "Lanes", include_text: bool, write: bool) -> Counter[str]:
    from seesay.alt import Describer, completed, diff, files_shown
    from seesay.progress import progress

    for page in pages if write else ():
        page.check_writable()
    lanes.expect(files_shown(pages))
    describer = Describer(lanes.attempt, include_text)
    counts: Counter[str] = Counter()
    proposals = {}
    gaps = [(page, gap) for page in pages for gap in page.gaps]
    for page, gap in progress(gaps, "Describing"):
        proposal = proposals[gap] = describer.propose(page, gap)
        if proposal.remark:
            shared.warn(f"{_place(page, gap)}: {proposal.remark}")
        if gap is not page.gaps[-1]:
            continue
        source, outcome = completed(page, proposals), "filled"
        if not write:
            _show(diff(page, source))
        elif source != page.source:
            try:
                page.save(source)
            except SeesayError as error:  # The other pages can go on.
                shared.warn(f"seesay: {error}")
                outcome = "failed"
        counts.update(outcome if each.text else "failed" if each.has_failed else "left" for each in proposals.values())
        proposals = {}
    return counts


def _place(page: "Page", gap: "Gap") -> str:
    from seesay.alt.markup import EXPRESSION

    address = EXPRESSION.sub("{...}", gap.address) if len(gap.address) <= 200 else f"{gap.address[:40]}..."
    return f"{page.path}:{gap.line}: {address or '(no address)'}"


def _show(lines: Iterable[bytes]) -> None:
    """Exact bytes for a file or a pipe, and nothing that commands a terminal."""
    if sys.stdout.isatty():
        for line in lines:
            shared.show(line.decode(errors="backslashreplace").rstrip("\r\n").expandtabs())
    else:
        sys.stdout.buffer.writelines(lines)
        sys.stdout.flush()
