"""What the map fetches from the dashboard's own server. None of it is a user's data."""

from pathlib import Path

import pydeck
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from leakcore import ASSETS
from leakcore.ui.figures.basemap import OUTLINES

DECK = "deck"
DECK_FOLDER = Path(pydeck.__file__).with_name("nbextension") / "static"
"""pydeck's wheel holds the deck.gl that its layers were written for, so nothing is vendored or built."""

ROUTES = [
    Mount(f"/{OUTLINES}", StaticFiles(directory=ASSETS / OUTLINES)),
    Mount(f"/{DECK}", StaticFiles(directory=DECK_FOLDER)),
]
