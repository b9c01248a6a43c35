"""A well model's card and studies, and retraining it with other choices."""

from dataclasses import replace
from functools import partial

import streamlit as st

from leakcore.store.saved import SavedRecord
from leakcore.ui.reports.wells import SECTIONS, wells_report
from leakcore.ui.reports.wells.skill import card_blocks
from leakcore.ui.wells.actions import offer_ranking, ratio_box
from leakcore.ui.widgets import jobs, text
from leakcore.ui.widgets.charts import show_blocks
from leakcore.ui.widgets.session import current_run, model_of, pick_model_of_run, workspace
from leakcore.wells.classifiers import MEMBERS, TrainSettings
from leakcore.wells.model import KIND, Card, builtin_model, load_model
from leakcore.wells.studies.evaluation import Evaluation, named
from leakcore.workflows.wells import retrain, saved_studies, study_and_save

CARD, RETRAINING = "Model card", "well_model.retrain"


def start_retraining(saved: SavedRecord, settings: TrainSettings) -> None:
    jobs.start(
        RETRAINING, "Retraining", partial(retrain, workspace(), saved, settings), file=saved.input_name
    )
    st.rerun()


def retrain_menu(saved: SavedRecord, card: Card) -> None:
    menu = st.popover(
        "Retrain", icon=":material/tune:", disabled=jobs.running(RETRAINING), key=f"menu.{saved.id}"
    )
    with menu:
        with st.form(f"retrain.{saved.id}", border=False, width=380):
            members = st.pills(
                "Members of the vote",
                MEMBERS,
                selection_mode="multi",
                default=card.settings.members,
                format_func=MEMBERS.__getitem__,
                wrap=True,
            )
            ratio = ratio_box()
            text.caption("This makes a new model from the same file. The present one is kept.")
            asked = st.form_submit_button("Train", type="primary")
        if asked:
            with text.reported():
                start_retraining(saved, replace(card.settings, members=tuple(members), ratio=ratio))


def study_button(saved: SavedRecord, studies: Evaluation | None, job: str) -> None:
    if studies:
        report = partial(wells_report, studies)
        st.download_button(
            "Download report",
            report,
            "well_model_report.html",
            "text/html",
            type="primary",
            icon=":material/download:",
            on_click="ignore",
        )
    elif st.button(
        "Run the studies", type="primary", icon=":material/play_arrow:", disabled=jobs.running(job)
    ):
        jobs.start(job, "Studies", partial(study_and_save, saved), file=saved.input_name)
        st.rerun()


def show_studies(saved: SavedRecord, card: Card, studies: Evaluation) -> None:
    better = studies.better_settings()
    if better:
        with st.container(horizontal=True, vertical_alignment="center", border=True):
            ratio = "with the ratio found anew" if better.ratio is None else f"at a ratio of {better.ratio:g}"
            st.markdown(
                f"**The studies suggest retraining:** {named(better.members)}, {ratio}.", width="stretch"
            )
            if st.button("Retrain with it", disabled=jobs.running(RETRAINING)):
                start_retraining(saved, better)
    titles = [*SECTIONS, CARD]
    for title, tab in zip(titles, st.tabs(titles, key="well_model.tab", on_change="rerun"), strict=True):
        if tab.open:
            with tab:
                show_blocks(
                    card_blocks(card) if title == CARD else SECTIONS[title](studies), f"well_model.{title}"
                )


top, bar = st.container(), st.container(horizontal=True, vertical_alignment="bottom")
run = current_run(KIND)
latest = f"{RETRAINING}.latest.{run and run.id}"
if retrained := jobs.watch(RETRAINING):
    st.session_state[latest] = retrained
with bar:
    saved = pick_model_of_run(KIND, "well_model.model", prefer=st.session_state.get(latest))
model = model_of(saved, load_model) if saved else builtin_model()
card = model.card
with top:
    text.heading(
        "Well model", "How far its ranking can be trusted, and the evidence.", synthetic=card.synthetic
    )
if retrained:
    text.success("The new model is saved and shown below.")
if run:
    offer_ranking(run, model)

studies = None
if saved and saved.has_inputs and card.repeatable:
    job = f"well_model.studies.{saved.id}"
    jobs.watch(job)
    with text.reported():
        studies = saved_studies(saved)
    with bar:
        study_button(saved, studies, job)
        retrain_menu(saved, card)

if saved and studies:
    show_studies(saved, card, studies)
else:
    show_blocks(card_blocks(card), "well_model.card")
    if saved and saved.has_inputs and card.repeatable:
        text.info(
            "The studies test this model against age, by region and forward in time, and compare it with "
            "other classifiers and ratios. They take from under a minute to a few minutes, and you can "
            "leave the page meanwhile."
        )
    else:
        text.info(
            "Studies and retraining need the wells of a whole test history, and this model has none with it."
        )
        st.page_link(
            "pages/upload.py", label="Train a model on your own tested wells", icon=":material/upload_file:"
        )
