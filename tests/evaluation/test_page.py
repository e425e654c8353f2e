import pytest
from PIL import Image

from seesay.reports.comparison import compare_systems
from seesay.reports.evaluation import evaluate_files
from seesay.reports.page import comparison_page
from seesay.reports.plot import lay_out

MARKUP = '</td><script>document.title = "ran"</script><img src=x> =1+1 &amp; a dog'


def compared(results, references, **options):
    evaluation = evaluate_files(results, references, meteor=False, **options)
    return evaluation, compare_systems(evaluation, resamples=100, seed=0)


def test_the_report_in_a_browser(browser, write, write_results, references, tmp_path):
    Image.new("RGB", (900, 600), "teal").save(tmp_path / "1.jpg")
    write("2.jpg", "not a picture")
    results = [
        write_results("a.jsonl", "A dog runs.", "Two cats sleep on a red couch.", "A dog and a cat.", seconds=2),
        write_results("b.jsonl", "A dog runs.", None, MARKUP, seconds=0.5, signature={"models": MARKUP}),
    ]
    objects = write("objects.json", {"1": ["dog"], "2": ["cat"], "3": ["horse"]})
    evaluation, columns = compared(results, references, names=["slow", "<i>quick</i>"], objects=[objects])
    report = write("report.html", comparison_page(evaluation, columns, most_pictures=10, resamples=100))

    page = browser.new_page(viewport={"width": 360, "height": 800})
    requests, complaints = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", complaints.append)
    page.goto(report.as_uri())

    assert page.locator("thead th").all_inner_texts() == ["Metric", "1 slow", "2 <i>quick</i>"]
    assert page.locator("#cider strong").inner_text() == f"{columns[0].scores['cider']:.1f}"
    slow, quick = (point.bounding_box() for point in page.locator(".point circle").all())
    assert (slow["x"] > quick["x"], slow["y"] < quick["y"]) == (True, True)

    assert MARKUP in page.locator(".caption").all_inner_texts()
    assert page.locator("mark").all_inner_texts() == ["dog", "cat", "dog"]
    assert page.evaluate("[...document.images].map(image => image.naturalWidth)") == [320]
    assert page.locator(".absent").count() == 2

    assert page.locator("h3").all_inner_texts() == ["2.jpg", "3.jpg", "1.jpg"]
    for order, expected in [("invented", "321"), ("dataset", "123"), ("wording", "231"), ("score", "231")]:
        page.get_by_label("Sort by").select_option(order)
        assert page.locator("h3").all_inner_texts() == [f"{number}.jpg" for number in expected]

    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert [url for url in requests if not url.startswith("data:")] == [report.as_uri()]
    assert complaints == []


def test_a_picture_longer_than_jpeg_allows_gets_its_thumbnail(write_results, references, tmp_path):
    Image.new("RGB", (70_000, 2)).save(tmp_path / "1.jpg", "PNG")
    page = comparison_page(
        *compared([write_results("a.jsonl", "A", "B", "C")], references), most_pictures=3, resamples=1
    )
    assert page.count("data:image/jpeg") == 1


def test_a_long_report_keeps_the_widest_disagreements_and_says_so(write_results, references):
    results = [write_results("a.jsonl", "A", "B", "A man rides a horse."), write_results("b.jsonl", "A", "B", "C")]
    page = comparison_page(*compared(results, references), most_pictures=1, resamples=100)
    assert (page.count("<article"), "<h3>3.jpg</h3>" in page) == (1, True)
    assert "These are the 1 with the widest disagreement" in page
    assert "nothing to plot" in page


@pytest.mark.parametrize("times", [(0, 0), (1, 1), (0, 3), (0.01, 100), (0.3, None)])
@pytest.mark.parametrize("caption", ["A dog runs.", None])
def test_every_timed_system_lies_inside_the_plot(write_results, references, times, caption):
    results = [write_results(f"{at}.jsonl", *[caption] * 3, seconds=seconds) for at, seconds in enumerate(times)]
    _, columns = compared(results, references)
    plot = lay_out(columns, "cider")
    assert all(plot.time.start <= plot.time.place(each) <= plot.time.end for each in times if each is not None)
    assert all(plot.quality.end <= plot.quality.place(y) <= plot.quality.start for y in columns[0].intervals["cider"])
