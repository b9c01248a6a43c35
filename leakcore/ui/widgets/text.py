"""Words on a page. Streamlit reads most text as Markdown, so whatever a user wrote passes through `plain`."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import streamlit as st

from leakcore.errors import LeakcoreError
from leakcore.tables.reading import Diagnostic

SYNTHETIC = ":violet-badge[:material/science: Synthetic data]"
"""The mark of made-up data, as Markdown."""

_PUNCTUATION = re.compile(r"([!-/:-@\[-`{-~])")
# Links, emoji codes, icons and arrows are found after escapes are undone, so these are split up instead.
_AFTER_ESCAPING = re.compile(r"(:(?=\S)|@|(?<=www)(?=\.)|(?<=[<>-])(?=[-=>]))", re.IGNORECASE)
_WORD_JOINER = "\u2060"
_REMEDIES = {
    "column": 'Name the column under "Correct a column".',
    "word": 'Say what a word means under "Your own words".',
    "crs": 'State the coordinate system under "File settings".',
    "encoding": 'Or state its encoding under "File settings".',
    "setting": 'State it under "File settings".',
}


def plain(text: object) -> str:
    r"""Markdown that shows exactly `text`, on one line.

    >>> print(plain("![](x) *a*"))
    \!\[\]\(x\) \*a\*
    """
    unlinked = _AFTER_ESCAPING.sub(rf"\1{_WORD_JOINER}", " ".join(str(text).split()))
    return _PUNCTUATION.sub(r"\\\1", unlinked)


def _paragraph(text: object) -> str:
    return "  \n".join(plain(line) for line in str(text).splitlines())


def with_remedy(message: object) -> str:
    """A message or an error, and where on the page to mend it if it is a diagnostic."""
    said = message.args[0] if isinstance(message, LeakcoreError) and message.args else message
    remedy = _REMEDIES.get(said.code) if isinstance(said, Diagnostic) else None
    return f"{message} {remedy}" if remedy else str(message)


def error(text: object) -> None:
    st.error(_paragraph(with_remedy(text)), icon=":material/error:")


def warning(text: object) -> None:
    st.warning(_paragraph(text), icon=":material/warning:")


def info(text: object) -> None:
    st.info(_paragraph(text), icon=":material/info:")


def success(text: object) -> None:
    st.success(_paragraph(text), icon=":material/check_circle:")


def caption(text: object) -> None:
    st.caption(_paragraph(text))


def lines(texts: Iterable[str]) -> None:
    """A bulleted list. An indented line stands under the one before."""
    st.markdown(
        "\n".join(f"{'  ' if text.startswith('  ') else ''}- {plain(with_remedy(text))}" for text in texts)
    )


def heading(title: str, subtitle: str = "", *, synthetic: bool = False) -> None:
    """The top of a page."""
    with st.container(gap=None):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.title(plain(title), anchor=False, width="content")
            if synthetic:
                st.markdown(SYNTHETIC, width="content")
        if subtitle:
            caption(subtitle)


@contextmanager
def reported() -> Iterator[None]:
    """Show an error that the user can put right, and go on with the rest of the page."""
    try:
        yield
    except LeakcoreError as problem:
        error(problem)
