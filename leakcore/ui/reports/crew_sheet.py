"""What a crew takes out: a sheet for each day with its map, a workbook to fill in, and a GPX file."""

from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

from leakcore import __version__
from leakcore.campaign import sheet
from leakcore.campaign.routing.selection import WATER
from leakcore.campaign.routing.wording import travel
from leakcore.errors import LeakcoreError
from leakcore.tables.writing import table_bytes, write_atomically
from leakcore.ui.figures.basemap import CREDIT
from leakcore.ui.figures.printed_map import Marks, Route, printed_map
from leakcore.ui.figures.style import BLUE, CRIMSON, GREEN, GREY, PURPLE, Style
from leakcore.wells.reading.fields import LABELS
from leakcore.wells.reading.labels import NO_ACCESS, NOT_FOUND
from leakcore.workflows.plans import PlanExport

CREW_FILES = {".html": "Printable sheet", ".xlsx": "Workbook", ".gpx": "GPX"}


def crew_sheet(export: PlanExport) -> str:
    """A web page that prints one day to a sheet, and loads nothing. It has the days of the export's crews."""
    plan, budget = export.plan, export.plan.settings.budget
    if plan.days is None or budget is None:
        raise LeakcoreError("Only a plan by crew-days or money has days to print.")
    paths, days = plan.paths, plan.days[plan.days["crew"].isin(export.table["crew"])]
    bases = pd.DataFrame(budget.bases, columns=["latitude", "longitude"])
    pages = []
    for day in days.sort_values(["base", "crew", "day"]).to_dict("records"):
        stops = export.table[export.table["day"] == day["day"]]
        day["from_base"] = day["day"] == days["day"][days["trip"] == day["trip"]].min()
        day["map"] = _map(day, stops, paths[day["day"]], bases.iloc[[day["base"] - 1]])
        pages.append(day | {"rows": stops.astype(object).where(stops.notna(), None).to_dict("records")})
    template = jinja2.Template(Path(__file__).with_suffix(".html").read_text("utf-8"), autoescape=True)
    return template.render(
        name=export.about.get("Name", "Field plan"),
        days=pages,
        warning=sheet.SYNTHETIC if plan.synthetic else "",
        results=(*LABELS[::-1], NO_ACCESS, NOT_FOUND),
        travel=travel(budget),
        credit=CREDIT,
        water=WATER,
        version=__version__,
    )


def _map(day: dict[Any, Any], stops: pd.DataFrame, path: pd.DataFrame, base: pd.DataFrame) -> str | None:
    wells, sites = stops[stops["visit_type"] != WATER], stops[stops["visit_type"] == WATER]
    at_base = day["from_base"] or not day["night_away"]
    marks = [
        Marks("Base", base if at_base else base[:0], Style(GREEN, 6), square=True),
        Marks(
            "Night away",
            path.iloc[[not day["from_base"], *[False] * len(stops), day["night_away"]]],
            Style(PURPLE, 6, True),
        ),
        Marks("Water site", sites, Style(BLUE, 5), sites["stop"].tolist(), square=True),
        Marks("Well", wells, Style(CRIMSON, 5), wells["stop"].tolist()),
    ]
    return printed_map(marks, [Route(path, GREY)], height=290)


def days_bytes(export: PlanExport, extension: str) -> bytes:
    """A routed plan in one format. Its printable page is the `crew_sheet`."""
    if extension.lower() == ".html":
        return crew_sheet(export).encode()
    return table_bytes(export.table, extension, about=export.about, layout=sheet.layout_of(export.plan))


def write_days(export: PlanExport, path: Path) -> None:
    """The extension picks the format. A plan that has been filled in is never overwritten."""
    sheet.check_unfilled(path)
    write_atomically(path, days_bytes(export, path.suffix))


def crew_stem(crew: str) -> str:
    return crew.lower().replace(" ", "_")


def write_crew_files(export: PlanExport, folder: str | Path) -> list[Path]:
    """Write each crew's printable sheet, workbook and GPX file, and return their paths.

    Parameters
    ----------
    export : PlanExport
        Of a plan by crew-days or money.
    folder : str or pathlib.Path
        It is made if need be. If a workbook there has been filled in, nothing is written.

    Examples
    --------
    ``write_crew_files(PlanExport.of(proposal), "crews")``
    """
    files = {Path(folder, crew_stem(crew) + kind): crew for crew in export.crews for kind in CREW_FILES}
    for path in files:
        sheet.check_unfilled(path)
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise LeakcoreError(f"Could not make the folder {folder}: {error.strerror}.") from error
    for path, crew in files.items():
        write_atomically(path, days_bytes(export.for_crew(crew), path.suffix))
    return list(files)
