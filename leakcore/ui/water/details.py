"""One water sample: its verdict beside the map, and the evidence below it."""

import pandas as pd
import streamlit as st

from leakcore.store.saved import SavedRecord
from leakcore.ui.figures import water as figures
from leakcore.ui.figures.map_layers import legend_html
from leakcore.ui.figures.style import STATUS_STYLES
from leakcore.ui.figures.water import piper_figure
from leakcore.ui.map.selection import Selection
from leakcore.ui.widgets import text
from leakcore.ui.widgets.charts import chart
from leakcore.ui.widgets.session import model_of, results_of
from leakcore.water import statuses
from leakcore.water.ensemble import most_telling, pair_votes
from leakcore.water.model import WaterModel, load_model
from leakcore.water.proximity import CAUTION
from leakcore.water.statuses import RULE
from leakcore.workflows.water import clean_table, site_history

_PLOTS = 6
_VOTED = "{low:,} of {pairs:,} pairs expect less than 10 mg/L of methane in water like this."
_PAIR = "A pair is a small model that knows two of the ions or their ratios."


def verdict(sample: pd.Series, picked: Selection) -> None:
    """The sample's status, hazard and vote."""
    card = st.card(text.plain(sample["sample_id"]), key="sample")
    card.header_extras.button("Close", on_click=picked.clear, type="tertiary", icon=":material/close:")
    with card, st.container(gap="xsmall"):
        st.html(legend_html({sample["status"]: STATUS_STYLES[sample["status"]]}, {}))
        taken = [f"Site {sample['site_id']}"] if pd.notna(sample["site_id"]) else []
        taken += [f"{sample['sample_date']:%Y-%m-%d}"] if pd.notna(sample["sample_date"]) else []
        text.caption(" · ".join([*taken, f"Rank {sample['rank']:,}"]))
        methane = "not measured" if pd.isna(sample["CH4"]) else f"{sample['CH4']:g} mg/L"
        if sample["CH4_censored"]:
            methane = f"below {methane}"
        alerts = {statuses.IMMEDIATE: text.error, statuses.WARNING: text.warning}
        show = alerts.get(sample["hazard"], text.info)
        show(f"Methane {methane}. Hazard: {sample['hazard']}.")
        if pairs := sample["pairs_voting"]:
            reading = _VOTED.format(low=round(sample["likelihood"] * pairs), pairs=pairs)
            reading += f" {_PAIR} This is a vote, not a probability."
            chart(figures.vote_figure(sample), reading, key="vote")
        if sample["status"] == statuses.NATURAL:
            text.caption("New gas in sodium-rich or sulfate-poor water is often missed: check its history.")
        elif sample["status"] == statuses.BELOW:
            text.caption("Methane below 10 mg/L is not screened. That does not show that the water is clean.")
        if sample["note"]:
            st.markdown(f"**Note:** {text.plain(sample['note'])}")
        flag = "cannot tell"
        if pd.notna(sample["rule_flag"]):
            flag = "flagged" if sample["rule_flag"] else "not flagged"
        st.markdown(f"**Older rule screen:** {flag}.", help=text.plain(RULE))
        if pd.notna(sample.get("wells_nearby")):
            st.markdown(f"**Wells:** {text.plain(_wells(sample))}")
            text.caption(CAUTION)


def _wells(sample: pd.Series) -> str:
    if pd.isna(sample["nearest_well"]):
        return "none in the file had been spudded yet."
    undated = f" ({count:,} undated)" if (count := sample["undated_wells_nearby"]) else ""
    return (
        f"{sample['wells_nearby']:,} within {sample['nearby_radius_km']:g} km{undated}. "
        f"The nearest is {sample['nearest_well']}, {sample['nearest_well_km']:.1f} km away."
    )


def evidence(run: SavedRecord, position: int) -> None:
    """The sample among the background, in the best pairs, on a Piper diagram, and over time."""
    samples, model = _samples(str(run.folder), run), model_of(run, load_model)
    chemistry, piper = st.columns(2)
    with chemistry, st.card("Chemistry against the background", height="stretch"):
        chart(
            figures.chemistry_figure(samples.iloc[[position]], model.background),
            "Boxes hold the middle half of the model's training samples, and whiskers 90%. High methane in "
            "water that follows the grey boxes is anomalous. A triangle is a non-detect.",
            key="chemistry",
        )
    with piper, st.card("Piper diagram", height="stretch"):
        if figure := piper_figure(samples, position):
            reading = "Shares of the major ions' charge. Natural methane mostly comes in sodium-rich water."
            chart(figure, reading, key="piper")
        else:
            text.caption("The diagram needs calcium, magnesium, sodium, alkalinity, chloride and sulfate.")
    scored = results_of(run)
    if scored.at[position, "pairs_voting"]:
        _pairs(model, samples, position)
    if len(site := site_history(scored, position)) > 1:
        with st.card("Methane at this site"):
            chart(
                figures.history_figure(site, position),
                "A step up supports new gas. The large mark is this sample, and a triangle is a non-detect.",
                key="history",
            )


@st.cache_resource(max_entries=3, show_spinner=False)
def _samples(folder: str, _run: SavedRecord) -> pd.DataFrame:
    return clean_table(_run)


def _pairs(model: WaterModel, samples: pd.DataFrame, position: int) -> None:
    votes = most_telling(pair_votes(model.ensemble, samples.iloc[[position]]), _PLOTS)
    if not votes:
        return
    with st.card("The best pairs"):
        chart(
            figures.pairs_figure(votes, samples, position),
            "A pair votes anomalous when the sample lies outside the shaded side of its line. Shown are the "
            "best pairs that share no feature, over a selection of this file's samples.",
            key="pairs",
        )
