"""Runs one scene with a real Ray, and writes report.json. test_ray.py starts it in a network namespace."""

import fcntl
import json
import os
import socket
import struct
import subprocess
import sys
import threading
import urllib.request
from pathlib import Path

SET_FLAGS, UP = 0x8914, 1


def command(*arguments, env=None):
    done = subprocess.run(
        [sys.executable, "-m", "seesay", "cluster", *arguments], capture_output=True, text=True, env=env
    )
    return {"status": done.returncode, "out": done.stdout, "said": done.stderr}


def start_store(before_each):
    """A mock of S3 on this namespace's loopback."""
    from moto.server import create_backend_app
    from werkzeug.serving import make_server

    s3 = create_backend_app("s3")

    def app(request, respond):
        before_each(request)
        return s3(request, respond)

    server = make_server("127.0.0.1", 0, app, threaded=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{server.port}"
    os.environ.update(AWS_ENDPOINT_URL=url, AWS_EC2_METADATA_SERVICE_ENDPOINT=f"{url}/metadata")
    os.environ.update(AWS_ACCESS_KEY_ID="test", AWS_SECRET_ACCESS_KEY="test")
    urllib.request.urlopen(urllib.request.Request(f"{url}/bucket", method="PUT")).close()


def killed_worker():
    """The command, with the real models, while the worker that asks for one picture is killed."""
    import psutil

    killed, requests = [], []

    def kill_once(request):
        requests.append(request["PATH_INFO"])
        if request["REQUEST_METHOD"] == "GET" and request["PATH_INFO"].endswith("fatal.png") and not killed:
            for child in psutil.Process().children(recursive=True):
                if child.is_running() and any(c.laddr.port == request["REMOTE_PORT"] for c in child.net_connections()):
                    workers = [p for p in child.parent().children() if "MapWorker" in " ".join(p.cmdline())]
                    killed.append({"was_worker": child in workers, "workers": len(workers)})
                    child.kill()

    start_store(kill_once)
    upload = "import sys; from seesay.cluster import stores as s; "
    upload += "[s.write('s3://bucket/in/' + n, open('upload/' + n, 'rb').read()) for n in sys.argv[1:]]"
    keys = [path.relative_to("upload") for path in Path("upload").rglob("*.*")]
    subprocess.run([sys.executable, "-c", upload, *keys], check=True)
    arguments = ("pictures", "pictures/inner", "s3://bucket/in/", "--out", "s3://bucket/out", "--workers", "2")
    first = command(*arguments)

    from seesay.cluster import stores

    Path("out").mkdir()
    for name in stores.files_in("s3://bucket/out"):
        Path("out", Path(name).name).write_bytes(stores.read(name))
    Path("pictures/broken.jpg").unlink()
    again = command(*arguments)
    after = [Path(name).name for name in stores.files_in("s3://bucket/out")]
    no_bucket = command("s3://absent/in", "--out", "elsewhere")
    return {
        "first": first,
        "again": again,
        "after": after,
        "no_bucket": no_bucket,
        "killed": killed,
        "requests": requests,
    }


def deadly_picture():
    """The library, with a worker that has no models and dies of one picture each time."""
    from seesay import Options, UsageError
    from seesay.cluster import workers
    from seesay.cluster.session import ray_session

    class Frail(workers.Worker):
        def _record(self, name):
            if name == "7":
                os._exit(1)
            return {"path": name}

    workers._RETRIES = 1
    job = workers.Job(Options(), include_text=False, threads=1)
    with ray_session() as is_private:
        import ray

        records = list(workers.records_of(map(str, range(32)), job, 1, Frail))
        try:
            too_many = workers.count_workers(job, 10_000, can_grow=not is_private)
        except UsageError as error:
            too_many = str(error)
        address = ray.get_runtime_context().gcs_address
        joined = command("pictures/cat.png", "--out", "out", "--address", address, "--model", "no model")
    return {"records": records, "too_many": too_many, "joined": joined}


if __name__ == "__main__":
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "Ray may run only where there is loopback alone"
    with socket.socket() as control:
        fcntl.ioctl(control, SET_FLAGS, struct.pack("16sH14x", b"lo", UP))
    Path("report.json").write_text(json.dumps(globals()[sys.argv[1]]()))
