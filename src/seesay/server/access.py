"""Who may use the server: the names that it answers to, and its key."""

import ipaddress
import re
import secrets
from collections.abc import Iterable
from urllib.parse import urlsplit

from seesay.errors import UsageError

_LOOPBACK_NAMES = {"localhost", "127.0.0.1", "::1"}
_MAKE_A_KEY = 'python -c "import secrets; print(secrets.token_urlsafe())"'


class Access:
    def __init__(self, host: str = "127.0.0.1", allowed_hosts: Iterable[str] = (), key: str | None = None) -> None:
        self.host, self.key = _typed_name(host), key
        self.allowed_hosts = {_typed_name(name) for names in allowed_hosts for name in names.split(",")}
        address = _address(self.host)
        self.is_local = address.is_loopback if address else self.host == "localhost"
        self.is_everywhere = bool(address and address.is_unspecified)
        self._names = _LOOPBACK_NAMES | self.allowed_hosts | (set() if self.is_everywhere else {self.host})
        if key is not None and not re.fullmatch(r"[!-~]+", key):
            raise UsageError("The API key must be ASCII letters, digits or punctuation, with no spaces.")
        if key is None and not self.is_local:
            raise UsageError(
                f"Other computers can reach {host}, so it needs an API key. "
                f"Put one in SEESAY_API_KEY or --api-key. This makes one: {_MAKE_A_KEY}"
            )

    def allows_host(self, host: str) -> bool:
        """A site that points its own name at this computer still sends that name."""
        return host_name(f"//{host}") in self._names

    def allows_origin(self, origin: str, host: str) -> bool:
        """Our own page, or a page of a host that the user named. One on another port of this computer is neither."""
        return origin.partition("://")[2].lower() == host.lower() or host_name(origin) in self.allowed_hosts

    def accepts(self, authorization: str) -> bool:
        scheme, _, key = authorization.partition(" ")
        if self.key is None:
            return True
        return scheme.lower() == "bearer" and secrets.compare_digest(key.strip().encode(), self.key.encode())


def host_name(url: str) -> str | None:
    """In lower case, without port or brackets."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return None
    return parts.hostname if parts.username is None and re.fullmatch(r"[\w.:-]+", parts.hostname or "") else None


def _typed_name(text: str) -> str:
    """From a name or an address as people give it: bare, with a port, or as a URL."""
    text = text.strip()
    name = str(_address(text) or "") or host_name(text if "//" in text else f"//{text}")
    if not name:
        raise UsageError(f"{text!r} is not one host's name or address, such as laptop.local or 192.168.1.20")
    return name


def _address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None
