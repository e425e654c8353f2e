import difflib
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest
import typer
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from seesay import Caption, UsageError
from seesay.alt import Describer, completed, diff, find_pages, pages
from seesay.alt.wording import alt_text
from seesay.cli.alt import alt
from seesay.triage.finding import Finding


def page_at(path, source, root=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(source if isinstance(source, bytes) else source.encode())
    (page,) = find_pages([path], root)
    return page


def saying(caption, opened):
    def attempt(picture):
        opened.append(picture)
        return Caption("", "photo", caption, caption)

    return Describer(attempt)


@pytest.fixture
def root(tmp_path):
    root = tmp_path / "site"
    (root / "img").mkdir(parents=True)
    for name in ("site/img/a.png", "site/img/a b#é.png", "private.png"):
        (tmp_path / name).touch()
    (root / "img/inside.png").symlink_to("a.png")
    (root / "img/outside.png").symlink_to(tmp_path / "private.png")
    (root / "up").symlink_to(tmp_path)
    return root


@pytest.mark.parametrize("form", ['<img src="{}">', "![](<{}>)"])
@pytest.mark.parametrize(
    ("address", "opens"),
    [
        *((address, "a.png") for address in ("../img/a.png", "/img/a.png", "/img/a.png?v=1/2#top", "/img/inside.png")),
        *((address, "a.png") for address in ("../absent/../img/./a.png", "..\\img\\a.png")),
        *((address, "a b#é.png") for address in ("/img/a%20b%23%C3%A9.png", "/img/a b%23&eacute;.png")),
    ],
)
def test_addresses_are_read_as_a_browser_reads_them(root, form, address, opens):
    page = page_at(root / "docs/page.md", form.format(address), root)
    assert page.picture(*page.gaps) == root / "img" / opens


@pytest.mark.parametrize(
    ("address", "remark"),
    [
        *((address, "outside") for address in ("../private.png", "/../private.png", "%2e%2e/private.png")),
        *((address, "outside") for address in ("img/outside.png", "up/private.png")),
        *((address, "remote") for address in ("https://a.example/img/a.png", "//a.example/a.png")),
        *((address, "template") for address in ("{{ page.folder }}/a.png", "<%= a %>", '{{ url("a") }}')),
        ("img/logo.SVG", "SVG"),
        *((address, "names no picture") for address in ("", "file:///a.png", "data:image/svg+xml;base64,AAAA")),
        ("caf%E9.png", "not in UTF-8"),
        ("img/absent.png", "no such file"),
    ],
)
def test_what_is_listed_is_not_opened(root, address, remark):
    page, opened = page_at(root / "page.md", f'<img src="{address}"> ![]({address})'), []
    proposals = [saying("A cat.", opened).propose(page, gap) for gap in page.gaps]
    assert len(proposals) == 2 and not opened
    assert all(proposal.text is None and remark in proposal.remark for proposal in proposals)


def test_a_base_and_an_embedded_picture(root):
    page = page_at(root / "a.html", '<base href="/img/"><img src=a.png><img src="data:image/png;base64,YWJj">')
    assert [page.picture(gap) for gap in page.gaps] == [root / "img/a.png", b"abc"]
    page = page_at(root / "a.html", '<base href="https://a.example/"><img src=/img/a.png>')
    assert "remote" in saying("", []).propose(page, *page.gaps).remark


WORDS = {
    "utf-8": "é書\u2028\x85",
    "utf-8-sig": "é",
    "cp1252": "é€",
    "koi8-r": "кот",
    "shift_jis": "表示",
    "gbk": "猫",
}


@pytest.mark.skipif(not shutil.which("patch"), reason="needs patch")
@given(
    st.sampled_from(sorted(WORDS)),
    st.lists(st.sampled_from(["![{md}](a.png)", "<img{tag} src=a.png> text", "{words} .", "x\t \x0c"]), min_size=1),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.booleans(),
)
def test_all_other_bytes_stay_and_the_diff_does_the_same(encoding, lines, end, ends_in_one):
    form = (end * 2).join(["![{md}](a.png)", *lines]) + end * ends_in_one
    before = form.format(md="", tag="", words=WORDS[encoding]).encode(encoding)
    after = form.format(md="Caf?.", tag=' alt="Caf&#233;."', words=WORDS[encoding]).encode(encoding)
    after = after.replace(b"Caf?", b"Caf&#233;" if "\ufffd" in before.decode(errors="replace") else "Café".encode())
    with tempfile.TemporaryDirectory() as folder:
        path, patched, opened = Path(folder, "my page.md"), Path(folder, "patched"), []
        Path(folder, "a.png").touch()
        page, describer = page_at(path, before), saying("Café.", opened)
        source = completed(page, {gap: describer.propose(page, gap) for gap in page.gaps})
        subprocess.run(["patch", "-s", "--binary", "-o", patched, path], input=b"".join(diff(page, source)), check=True)
        page.save(source)
        assert path.read_bytes() == patched.read_bytes() == after
        assert len(opened) == 1


@given(st.lists(st.booleans(), min_size=1, max_size=30))
def test_the_diffs_hunks_are_difflibs(has_picture):
    before = [f"{number} {'![](a)' * has}\n" for number, has in enumerate(has_picture)]
    after = [line.replace("[]", "[A]") for line in before]
    ours = list(diff(pages.Page(Path.cwd() / "a.md", None, "".join(before), []), "".join(after)))
    theirs = [line.replace("-1 +1", "-1,1 +1,1") for line in difflib.unified_diff(before, after, "a.md\t", "a.md\t")]
    assert sorted(map(bytes.decode, ours)) == sorted(theirs)


def test_a_page_that_is_edited_meanwhile_does_not_stop_the_rest(root, monkeypatch, capsys):
    first, second = (page_at(root / name, "![](img/a.png)").path for name in ("a.md", "b.md"))

    def attempt(picture):
        first.write_text("Mine")
        return Caption("", "photo", "A cat.", "A cat.")

    monkeypatch.setattr("seesay.captioner.Captioner", lambda options: SimpleNamespace(attempt=attempt))
    with pytest.raises(typer.Exit):
        alt([root], write=True)
    assert (first.read_text(), second.read_text()) == ("Mine", "![A cat.](img/a.png)")
    assert capsys.readouterr().err.endswith("1 written, 0 left for you, 1 failed.\n")


def test_a_picture_that_is_a_whole_link_is_pointed_out_unless_it_has_words(root):
    page = page_at(root / "a.md", "[![](img/a.png)](shop) ![](img/a.png)")
    link, plain = (saying("A cat.", []).propose(page, gap) for gap in page.gaps)
    assert (link.text, "where that leads" in link.remark, plain.remark) == ("A cat.", True, None)
    assert Describer(lambda picture: written("Shop")).propose(page, page.gaps[0]).remark is None


def test_saving_keeps_the_mode_and_any_edit_made_meanwhile(root):
    page = page_at(root / "a.md", "![](a)")
    page.path.chmod(0o640)
    page.save("![A](a)")
    assert page.path.stat().st_mode & 0o777 == 0o640
    with pytest.raises(UsageError, match="edited meanwhile"):
        page.save("![B](a)")
    assert page.path.read_text() == "![A](a)"


def test_the_search_for_pages(root, tmp_path, monkeypatch):
    for name in ("A.HTML", "b.md", ".git/c.md", "node_modules/d.md", "._b.md", "e.txt", "../private.md"):
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text("<img src=a>")
    (root / "same.md").symlink_to("b.md")
    (root / "out.md").symlink_to("../private.md")
    (root / "loop.md").symlink_to("loop.md")
    (root / "wide.md").write_text("<img src=a>", "utf-16")
    (root / "huge.md").write_text("x" * 101)
    os.mkfifo(root / "pipe.md")
    monkeypatch.setattr(pages, "LARGEST_PAGE", 100)
    found = list(find_pages([root, root / "b.md"]))
    assert [page.path.name for page in found if not isinstance(page, UsageError)] == ["A.HTML", "b.md"]
    errors = [str(error).removeprefix(f"{root}/") for error in found if isinstance(error, UsageError)]
    causes = ["huge.md: is larger", "loop.md: cannot", "out.md: leads outside", "pipe.md: is a pipe", "wide.md: is UTF"]
    assert all(error.startswith(cause) for error, cause in zip(errors, causes, strict=True))


def written(text):
    caption = Finding("text").caption
    return Caption("", "text", caption, f"{caption} It says: {text}", text=text)


@pytest.mark.parametrize("words", ["Download now", "Harbour\nBooks", "W3C", "Since 1887", "Forgot password?", "書店"])
def test_a_logo_or_button_gets_its_words(words):
    assert alt_text(written(words), include_text=False) == words.replace("\n", " ")


@pytest.mark.parametrize(
    "words",
    [
        "Wi-Fi: marmalade",
        "hunter2",
        "PIN 4821",
        "Password\nmarmalade",
        "4111 1111 1111",
        "We will cut it off on Monday",
    ],
)
def test_other_writing_is_quoted_only_on_request(words):
    assert alt_text(written(words), include_text=False) == "A picture of text."
    assert alt_text(written(words), include_text=True).endswith(f"It says: {words}")


def test_a_photo_keeps_its_doubt_and_not_its_writing():
    doubt = "Not sure, but it may be this: A note."
    photo = Caption("", "photo", "A note.", f"{doubt} Writing in it says: Call me", text="Call me")
    assert alt_text(photo, include_text=False) == doubt


def test_check_loads_no_model_and_changes_nothing(root):
    page_at(root / "a.md", "![Mine](img/a.png)\n![](img/a.png)")
    command = [sys.executable, "-X", "importtime", "-m", "seesay", "alt", "--check", root]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, f"{root}/a.md:2: img/a.png: no alt text\n")
    assert "markdown_it" in done.stderr and "onnxruntime" not in done.stderr


def test_wrong_use(run, root):
    for arguments in ([root], [root / "absent"], [root / "img/a.png"], [root, "--check", "--write"]):
        done = run("alt", *arguments)
        assert done.returncode == 2 and done.stderr.count("\n") == 1


def test_a_site_with_the_real_models(run, root, photos):
    shutil.copy(photos / "chelsea.png", root / "cat.png")
    Image.new("RGB", (64, 64)).save(root / "blank.png")
    button = Image.new("RGB", (300, 80), "navy")
    ImageDraw.Draw(button).text((30, 20), "Download now", "white", font_size=34)
    button.save(root / "button.png")
    rest = "<img src=blank.png>\r\n<img src=img/a.png>\r\n"
    page = page_at(root / "a.html", f"<img src=button.png>\r\n{rest}").path
    shown = run("alt", page)
    assert '\n+<img alt="Download now" src=button.png>\n' in shown.stdout
    assert b"alt" not in page.read_bytes()

    other = page_at(root / "docs/b.md", "![](/cat.png)").path
    done = run("alt", root, "--write")
    assert (done.returncode, done.stdout) == (1, "")
    assert page.read_bytes() == f'<img alt="Download now" src=button.png>\r\n{rest}'.encode()
    assert "cat" in other.read_text().partition("]")[0]
    assert "a.html:2: blank.png: blank" in done.stderr and "a.html:3: img/a.png: the file is empty" in done.stderr
    assert done.stderr.endswith("4 pictures without alt text in 2 pages: 2 written, 1 left for you, 1 failed.\n")
    assert run("alt", other, "--check").returncode == 0
