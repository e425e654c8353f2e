"""Starts or joins Ray without letting it report usage or probe the network."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch

from seesay.errors import SetupError, gist_of

_NO_REPORTS = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_DATA_USAGE_DISABLED": "1"}
# Otherwise each of Ray's processes learns its own address from the route to a public one, and listens there.
_LOOPBACK_ONLY = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
_QUIET: dict[str, Any] = {"include_dashboard": False, "log_to_driver": False, "logging_level": logging.CRITICAL}


@contextmanager
def ray_session(address: str | None = None) -> Iterator[bool]:
    """The Ray that this program has joined already, or the one at `address`, or a private one on this machine.

    Yields whether it is private, and so cannot grow.
    """
    is_private = address in (None, "local")
    with patch.dict(os.environ, _NO_REPORTS):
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
    import ray

    with (
        patch.dict(os.environ, _LOOPBACK_ONLY),
        patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),
        patch("ray._private.node.Node.start_api_server"),
    ):
        # Ray asks the metadata address about any TPU that it finds, too.
        ray.init("local", _node_ip_address="127.0.0.1", resources={"TPU": 0}, object_store_memory=10**9, **_QUIET)
        yield


@contextmanager
def _joined(address: str) -> Iterator[None]:
    import ray

    if "://" in address:
        raise SetupError(f"{address}: Ray Data cannot run through Ray Client. Run on a node, with --address auto.")
    try:
        ray.init(address, **_QUIET)
    except (ConnectionError, RuntimeError, ValueError) as error:
        raise SetupError(f"{address}: cannot join Ray there: {gist_of(error)}") from error
    yield
