"""When the browser tests take a page to have caught up."""

from unittest.mock import Mock

import pytest
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from benchmarks import runs

TICKING = {"run": {"fragment_ids": ["watch"]}}
MESSAGES = {
    "click": BackMsg(rerun_script={}),
    "tick": BackMsg(rerun_script={"fragment_id": "watch", "is_auto_rerun": True}),
    "start": ForwardMsg(new_session={}),
    "end": ForwardMsg(script_finished="FINISHED_SUCCESSFULLY"),
    "rerun": ForwardMsg(script_finished="FINISHED_EARLY_FOR_RERUN"),
    "tick-start": ForwardMsg(new_session={}, metadata=TICKING),
    "tick-end": ForwardMsg(script_finished="FINISHED_FRAGMENT_RUN_SUCCESSFULLY", metadata=TICKING),
}


@pytest.mark.parametrize(
    ("story", "at_once", "much_later"),
    [
        ("click", False, False),
        ("click start", False, False),
        ("click start end", True, True),
        ("click start end tick", True, True),
        ("click start rerun", False, False),
        ("click start rerun start end", True, True),
        ("click start click end", False, False),
        ("click start click start end", True, True),
        ("tick click tick-start tick-end", False, False),
        ("click click start end", False, True),
        ("click click start end start end", True, True),
    ],
)
def test_runs_are_over_when_every_click_is_answered(monkeypatch, story, at_once, much_later):
    clock = Mock(**{"monotonic.return_value": 0})
    monkeypatch.setattr(runs, "time", clock)
    page, socket = Mock(), Mock()
    watched = runs.Runs(page)
    page.on.call_args.args[1](socket)
    listeners = dict(call.args for call in socket.on.call_args_list)
    for message in map(MESSAGES.get, f"click start end {story}".split()):
        event = "framesent" if isinstance(message, BackMsg) else "framereceived"
        listeners[event](message.SerializeToString())
    assert watched.are_over == at_once
    clock.monotonic.return_value = 60
    assert watched.are_over == much_later
