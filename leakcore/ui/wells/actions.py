"""What can be done with an uploaded wells file: rank it with a model, or train a model on it first."""

from collections.abc import Callable
from functools import partial
from pathlib import PurePath
from typing import TypeVar

import streamlit as st

from leakcore.impute.simulation import MAX_REALIZATIONS
from leakcore.metrics import signed
from leakcore.progress import Progress
from leakcore.store.saved import SavedRecord
from leakcore.tables.reading import Reading, counted
from leakcore.ui.widgets import jobs, text
from leakcore.ui.widgets.session import model_of, pick_model, workspace
from leakcore.ui.widgets.upload import Uploaded, UploadFlow
from leakcore.wells.classifiers import HIGHEST_RATIO, LOWEST_RATIO, MEMBERS, TrainSettings
from leakcore.wells.features import BLANKS, choose_features
from leakcore.wells.model import KIND, WellModel, builtin_model, load_model
from leakcore.wells.offers import Offer, offer_columns, other_columns
from leakcore.wells.reading import read_wells
from leakcore.wells.reading.fields import SERIOUS, WELL_FIELDS
from leakcore.wells.runs import score_and_save
from leakcore.workflows.wells import can_rank_again, rank_again, train_and_score, training_reading

Kept = TypeVar("Kept")

JOB = "wells.rank"
_NEEDS = {
    "Identity and place": "A UWI, API number or any other ID. Latitude and longitude, or an Alberta UWI.",
    "Properties": "Any of spud date, depth, casing, deviation, formation, status, abandonment, "
    "production, licensee and well type. Gaps are fine: they are filled in, and the uncertainty is shown.",
    "Test results, to train a model": "Serious, non serious or no leak: in a column, or in a second file "
    "such as the AER vent-flow report, joined by licence or UWI.",
}
_TESTS = {"tests": "Test results, if they are in another file (optional)"}
FLOW = UploadFlow("wells.file", "Wells", "well", read_wells, WELL_FIELDS, _TESTS, _NEEDS, JOB)


def actions(uploaded: Uploaded) -> None:
    """Both ways to a ranked list. A file with test results is best served by its own model."""
    with_labels = _remembered(
        "labelled",
        uploaded,
        workspace().register(uploaded.reading.synthetic).version,
        partial(training_reading, workspace(), uploaded.inputs, uploaded.reading),
    )
    labelled = bool(with_labels.data["label"].notna().any())
    ranking, training = st.columns(2)
    with ranking, st.card("Rank with an existing model", icon=":material/format_list_numbered:"):
        _rank(uploaded, primary=not labelled)
    with training, st.card("Train a model on this file", icon=":material/model_training:"):
        if labelled:
            _train(uploaded, with_labels)
        else:
            st.caption(
                "This file has no test results. To train on your own history, give it a column of them "
                "(serious, non serious or no leak), or upload a file of test results above."
            )


def _remembered(name: str, uploaded: Uploaded, state: object, work: Callable[[], Kept]) -> Kept:
    """The result of `work`, kept for this tab until the file, how it is read or the `state` changes."""
    identity = (uploaded.reading.sha256, uploaded.inputs, state)
    if st.session_state.get(f"upload.{name}", (None,))[0] != identity:
        st.session_state[f"upload.{name}"] = identity, work()
    return st.session_state[f"upload.{name}"][1]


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
            realizations = st.number_input(
                "Ways to fill gaps (realizations)", 1, MAX_REALIZATIONS, 100, help=hint
            )
            seed = _seed("upload.scoring.seed")
    if clicked:
        work = partial(score_and_save, into, uploaded.inputs, model, realizations=realizations, seed=seed)
        jobs.start(
            JOB,
            "Ranking",
            lambda progress: work(reading=uploaded.reading, progress=progress),
            file=uploaded.reading.name,
        )


def _train(uploaded: Uploaded, with_labels: Reading) -> None:
    inputs, reading, into = uploaded.inputs, uploaded.reading, workspace()
    name = st.text_input("Name", PurePath(reading.name).stem, max_chars=80).strip()
    keys, labels = with_labels.data["well_key"], with_labels.data["label"]
    st.caption(
        f"{keys[labels.notna()].nunique():,} of {keys.nunique():,} wells have a test result, and "
        f"{keys[labels == SERIOUS].nunique():,} were serious. The model is saved, then ranks the file."
    )
    columns = st.container()
    with st.container(horizontal=True):
        clicked = st.button("Train and rank", type="primary", disabled=jobs.running(JOB))
        with st.popover("Settings", type="tertiary", key="upload.training"):
            default = TrainSettings.members
            members = st.multiselect("Members of the vote", MEMBERS, default, MEMBERS.__getitem__)
            ratio = ratio_box()
            labels_of = {each.name: each.label for each in choose_features(with_labels)} | {
                BLANKS: "Whether a record is blank"
            }
            without = st.multiselect("Default features to leave out", labels_of, None, labels_of.__getitem__)
            seed = _seed("upload.training.seed")
    with columns:
        features, vouched = _own_columns(
            uploaded, with_labels, TrainSettings(seed=seed, without=tuple(without))
        )

    def work(progress: Progress) -> SavedRecord:
        settings = TrainSettings(tuple(members), ratio, features, seed, tuple(without), vouched)
        return train_and_score(into, inputs, settings, name=name, reading=reading, progress=progress)

    if clicked:
        jobs.start(JOB, "Training and ranking", work, file=reading.name)


def _own_columns(
    uploaded: Uploaded, reading: Reading, settings: TrainSettings
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Offer the file's other columns. Returns those that the user confirms, and those that they vouch for."""
    if not (names := other_columns(reading, settings)):
        return (), ()
    panel = st.expander(
        f"Could your {counted(len(names), 'other column')} help?", key="upload.offers.open", on_change="rerun"
    )
    offers: list[Offer] = []
    with panel:
        if panel.open:
            with text.reported(), st.spinner("Measuring each column on held-out wells"):
                state = (settings, int(reading.data["label"].count()))
                offers = _remembered("offers", uploaded, state, partial(offer_columns, reading, settings))
                _offer_table(offers)
        chosen = st.multiselect(
            "Use these columns, which were known before the test",
            names,
            placeholder="None",
            help="One filled in during or after the test looks useful here, but misleads on untested wells.",
        )
        for offer in offers:
            if offer.column in chosen and offer.remark:
                text.warning(offer.remark)
        hint = "Untested wells differ in a column that the test changed, or that decided which were tested."
        vouched = (
            st.multiselect(
                "Of those, I vouch that the test did not change", chosen, placeholder="None", help=hint
            )
            if chosen
            else []
        )
    return tuple(chosen), tuple(vouched)


def _offer_table(offers: list[Offer]) -> None:
    def doubt(offer: Offer) -> str:
        if offer.gain is None:
            return "cannot be used"
        if offer.needs_vouching:
            return "changed by the test?"
        return "a test's outcome?" if offer.remark else ""

    table = {
        "Column": [offer.column for offer in offers],
        "Gain in AUC": [signed(offer.gain) if offer.gain else "" for offer in offers],
        "Doubt": [doubt(offer) for offer in offers],
    }
    st.dataframe(
        table,
        hide_index=True,
        row_height=28,
        height=min(40 + 28 * len(offers), 265),
        key="upload.offers.table",
    )
    st.caption(
        "The gain is what the column adds on held-out wells, with its 95% interval. A large one is a reason "
        "to ask when the column was filled in. Choose a column to see its doubt in full."
    )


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
            jobs.start(JOB, "Ranking", partial(rank_again, workspace(), run, model), file=run.input_name)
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
