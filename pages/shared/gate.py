"""Refusing requests that are not meant for this server, before Streamlit sees them.

Streamlit checks the `Host` of WebSockets only. It also judges an unknown `Origin` by asking
another host for this machine's external address.
"""

from urllib.parse import urlsplit

import streamlit as st
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose
from streamlit.url_util import get_hostname
from streamlit.web.server.starlette.starlette_websocket import is_host_allowed

_LOOPBACK = {"localhost", "127.0.0.1", "::1"}
_POLICY_VIOLATION = 1008
_WRONG_NAME = "The dashboard does not answer to this name. See server.allowedHosts."


class Gate:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = self.app
        if scope["type"] == "http" and not is_host_allowed(Headers(scope=scope).get("host")):
            answer = PlainTextResponse(_WRONG_NAME, 403)
        if scope["type"] == "websocket" and not _is_from_our_page(Headers(scope=scope)):
            answer = WebSocketClose(_POLICY_VIOLATION)
        await answer(scope, receive, send)


def serves_other_machines() -> bool:
    names = st.get_option("server.allowedHosts") or ["*"]
    return bool(_public_name()) or not _LOOPBACK.issuperset(names)


def _is_from_our_page(headers: Headers) -> bool:
    """Streamlit accepts each of these origins before it looks anything up."""
    host, origin = headers.get("host"), headers.get("origin")
    if not is_host_allowed(host):
        return False
    if origin is None or origin in st.get_option("server.corsAllowedOrigins"):
        return True
    try:
        page = urlsplit(origin)
    except ValueError:
        return False
    # A proxy may pass on the name without its port.
    is_public = page.hostname is not None and get_hostname(origin) == _public_name()
    return page.netloc == host or is_public


def _public_name() -> str | None:
    name = get_hostname(st.get_option("browser.serverAddress"))
    return None if name in _LOOPBACK else name
