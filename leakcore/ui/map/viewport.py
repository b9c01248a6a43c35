"""The size of the browser's window, so that a map can fill a large screen and fit a small one."""

import streamlit as st

_KEY = "viewport"
_LAPTOP = {"width": 1366, "height": 768}
_SCRIPT = """
export default function ({data, setStateValue}) {
    let timer;
    const report = () => {
        if (Math.abs(innerWidth - data.width) > 120 || Math.abs(innerHeight - data.height) > 60)
            setStateValue("size", {width: innerWidth, height: innerHeight});
    };
    const soon = () => { clearTimeout(timer); timer = setTimeout(report, 400); };
    report();
    addEventListener("resize", soon);
    return () => { clearTimeout(timer); removeEventListener("resize", soon); };
}
"""


def _size() -> dict[str, int]:
    return st.session_state.get(_KEY, {}).get("size") or _LAPTOP


def measure() -> None:
    """Have the browser tell its size whenever that is far from the one in use. Call once on every run."""
    probe = st.components.v2.component(_KEY, js=_SCRIPT)
    with st.container(key="unseen"):
        probe(key=_KEY, data=_size(), on_size_change=lambda: None)


def fitted_height(on_laptop: int) -> int:
    """The height of something that is `on_laptop` pixels tall at 1366 x 768 and takes up any difference."""
    return min(max(on_laptop + _size()["height"] - _LAPTOP["height"], 400), 1000)


def fitted_width(on_laptop: int) -> int:
    """The width of something that keeps its share of the window."""
    return max(round(on_laptop * _size()["width"] / _LAPTOP["width"]), 340)
