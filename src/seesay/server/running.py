"""Listening, and stopping."""

import logging
import os
import socket

import uvicorn
from fastapi import FastAPI

from seesay.errors import SetupError
from seesay.server.access import Access


def listen(access: Access, port: int) -> socket.socket:
    """Apart from `server_for`, so that a port in use is found before the models load."""
    family = socket.AF_INET6 if ":" in access.host else socket.AF_INET
    try:
        listener = socket.create_server((access.host, port), family=family)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such host"
        raise SetupError(f"Cannot listen on {access.host}, port {port}: {cause}. Try --host or --port.") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)  # Or each answer waits 40 ms for an ACK.
    return listener


def addresses(access: Access, listener: socket.socket) -> list[str]:
    """Where the page can be opened."""
    own = ("::1" if ":" in access.host else "127.0.0.1") if access.is_everywhere else access.host
    names = [own, *([] if access.is_local else sorted(access.allowed_hosts - {own}))]
    return [f"http://{f'[{name}]' if ':' in name else name}:{listener.getsockname()[1]}" for name in names]


def server_for(app: FastAPI) -> uvicorn.Server:
    """It logs no request. Told to stop, it first answers the requests in hand."""
    logging.getLogger("python_multipart").setLevel(logging.CRITICAL)  # Its warnings quote the upload.
    return uvicorn.Server(
        uvicorn.Config(app, ws="none", log_level="error", access_log=False, proxy_headers=False, server_header=False)
    )
