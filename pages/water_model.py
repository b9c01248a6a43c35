"""A groundwater model's validation and ensemble, and the regional rates of a run."""

from functools import partial

import streamlit as st

from leakcore.ui.reports import water as report
from leakcore.ui.widgets import text
from leakcore.ui.widgets.charts import show_blocks
from leakcore.ui.widgets.session import current_run, model_of, pick_model_of_run, pick_run, results_of
from leakcore.ui.widgets.tables import download_menu
from leakcore.water.builtin import builtin_model
from leakcore.water.ensemble import ranked_pairs
from leakcore.water.model import KIND, load_model
from leakcore.water.regions import flagged_rates, groupings
from leakcore.water.statuses import POSSIBLY_AT
from leakcore.workflows.lists import about

REGIONS, THRESHOLD = "Regions", "water_model.threshold"
download_table = partial(download_menu, extensions=(".csv", ".xlsx"), primary=False)


def regions() -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        run = pick_run(KIND, "water_model.run")
        if run is None:
            text.info("Regional rates compare screened samples, and there are none yet.")
            st.page_link("pages/upload.py", label="Upload water samples", icon=":material/water_drop:")
            return
        scored = results_of(run)
        by = st.selectbox(
            "Compare by",
            groupings(scored),
            key=f"water_model.by.{run.id}",
            persist_state="session",
            width=240,
        )
        threshold = round(
            st.number_input(
                "Flagged from",
                0.05,
                1.0,
                POSSIBLY_AT,
                0.05,
                key=THRESHOLD,
                persist_state="session",
                width=160,
            ),
            6,
        )
        if by:
            rates = flagged_rates(scored, by, threshold)
            download_table(rates, "flagged_rates", key="rates", about=about(run), label="Download rates")
    if run.synthetic:
        st.markdown(text.SYNTHETIC)
    text.caption(f"This run was screened with {run.model_name}.")
    show_blocks(report.region_blocks(scored, by, threshold), "water_model.regions")


top, bar = st.container(), st.container(horizontal=True, vertical_alignment="bottom")
with bar:
    saved = pick_model_of_run(KIND, "water_model.model")
model = model_of(saved, load_model) if saved else builtin_model()
with top:
    text.heading("Water model", f"Trained on {model.card.source}.", synthetic=model.card.synthetic)

# The report takes in the open run only if this model scored it.
run = current_run(KIND)
own = results_of(run) if run and model_of(run, load_model).card == model.card else None
if run and own is None:
    text.caption(f"The open run, {run.name}, was screened with another model: {run.model_name}.")
by = st.session_state.get(f"water_model.by.{run.id}") if run else None
with bar:
    st.download_button(
        "Download report",
        partial(report.water_report, model, own, by, round(st.session_state.get(THRESHOLD, POSSIBLY_AT), 6)),
        "water_model_report.html",
        "text/html",
        type="primary",
        icon=":material/download:",
        on_click="ignore",
    )
    pairs = ranked_pairs(model.ensemble, mirrors=True)
    download_table(pairs, "ranked_pairs", key="pairs", label="Download all pairs")

titles = [*report.SECTIONS, REGIONS]
for title, tab in zip(titles, st.tabs(titles, key="water_model.tab", on_change="rerun"), strict=True):
    if tab.open:
        with tab, text.reported():
            if title == REGIONS:
                regions()
            else:
                show_blocks(report.SECTIONS[title](model), f"water_model.{title}")
