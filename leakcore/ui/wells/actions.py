"""What can be done with an uploaded wells file: rank it with a model, or train a model on it first."""

from functools import partial
from pathlib import PurePath

import streamlit as st

from leakcore.impute.simulation import MAX_REALIZATIONS
from leakcore.progress import Progress
from leakcore.store.saved import SavedRecord
from leakcore.ui.widgets import jobs, text
from leakcore.ui.widgets.session import model_of, pick_model, workspace
from leakcore.ui.widgets.upload import Uploaded, UploadFlow
from leakcore.wells.classifiers import HIGHEST_RATIO, LOWEST_RATIO, MEMBERS, TrainSettings
from leakcore.wells.model import KIND, WellModel, builtin_model, load_model
from leakcore.wells.reading import read_wells
from leakcore.wells.reading.fields import SERIOUS, WELL_FIELDS
from leakcore.wells.runs import score_and_save
from leakcore.workflows.wells import can_rank_again, rank_again, train_and_score

JOB = "wells.rank"
_NEEDS = {
    "Identity and place": "A UWI, API number or any other ID. Latitude and longitude, or an Alberta UWI.",
    "Properties": "Any of spud date, depth, casing, deviation, formation, status, abandonment and "
    "production. Gaps are fine: they are imputed, and the uncertainty is shown.",
    "Test results, to train a model": "Serious, non serious or no leak: in a column, or in a second file "
    "such as the AER vent-flow report, joined by licence or UWI.",
}
_TESTS = {"tests": "Test results, if they are in another file (optional)"}
FLOW = UploadFlow("wells.file", "Wells", "well", read_wells, WELL_FIELDS, _TESTS, _NEEDS, JOB)


def actions(uploaded: Uploaded) -> None:
    """Both ways to a ranked list. A file with test results is best served by its own model."""
    labelled = bool(uploaded.reading.data["label"].notna().any())
    ranking, training = st.columns(2)
    with ranking, st.card("Rank with an existing model", icon=":material/format_list_numbered:"):
        _rank(uploaded, primary=not labelled)
    with training, st.card("Train a model on this file", icon=":material/model_training:"):
        if labelled:
            _train(uploaded)
        else:
            st.caption(
                "This file has no test results. To train on your own history, give it a column of them "
                "(serious, non serious or no leak), or add a file of test results above."
            )


def _rank(uploaded: Uploaded, *, primary: bool) -> None:
    saved = pick_model(KIND, "upload.model", real_only=not uploaded.reading.synthetic)
    model = model_of(saved, load_model) if saved else builtin_model()
    card, into = model.card, workspace()
    text.caption(f"Trained on {card.wells:,} tested wells from {card.source}. {card.skill()}")
    if card.cautions():
        st.caption(f":orange[:material/warning:] {text.plain(' '.join(card.cautions()))}")
    with st.container(horizontal=True):
        clicked = st.button(
            "Rank wells", type="primary" if primary else "secondary", disabled=jobs.running(JOB)
        )
        with st.popover("Settings", type="tertiary", key="upload.scoring"):
            hint = "How many times each well's gaps are filled in."
            realizations = st.number_input("Realizations", 1, MAX_REALIZATIONS, 100, help=hint)
            seed = _seed("upload.scoring.seed")
    if clicked:
        work = partial(score_and_save, into, uploaded.inputs, model, realizations=realizations, seed=seed)
        jobs.start(JOB, "Ranking", lambda progress: work(reading=uploaded.reading, progress=progress))


def _train(uploaded: Uploaded) -> None:
    inputs, reading, into = uploaded.inputs, uploaded.reading, workspace()
    name = st.text_input("Name", PurePath(reading.name).stem, max_chars=80).strip()
    labels = reading.data["label"]
    st.caption(
        f"{labels.notna().sum():,} of {len(labels):,} wells have a test result, and "
        f"{(labels == SERIOUS).sum():,} were serious. The model is saved, and then ranks the whole file."
    )
    with st.container(horizontal=True):
        clicked = st.button("Train and rank", type="primary", disabled=jobs.running(JOB))
        with st.popover("Settings", type="tertiary", key="upload.training"):
            default = TrainSettings.members
            members = st.multiselect("Members of the vote", MEMBERS, default, MEMBERS.__getitem__)
            ratio = ratio_box()
            features = st.multiselect("Your own columns to use as well", list(reading.own.columns))
            seed = _seed("upload.training.seed")

    def work(progress: Progress) -> SavedRecord:
        settings = TrainSettings(tuple(members), ratio, tuple(features), seed)
        return train_and_score(into, inputs, settings, name=name, reading=reading, progress=progress)

    if clicked:
        jobs.start(JOB, "Training and ranking", work)


def offer_ranking(run: SavedRecord, model: WellModel) -> None:
    """If another model ranked the run, say so, and offer to rank its file with this one."""
    if model_of(run, load_model).card == model.card:
        return
    with st.container(horizontal=True, vertical_alignment="center", border=True):
        words = f"The open run, {run.name}, was ranked with another model: {run.model_name}."
        st.markdown(text.plain(words), width="stretch")
        if not can_rank_again(run, model):
            return
        if st.button("Rank it with this model", disabled=jobs.running(JOB), help="The present run is kept."):
            jobs.start(JOB, "Ranking", partial(rank_again, workspace(), run, model))
            st.switch_page("pages/wells.py")


def ratio_box() -> float | None:
    """Ask for the resampling ratio. None leaves it to be found."""
    return st.number_input(
        "Resampling ratio",
        LOWEST_RATIO,
        HIGHEST_RATIO,
        None,
        0.05,
        placeholder="Where sensitivity meets specificity",
        help="Serious wells for each other well in training. A higher one puts more wells in the top tiers.",
    )


def _seed(key: str) -> int:
    return st.number_input("Seed", 0, 2**31 - 1, 0, key=key, help="The same seed gives the same result.")
