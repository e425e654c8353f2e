"""How fast `seesay alt --check` reads a site, and how `seesay cluster` compares with the plain command."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

from seesay.folders import find_names

PROSE = "Some *words* with a [link](other.html), `code` and more words to fill the line out.\n" * 10
SECTIONS = {
    ".md": f"## Title\n\n{PROSE}\n![](a.png)\n\n```\n![](b.png)\n```\n\n",
    ".html": f"<h2>Title</h2>\n<p>{PROSE}</p>\n<img src=a.png>\n<!-- <img src=b.png> -->\n",
}
# Ray runs only where there is loopback alone.
CONFINED = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]


def timed(*arguments, within=()):
    began = time.perf_counter()
    command = [*within, sys.executable, "-m", "seesay", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True)
    return time.perf_counter() - began, done


def pages(count, folder):
    print("| Pages | Count | MB | Seconds |\n| --- | --- | --- | --- |")
    for suffix, section in SECTIONS.items():
        for files in (count, 1):
            site = folder / f"{files}{suffix}"
            site.mkdir()
            for number in range(files):
                (site / f"{number}{suffix}").write_text(section * (10 * count // files))
            seconds, done = timed("alt", "--check", site)
            assert len(done.stdout.splitlines()) == 10 * count, done.stderr
            print(f"| {suffix} | {files:,} | {len(section) * 10 * count / 1e6:.1f} | {seconds:.1f} |")


def cluster(photos, count, folder):
    names = list(islice(find_names([photos]), count))
    plain, done = timed("--json", *names)
    captions = {os.path.realpath(row["path"]): row["caption"] for row in map(json.loads, done.stdout.splitlines())}
    on_ray, done = timed("cluster", *names, "--out", folder, "--format", "jsonl", "--workers", 2, within=CONFINED)
    rows = [json.loads(line) for part in folder.glob("*.jsonl") for line in part.read_text().splitlines()]
    assert len(rows) == len(captions) == len(names), done.stderr
    same = sum(captions[os.path.realpath(row["path"])] == row["caption"] for row in rows)
    print(f"{len(names)} photos, start-up included: the plain command {plain:.1f} s, two Ray workers {on_ray:.1f} s.")
    print(f"Ray's throughput is {plain / on_ray:.0%} of the plain command's. {same} captions are the same.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cluster", metavar="PHOTOS", help="compare on this folder; the models must be cached")
    parser.add_argument("--count", type=int, default=200, help="pages or photos")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.cluster:
            cluster(arguments.cluster, arguments.count, Path(scratch))
        else:
            pages(arguments.count, Path(scratch))
