"""How fast `seesay alt --check` reads a site."""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PROSE = "Some *words* with a [link](other.html), `code` and more words to fill the line out.\n" * 10
SECTIONS = {
    ".md": f"## Title\n\n{PROSE}\n![](a.png)\n\n```\n![](b.png)\n```\n\n",
    ".html": f"<h2>Title</h2>\n<p>{PROSE}</p>\n<img src=a.png>\n<!-- <img src=b.png> -->\n",
}


def timed(*arguments):
    began = time.perf_counter()
    command = [sys.executable, "-m", "seesay", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True)
    return time.perf_counter() - began, done


def pages(count, folder):
    print("| Pages | Count | MB | Seconds |\n| --- | --- | --- | --- |")
    for suffix, section in SECTIONS.items():
        for files in dict.fromkeys((count, 1)):
            site = folder / f"{files}{suffix}"
            site.mkdir()
            for number in range(files):
                (site / f"{number}{suffix}").write_text(section * (10 * count // files))
            seconds, done = timed("alt", "--check", site)
            assert len(done.stdout.splitlines()) == 10 * count, done.stderr
            print(f"| {suffix} | {files:,} | {len(section) * 10 * count / 1e6:.1f} | {seconds:.1f} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=200, help="pages")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        pages(arguments.count, Path(scratch))
