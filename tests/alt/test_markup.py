"""Pages are judged by how other parsers read them: html5lib, as a browser does, and GitHub's cmark."""

import jinja2
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from seesay.alt.markup import filled, find_gaps

html5lib = pytest.importorskip("html5lib", reason="needs the reference extra")
cmarkgfm = pytest.importorskip("cmarkgfm", reason="needs the reference extra")

# In each piece, a picture named "need" lacks alt text, and one named "keep" must be left alone.
HTML = [
    "<img src=need.png>",
    "<IMG\nSRC='need.png' />",
    '<a href="x"><img title="a > b" data-alt="x" src="need.png"></a>',
    '<input type="IMAGE" src="need.png"><input type="text" src="keep.png">',
    '<img src="keep.png" alt="">',
    "<img alt src=keep.png>",
    '<img src="keep.png" ALT="My own words">',
    '<img src="keep.png" role="presentation"><img src="keep.png" aria-hidden="true">',
    '<img src="keep.png" aria-label="Mine">',
    "<!-- <img src=keep.png> -->",
    "<!--\n\n![](keep.png) <img src=keep.png>\n\n-->",
    "<!--><img src=need.png><!-- a -- > <img src=keep.png> -->",
    "<script>x = '<img src=keep.png>'</script>",
    "<textarea><img src=keep.png></textarea>",
    "<pre><code><img src=keep.png></code></pre>",
    '<p data-tip="<img src=keep.png>">café &amp; crème\x0c</p>',
    "<p>&lt;img src=keep.png&gt;</p><![if x]><![odd]>",
]
MARKDOWN = [
    "![](need.png)",
    'Café *[![](<need.png> "a title")](x)* and ![ ](need.png)',
    "![][Label]\n\n[label]: need.png",
    "> - item\n>   ![](need.png)\n>\t![](need.png)",
    "| a | b |\n| - | - |\n| `\\|` ![](need.png) | ![](need.png) |",
    "# Title ![](need.png) #",
    "Text <img\nsrc=need.png> and `![](keep.png)` ![](need.png)",
    "<div>\n![](keep.png)\n<img src=need.png>\n</div>",
    "![Mine](keep.png) \\![](keep.png) ![][undefined] ![]",
    "```html\n![](keep.png)\n<img src=keep.png>\n```",
    "Code:\n\n    ![](keep.png)",
    "Text <code>![](keep.png)</code> <!-- ![](keep.png) -->",
]
SYNTAX = ['"', "'", "<b>", "</a>", "&amp;", "](x)", "[", "\\", "*", "_", "`", "|", "$", "\n\n", "{{ 7*7 }}", "{% if %}"]
SYNTAX += ["{#", "<?php", "-->", "http://a.example/b", "www.a.example", "~~", "& ", "é", "書", "🐈", "Label", " "]
captions = st.lists(st.sampled_from(SYNTAX) | st.text(st.characters(categories=["L", "N", "P", "S"])), max_size=8).map(
    lambda pieces: f"A{''.join(pieces)}z"
)


def pages(pieces):
    joined = st.lists(st.sampled_from(pieces), min_size=1, max_size=8).map("\n\n".join)
    return st.builds(lambda page, end: page.replace("\n", end), joined, st.sampled_from(["\n", "\r\n", "\r"]))


def github(source):
    return cmarkgfm.markdown_to_html_with_extensions(
        source, cmarkgfm.Options.CMARK_OPT_UNSAFE, ["table", "autolink", "strikethrough"]
    )


def elements(page):
    tree = html5lib.parse(page, namespaceHTMLElements=False)
    return [(element.tag, dict(element.attrib), element.text, element.tail) for element in tree.iter()]


def assert_only_alt_changed(before, after, caption):
    expected = elements(before)
    for _, attributes, *_ in expected:
        if attributes.get("src") == "need.png":
            attributes["alt"] = " ".join(caption.split()) + attributes.get("alt", "")
    assert elements(after) == expected


def with_caption(source, caption, is_markdown):
    return filled(source, dict.fromkeys(find_gaps(source, is_markdown), caption))


@given(pages(HTML), captions)
def test_a_browser_sees_the_caption_and_no_other_change(source, caption):
    after = with_caption(source, caption, False)
    assert_only_alt_changed(source, after, caption)
    assert not find_gaps(after, False)


@given(pages(MARKDOWN + HTML), captions)
def test_markdown_renders_with_the_caption_and_no_other_change(source, caption):
    after = with_caption(source, caption, True)
    for render in (github, MarkdownIt("commonmark").enable("table").render):
        assert_only_alt_changed(render(source), render(after), caption)
    assert not find_gaps(after, True)


@pytest.mark.parametrize("piece", MARKDOWN + HTML)
def test_each_piece_alone(piece):
    assert [gap.address for gap in find_gaps(piece, True)] == ["need.png"] * piece.count("need.png")


@given(captions)
def test_a_template_engine_passes_the_caption_through(caption):
    after = with_caption("<img src=need.png> ![](need.png)", caption, True)
    assert after.partition("![")[0].isascii()
    assert jinja2.Template(after).render() == after


@given(st.lists(st.sampled_from([*SYNTAX, "<img", " src=a", ">", "![", "]", "(a)", "<![", "<!--", "---\n", "&#"])))
def test_any_jumble_only_gains_text(pieces):
    source = "".join(pieces)
    for is_markdown in (False, True):
        assert with_caption(source, "QQ", is_markdown).replace(' alt="QQ"', "").replace("QQ", "") == source


@pytest.mark.parametrize(
    "source",
    [
        "---\ncover: ![](keep.png)\n---\n![](need.png)",
        "\ufeff+++\r\ncover = '<img src=keep.png>'\r\n+++\r\n![](need.png)",
        "---\n\n![](need.png)\n\n---\n",
        "\ufeff```\n![](keep.png)\n```\n![](need.png)",
        "!!! note\n\n    ![](need.png)\n\n        ![](keep.png)",
        "Text[^1]\n\n[^1]: ![](need.png)",
        '![](keep.png){: alt="Mine"} ![](keep.png){fig-alt="Mine"} ![](need.png){width=50%}',
        "{% highlight html %}\n<img src=keep.png>\n{% endhighlight %}\n\n![](need.png)",
        "{% comment %}![](keep.png){% endcomment %} {# <img src=keep.png> #} ![](need.png)",
        "`{{` ![](need.png) `}}`",
        "# Title {#id}\n\n![](need.png)\n\n#}",
        """{% set x = "<img src='keep.png'>" %} <?php echo "<img src='keep.png'>"; ?> <img src=need.png>""",
        '<div><img src=keep.png {% if x %}alt="Mine"{% endif %}><img src=keep.png :alt="mine"><img src=need.png>',
        '<img src="blank.gif" data-src="need.png">',
        '<img src="data:image/gif;base64,AAAA" srcset="need.png 640w,keep.png 900w">',
        '<img src="blank.gif" data-lazy-src="need.png">',
        '<video><source src=keep></video><PICTURE><SOURCE SRCSET="need.png"><source srcset=keep.png><IMG></PICTURE>',
        '<picture><source srcset="keep.png"><img src="need.png"></picture>',
        "---\n---\n![](need.png)\n\n---\n",
        '=== "Tab"\n\n    ![](need.png)\n\n        ![](keep.png)\n\nTitle\n===\n\n    ![](keep.png)',
        '<figure markdown="span">\n    ![](need.png)\n</figure>\n\n<p class="a markdown b">\n![](keep.png)',
        "{{< highlight html >}}\n<img src=keep.png>\n{{< /highlight >}}\n\n![](need.png)",
        "{{/*\n<img src=keep.png {{ .X }}>\n*/}} {{!--\n![](keep.png)\n--}} <%#\n<img src=keep.png>\n%> ![](need.png)",
        '{{< figure src="need.png"\n  title="A" >}} {{</* figure src="keep.png" */>}} `{{< figure src="keep.png" >}}`',
        '{{< figure src="keep.png" alt="" >}} {{< figure src="keep.png" caption="A" >}} {{% figure src="need.png" /%}}',
        '<img srcset="need.png 1x, keep.png 2x">',
        "<div><img src=need.png><!-- never closed <b> <img src=keep.png>",
    ],
)
def test_what_site_generators_add(source):
    assert [gap.address for gap in find_gaps(source, True)] == ["need.png"]


def test_a_reference_of_thousands_of_digits_means_what_it_does_in_a_browser():
    source = f'<img src="&#{"0" * 5000}97;&#{"9" * 5000};.png">'
    assert [gap.address for gap in find_gaps(source, False)] == ["a\ufffd.png"]


def test_an_address_stays_as_it_was_typed():
    assert [gap.address for gap in find_gaps("![](<café 1.png>) ![](a%20b)", True)] == ["café 1.png", "a%20b"]


def test_markdown_gets_no_needless_references():
    assert with_caption("![](a.png)", "Café & 書店", True) == "![Café & 書店](a.png)"


def test_hugos_figure_gets_plain_text_that_cannot_end_it():
    after = with_caption('{{< figure src="a.png" >}}', 'Café & "tea" \\">}}', True)
    assert after == """{{< figure alt="Café & 'tea' '" src="a.png" >}}"""


@pytest.mark.parametrize(
    ("source", "is_link"),
    [
        ("[![](a.png)](shop)", True),
        ('<A HREF="shop">\n<picture><img src=a.png></picture><img src=b alt=""> </A>', True),
        ("[![](a.png) Shop](shop)", False),
        ("[![Shop](b.png)![](a.png)](shop)", False),
        ("[![](a.png)](large.JPG)", False),
        ('<a href="shop" aria-label="Shop"><img src=a.png></a>', False),
        ("[](shop) ![](a.png) <a name=b></a>", False),
    ],
)
def test_a_link_that_holds_nothing_else(source, is_link):
    assert [gap.is_link for gap in find_gaps(source, True)] == [is_link]


def test_markdown_in_an_html_page_is_text():
    assert not find_gaps("<p>![](keep.png)</p>", False)


def test_lines_count_from_the_top_of_the_file():
    assert [gap.line for gap in find_gaps("---\na: b\n---\n![](a)\r\n\r\n> x\n> <img src=b>", True)] == [4, 7]
