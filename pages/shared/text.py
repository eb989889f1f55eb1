"""Text that is shown letter for letter, where Streamlit's own elements would read Markdown."""

from collections.abc import Iterable
from html import escape
from typing import Literal

import streamlit as st

type Tone = Literal["plain", "note", "lead", "title", "warning", "error"]


def say(text: str, tone: Tone = "plain") -> None:
    role = ' role="alert"' if tone == "error" else ""
    st.html(f'<p class="said {tone}"{role}>{escape(text)}</p>')


def bullets(lines: Iterable[str], tone: Tone = "plain") -> None:
    if items := "".join(f"<li>{escape(line)}</li>" for line in lines):
        st.html(f'<ul class="said {tone}">{items}</ul>')
