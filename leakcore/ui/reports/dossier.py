"""A well's dossier: its score and reasons, history, record and surroundings, and where they came from."""

from datetime import date

import numpy as np
import pandas as pd

from leakcore.metrics import percent
from leakcore.priority.ranking import MEANING
from leakcore.tables.reading import counted
from leakcore.ui.figures.printed_map import Marks, Route, Shapes, km_a_degree, printed_map
from leakcore.ui.figures.style import BLUE, GREEN, ORANGE, PURPLE, SKY, Style
from leakcore.ui.figures.well import contribution_bars, realization_histogram
from leakcore.ui.reports import Block, Chart, Fact, Facts, Note, Section, Table, without_blank_columns
from leakcore.ui.reports import programme as shared
from leakcore.ui.reports.page import render_report
from leakcore.water import findings
from leakcore.water.case import distance_text
from leakcore.wells import states
from leakcore.wells.ages import age_years
from leakcore.wells.explanation import Explanation
from leakcore.wells.history import timeline_of
from leakcore.wells.reading.fields import WELL_FIELDS
from leakcore.wells.splits import IF_IT_LEAKS
from leakcore.workflows.dossier import Dossier, Score, Surroundings
from leakcore.workflows.licensees import check_since

_NEAREST = 10
_FIELDS = {each.name: each for each in WELL_FIELDS}
_NOT_SHOWN = ["well_key", "retired", "age_months", "months_since_abandonment", "synthetic"]
_LAYER_COLOURS = (GREEN, ORANGE, SKY, BLUE)


def dossier_report(dossier: Dossier, since: date | None = None) -> str:
    """One offline HTML page with all that is known of a well.

    Parameters
    ----------
    dossier : Dossier
        From `leakcore.workflows.dossier.dossier`.
    since : datetime.date, optional
        Adds how many of its events are dated on or after this day.

    Examples
    --------
    ``write_report("well.html", dossier_report(dossier(workspace, "100/06-12-045-08W5/00")))``
    """
    score, record = dossier.score, dossier.record
    unranked: list[Block] = [Note("No saved run holds this well, so it has no score. Rank the register.")]
    sections = [
        Section("Summary", [Facts(_facts(dossier)), *(_reasons(score) if score else unranked)]),
        Section("History", _history(dossier, since)),
        *(
            [Section("Score", _explained(score.ranking.row, score.explanation))]
            if score and score.explanation
            else []
        ),
        Section("Record", [_record(record)]),
        Section("Nearby", _nearby(dossier)),
        *([Section("Model and data", [_sources(score)])] if score else []),
    ]
    named = record.reindex(["well_name", "licensee"]).dropna().astype("str")
    retired = ["Retired from the register"] if record.get("retired") else []
    subtitle = " · ".join([*named, *retired, f"As of {date.today()}"])
    return render_report(
        f"Well {dossier.name}", subtitle, sections, synthetic=dossier.synthetic, compact=True
    )


def _facts(dossier: Dossier) -> list[Fact]:
    facts = [Fact("State", dossier.state.capitalize(), _due(dossier))]
    if dossier.score is None:
        return facts
    ranking = dossier.score.ranking
    row = ranking.row
    rank = f"Rank {row['rank']:,.0f} of {ranking.wells:,}" if pd.notna(row["rank"]) else "Not ranked"
    if "priority" in row:
        priority = f"{row['priority']:.0f} of 100" if pd.notna(row["priority"]) else "Left out"
        facts.append(Fact("Priority", priority, rank))
    else:
        facts.append(Fact("Tier", row["tier"].capitalize(), rank if dossier.score.explanation else ""))
    if dossier.score.explanation:
        chance = row["calibrated_probability"]
        facts += [
            Fact("Score", f"{row['balanced_probability']:.2f}", "Higher than the real chance"),
            Fact(
                "Serious, if it leaks" if row["probability_of"] == IF_IT_LEAKS else "Serious leak",
                "Not given" if pd.isna(chance) else percent(chance),
                "The calibrated probability",
            ),
        ]
    return facts


def _due(dossier: Dossier) -> str:
    for well in dossier.history.conditions.dropna(subset="due").to_dict("records"):
        what = "Repair" if well["state"] == states.OPEN else "Retest"
        return f"{what} {'was due' if well['overdue'] else 'due'} {well['due']:%Y-%m-%d}"
    return ""


def _reasons(score: Score) -> list[Block]:
    row = score.ranking.row
    blocks: list[Block] = []
    if pd.notna(row["reasons"]) and row["reasons"]:
        meaning = f" {MEANING}" if "priority" in row else ""
        blocks.append(Note(f"Main reasons: {row['reasons']}.{meaning}"))
    if pd.notna(row["note"]) and row["note"]:
        blocks.append(Note(row["note"], "plain" if row["in_domain"] else "warning"))
    return blocks + [Note(caution, "warning") for caution in score.card.cautions() if score.explanation]


def _history(dossier: Dossier, since: date | None) -> list[Block]:
    told = timeline_of(dossier.history)
    blocks: list[Block] = [Note("No test, visit or repair is on record.")]
    if len(told):
        table = {
            "Date": shared.days(told["test_date"], "Undated"),
            "Result": told["result"].fillna("note"),
            "Standing": told["standing"],
            "Flow, m³/d": told["flow_rate_m3_d"].map(shared.number),
            "Pressure, kPa": told["pressure_kpa"].map(shared.number),
            "Crew": told["crew"],
            "Notes": told["notes"],
            "Source": told["source"],
            "Recorded by": told["recorded_by"],
        }
        reading = "Oldest first. A report that was superseded or withdrawn is shown, and counts for nothing."
        blocks = [Table("", without_blank_columns(pd.DataFrame(table)), reading)]
    if since:
        check_since(since)
        later = dossier.history.events["test_date"] >= pd.Timestamp(since)
        blocks.append(Note(f"Dated {since} or later: {counted(int(later.sum()), 'event')}."))
    if dossier.plans:
        blocks.append(
            Note(f"In plans: {'; '.join(f'{each.name} ({each.status})' for each in dossier.plans)}.")
        )
    return blocks


def _explained(row: pd.Series, explanation: Explanation) -> list[Block]:
    histogram, bars = realization_histogram(explanation.probabilities), explanation.contributions
    histogram.update_layout(height=200, margin={"l": 60, "b": 50})
    blocks: list[Block] = [
        Chart("How much the gaps in the record matter", histogram, spread_reading(row, explanation)),
        Chart(
            "Why this score",
            contribution_bars(bars).update_layout(margin_b=50),
            contribution_reading(row, explanation),
        ),
    ]
    if len(gaps := explanation.record[explanation.record["imputed"]]):
        share = gaps["property"].map(explanation.narrowing).astype(float)
        table = {
            "Property": gaps["property"],
            "Imputed as": gaps["value"],
            "Share of spread": share.map("{:.0%}".format, na_action="ignore"),
        }
        reading = (
            "A range holds 90% of the realizations. Finding the record with the largest share would narrow "
            "the histogram most."
        )
        largest_first = share.sort_values(ascending=False, kind="stable").index
        blocks.append(
            Table(
                "Gaps in the record", without_blank_columns(pd.DataFrame(table)).loc[largest_first], reading
            )
        )
    return blocks


def spread_reading(well: pd.Series, explanation: Explanation) -> str:
    """How to read the histogram."""
    if not well["missing_properties"]:
        return "This record has no gaps, so all realizations agree. The model can still be wrong."
    return (
        f"Its gaps were filled in {len(explanation.probabilities):,} ways (realizations): "
        f"{well['share_above_0_6']:.0%} score above 0.6 and {well['share_above_0_8']:.0%} above 0.8. "
        "The spread covers missing data only."
    )


def contribution_reading(well: pd.Series, explanation: Explanation) -> str:
    """How to read the bars."""
    return (
        f"From the model's starting point of {explanation.base:.2f}, the bars add up to this well's "
        f"{well['balanced_probability']:.2f}. They show what the model uses, not what causes a leak."
    )


def _record(record: pd.Series) -> Table:
    """In two columns of names and values, with the user's own columns last."""
    cells = [
        (_FIELDS[name].title if name in _FIELDS else name, _value(name, value))
        for name, value in record.drop(_NOT_SHOWN, errors="ignore").dropna().rename(str).items()
    ]
    [age] = age_years(record.to_frame().T)
    if pd.notna(age):
        cells.insert(1, ("Age", counted(int(age), "year")))
    half = (len(cells) + 1) // 2
    halves = [pd.DataFrame(part, columns=["Property", "Value"]) for part in (cells[:half], cells[half:])]
    return Table(
        "", pd.concat(halves, axis=1), "As the register has it today. Blank properties are left out."
    )


def _value(name: str, value: object) -> str:
    if isinstance(value, pd.Timestamp):
        return f"{value:%Y-%m-%d}"
    if name in _FIELDS and _FIELDS[name].kind == "flag":
        return "yes" if value else "no"
    if not isinstance(value, float):
        return str(value)
    if name in ("latitude", "longitude"):
        return f"{value:.5f}"
    return shared.number(value) if name in _FIELDS else f"{value:.12g}"


def _nearby(dossier: Dossier) -> list[Block]:
    if (near := dossier.nearby) is None:
        return [Note("The well has no location, so nothing can be said of what lies nearby.")]
    within = f"within {near.radius_km:g} km"
    blocks = [*_map(dossier.record, near), _wells(near.wells, within), _sites(near.sites, within)]
    if near.layers:
        table = {
            "Layer": [each.layer.name for each in near.layers],
            "Nearest": [
                distance_text(each.distance_km) if each.distance_km else "inside" for each in near.layers
            ],
            within.capitalize(): [f"{each.within:,}" for each in near.layers],
            "From": [each.layer.source for each in near.layers],
        }
        blocks.append(Table("Your layers", pd.DataFrame(table)))
    return blocks


def _map(record: pd.Series, near: Surroundings) -> list[Block]:
    here = pd.DataFrame([record[["latitude", "longitude"]]], dtype=float)
    marks = shared.state_marks(near.wells)
    if near.sites is not None:
        marks.append(Marks(f"Water site ({len(near.sites):,})", near.sites, Style(PURPLE, 3.5), square=True))
    marks.append(Marks("", here, Style("#1c2733", 6), ["This well"]))
    layers = [
        Shapes(each.layer.name, each.layer.shapes, _LAYER_COLOURS[number % len(_LAYER_COLOURS)])
        for number, each in enumerate(each for each in near.layers if each.within)
    ]
    turn = np.linspace(0, 2 * np.pi, 73)
    ring = {
        "latitude": record["latitude"] + np.sin(turn) * near.radius_km / km_a_degree(0),
        "longitude": record["longitude"] + np.cos(turn) * near.radius_km / km_a_degree(record["latitude"]),
    }
    drawn = printed_map(marks, [Route(pd.DataFrame(ring), "#c3c9d1")], layers=layers, width=920, height=440)
    reading = f"Wells and water sites inside a ring of {near.radius_km:g} km. Nearness is no proof of a link."
    if "approximate" in str(record.get("location_source")):
        reading += " This well's location is approximate, and so are the distances."
    return shared.map_blocks(drawn, reading)


def _title(rows: pd.DataFrame, noun: str, within: str) -> str:
    count = f"{counted(len(rows), noun)} {within}"
    return f"The nearest {_NEAREST} of {count}" if len(rows) > _NEAREST else count


def _wells(wells: pd.DataFrame, within: str) -> Block:
    if wells.empty:
        return Note(f"The register has no other well {within}.")
    shown = wells.head(_NEAREST)
    table = {
        "Well": shown["well_id"],
        "Distance": shown["distance_km"].map(distance_text),
        "Licensee": shown.get("licensee"),
        "State": shown["state"],
        "Worst result": shown["label"],
        "Last visit": shared.days(shown["last_test_date"]),
    }
    return Table(_title(wells, "other well", within), without_blank_columns(pd.DataFrame(table)))


def _sites(sites: pd.DataFrame | None, within: str) -> Block:
    if sites is None:
        return Note("The register has no water samples.")
    if sites.empty:
        return Note(f"The register has no water site {within}.")
    shown = sites.head(_NEAREST)
    table = shared.site_columns(shown) | {"Distance": shown["distance_km"].map(distance_text)}
    flagged = int(sites["finding"].isin([findings.LIKELY, findings.POSSIBLY]).sum())
    reading = f"New gas is likely or possible at {flagged:,} of the {counted(len(sites), 'site')}."
    return Table(_title(sites, "water site", within), without_blank_columns(pd.DataFrame(table)), reading)


def _sources(score: Score) -> Table:
    lines = [line.strip() for line in score.card.summary()[1:]] if score.explanation else []
    rows = [
        *score.sources.items(),
        *(("" if at else "About the model", line) for at, line in enumerate(lines)),
    ]
    frame = pd.DataFrame(rows, columns=["Topic", "Detail"])
    reading = "The score is from the well's record as it was in this run, without any later change."
    return Table("", frame.assign(Detail=frame["Detail"].str.replace("\n", "; ")), reading)
