"""Field results: take the filled plan back, hold it against the prediction, and learn from it."""

from functools import partial

import streamlit as st

from leakcore.campaign import records
from leakcore.campaign.results import RESULT_FIELDS, read_reports
from leakcore.tables.reading import counted
from leakcore.ui.campaign.results import (
    show_comparison,
    show_counts,
    show_one_well,
    show_open_leaks,
    show_rates,
    show_records,
    show_unranked,
)
from leakcore.ui.wells.ranking import current_wells_run
from leakcore.ui.wells.timeline import show_questions
from leakcore.ui.widgets import jobs, text
from leakcore.ui.widgets.session import model_of, open_run, pick_run, results_of, workspace
from leakcore.ui.widgets.upload import reading_expander, upload_table
from leakcore.wells.model import load_model
from leakcore.wells.splits import IF_IT_LEAKS
from leakcore.workflows.register import main_register
from leakcore.workflows.results import record_for_run, result_warnings, retraining_warnings

RETRAIN, SAID, TAB = "retrain", "results.said", "results.tab"

run = current_wells_run()
if typed := st.query_params.pop("well", None):
    st.session_state.update({"results.well": typed, TAB: "One well"})
elif st.query_params.pop("tab", None) == "Open leaks":
    st.session_state[TAB] = "Open leaks"
if st.query_params.get("register") == "real":
    real = next((each for each in (run, *workspace().runs(run.kind)) if not each.synthetic), None)
    if real is None:
        show_unranked(TAB)
        st.stop()
    open_run(run := real)
    del st.query_params["register"]

with st.container(horizontal=True, vertical_alignment="center"):
    text.heading("Field results", synthetic=run.synthetic)
    pick_run("wells", "results.run")

if run.synthetic and not main_register(workspace()).synthetic:
    label = "These are the synthetic wells' results. Open the real ones"
    st.page_link("pages/field_results.py", label=label, query_params={"register": "real"})

uploaded = upload_table(
    "results",
    "The filled field plan, or any table of well IDs and results",
    partial(read_reports, wells=results_of(run)),
    RESULT_FIELDS,
    noun="result",
)
if uploaded:
    reading = uploaded.reading
    with st.container(), text.reported():
        for warning in result_warnings(workspace(), reading, run, results_of(run)):
            text.warning(warning)
    with st.container(horizontal=True, vertical_alignment="center"):
        pressed = st.button(f"Record {counted(len(reading.data), 'result')}", type="primary")
        reading_expander(uploaded, RESULT_FIELDS, "results")
    if pressed:
        with text.reported():
            imported = record_for_run(workspace(), reading, run, results_of(run), uploaded.inputs.options)
            text.success("\n".join(imported.summary))

ledger = records.open_ledger(workspace(), run.synthetic)
results = ledger.first_results
show_questions(ledger.history, run.synthetic, "results.settle")

names = ["Hit rates", "Open leaks", "One well", "Retrain", "Compare runs", "All results"]
rates, leaks, one_well, retraining, comparing, listing = st.tabs(names, key=TAB, on_change="rerun")
NONE_YET = "No results are recorded yet. " + (
    "Click Record, above, to keep those in this file."
    if uploaded
    else "Download a field plan as Excel, fill in its result column, and upload it above."
)

with rates:
    if len(results):
        show_counts(results)
        show_rates(results)
    else:
        text.info(NONE_YET)
        st.page_link("pages/field_plan.py", label="Make a field plan", icon=":material/route:")

if leaks.open:
    with leaks:
        show_open_leaks(run.synthetic)

if one_well.open:
    with one_well:
        show_one_well(run.synthetic)

with retraining:
    if done := jobs.watch(RETRAIN):
        again, enlarged = done
        open_run(again)
        st.session_state[SAID] = {again.id: enlarged.summary()}
        st.rerun()
    if said := st.session_state.get(SAID, {}).get(run.id):
        text.success("\n".join(["Retrained, and the wells are scored again. This run is now open.", *said]))
    if retraining.open:
        card = model_of(run, load_model).card
        trained = f"This run's model: {card.title}, from {card.wells:,} tested wells."
        text.lines([trained, *card.unused, card.skill(), *([str(card.update)] if card.update else [])])
        for warning in retraining_warnings(workspace(), run):
            text.warning(warning)
        st.caption(
            "It learns only from wells that leaked: top-ranked wells with no leak would teach it that risky "
            "wells are safe. Those give the leak rate instead."
            if card.meaning == IF_IT_LEAKS
            else "It was trained with wells that had no leak, so it learns from every result."
        )
        st.button(
            "Retrain and score again",
            type="primary",
            disabled=ledger.history.reports.empty or jobs.running(RETRAIN),
            on_click=jobs.start,
            args=(RETRAIN, "Retraining", partial(records.retrain_and_score, workspace(), run), run.name),
            help="The present model and run are kept.",
        )

if comparing.open:
    with comparing:
        show_comparison(run, ledger.tested)

if listing.open:
    with listing:
        if len(ledger.history.reports):
            show_records(run.synthetic)
        else:
            text.info(NONE_YET)
