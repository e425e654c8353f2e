"""Runs killed at random moments, and two at once. The captioner is made up, so most moments fall in the writing."""

import json
import os
import random
import signal
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from seesay.pictures import read_picture

# Forks a run for each line of input, which spares each the time of its imports.
RUNS = """
import json, os, signal, sys, time
from seesay import Caption, Options
from seesay.writers import Writing, exiftool
from seesay.writers.collection import write_captions

class Logged:
    options = Options()
    def attempt(self, source):
        os.write(log, f"{source}\\n".encode())
        signal.setitimer(signal.ITIMER_REAL, signal.getitimer(signal.ITIMER_REAL)[0] or delay)
        return Caption(source, "photo", f"Of {source}.", f"Of {source}.")

if "xmp" in sys.argv[1]:
    exiftool._program()  # Each run would ask its version again.
log = os.open("../log", os.O_WRONLY | os.O_APPEND | os.O_CREAT)
for delay in map(float, sys.stdin):
    if not os.fork():  # SIGALRM ends a process as SIGKILL does: at once, with no clearing up.
        list(write_captions(".", Writing(**json.loads(sys.argv[1])), Logged()))
        os._exit(0)
    print(os.waitstatus_to_exitcode(os.wait()[1]), flush=True)
"""


@pytest.mark.skipif(os.name != "posix", reason="needs fork")
@pytest.mark.parametrize(
    ("how", "pictures", "kills", "longest"),
    [
        ({"format": "txt"}, 100, 20, 0.002),
        ({"format": "jsonl"}, 200, 20, 0.001),
        ({"format": "xmp", "embed": True}, 3, 3, 0.15),
    ],
)
def test_kills_lose_nothing(album, add, tmp_path, exiftool, how, pictures, kills, longest):
    names = [f"{number:03}.jpg" for number in range(pictures)]
    pixels = read_picture(add(*names)).image
    (album / f".seesay-{'0' * 32}.jpg").write_text("half")
    chance = random.Random(7)
    delays = [chance.uniform(longest / 100, longest) for _ in range(kills)]
    done = subprocess.run(
        [sys.executable, "-c", RUNS, json.dumps(how)],
        input="".join(f"{delay}\n" for delay in [*delays, 0]),
        cwd=album,
        env=os.environ | {"SEESAY_CACHE": str(tmp_path / "cache"), "TMPDIR": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    *ends, last = map(int, done.stdout.split())
    assert (last, set(ends) - {0}) == (0, {-signal.SIGALRM}), done.stderr
    attempts = Counter((tmp_path / "log").read_text().split())
    assert attempts.total() <= pictures + kills  # Only the picture in the models at a kill is begun again.

    left = {path.name for path in album.iterdir()} - set(names)
    if how["format"] == "txt":
        assert {name: (album / name).read_text() for name in left} == {f"{n[:3]}.txt": f"Of {n}.\n" for n in names}
    elif how["format"] == "jsonl":
        [table] = left
        assert [json.loads(line)["caption"] for line in (album / table).read_text().splitlines()] == [
            f"Of {name}." for name in names
        ]
    else:
        assert not left
        found = exiftool(album)
        for name in names:
            assert found[album / name]["XMP-dc:Description"] == f"Of {name}."
            assert read_picture(album / name).image.tobytes() == pixels.tobytes()


@pytest.mark.parametrize("formats", [("txt", "txt"), ("txt", "csv"), ("csv", "csv")])
def test_two_runs_at_once_describe_each_picture_once(album, add, write, made_up, formats):
    names = [f"{number}.jpg" for number in range(6)]
    add(*names)
    captioner = made_up(meanwhile=lambda: time.sleep(0.03))
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda format: write(format, captioner), formats))
    assert sorted(captioner.seen) == names
    assert {outcome for run in runs for outcome in run.values()} <= {"described", "skipped: done before"}
    for path in album.glob("*.txt"):
        path.unlink()
    assert set(write("txt").values()) == {"described"}
