"""Starts or joins Ray without letting it report usage or probe the network."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch

from seesay.errors import SetupError
from seesay.pictures.borrowing import no_complaints

_NO_REPORTS = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_DATA_USAGE_DISABLED": "1"}
# Otherwise each of Ray's processes learns its own address from the route to a public one, and listens there.
_LOOPBACK_ONLY = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
# Ray's core logs a false alarm about every Ray Data worker as an error (ray-project/ray#57733). A user's level stands.
_CORE_LOGS = {"RAY_BACKEND_LOG_LEVEL": "fatal"}
_ONE_TRY = {"RAY_gcs_server_port_wait_time_s": "1"}  # Otherwise twenty, so a mistyped address seems to hang.


@contextmanager
def ray_session(address: str | None = None) -> Iterator[bool]:
    """The Ray that this program has joined already, or the one at `address`, or a private one on this machine.

    Yields whether it is private, and so cannot grow.
    """
    is_private = address in (None, "local")
    with patch.dict(os.environ, {**_CORE_LOGS, **os.environ, **_NO_REPORTS}):
        import ray

        if ray.is_initialized():
            yield False
            return
        try:
            with _private() if is_private else _joined(str(address)):
                import ray.data

                for handler in logging.getLogger("ray.data").handlers:
                    if handler.name == "console":  # Ray's own log files still get it all.
                        handler.setLevel(logging.CRITICAL)
                yield is_private
        finally:
            ray.shutdown()


@contextmanager
def _private() -> Iterator[None]:
    """Even with no dashboard and no reports, Ray starts an API server whose one act is to ask three clouds' metadata
    addresses where it is. No setting stops that, so the server is left out. If Ray renames it, this raises an error.
    """
    with (
        patch.dict(os.environ, _LOOPBACK_ONLY),
        patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),
        patch("ray._private.node.Node.start_api_server"),
    ):
        # Ray asks the metadata address about any TPU that it finds, too.
        _init(
            "Cannot start Ray", "local", _node_ip_address="127.0.0.1", resources={"TPU": 0}, object_store_memory=10**9
        )
        yield


@contextmanager
def _joined(address: str) -> Iterator[None]:
    if "://" in address:
        raise SetupError(f"{address}: Ray Data cannot run through Ray Client. Run on a node, with --address auto.")
    with patch.dict(os.environ, {**_ONE_TRY, **os.environ}):
        _init(f"{address}: cannot join Ray there", address)
    yield


def _init(failing: str, address: str, **settings: Any) -> None:
    import ray

    try:
        with no_complaints():  # Its core talks until its logs are set up, whatever their level.
            ray.init(address, include_dashboard=False, log_to_driver=False, logging_level=logging.CRITICAL, **settings)
    except Exception as error:  # Ray raises errors of every class, plain Exception among them.
        raise SetupError(f"{failing}: {last_line_of(error)}") from error


def last_line_of(error: Exception) -> str:
    """Ray's messages quote whole tracebacks."""
    return str(error).strip().rpartition("\n")[2] or type(error).__name__
