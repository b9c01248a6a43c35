"""Sections as one HTML file that needs no network: styles, Plotly and every figure are inside it."""

import json
from collections.abc import Sequence
from pathlib import Path

import jinja2
from plotly.graph_objects import Figure
from plotly.offline import get_plotlyjs

from leakcore import __version__
from leakcore.errors import LeakcoreError
from leakcore.tables.writing import check_writable, write_atomically
from leakcore.ui.figures.style import CATEGORICAL
from leakcore.ui.reports import Chart, Section

_AXIS = {"gridcolor": "#e6ebf0", "zerolinecolor": "#c5ced8", "automargin": True}
_TEMPLATE = {
    "layout": {
        "font": {"family": "system-ui, sans-serif", "color": "#1c2733", "size": 13},
        "colorway": CATEGORICAL,
        "xaxis": _AXIS,
        "yaxis": _AXIS,
    }
}


def is_page(path: Path) -> bool:
    return path.suffix.lower() in (".html", ".htm")


def check_report_path(path: str | Path) -> None:
    """Refuse a place that cannot take a report, before the long job that would fill it."""
    path = Path(path)
    if not is_page(path):
        raise LeakcoreError(f"The report is a web page: end its name with .html, not {path.name}.")
    check_writable(path)


def render_report(
    title: str, subtitle: str, sections: Sequence[Section], *, synthetic: bool = False, compact: bool = False
) -> str:
    """The text of the HTML file. A `compact` one is set closely, for paper. Only a chart brings a script."""
    charted = any(isinstance(block, Chart) for section in sections for block in section.blocks)
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"kind": lambda block: type(block).__name__, "plain_data": _plain_data}
    return environment.get_template("page.html").render(
        title=title,
        subtitle=subtitle,
        sections=sections,
        synthetic=synthetic,
        version=__version__,
        compact=compact,
        plotly=get_plotlyjs() if charted else None,
    )


def write_report(path: str | Path, html: str) -> None:
    """Save a report, whole or not at all.

    Parameters
    ----------
    path : str or Path
        A name that ends in .html or .htm, in a folder that exists. Any other raises `LeakcoreError`.
    html : str
        What `wells_report` or `water_report` returns.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     write_report(Path(folder, "report.html"), "<h1>Studies</h1>")
    ...     Path(folder, "report.html").read_text()
    '<h1>Studies</h1>'
    """
    check_report_path(path)
    write_atomically(path, html.encode())


def _plain_data(figure: Figure) -> dict[str, object]:
    """Importing Streamlit changes Plotly's default template to one that only Streamlit can draw."""
    data = json.loads(figure.to_json())
    data["layout"]["template"] = _TEMPLATE
    return data
