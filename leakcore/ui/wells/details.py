"""One well: its verdict beside the map, and the evidence below it."""

import threading
from contextlib import suppress

import pandas as pd
import streamlit as st

from leakcore.errors import LeakcoreError
from leakcore.geo.grid import Area
from leakcore.metrics import percent
from leakcore.store.register import Register
from leakcore.store.saved import SavedRecord
from leakcore.tables.reading import counted
from leakcore.ui.figures.map_layers import legend_html
from leakcore.ui.figures.style import TIER_STYLES
from leakcore.ui.figures.well import contribution_bars, realization_histogram
from leakcore.ui.map.selection import Selection
from leakcore.ui.reports.dossier import contribution_reading, dossier_report, spread_reading
from leakcore.ui.wells.timeline import show_questions, show_timeline, state_line
from leakcore.ui.widgets import text
from leakcore.ui.widgets.charts import chart
from leakcore.ui.widgets.listing import listing
from leakcore.ui.widgets.report_button import report_button
from leakcore.ui.widgets.session import model_of, workspace
from leakcore.wells.ages import age_years
from leakcore.wells.calibration import NOT_SCORED
from leakcore.wells.explanation import Explanation
from leakcore.wells.history import History, moment, well_history
from leakcore.wells.model import load_model
from leakcore.wells.runs import explain_saved
from leakcore.wells.splits import IF_IT_LEAKS
from leakcore.workflows.dossier import Ranking, dossier_of

_NEIGHBOURHOOD_DEGREES = 0.5
_FACTS = {
    "well_name": "Name",
    "licence": "Licence",
    "licensee": "Licensee",
    "latitude": "Latitude",
    "longitude": "Longitude",
    "location_source": "Location from",
}


def explanation_of(run: SavedRecord, well: pd.Series) -> Explanation | None:
    """None for a well that was not scored."""
    return None if well["tier"] == NOT_SCORED else _explanation(str(run.folder), int(well.name), run)


@st.cache_resource(max_entries=64, show_spinner=False)
def _explanation(folder: str, position: int, _run: SavedRecord) -> Explanation:
    return explain_saved(_run, position, model_of(_run, load_model))


def verdict(run: SavedRecord, well: pd.Series, picked: Selection, threshold: float | None) -> None:
    """Who the well is, where it stands and why it is ranked so; then its scores and their histogram."""
    explanation = explanation_of(run, well)
    card = st.card(text.plain(well["well_id"]), key="well")
    card.header_extras.button("Close", on_click=picked.clear, type="tertiary", icon=":material/close:")
    with card, st.container(gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            _identity(well)
            _dossier_button(run, well)
        st.markdown(state_line(_history(run, well), well["well_key"], run.synthetic))
        _rank(run, well, picked, scored=explanation is not None)
        if pd.notna(well["reasons"]) and well["reasons"]:
            reasons = (reason[:1].upper() + reason[1:] for reason in well["reasons"].split("; "))
            st.markdown("\n".join(["**Main reasons**", *(f"- {text.plain(reason)}" for reason in reasons)]))
        if pd.notna(well["note"]) and well["note"]:
            doubted = not well["in_domain"] and "priority" not in well
            (text.warning if doubted else text.caption)(well["note"])
        if explanation is not None:
            _probabilities(well)
            figure = realization_histogram(explanation.probabilities, threshold)
            chart(figure, spread_reading(well, explanation), key="histogram")
            if len(explanation.narrowing) and explanation.narrowing.iloc[0] > 0:
                record, share = next(explanation.narrowing.items())
                st.markdown(f"**Look up first:** {text.plain(record)} ({share:.0%} of the spread)")
        if "approximate" in str(well.get("location_source")):
            text.caption(f"Location from: {well['location_source']}")


def _history(run: SavedRecord, well: pd.Series) -> History:
    register = workspace().register(run.synthetic)
    return _well_history(f"{register.folder} {moment(register)}", well["well_key"], register)


@st.cache_resource(max_entries=64, show_spinner=False)
def _well_history(version: str, well_key: str, _register: Register) -> History:
    return well_history(_register, well_key)


def _identity(well: pd.Series) -> None:
    [age] = age_years(well.to_frame().T)
    facts = [str(well[name]) for name in ("well_name", "licensee") if pd.notna(well.get(name))]
    facts.append("Age unknown" if pd.isna(age) else f"{counted(int(age), 'year')} old")
    st.markdown(text.plain(" · ".join(facts)))


def _rank(run: SavedRecord, well: pd.Series, picked: Selection, scored: bool) -> None:
    by_priority = pd.notna(well.get("priority"))
    with st.container(horizontal=True, vertical_alignment="center"):
        if by_priority:
            st.markdown(f"**Priority {well['priority']:.0f}** of 100", width="content")
        else:
            st.html(legend_html({well["tier"]: TIER_STYLES[well["tier"]]}, {}), width="content")
        if pd.notna(well["rank"]) and (by_priority or scored):
            st.caption(f"Rank {well['rank']:,.0f}" + ("" if by_priority else f" of {run.rows:,}"))
        if pd.notna(well["latitude"]):
            around = Area.centred(well["latitude"], well["longitude"], _NEIGHBOURHOOD_DEGREES)
            st.button(
                "Nearby", on_click=picked.enter, args=(around,), icon=":material/zoom_in:", size="small"
            )
    if by_priority and well["stays_in_top"] > 0:
        st.caption(
            f"It is at the top of the list in {well['stays_in_top']:.0%} of trials with other weights."
        )


def _probabilities(well: pd.Series) -> None:
    chance = well["calibrated_probability"]
    with st.container(horizontal=True):
        st.metric(
            "Score",
            f"{well['balanced_probability']:.2f}",
            help="From 0 to 1. It sets rank and tier, but is higher than the real chance, which stands "
            "beside it. Downloads call it balanced_probability.",
        )
        st.metric(
            "Serious, if it leaks" if well["probability_of"] == IF_IT_LEAKS else "Serious leak",
            "Not given" if pd.isna(chance) else percent(chance),
            help="The calibrated probability: how often held-out wells with this score were serious. "
            "A well unlike those that the model learnt from has none.",
        )


def _dossier_button(run: SavedRecord, well: pd.Series) -> None:
    shown, opened = listing(run), workspace()

    def contents() -> str:
        ranking = Ranking(run, well, int(shown.table["rank"].count()), shown.about)
        return dossier_report(dossier_of(opened, ranking))

    report_button("Dossier", contents, f"well {well['well_id']}", key="well.dossier", kind="tertiary")


def evidence(run: SavedRecord, well: pd.Series) -> None:
    """The well's history, what moves its score, and its record with the gaps as ranges."""
    known, explanation = _history(run, well), explanation_of(run, well)
    with st.card("History", key="well_history"):
        show_questions(known, run.synthetic, "well.settle")
        show_timeline(known, well["well_id"], well["well_key"], run.synthetic, "well")
    if explanation is None:
        with st.card("Record"):
            st.dataframe(_facts(well), hide_index=True, row_height=28, key="record")
        return
    left, right = st.columns([5, 7])
    with left, st.card("Why this score"):
        chart(
            contribution_bars(explanation.contributions),
            contribution_reading(well, explanation),
            key="contributions",
        )
    with right, st.card("Record"):
        share = st.column_config.ProgressColumn(
            help="Its share of the variance of the realizations.", format="%.0f%%", min_value=0, max_value=100
        )
        st.dataframe(
            _record(well, explanation),
            hide_index=True,
            row_height=28,
            height=350,
            placeholder="",
            column_config={"Share of spread": share},
            key="record",
        )
        st.caption(
            "An imputed value is the range that holds 90% of its realizations, or its likeliest choices. "
            "Finding the record with the largest share would narrow the histogram most."
        )


def _record(well: pd.Series, explanation: Explanation) -> pd.DataFrame:
    record = explanation.record
    properties = record[["property", "value"]].set_axis(["Property", "Value"], axis=1)
    properties["Source"] = record["imputed"].map({True: "Imputed", False: ""})
    properties["Share of spread"] = 100 * record["property"].map(explanation.narrowing).astype(float)
    properties = properties.sort_values("Share of spread", ascending=False, kind="stable")
    return pd.concat([properties, _facts(well)], ignore_index=True).drop_duplicates("Property")


def _facts(well: pd.Series) -> pd.DataFrame:
    facts = [
        (label, f"{well[name]:.5f}" if isinstance(well[name], float) else str(well[name]))
        for name, label in _FACTS.items()
        if pd.notna(well.get(name))
    ]
    return pd.DataFrame(facts, columns=["Property", "Value"])


@st.cache_resource(show_spinner=False)
def warm_up(_run: SavedRecord, _position: int) -> None:
    """Open one well unseen, which loads the libraries and kernels that the first click would wait for."""

    def rehearse() -> None:
        with suppress(LeakcoreError):
            explanation = explain_saved(_run, _position, load_model(_run.model_path))
            realization_histogram(explanation.probabilities).to_json()

    threading.Thread(target=rehearse, daemon=True).start()
