"""Repositories and generators' folders as people lay them out. The picture that is meant is always `it.png`."""

from pathlib import Path

import pytest

from seesay.alt import find_pages
from seesay.alt.site import NotOpened

JEKYLL = "_config.yml assets/it.png _posts/a.md"
HUGO = "hugo.toml static/img/it.png content/post/a.md"
MKDOCS = "mkdocs.yml docs/img/it.png docs/a.md"


@pytest.fixture
def opened(tmp_path, monkeypatch):
    """Lays out the files, of which the last is the page, and gives the picture that the page leads to."""
    (tmp_path / "home/project").mkdir(parents=True)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path / "home/project")

    def opened(files, source, named=None, root=None):
        for file in map(Path, files.split()):
            file.parent.mkdir(parents=True, exist_ok=True)
            file.touch()
        file.write_text(source)
        (page,) = (page for page in find_pages([Path(named or file)], root) if page.gaps)
        return page.picture(*page.gaps)

    return opened


@pytest.mark.parametrize("named", [None, "."])
@pytest.mark.parametrize(
    ("files", "source"),
    [
        (".git img/it.png docs/a.md", "![](../img/it.png)"),
        (".git img/it.png docs/deep/README.md", "![](/img/it.png)"),
        (".git www/index.html www/img/it.png www/blog/a.html", "<img src=/img/it.png>"),
        ("README.md img/it.png docs/a.md", "![](../img/it.png)"),
        ("index.html img/it.png blog/index.html blog/a/index.html", "<img src=/img/it.png>"),
        ("one/.git one/it.png one/docs/a.md", "![](/it.png)"),
        (JEKYLL, "![](/assets/it.png)"),
        (JEKYLL, "![]({{ site.url }}{{site.baseurl}}/assets/it.png)"),
        (JEKYLL, '<img src="{{ "/assets/it.png" | relative_url }}">'),
        (JEKYLL, "![]({{ 'assets/it.png' | prepend: site.baseurl }})"),
        (".git docs/_config.yml docs/it.png it.png/other docs/guide/a.md", "![](/it.png)"),
        (HUGO, "![](/img/it.png)"),
        (HUGO, "![](../../img/it.png)"),
        (HUGO, '{{< figure src="/img/it.png" >}}'),
        ("config.toml content/a/it.png content/a/index.md", "![](it.png)"),
        ("hugo.yaml static/post/a/it.png content/post/a.md", "![](it.png)"),
        ("hugo.toml content/a static/it.png layouts/a.html", '<img src="{{ "it.png" | relURL }}">'),
        (MKDOCS, "![](img/it.png#only-light){ width=300 }"),
        (MKDOCS, "![](/img/it.png)"),
        (MKDOCS, '<img src="../img/it.png">'),
        ("mkdocs.yml docs/it.png README.md", "![](/docs/it.png)"),
    ],
)
def test_the_picture_is_found(opened, files, source, named):
    picture = opened(files, source, named)
    assert picture.name == "it.png" and picture.is_file()


def test_a_named_folder_belongs_to_its_generator(opened):
    assert opened(HUGO, "![](/img/it.png)", "content/post").is_file()


@pytest.mark.parametrize(
    ("files", "source", "named", "root"),
    [
        ("it.png site/index.html", "<img src=../it.png>", None, None),
        (".git it.png site/index.html", "<img src=../it.png>", "site", None),
        (".git it.png docs/a.md", "![](../it.png)", None, Path("docs")),
        ("../.git ../README.md ../it.png a.md", "![](../it.png)", None, None),
        ("_config.yml it.png inner/.git inner/a.md", "![](../it.png)", None, None),
        ("_config.yml it.png _site/a.html", "<img src=../it.png>", "_site", None),
        (f"../it.png {HUGO}", "![](../../../it.png)", ".", None),
    ],
)
def test_the_site_grows_no_further(opened, files, source, named, root):
    with pytest.raises(NotOpened, match="outside"):
        opened(files, source, named, root)


def test_of_two_pictures_that_may_be_meant_neither_is_described(opened):
    with pytest.raises(NotOpened, match=r"may be .*docs/it.png or .*docs/guide/it.png"):
        opened("mkdocs.yml docs/it.png docs/guide/it.png docs/guide/a.md", "<img src=../it.png>")


@pytest.mark.parametrize(("files", "built"), [(JEKYLL, "_site"), (HUGO, "public"), (MKDOCS, "site")])
def test_what_a_generator_built_is_searched_only_if_it_is_named(opened, files, built):
    assert opened(f"{files} {built}/it.png {built}/a/b.html", "<img src=/it.png>", built).is_file()
    assert opened(f".git it.png {built}/a/b.html", "<img src=/it.png>").parent.name == built
    assert [page.path for page in find_pages([Path()])] == [Path(files.split()[-1])]
