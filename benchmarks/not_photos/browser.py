"""Real screenshots, by Chromium, of pages written here."""

import subprocess
import tempfile
from pathlib import Path

from PIL import Image

from not_photos.parts import FONTS, PHRASES, THEMES, colour, prose, sentence

# No name resolves, so the browser's own background requests go nowhere.
_CHROMIUM = ["chromium", "--headless", "--no-sandbox", "--disable-gpu", "--hide-scrollbars"]
_OFFLINE = ["--disable-background-networking", "--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND"]


def _screenshot(chance, photo, body, size, scale):
    paper, ink = chance.choice(THEMES)
    style = f"""
        body {{margin: 0; background: {paper}; color: {ink};
               font: {chance.randint(13, 18)}px/1.5 "{chance.choice(FONTS)}"}}
        header {{padding: 14px 24px; color: white;
                 background: linear-gradient(90deg, rgb{colour(chance, 0, 130)}, rgb{colour(chance, 0, 130)})}}
        header span {{margin-right: 28px}} main {{padding: 8px 24px; max-width: 760px}}
        .card {{border-radius: 12px; padding: 12px; margin: 12px 0; background: #8882; box-shadow: 0 2px 8px #0005}}
        td {{border: 1px solid #888; padding: 6px 20px}} table {{border-collapse: collapse}}
        button {{font: inherit; padding: 8px 20px}} img {{max-width: 100%; height: {chance.randint(120, 300)}px}}"""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folder = Path(name)
        photo.save(folder / "photo.jpg")
        (folder / "page.html").write_text(f"<!doctype html><style>{style}</style>{body}", encoding="utf-8")
        options = [
            f"--user-data-dir={folder}",
            f"--screenshot={folder / 'shot.png'}",
            "--window-size={},{}".format(*size),
        ]
        options += [f"--force-device-scale-factor={scale}", (folder / "page.html").as_uri()]
        subprocess.run([*_CHROMIUM, *_OFFLINE, *options], check=True, capture_output=True, timeout=120)
        return Image.open(folder / "shot.png").convert("RGB")


def _wrapped(tag, texts):
    return "".join(f"<{tag}>{text}</{tag.split()[0]}>" for text in texts)


def web_page(chance, photo):
    links, (title, action), paragraph = chance.sample(PHRASES, 3), chance.sample(PHRASES, 2), prose(chance, 3)
    cells = [[chance.choice(PHRASES), str(chance.randint(10, 999))] for _ in range(chance.choice([0, 3]))]
    picture = "" if cells else chance.choice(["", "<img src=photo.jpg>", "<img src=photo.jpg>"])
    table = _wrapped("tr", (_wrapped("td", row) for row in cells))
    body = f"""<header>{_wrapped("span", links)}</header><main><h1>{title}</h1>{picture}<p>{paragraph}</p>
        <table>{table}</table><p><button>{action}</button></main>"""
    size = chance.choice([(1024, 800), (1366, 800), (1920, 1080)])
    words = [*links, title, paragraph, *(cell for row in cells for cell in row), action]
    return _screenshot(chance, photo, body, size, 1), " ".join(words)


def phone_screen(chance, photo):
    title, messages = chance.choice(PHRASES), [sentence(chance) for _ in range(chance.randint(1, 4))]
    picture = chance.choice(["", "<img src=photo.jpg>"])
    body = f"<header>{title}</header><main>{picture}{_wrapped('div class=card', messages)}</main>"
    return _screenshot(chance, photo, body, (500, 1000), 2), " ".join([title, *messages])
