import re
from pathlib import Path

from markdown_it import MarkdownIt
from mdit_py_plugins.anchors import anchors_plugin

README = Path(__file__).parents[2] / "README.md"


def html_of(page):
    return MarkdownIt().use(anchors_plugin, max_level=6).render(page.read_text(encoding="utf-8"))


def test_links_and_anchors_lead_somewhere(page):
    for name, anchor in re.findall(r'(?:href|src)="(?!https:)([^"#]*)#?([^"]*)"', html_of(page)):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or f'id="{anchor}"' in html_of(target), f"{name}#{anchor}"


def test_the_readme_lists_the_page(page):
    assert page == README or f'href="docs/{page.name}"' in html_of(README)
