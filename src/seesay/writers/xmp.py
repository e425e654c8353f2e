"""Descriptions, alt text and keywords as XMP, in a sidecar or in the picture."""

# Path objects would take most of a rerun's time.
# ruff: noqa: PTH113, PTH116, PTH119, PTH122, PTH202

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from xml.parsers import expat

from seesay.files import replacing, stamp_of
from seesay.pictures.raw import is_named_raw
from seesay.writers import Writing
from seesay.writers.exiftool import Tags, copied_to_xmp, fault_of, read_tags, with_tags
from seesay.writers.ledger import Author, digest_of
from seesay.writers.outcomes import Obstacle
from seesay.writers.places import sidecar, size_of
from seesay.writers.wording import Record, one_line, shortened

LONGEST_ALT_TEXT = 250
SURE_KEYWORD = 0.9

_DESCRIPTION, _ALT_TEXT = "XMP-dc:Description", "XMP-iptcCore:AltTextAccessibility"
_MARK, _ADDED = "XMP-seesay:MachineWritten", "XMP-seesay:AddedKeywords"
_WRITER, _OUR_NAME = "XMP-photoshop:CaptionWriter", "Seesay (machine-written)"
_SUBJECT, _TREE, _DIGIKAM = "XMP-dc:Subject", "XMP-lr:HierarchicalSubject", "XMP-digiKam:TagsList"
_IPTC_KEYWORDS = "IPTC:Keywords"
_OLDER_FIELDS = {
    "EXIF:Artist": "XMP-dc:Creator",
    "EXIF:Copyright": "XMP-dc:Rights",
    "IPTC:By-line": "XMP-dc:Creator",
    "IPTC:CopyrightNotice": "XMP-dc:Rights",
    "IPTC:ObjectName": "XMP-dc:Title",
    "IPTC:Sub-location": "XMP-iptcCore:Location",
    "IPTC:Province-State": "XMP-photoshop:State",
    "IPTC:Country-PrimaryLocationName": "XMP-photoshop:Country",
    **{f"IPTC:{name}": f"XMP-photoshop:{name}" for name in ("Headline", "City", "Credit", "Source")},
    _IPTC_KEYWORDS: _SUBJECT,
}
_PEOPLES_GROUPS = ("dc", "iptcCore", "iptcExt", "xmpRights", "lr", "digiKam", "mwg-rs", "MP")
# Given a sidecar, digiKam no longer shows these from the picture. Dates stay behind, since XMP's may lack their zone.
_OWN_FIELDS = (
    *("XMP-xmp:Rating", "XMP-xmp:Label", *dict.fromkeys(_OLDER_FIELDS.values())),
    *(f"XMP-{group}:all" for group in _PEOPLES_GROUPS),
)
_CARRIED_OVER = (
    *(f"-{new}<{old}" for old, new in _OLDER_FIELDS.items()),
    *(f"-{name}" for name in _OWN_FIELDS),
    "--XMP-dc:Date",
)
_WORDS = ("Description", "AltTextAccessibility", "ImageDescription", "Caption-Abstract")
_READ = (
    *(f"{group}:{tag}*" for group in ("XMP", "EXIF", "IPTC", "PNG") for tag in _WORDS),
    *(_MARK, _ADDED, _WRITER, *_OLDER_FIELDS, *_OWN_FIELDS, "File:FileType"),
)
_NOT_METADATA = ("SourceFile", "File:", "ExifTool:")
_EMPTY = (
    "<?xpacket begin='\ufeff' id='W5M0MpCehiHzreSzNTczkc9d'?><x:xmpmeta xmlns:x='adobe:ns:meta/'>"
    "<rdf:RDF xmlns:rdf='http://www.w3.org/1999/02/22-rdf-syntax-ns#'/></x:xmpmeta><?xpacket end='w'?>"
).encode()
_HOLDS_WORDS = re.compile(rf"(XMP-(dc|iptcCore|tiff)|IFD0|IPTC\d*|PNG):({'|'.join(_WORDS)})(-.+)?")
# What cameras and programs put in EXIF's description of every picture, and what organisers copy from there.
_BOILERPLATE = re.compile(
    r"((OLYMPUS|(KONICA )?MINOLTA|SANYO|SAMSUNG|KODAK [A-Z0-9 ]+) )?DIGITAL (STILL )?CAMERA|SONY DSC|Exif_JPEG_PICTURE"
    r"|SAMSUNG (CSC|CAMERA PICTURES)|<Samsung [^>]*>|DCIM[\\/]?\d{3}\S*|Created with GIMP|\{\"shape\": \[[\d, ]*\]\}"
)
_BOILERPLATE_IN_EXIF = ("default", "Screenshot", "SAMSUNG")  # Elsewhere, a person may have typed these.
_EMBEDDABLE = re.compile(r".*\.(jpe?g|jpe|jfif|mpo|a?png|webp|gif|tiff?|hei[cf]|hif|avif)", re.IGNORECASE | re.DOTALL)


class XmpWriter:
    """Seesay's mark is a digest of the texts that it wrote, so it shows an edit wherever the file has been."""

    def __init__(self, writing: Writing) -> None:
        self.name = f"xmp {writing.xmp_name} {writing.embed}"
        self._writing = writing
        self._seen: dict[tuple[str, str], Tags] = {}

    def files(self, picture: str) -> list[str]:
        long, short = sidecar(picture, ".xmp"), sidecar(os.path.splitext(picture)[0], ".xmp")
        sidecars = [long, short] if self._writing.xmp_name == "long" else [short, long]
        return [picture, *sidecars] if self._writing.embed and _EMBEDDABLE.fullmatch(picture) else [*sidecars, picture]

    def wins(self, picture: str, rival: str) -> bool:
        """Lightroom reads `a.xmp` for the RAW, not for the JPEG beside it."""
        return is_named_raw(picture) and not is_named_raw(rival)

    def read_ahead(self, pictures: Sequence[str]) -> None:
        self._seen.clear()
        with suppress(Obstacle, OSError):  # Each is then read alone, and only the one at fault fails.
            self._tags([file for picture in pictures for file in self.files(picture)])

    def author(self, picture: str) -> Author:
        found = self._found(picture)
        ours = {text for tags in found.values() if _is_ours(tags) for text in _texts(tags)}
        for tags in found.values():
            if set(_words(tags)) - ours or (_MARK in tags and not _is_ours(tags)):  # Deleting is editing too.
                return "person"
        return "seesay" if _MARK in found[self.files(picture)[0]] else "nobody"

    def write(self, picture: str, record: Record) -> None:
        target = self.files(picture)[0]
        version = _version_of(target)
        found = self._found(picture)
        if fault := fault_of(found[picture]):  # It may hold a person's words.
            raise Obstacle("ExifTool could not read its metadata", fault)
        # A new sidecar hides the other one, or else much of the picture's own metadata, so it starts as a copy.
        if source := next((file for file in found if (file == target or file != picture) and size_of(file)), None):
            content, tags = Path(source).read_bytes(), found[source]
        elif all(name.startswith(_NOT_METADATA) for name in found[picture]):  # Copying takes as long as writing.
            content, tags = _EMPTY, {}
        else:
            content = copied_to_xmp(picture, [*_CARRIED_OVER, f"-{_WRITER}={_OUR_NAME}"])  # Never an empty one.
            tags = {name: found[picture].get(name, []) for name in (_TREE, _DIGIKAM)}
            tags[_SUBJECT] = _flat_keywords(found[picture])
        objects = record["objects"] if self._writing.keywords and record["caption"] else []
        keywords = [one_line(item["label"]) for item in objects if item["confidence"] >= SURE_KEYWORD]
        assignments = _text_assignments(tags, record) + _keyword_assignments(tags, found[picture], keywords)
        content = with_tags(content, assignments)
        with replacing(Path(target)) as draft:
            if target == picture and sys.platform == "darwin":  # Python's own copying loses Finder's tags and comments.
                subprocess.run(["/bin/cp", "-p", Path(picture).absolute(), draft], capture_output=True)
            draft.write_bytes(content)
            if target == picture:  # For many a picture, the file's date is the only one.
                shutil.copystat(picture, draft)
            if _version_of(target) != version:
                raise Obstacle("another program changed it meanwhile", os.path.basename(target))

    def _found(self, picture: str) -> dict[str, Tags]:
        files = list(dict.fromkeys(self.files(picture)))
        found = dict(zip(files, self._tags(files), strict=True))
        for file, tags in found.items():
            if file != picture and size_of(file) and (fault := fault_of(tags) or _fault_in_xml(file, tags)):
                raise Obstacle("its sidecar is not sound XMP", f"{os.path.basename(file)}: {fault}")
        return found

    def _tags(self, files: Sequence[str]) -> list[Tags]:
        keys = [(file, _version_of(file)) for file in files]
        unread = [key for key in keys if key[1] and key not in self._seen]
        if unread:
            self._seen |= zip(unread, read_tags([file for file, _ in unread], _READ), strict=True)
        return [self._seen.get(key, {}) for key in keys]


def _version_of(file: str) -> str:
    """Empty if there is nothing to read. It shows an edit that kept the file's size and date, as organisers may."""
    return f"{stamp_of(file)} {os.stat(file).st_ctime_ns}" if os.path.isfile(file) and os.path.getsize(file) else ""


def _fault_in_xml(sidecar: str, tags: Tags) -> str | None:
    """ExifTool passes over much damage in silence, and garbles any encoding but Unicode's."""
    if tags.get("File:FileType") != ["XMP"]:
        return "another kind of file"
    content = Path(sidecar).read_bytes()
    # Some programs end the text as C does. Little-endian UTF-16 ends in a zero of its own.
    content = content if b"\0" in content[:4] else content.rstrip(b"\0")
    try:
        expat.ParserCreate("utf-8").Parse(content, True)  # It still knows UTF-16.
    except expat.ExpatError as error:
        return str(error)
    return None


def _texts(tags: Tags) -> list[str]:
    return [one_line(" ".join(tags.get(name, []))) for name in (_DESCRIPTION, _ALT_TEXT)]


def _is_ours(tags: Tags) -> bool:
    return tags.get(_MARK) == [f"sha256:{digest_of(*_texts(tags))}"]


def _words(tags: Tags) -> Iterator[str]:
    """Every description, in any language."""
    for name in filter(_HOLDS_WORDS.fullmatch, tags):
        for text in filter(None, map(one_line, tags[name])):
            if not _BOILERPLATE.fullmatch(text) and not (name.startswith("IFD0") and text in _BOILERPLATE_IN_EXIF):
                yield text


def _text_assignments(tags: Tags, record: Record) -> list[str]:
    description = one_line(record["description"]) if record["caption"] else ""
    alt_text = shortened(description, LONGEST_ALT_TEXT)
    # Without a language, ExifTool would delete the other languages.
    values = {f"{_DESCRIPTION}-x-default": description, f"{_ALT_TEXT}-x-default": alt_text}
    values[_MARK] = description and f"sha256:{digest_of(description, alt_text)}"
    if tags.get(_WRITER, [""]) in ([""], [_OUR_NAME]):
        values[_WRITER] = description and _OUR_NAME
    return [f"-{name}={value}" for name, value in values.items()]


def _flat_keywords(tags: Tags) -> list[str]:
    return tags.get(_SUBJECT) or tags.get(_IPTC_KEYWORDS, [])


def _keyword_assignments(tags: Tags, embedded: Tags, keywords: list[str]) -> list[str]:
    """Seesay's earlier keywords give way to its new ones, and a person's stay."""
    earlier = tags.get(_ADDED, [])
    flat = tags.get(_SUBJECT) or _flat_keywords(embedded)
    theirs = {word.casefold() for word in flat if word not in earlier}
    added = [word for word in dict.fromkeys(keywords) if word.casefold() not in theirs]
    assignments = [f"-{_ADDED}={word}" for word in added or [""]]
    for name in (_SUBJECT, _TREE, _DIGIKAM):  # Immich reads the last of these that is there, and never the first.
        present = tags.get(name, [])
        hidden = [] if present or not added else embedded.get(name, [] if name == _DIGIKAM else flat)
        if present or hidden or name != _DIGIKAM:
            new = [word for word in dict.fromkeys([*map(one_line, hidden), *added]) if word and word not in present]
            assignments += [f"-{name}-={word}" for word in earlier if word not in added]
            assignments += [f"-{name}+={word}" for word in new]
    return assignments
