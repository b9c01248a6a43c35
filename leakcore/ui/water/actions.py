"""From a user's file of water samples to a saved run: with an existing model, or one trained on the file."""

from collections.abc import Callable
from functools import partial
from pathlib import PurePath

import streamlit as st

from leakcore.errors import LeakcoreError
from leakcore.progress import Progress
from leakcore.store.saved import SavedRecord
from leakcore.tables.reading import Reading
from leakcore.ui.water.register import ask_for_wells
from leakcore.ui.widgets import jobs, text
from leakcore.ui.widgets.session import model_of, pick_model, workspace
from leakcore.ui.widgets.upload import Uploaded, UploadFlow
from leakcore.water.builtin import builtin_model
from leakcore.water.ensemble import F1_WEIGHT
from leakcore.water.model import KIND, TrainSettings, load_model
from leakcore.water.quality import quality_summary, validation_error
from leakcore.water.reading import SAMPLE_FIELDS, read_samples
from leakcore.water.training import assign_roles, usable_analytes
from leakcore.workflows.sites import add_nearby_wells
from leakcore.workflows.water import model_warnings, save_demo, score_and_save, train_and_score

_JOB, _UPLOADING, _WELLS = "water.screen", "water.uploading", "water.wells"
_NEEDS = {
    "Methane, and what else you have": "Dissolved methane or a gas's composition. Sodium and four more ions "
    "give the chemistry vote. Ethane and d13C give the gas's origin.",
    "Place and time": "Site names and dates give each site's history, across all your files. Coordinates "
    "give a map, and distances to oil and gas wells.",
    "A baseline, to train a model": "At least 20 samples with 10 mg/L of methane or more, and 100 with less. "
    "A label column (impacted or natural) helps, and is optional.",
}
_STATIONS = {"stations": "Site locations, if they are in another file (optional)"}
FLOW = UploadFlow(
    "water.file", "Water samples", "sample", read_samples, SAMPLE_FIELDS, _STATIONS, _NEEDS, _JOB
)


def uploading() -> bool:
    """Whether this tab asked for the upload view, or is waiting for a file to be screened."""
    return st.session_state.get(_UPLOADING, False) or jobs.running(_JOB)


def show_upload(shown: bool) -> None:
    st.session_state[_UPLOADING] = shown


def upload_view(*, has_results: bool) -> None:
    """Ask for a file, show how it was read, and screen it."""
    show_upload(True)
    with st.container(horizontal=True, vertical_alignment="center"):
        text.heading("Screen groundwater", "Weigh the evidence that a well's methane is new.")
        if st.button("Try a synthetic demo", icon=":material/science:", disabled=jobs.running(_JOB)):
            into = workspace()
            jobs.start(_JOB, "Making the demo", lambda _: save_demo(into))
        if has_results:
            st.button("Back to results", icon=":material/arrow_back:", on_click=show_upload, args=(False,))
    FLOW.show(actions, _show_results)


def _show_results() -> None:
    show_upload(False)
    st.rerun()


def actions(uploaded: Uploaded) -> None:
    """Both ways to a screened list."""
    reading = uploaded.reading
    if reason := validation_error(reading):
        text.error(reason)
        return
    text.caption(" ".join(quality_summary(reading)))
    screening, training = st.columns(2)
    with st.expander("Add oil and gas wells (optional)", icon=":material/oil_barrel:"):
        wells = ask_for_wells(_WELLS)
    # A file of wells that has open questions must not be left out unnoticed.
    waiting = wells is None and st.session_state.get(_WELLS) is not None
    if waiting:
        text.warning("The file of wells has not been read. Answer its questions, or remove it.")
    ready = not (waiting or jobs.running(_JOB))
    with screening, st.card("Screen with an existing model", icon=":material/format_list_numbered:"):
        _screen(uploaded, wells, ready)
    with training, st.card("Train a model on this baseline", icon=":material/model_training:"):
        roles = assign_roles(reading.data, TrainSettings.seed)
        try:
            usable_analytes(reading.data, roles)
        except LeakcoreError as shortage:
            text.caption(shortage)
        else:
            _train(uploaded, wells, ready, labelled=bool(roles.impacted.any()))


def _screen(uploaded: Uploaded, wells: Uploaded | None, ready: bool) -> None:
    inputs, reading, into = uploaded.inputs, uploaded.reading, workspace()
    saved = pick_model(KIND, "water.model", real_only=not reading.synthetic)
    model = model_of(saved, load_model) if saved else builtin_model()
    text.caption(f"Trained on {model.card.samples:,} samples from {model.card.source}.")
    for warning in model_warnings(model.card, reading):
        text.warning(warning)
    if st.button("Screen samples", type="primary", disabled=not ready):
        _start("Screening", reading, wells, lambda _: score_and_save(into, inputs, model, reading=reading))


def _train(uploaded: Uploaded, wells: Uploaded | None, ready: bool, labelled: bool) -> None:
    inputs, reading, into = uploaded.inputs, uploaded.reading, workspace()
    name = st.text_input("Name", PurePath(reading.name).stem, max_chars=80).strip()
    st.caption("A region is best served by its own model. It is saved, and then screens the whole file.")
    with st.container(horizontal=True):
        clicked, weight = st.button("Train and screen", disabled=not ready), F1_WEIGHT
        with st.popover("Settings", type="tertiary", key="water.training"):
            if labelled:
                weighing = "How much it counts that a voter finds your impacted samples (F1), beside its AUC."
                weight = st.slider("Weight of F1", 0.0, 1.0, F1_WEIGHT, 0.05, help=weighing)
            else:
                st.caption("No high-methane sample is labelled impacted, so AUC alone ranks the pairs.")
            seed = st.number_input("Seed", 0, 2**31 - 1, 0, help="It deals the sites into folds.")
    if clicked:
        work = partial(train_and_score, into, inputs, TrainSettings(weight, seed), name=name, reading=reading)
        _start("Training and screening", reading, wells, lambda progress: work(progress=progress))


def _start(
    title: str, samples: Reading, wells: Uploaded | None, work: Callable[[Progress], SavedRecord]
) -> None:
    if wells:
        add_nearby_wells(workspace(), wells.reading, wells.inputs, samples.synthetic)
    jobs.start(_JOB, title, work, file=samples.name)
