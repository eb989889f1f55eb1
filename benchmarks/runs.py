"""Whether Streamlit has finished all that a page asked of it, from the messages between them.

The page itself cannot say. It counts as idle from a click until the server answers, and again
between a run and the one that `st.rerun` or `st.switch_page` begins.
"""

import time

from playwright.sync_api import Page, WebSocket
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

_WHOLE_PAGE = ""
_SECONDS_FOR_A_STRAGGLER = 2


class Runs:
    """A fragment's ticks are nobody's request."""

    def __init__(self, page: Page) -> None:
        self.requests = 0
        self._begin_afresh()
        page.on("websocket", self._listen)

    @property
    def are_over(self) -> bool:
        """Requests in quick succession may share a run, and no message says that they did."""
        if self._awaits_a_start or self._is_running:
            return False
        if time.monotonic() - self._last_change > _SECONDS_FOR_A_STRAGGLER:
            self._unanswered.clear()
        return not self._unanswered

    def _begin_afresh(self) -> None:
        self._unanswered: list[str] = []
        self._awaits_a_start = True
        self._is_running = False
        self._will_run_again = False
        self._last_change = time.monotonic()

    def _listen(self, socket: WebSocket) -> None:
        self._begin_afresh()
        socket.on("framesent", self._note_request)
        socket.on("framereceived", self._note_answer)

    def _note_request(self, frame: bytes) -> None:
        message = BackMsg.FromString(frame)
        if message.HasField("rerun_script") and not message.rerun_script.is_auto_rerun:
            fragment = message.rerun_script.fragment_id
            self.requests += 1
            self._unanswered.append(fragment)
            self._awaits_a_start |= fragment == _WHOLE_PAGE  # A fragment may have gone.
            self._last_change = time.monotonic()

    def _note_answer(self, frame: bytes) -> None:
        message = ForwardMsg.FromString(frame)
        parts = message.metadata.run.fragment_ids or [_WHOLE_PAGE]
        if message.HasField("new_session"):
            for part in parts:
                if part in self._unanswered and not self._will_run_again:
                    self._unanswered.remove(part)
            self._awaits_a_start &= _WHOLE_PAGE not in parts
            self._is_running = True
            self._will_run_again = False
        elif message.HasField("script_finished"):
            self._will_run_again = message.script_finished == ForwardMsg.FINISHED_EARLY_FOR_RERUN
            self._is_running = self._will_run_again
            if _WHOLE_PAGE in parts:
                self._last_change = time.monotonic()
