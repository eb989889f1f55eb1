"""Which requests reach Streamlit. Nothing here opens a socket: its look-ups are mocks."""

import asyncio
from unittest.mock import Mock

import pytest
import streamlit as st
from starlette.routing import Router
from streamlit import config, net_util
from streamlit.testing.v1.util import patch_config_options
from streamlit.web.server.starlette.starlette_websocket import create_websocket_routes

from pages.shared import tab
from pages.shared.gate import Gate

NAME = "dashboard.hospital.example"
OWN = {"server.allowedHosts": ["127.0.0.1", "localhost"], "browser.serverAddress": "localhost"}
WARD = {"server.allowedHosts": [NAME], "browser.serverAddress": NAME}
PORTAL = OWN | {"server.corsAllowedOrigins": ["https://portal.example"]}


@pytest.fixture(autouse=True)
def look_up(monkeypatch):
    mock = Mock(return_value=None)
    monkeypatch.setattr(net_util, "get_internal_ip", mock)
    monkeypatch.setattr(net_util, "get_external_ip", mock)
    return mock


@pytest.fixture(autouse=True)
def patched_options_count_as_set(monkeypatch):
    monkeypatch.setattr(config, "is_manually_set", lambda _: True)
    monkeypatch.setattr(st, "get_option", lambda name: config.get_option(name))


def is_accepted(settings, host, origin, gate=Gate):
    """By Streamlit's own handler of WebSockets."""
    headers = [(b"host", host.encode()), (b"origin", origin.encode())]
    scope = {"type": "websocket", "path": "/_stcore/stream", "headers": headers}
    events = iter([{"type": "websocket.connect"}, {"type": "websocket.disconnect", "code": 1000}])
    sent = []

    async def receive():
        return next(events)

    async def send(event):
        sent.append(event["type"])

    with patch_config_options(settings):
        asyncio.run(gate(Router(create_websocket_routes(Mock(), None)))(scope, receive, send))
    return sent[0] == "websocket.accept"


def test_streamlit_alone_would_look_up_its_address(look_up):
    assert not is_accepted(OWN, "localhost:8501", "https://other.example", gate=lambda app: app)
    assert look_up.called


@pytest.mark.parametrize(
    ("settings", "host", "origin", "expected"),
    [
        (OWN, "localhost:8501", "http://localhost:8501", True),
        (OWN, "127.0.0.1:9000", "http://127.0.0.1:9000", True),
        (OWN, "localhost:8501", "https://other.example", False),
        (OWN, "localhost:8501", "http://localhost:3000", False),
        (OWN, "localhost:8501", "null", False),
        (OWN, "localhost:8501", "", False),
        (OWN, "localhost:8501", "http://[", False),
        (OWN, "other.example", "http://other.example", False),
        (WARD, NAME, f"https://{NAME}", True),
        (WARD, NAME, f"https://{NAME}:8443", True),
        (WARD, NAME, f"https://{NAME}.other.example", False),
        (PORTAL, "localhost:8501", "https://portal.example", True),
    ],
)
def test_a_handshake_is_judged_with_no_look_up(look_up, settings, host, origin, expected):
    assert is_accepted(settings, host, origin) == expected
    assert not look_up.called


@pytest.mark.parametrize(
    ("settings", "environment", "expected"),
    [
        (OWN, {}, "8 hours"),
        (WARD, {}, "1 hour"),
        (OWN | {"server.allowedHosts": []}, {}, "1 hour"),
        (OWN | {"browser.serverAddress": NAME}, {}, "1 hour"),
        (OWN, {"IHH_DASHBOARD_MODEL": "model.json"}, "1 hour"),
        (WARD, {"IHH_DASHBOARD_IDLE_MINUTES": "90"}, "90 minutes"),
    ],
)
def test_a_ward_forgets_sooner(monkeypatch, settings, environment, expected):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    with patch_config_options(settings):
        assert tab.idle_time() == expected
