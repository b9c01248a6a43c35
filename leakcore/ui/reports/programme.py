"""What the reports on wells share: cells, the map of states, and words for leaks and changes."""

from collections.abc import Mapping, Sequence
from datetime import date

import pandas as pd

from leakcore.geo.grid import Area
from leakcore.tables.reading import counted
from leakcore.ui.figures.basemap import CREDIT
from leakcore.ui.figures.printed_map import Marks, Route, printed_map
from leakcore.ui.figures.style import STATE_STYLES, Style
from leakcore.ui.reports import Block, Drawing, Fact, Note, Table, without_blank_columns
from leakcore.water.findings import methane_text
from leakcore.wells import states
from leakcore.wells.reading.fields import NO_LEAK
from leakcore.wells.tally import Flow, Tally

Changes = dict[str, tuple[float, float]]
"""Each figure's name, with its value then and now."""
_PLACE = ["latitude", "longitude"]
_NO_STRAY_DEGREES = 8.0
_CROWDED, _FAINT = 300, Style("#c3c9d1", 1.1)


def days(dates: pd.Series, blank: str = "") -> pd.Series:
    return dates.dt.strftime("%Y-%m-%d").astype("str").fillna(blank)


def number(value: float, sign: str = "") -> str:
    """With at most three decimals, or one from 1,000 up, and none that are idle.

    >>> number(1200), number(0.25), number(3.0, "+"), number(float("nan"))
    ('1,200', '0.25', '+3', '')
    """
    if pd.isna(value):
        return ""
    return f"{value:{sign},.{3 if abs(value) < 1000 else 1}f}".rstrip("0").rstrip(".")


def brief(names: pd.Series, most: int = 36) -> pd.Series:
    """Names that keep to one line of a table."""
    names = names.astype("str").str.replace(r"\s+", " ", regex=True)
    return names.where(names.str.len() <= most, names.str[: most - 1] + "…")


def state_marks(wells: pd.DataFrame) -> list[Marks]:
    """Wells by their state, the most urgent on top. Marks shrink where there are many."""
    marks = []
    for state, style in reversed(list(STATE_STYLES.items())):
        those = wells.loc[wells["state"] == state, _PLACE].dropna()
        crowded = len(those) > _CROWDED
        look = Style(
            style.colour, max(style.radius * (0.4 if crowded else 0.75), 1.5), style.hollow and not crowded
        )
        if crowded and state in (states.UNTESTED, NO_LEAK):
            look = _FAINT if state == states.UNTESTED else Style("#8fd0bd", 1.3)
        marks.append(Marks(f"{state.capitalize()} ({len(those):,})", those, look))
    return marks


def wells_map(
    wells: pd.DataFrame, marks: Sequence[Marks], routes: Sequence[Route], height: int
) -> list[Block]:
    """A map of marks that stand for `wells`. A few strays do not shrink it: they are counted instead."""
    drawn: list[Marks | Route] = [*marks, *routes]
    places = pd.concat([wells[_PLACE], *(each.places[_PLACE] for each in drawn)]).astype(float).dropna()
    low, high = (places.quantile(share, interpolation="nearest") for share in (0.01, 0.99))
    reach = max((high - low).max(), _NO_STRAY_DEGREES)
    near = ((places >= low - reach) & (places <= high + reach)).all(axis=1).to_numpy()
    area = None if near.all() else Area.around(*places[near].to_numpy().T)
    located, said = wells[_PLACE].astype(float).dropna(), ["Each well as the register has it today."]
    if len(located) < len(wells):
        said.append(f"Without a location: {counted(len(wells) - len(located), 'well')}.")
    if area:
        strays = len(places[~near].drop_duplicates())
        said.append(f"Far from the rest, and off the map: {counted(strays, 'place')}.")
    return map_blocks(printed_map(marks, routes, area=area, width=920, height=height), " ".join(said))


def flow_text(flow: Flow) -> str:
    return f"{number(flow.m3_d)} m³/d" if flow.measured else "No data"


def leak_facts(leaks: Tally) -> list[Fact]:
    """Leaks open and repaired, and the flow that was stopped."""
    repaired = measured = "None on record"
    if leaks.repaired:
        repaired = f"{leaks.serious_repaired:,} had been serious; {leaks.confirmed:,} since tested clean"
        measured = f"Measured at {leaks.stopped.measured:,} of {counted(leaks.repaired, 'repaired well')}"
    return [
        Fact("Serious leaks open", f"{leaks.open:,}", f"{leaks.overdue:,} overdue for repair"),
        Fact("Wells repaired", f"{leaks.repaired:,}", repaired),
        Fact("Measured flow stopped", flow_text(leaks.stopped), measured),
    ]


def leaks_sentence(leaks: Tally) -> str:
    """What became of every serious leak."""
    if not leaks.tested:
        return "No well has a test result yet."
    said = f"Of {counted(leaks.tested, 'tested well')}, {leaks.serious:,} had a serious leak"
    if not leaks.serious:
        return f"{said}."
    said += f": {leaks.open:,} still open, {leaks.serious_repaired:,} repaired"
    said += f", and {leaks.cleared:,} no longer serious when last tested." if leaks.cleared else "."
    if flowing := leaks.flowing.measured:
        said += f" Flow was measured at {counted(flowing, 'open leak')}: {flow_text(leaks.flowing)} in all."
    return said


def open_leaks_table(title: str, leaks: pd.DataFrame, names: Mapping[str, str], reading: str) -> Table:
    """Rows of `well_standings`, with the columns in `names` under their headings."""
    table = {
        "Well": brief(leaks["well_id"], 28),
        **{heading: brief(leaks[name], 30) for name, heading in names.items()},
        "Found": days(leaks["found"], "Undated"),
        "Days open": leaks["days_open"].astype(float).map(number),
        "Repair due": days(leaks["due"]) + leaks["overdue"].map({True: ", overdue", False: ""}).astype("str"),
        "Flow, m³/d": leaks["flow_rate_m3_d"].map(number),
    }
    meaning = "A leak stays open until a repair or a milder test is on record."
    return Table(title, without_blank_columns(pd.DataFrame(table)), f"{reading} {meaning}".strip())


def leak_changes(then: Tally, now: Tally) -> Changes:
    changes: Changes = {
        "Tests": (then.tests, now.tests),
        "Wells ever found serious": (then.serious, now.serious),
        "Serious leaks open": (then.open, now.open),
        "Repairs overdue": (then.overdue, now.overdue),
        "Wells repaired": (then.repaired, now.repaired),
    }
    if then.stopped.measured or now.stopped.measured:
        changes["Measured flow stopped, m³/d"] = then.stopped.m3_d, now.stopped.m3_d
    return changes


def changes_table(since: date, changes: Changes, more: Sequence[str] = ()) -> Table:
    rows = [
        (name, number(then), number(now), number(now - then, "+") if round(now - then, 3) else "none")
        for name, (then, now) in changes.items()
    ]
    reading = (
        "Tests and repairs count from their own dates. Undated field results count from the day on which "
        "they were recorded, and other undated records as earlier."
    )
    frame = pd.DataFrame(rows, columns=["Figure", f"Before {since}", "Now", "Change"])
    return Table("", frame, " ".join([reading, *more]))


def map_blocks(drawn: str | None, reading: str) -> list[Block]:
    """A `printed_map`, or why there is none."""
    if drawn is None:
        return [Note("Nothing here has a location, so there is no map.")]
    return [Drawing(drawn, f"{reading} {CREDIT}".strip())]


def site_columns(sites: pd.DataFrame) -> dict[str, object]:
    """Water sites, worded."""
    return {
        "Site": brief(sites["site"]),
        "Finding": sites["finding"],
        "Sampled": days(sites["sample_date"]),
        "Methane, mg/L": methane_text(sites),
        "Hazard": sites["hazard"],
        "Gas origin": sites["gas_origin"],
    }
