"""Who may call: whoever has the key, or with no key, any program but a foreign web page."""

from __future__ import annotations

import hashlib
import hmac
import ipaddress
from urllib.parse import urlsplit

from flask import request

from unstencil_services.gateway.context import gateway
from unstencil_services.gateway.errors import Refusal

PUBLIC = frozenset({"health.healthz", "health.readyz", "home.index", "home.view_file", "static"})
"""The endpoints that anyone may call. All others are closed, so a new route is safe by default."""


def check() -> None:
    if request.endpoint in PUBLIC:
        return
    if key := gateway().settings.api_key:
        _check_key(key)
        return
    if not gateway().any_host:
        _check_host()
    _check_origin()


def is_loopback(host: str) -> bool:
    """By its spelling alone: a name that resolves to loopback now may resolve elsewhere next time."""
    name = host.strip("[]").lower().removesuffix(".")
    try:
        return ipaddress.ip_address(name).is_loopback
    except ValueError:
        return name == "localhost" or name.endswith(".localhost")


def _check_key(key: str) -> None:
    scheme, _, given = request.headers.get("Authorization", "").partition(" ")
    # Digests are of one length, so the time taken does not even tell how long the key is.
    expected = hashlib.sha256(key.strip().encode(errors="surrogateescape")).digest()
    found = hashlib.sha256(given.strip(" \t").encode("latin-1", "replace")).digest()
    if not (hmac.compare_digest(found, expected) and scheme.lower() == "bearer"):
        problem = "The API key is wrong." if given and scheme.lower() == "bearer" else "An API key is needed."
        message = f"{problem} Send the gateway's key as `Authorization: Bearer KEY`."
        raise Refusal(401, "unauthorized", message, {"WWW-Authenticate": "Bearer"})


def _check_host() -> None:
    """A site can point its own name at loopback, and its pages then count as ours. `Host` still gives it away."""
    if (host := request.headers.get("Host")) and not is_loopback(_hostname(host)):
        message = "With no API key, the gateway answers only as localhost. Set UNSTENCIL_API_KEY to use another name."
        raise Refusal(403, "forbidden", message)


def _check_origin() -> None:
    """Any page can make a browser post a form here, but it cannot keep the browser from saying who asked."""
    origin = request.headers.get("Origin")
    if site := request.headers.get("Sec-Fetch-Site"):
        foreign = site not in ("same-origin", "none")
    else:
        foreign = origin is not None and origin.partition("://")[2] != request.headers.get("Host")
    if foreign:
        raise Refusal(403, "forbidden", "Another site's web page may not call the gateway.")


def _hostname(host: str) -> str:
    try:
        return urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""
