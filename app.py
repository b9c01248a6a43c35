"""The dashboard's frame and navigation. Start it with `leakcore app`."""

import streamlit as st
from starlette.middleware import Middleware
from starlette.types import ASGIApp, Receive, Scope, Send

from leakcore import ASSETS, HOME
from leakcore.errors import LeakcoreError
from leakcore.ui.door import Door
from leakcore.ui.map import viewport
from leakcore.ui.map.routes import ROUTES
from leakcore.ui.widgets import jobs, text
from leakcore.workflows.jobs import UNEXPECTED

# By job. Those under "" stand in the bar itself, and the others in its menus.
PAGES = {
    "": ("overview", "wells", "groundwater", "upload"),
    "Field work": ("field_plan", "field_results"),
    "Cases and reports": ("reports", "licensees", "site"),
    "Models": ("well_model", "water_model"),
    "Records": ("register", "workspace"),
}


def _page(name: str) -> st.Page:
    # No page has an icon: the browser would fetch it from Google Fonts for the tab.
    title = name.replace("_", " ").capitalize()
    return st.Page(HOME / "pages" / f"{name}.py", title=title, default=name == "wells")


def main() -> None:
    """Draw the top bar and the page that it points to."""
    page = st.navigation({job: list(map(_page, names)) for job, names in PAGES.items()}, position="top")
    st.set_page_config(f"{page.title} · leakcore", str(ASSETS / "icon.svg"), layout="wide")
    st.logo(str(ASSETS / "logo.svg"))
    st.html(ASSETS / "style.css")
    viewport.measure()
    jobs.keep_in_address()
    with text.reported():
        page.run()


def explain(error: Exception) -> bool:
    """Show a message in place of a traceback, which goes to the terminal."""
    text.error(error if isinstance(error, LeakcoreError) else UNEXPECTED)
    return True


def uncompressed(inner: ASGIApp) -> ASGIApp:
    """Streamlit gzips downloads, which within one machine takes far longer than sending them."""

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            scope["headers"] = [header for header in scope["headers"] if header[0] != b"accept-encoding"]
        await inner(scope, receive, send)

    return serve


app = st.App(
    main, routes=ROUTES, middleware=[Middleware(Door), Middleware(uncompressed)], on_script_error=explain
)
