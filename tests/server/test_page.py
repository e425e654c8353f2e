"""The page in Chromium. axe-core looks at each state, and nothing may be asked of another place."""

import base64
import csv
import io
import json
import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

playwright = pytest.importorskip("playwright.sync_api")
Axe = pytest.importorskip("axe_playwright_python.sync_playwright").Axe
expect = playwright.expect
expect.set_options(timeout=60_000)

MARKUP = '<img src=x onerror="document.title=1"><script>document.title=1</script> &amp; a dog'
RULES = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa", "best-practice"]
SCREENS = {
    "light": {},
    "dark at 200% zoom": {"color_scheme": "dark", "viewport": {"width": 640, "height": 360}, "device_scale_factor": 2},
    "phone": {"viewport": {"width": 320, "height": 640}, "is_mobile": True, "has_touch": True},
}
DROP = """([name, bytes]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""
COPY = """bytes => navigator.clipboard.write(
    [new ClipboardItem({ "image/png": new Blob([new Uint8Array(bytes)], { type: "image/png" }) })])"""
# Headless Chromium has no voices.
VOICES = """window.spoken = []; window.voices = [{ name: "far", lang: "en-US", default: true, localService: false }];
window.SpeechSynthesisUtterance = class { constructor(text) { this.text = text; } };
speechSynthesis.getVoices = () => voices;
speechSynthesis.speak = ({ text, voice }) => spoken.push([text, voice.name]);"""
HEARD = """window.heard = [];
addEventListener("DOMContentLoaded", () => {
    const hear = (all) => heard.push(...all.flatMap((it) => [...it.addedNodes].map((node) => node.textContent)));
    const region = document.querySelector("[aria-live=polite]");
    if (region) new MutationObserver(hear).observe(region, { childList: true });
});"""


@pytest.fixture
def visit(browser):
    contexts, faults = [], []

    def visit(server, path="/", script="", **options):
        contexts.append(browser.new_context(**options))
        page, ours = contexts[-1].new_page(), (f"{server.url}/", "data:", "blob:")
        page.set_default_timeout(60_000)
        page.on("request", lambda request: request.url.startswith(ours) or faults.append(request.url))
        page.on("console", lambda said: "Content Security Policy" in said.text and faults.append(said.text))
        page.on("pageerror", lambda error: faults.append(error))
        page.add_init_script(HEARD + script)
        page.goto(server.url + path)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert faults == []


def assert_accessible(page):
    results = Axe().run(page, options={"runOnly": RULES, "resultTypes": ["violations"], "preload": False})
    assert results.violations_count == 0, results.generate_report()
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


def press(page, name, key="Enter"):
    """Reach the next button of that name with the Tab key alone, and press it."""
    for _ in range(40):
        if page.evaluate("document.activeElement.matches('button') && document.activeElement.textContent") == name:
            return page.keyboard.press(key)
        page.keyboard.press("Tab")
    pytest.fail(f"Tab does not reach {name}")


def choose(page, files, button="Choose pictures"):
    with page.expect_file_chooser() as chooser:
        press(page, button)
    chooser.value.set_files([{"name": name, "mimeType": "image/png", "buffer": data} for name, data in files.items()])
    return chooser.value


def hear(page, text):
    expect(page.locator("[aria-live]")).to_contain_text(text)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True).first


@pytest.mark.parametrize("screen", SCREENS)
def test_each_state_by_keyboard(visit, start, picture, screen):
    server = start(key="sesame")
    page = visit(server, **SCREENS[screen])
    expect(page.get_by_label("API key")).to_be_focused()
    page.keyboard.type("wrong\n")
    hear(page, "That is not the key.")
    assert_accessible(page)
    page.get_by_label("API key").fill("sesame")
    page.keyboard.press("Enter")
    expect(button(page, "Choose pictures")).to_be_focused()
    assert_accessible(page)

    server.captioner.gate.clear()
    long_name = f"{'long' * 40}.png"
    choose(page, {long_name: picture("A puppy."), "b.png": b"text", "c.png": picture("Crash"), "d.png": picture("D.")})
    expect(page.locator(".description")).to_have_text(["Looking…", *["Waiting its turn…"] * 3])
    assert_accessible(page)
    server.captioner.gate.set()
    hear(page, "Finished: 2 described, 2 not described.")
    heard = page.evaluate("heard")
    assert heard[2:4] == ["Describing 4 pictures.", f"1 of 4, {long_name}: A puppy."]
    assert heard[4].startswith("2 of 4, b.png: Not described: not a picture")
    expect(button(page, "Choose pictures")).to_be_focused()

    press(page, "Why", "Space")
    expect(button(page, "Why")).to_have_attribute("aria-expanded", "true")
    assert [" ".join(row.split()[:2]) for row in page.locator(".why li:visible").all_inner_texts()] == [
        *("puppy confirmed", "cat unconfirmed", "lawn unchecked", "1 dog", "Or: A")
    ]
    expect(page.locator(".objects").first).to_contain_text("97% sure, top right")
    shown, box = (page.locator(part).first.bounding_box() for part in (".picture img", ".box"))
    due = {"x": shown["x"] + shown["width"] / 2, "y": shown["y"], "width": shown["width"] / 2}
    assert box == pytest.approx(due | {"height": shown["height"] / 4}, abs=1)
    assert_accessible(page)

    press(page, "Edit")
    expect(page.get_by_role("textbox", name="Your description")).to_be_focused()
    assert_accessible(page)
    page.keyboard.type("Never mind.")
    page.keyboard.press("Escape")
    expect(page.get_by_role("button", name="Edit").last).to_be_focused()
    expect(page.locator(".description").last).to_have_text("D.")
    for name in ("c.png", "b.png", long_name):
        press(page, "Remove")
        expect(page.get_by_role("heading", name=name)).to_be_focused()
    press(page, "Remove")
    expect(button(page, "Choose pictures")).to_be_focused()


def test_a_real_photo_and_a_blank(visit, start, captioner, photos, picture):
    page = visit(start(captioner))
    choose(page, {"chelsea.png": (photos / "chelsea.png").read_bytes(), "wall.png": picture("")})
    hear(page, "Finished: 2 described.")
    for why in page.get_by_role("button", name="Why").all():
        why.click()
    expect(page.locator(".description").first).to_contain_text("cat")
    expect(page.locator(".nouns")).to_contain_text("cat confirmed")
    expect(page.locator(".why").last).to_contain_text("The picture is blank")
    assert page.locator(".picture img").first.evaluate("image => image.naturalWidth") == 451
    assert_accessible(page)


def test_text_stays_text_in_the_page_and_the_downloads(visit, server, picture):
    page = visit(server)
    choose(page, {MARKUP: picture(MARKUP), "=1+1.png": picture("@SUM(A1)"), "é.png": b"", "d.png": picture("A dog.")})
    hear(page, "Finished")
    button(page, "Why").click()
    for part in (".name", ".description", ".writing"):
        expect(page.locator(part).first).to_have_text(MARKUP)
    assert (page.title(), page.locator("main script, main img[src=x]").count()) == ("Seesay", 0)
    page.get_by_role("button", name="Edit").last.click()
    page.get_by_role("textbox").fill('Rex, "my" dog.\nAsleep.')
    press(page, "Save")

    def download(name):
        with page.expect_download() as downloaded:
            press(page, f"Download all as {name}")
        return downloaded.value.path().read_bytes().decode("utf-8-sig")

    asked = []
    page.on("dialog", lambda dialog: asked.append(dialog.type) or dialog.dismiss())
    with page.expect_event("dialog"):
        page.evaluate("setTimeout(() => location.reload())")
    page.get_by_role("button", name="Remove").last.click()
    assert asked == ["beforeunload", "confirm"]
    assert list(csv.reader(io.StringIO(download("CSV"), newline=""))) == [
        ["path", "description", "error"],
        [MARKUP, MARKUP, ""],
        ["'=1+1.png", "'@SUM(A1)", ""],
        ["é.png", "", "the file is empty"],
        ["d.png", 'Rex, "my" dog.\nAsleep.', ""],
    ]
    _, formula, failed, edited = map(json.loads, download("JSON").splitlines())
    assert formula == server.http.post("/caption", files={"picture": ("=1+1.png", picture("@SUM(A1)"))}).json()
    assert failed == {"path": "é.png", "error": "the file is empty"}
    assert (edited["caption"], edited["original"]["caption"]) == ('Rex, "my" dog.\nAsleep.', "A dog.")


def test_dropping_pasting_and_photographing(visit, server, picture):
    page = visit(server, permissions=["clipboard-read", "clipboard-write", "camera"])
    page.evaluate(DROP, ["dropped.png", list(picture("Dropped."))])
    hear(page, "Dropped.")
    page.evaluate("navigator.clipboard.writeText('words')")
    press(page, "Paste a picture")
    hear(page, "The clipboard holds no picture.")
    page.evaluate(COPY, list(picture("Copied.")))
    page.keyboard.press("Control+V")
    expect(page.locator("#progress")).to_have_text("2 described")
    press(page, "Paste a picture")
    expect(page.locator("#progress")).to_have_text("3 described")

    press(page, "Take a photo")
    expect(button(page, "Take it")).to_be_focused()
    assert_accessible(page)
    expect(page.locator("dialog:modal [aria-live]")).to_have_count(1)  # All else is inert, and so silent.
    page.keyboard.press("Enter")
    expect(page.locator("#progress")).to_have_text("4 described")
    expect(page.locator("main > [aria-live] p")).to_have_text(["Describing 1 picture.", "A picture."])
    expect(page.locator("h3")).to_have_text(["photo-1.jpeg", "pasted-2.png", "pasted-1.png", "dropped.png"])
    expect(button(page, "Take a photo")).to_be_focused()
    assert page.locator("video").evaluate("video => video.srcObject.active") is False


def test_a_phone_without_https_uses_its_camera_and_copies_and_speaks_locally(visit, server, picture):
    insecure = "window.clipboard = navigator.clipboard; delete Navigator.prototype.clipboard;"
    page = visit(server, script=VOICES + insecure, permissions=["clipboard-read"], **SCREENS["phone"])
    assert choose(page, {"a.png": picture("A dog.")}, "Take a photo").element.get_attribute("capture") == "environment"
    hear(page, "A dog.")
    press(page, "Copy")
    hear(page, "Copied.")
    assert page.evaluate("clipboard.readText()") == "A dog."
    expect(button(page, "Copy")).to_be_focused()

    press(page, "Read aloud")
    hear(page, "no English voice")
    page.evaluate("voices.push({ name: 'near', lang: 'en-GB', localService: true })")
    press(page, "Read aloud")
    press(page, "Stop reading")
    expect(button(page, "Read aloud")).to_be_focused()
    assert page.evaluate("spoken") == [["A dog.", "near"]]


def test_a_busy_server_and_a_lost_one(visit, start, picture, until):
    server = start(places=1)
    page = visit(server, permissions=["clipboard-read", "clipboard-write"])
    server.captioner.gate.clear()
    with ThreadPoolExecutor() as pool:
        pool.submit(server.http.post, "/caption", files={"picture": picture("Another's.")})
        until(lambda: server.captioner.seen)
        choose(page, {"a.png": picture("Mine.")})
        hear(page, "Seesay is busy")
        server.captioner.gate.set()
    hear(page, "Mine.")

    page.context.set_offline(True)
    choose(page, {"b.png": picture("Later.")})
    hear(page, "Seesay does not answer")
    page.context.set_offline(False)
    press(page, "Try again")
    hear(page, "Later.")
    expect(page.get_by_role("heading", name="b.png")).to_be_focused()
    press(page, "Copy")
    hear(page, "Copied.")
    assert page.evaluate("navigator.clipboard.readText()") == "Later."


@pytest.mark.parametrize("screen", SCREENS)
def test_the_apis_docs_are_accessible_and_whole(visit, server, screen):
    page, document = visit(server, "/docs", **SCREENS[screen]), server.http.get("/openapi.json").json()
    assert_accessible(page)
    routes = {f"{verb.upper()} {path}" for path, verbs in document["paths"].items() for verb in verbs}
    assert routes <= set(page.locator("h3").all_inner_texts())
    fields = {name for schema in document["components"]["schemas"].values() for name in schema["properties"]}
    assert fields <= set(page.locator("dt").all_inner_texts())
    targets = page.locator("a[href^='#']").evaluate_all("all => all.map((a) => !!document.querySelector(a.hash))")
    assert set(targets) == {True}
    assert not set("<`") & set(page.inner_text("main"))


@pytest.mark.skipif(not shutil.which("curl"), reason="needs curl")
def test_the_examples_in_the_docs_work(visit, start, picture, tmp_path):
    (tmp_path / "photo.jpg").write_bytes(picture("A dog."))
    examples = visit(start(key="sesame"), "/docs").locator("pre").all_inner_texts()
    assert len(examples) == 11
    for example in examples:
        command = example.replace("BASE64", base64.b64encode(picture("A dog.")).decode()) + " --fail"
        env = os.environ | {"SEESAY_API_KEY": "sesame", "no_proxy": "*"}
        done = subprocess.run(command, shell=True, cwd=tmp_path, env=env, capture_output=True, check=True)
        assert json.loads(done.stdout)
