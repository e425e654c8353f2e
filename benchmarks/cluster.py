"""How two Ray workers on two cores compare with the plain command, once the models are loaded."""

import argparse
import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from functools import partial
from itertools import islice, pairwise
from pathlib import Path

from huggingface_hub.constants import HF_HOME

from seesay.files import cache_folder
from seesay.folders import find_names

WORKERS = 2
# Ray runs only where there is loopback alone, and none of its processes outlives the command.
CONFINED = [
    *("unshare", "--map-root-user", "--net", "--pid", "--fork", "--mount-proc", "--kill-child"),
    *("sh", "-c", 'ip link set lo up && exec "$@"', "sh"),
]


def plain(names):
    """The records, each with the time at which it was finished."""
    command = [sys.executable, "-m", "seesay", "--json", *names]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ | {"OMP_NUM_THREADS": str(WORKERS)}) as run:
        return [json.loads(line) | {"worker": 0, "finished": time.time()} for line in run.stdout]


def on_ray(names):
    with tempfile.TemporaryDirectory() as home:
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")  # A second guard against asking metadata addresses.
        env = {name: value for name, value in os.environ.items() if not name.startswith("RAY_")}
        env |= {"HOME": home, "RAY_TMPDIR": home, "HF_HUB_OFFLINE": "1", "HF_HOME": HF_HOME}
        env |= {"SEESAY_CACHE": str(cache_folder())}
        env.pop("PYTHONDONTWRITEBYTECODE", None)
        how = ["--out", f"{home}/out", "--format", "jsonl", "--workers", str(WORKERS)]
        subprocess.run([*CONFINED, sys.executable, __file__, "cluster", *names, *how], env=env, check=True)
        return [json.loads(line) for part in Path(home, "out").glob("part-*") for line in part.read_text().splitlines()]


def timed_cluster_command():
    """`seesay cluster`, whose workers add their name and the time to each record."""
    from seesay.cli import main
    from seesay.cluster import workers

    assert [name for _, name in socket.if_nameindex()] == ["lo"], "Ray may run only where there is loopback alone"

    class Timed(workers.Worker):
        def _record(self, name):
            return super()._record(name) | {"worker": os.getpid(), "finished": time.time()}

    workers.records_of = partial(workers.records_of, worker=Timed)
    main()


def steady_seconds(records):
    """Each photo's time since its worker's last, waiting included, while all the workers are loaded and have work."""
    records = sorted(records, key=lambda record: record["finished"])
    lanes = [[one for one in records if one["worker"] == worker] for worker in {one["worker"] for one in records}]
    start, end = max(lane[0]["finished"] for lane in lanes), min(lane[-1]["finished"] for lane in lanes)
    return {
        this["path"]: (this["finished"] - last["finished"]) / len(lanes)
        for lane in lanes
        for last, this in pairwise(lane)
        if start <= last["finished"] and this["finished"] <= end
    }


def compare(names):
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:WORKERS])
    steady, captions = [], []
    for label, run, workers in (("The plain command", plain, 1), ("Two Ray workers", on_ray, WORKERS)):
        began = time.time()
        records = run(names)
        first, whole = min(record["finished"] for record in records) - began, time.time() - began
        print(f"{label}: the first caption after {first:.1f} s, all {len(records)} and the exit after {whole:.1f} s.")
        if len({record["worker"] for record in records}) != workers:
            sys.exit("Not every worker had photos. Use more.")
        steady.append(steady_seconds(records))
        captions.append({(record["path"], record["caption"]) for record in records})
    print(f"{len(captions[0] & captions[1])} of {len(names)} captions are the same.")
    if not (shared := steady[0].keys() & steady[1].keys()):
        sys.exit("No photo was described while both workers were at work. Use more.")
    alone, together = (sum(seconds[name] for name in shared) / len(shared) for seconds in steady)
    print(f"Steady, on the same {len(shared)} photos: {alone:.2f} s a photo plain, and {together:.2f} s on Ray.")
    print(f"Ray's throughput is {alone / together:.0%} of the plain command's.")


if __name__ == "__main__":
    if sys.argv[1:2] == ["cluster"]:
        timed_cluster_command()
    else:
        parser = argparse.ArgumentParser(description=__doc__)
        parser.add_argument("folder", type=Path, help="photos, such as DATA/coco/val")
        parser.add_argument("--count", type=int, default=60, help="photos a side")
        arguments = parser.parse_args()
        compare(list(islice(find_names([arguments.folder.resolve()]), arguments.count)))
