"""A button that downloads an offline report."""

import re
from collections.abc import Callable
from typing import Literal

import streamlit as st


def file_stem(title: str) -> str:
    """A title as a file's name.

    >>> file_stem("well 100/06-12-045-08W5/00")
    'well_100_06-12-045-08W5_00'
    """
    return re.sub(r"[^\w-]+", "_", title)[:80].strip("_")


def report_button(
    label: str,
    contents: Callable[[], str],
    title: str,
    *,
    key: str,
    kind: Literal["primary", "secondary", "tertiary"] = "primary",
) -> None:
    """The report is only made on a click, when `contents` cannot see the session."""
    st.download_button(
        label,
        contents,
        f"{file_stem(title)}.html",
        "text/html",
        key=key,
        help="One page that opens without a network. Print it from the browser, or save it as PDF.",
        on_click="ignore",
        type=kind,
        icon=":material/print:",
    )
