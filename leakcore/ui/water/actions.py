"""From a user's file of water samples to a saved run: with an existing model, or one trained on the file."""

from functools import partial
from pathlib import PurePath
from typing import Any

import streamlit as st

from leakcore.errors import LeakcoreError
from leakcore.tables.reading import Reading
from leakcore.ui.widgets import jobs, text
from leakcore.ui.widgets.session import model_of, pick_model, reading_of, workspace
from leakcore.ui.widgets.upload import Uploaded, UploadFlow, upload_table
from leakcore.water.builtin import builtin_model
from leakcore.water.ensemble import F1_WEIGHT
from leakcore.water.model import KIND, TrainSettings, load_model
from leakcore.water.proximity import CAUTION, RADIUS_KM
from leakcore.water.quality import quality_summary, validation_error
from leakcore.water.reading import SAMPLE_FIELDS, read_samples
from leakcore.water.training import assign_roles, usable_analytes
from leakcore.wells.model import KIND as WELLS
from leakcore.wells.reading import read_wells
from leakcore.wells.reading.fields import WELL_FIELDS
from leakcore.workflows.water import model_warnings, save_demo, score_and_save, train_and_score

_JOB, _UPLOADING = "water.screen", "water.uploading"
_NO_WELLS, _NEW_WELLS = "None", "Another file"
_NEEDS = {
    "Methane and the ions": "Dissolved methane, sodium and at least four more, such as calcium, chloride, "
    "sulfate and iron. Units in headers and non-detects are understood.",
    "Place and time": "Coordinates give a map. Site names and dates give each site's history, and distances "
    "to the oil and gas wells that were there at the time.",
    "A baseline, to train a model": "At least 20 samples with 10 mg/L of methane or more, and 100 with less. "
    "A label column (impacted or natural) helps, and is optional.",
}
_STATIONS = {"stations": "Site locations, if they are in another file (optional)"}
_FLOW = UploadFlow(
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
        text.heading("Screen groundwater", "Find the samples whose methane does not fit their chemistry.")
        if st.button("Try a synthetic demo", icon=":material/science:", disabled=jobs.running(_JOB)):
            into = workspace()
            jobs.start(_JOB, "Making the demo", lambda _: save_demo(into))
        if has_results:
            st.button("Back to results", icon=":material/arrow_back:", on_click=show_upload, args=(False,))
    _FLOW.show(_actions, _show_results)


def _show_results() -> None:
    show_upload(False)
    st.rerun()


def _actions(uploaded: Uploaded) -> None:
    reading = uploaded.reading
    if reason := validation_error(reading):
        text.error(reason)
        return
    text.caption(" ".join(quality_summary(reading)))
    screening, training = st.columns(2)
    with st.expander("Distances to oil and gas wells (optional)", icon=":material/oil_barrel:"):
        nearby = _nearby(reading)
    with screening, st.card("Screen with an existing model", icon=":material/format_list_numbered:"):
        _screen(uploaded, nearby)
    with training, st.card("Train a model on this baseline", icon=":material/model_training:"):
        try:
            usable_analytes(reading.data, assign_roles(reading.data, TrainSettings.seed))
        except LeakcoreError as shortage:
            text.caption(shortage)
        else:
            _train(uploaded, nearby)


def _nearby(samples: Reading) -> dict[str, Any] | None:
    """Ask for wells. None while a file of them is awaited, so that it is never left out unnoticed."""
    runs = {run.id: run for run in workspace().runs(WELLS) if samples.synthetic or not run.synthetic}
    with st.container(horizontal=True):
        sources = [_NO_WELLS, *runs, _NEW_WELLS]
        source = st.selectbox("Wells", sources, format_func=lambda at: runs[at].label if at in runs else at)
        radius_km = st.number_input("Nearby means within (km)", 0.1, 500.0, RADIUS_KM, 1.0, "%.1f", width=200)
    text.caption(f"Only wells spudded before a sample was taken count, and those with no date. {CAUTION}")
    wells = reading_of(runs[source], read_wells) if source in runs else None
    if source == _NEW_WELLS:
        second = upload_table("water.wells", "Oil and gas wells", read_wells, WELL_FIELDS)
        if second is None:
            return None
        wells = second.reading
        text.caption(wells.summary()[0])
    return {"wells": wells, "radius_km": radius_km}


def _screen(uploaded: Uploaded, nearby: dict[str, Any] | None) -> None:
    inputs, reading, into = uploaded.inputs, uploaded.reading, workspace()
    saved = pick_model(KIND, "water.model", real_only=not reading.synthetic)
    model = model_of(saved, load_model) if saved else builtin_model()
    text.caption(f"Trained on {model.card.samples:,} samples from {model.card.source}.")
    for warning in model_warnings(model.card, reading):
        text.warning(warning)
    if st.button("Screen samples", type="primary", disabled=jobs.running(_JOB) or not nearby) and nearby:
        work = partial(score_and_save, into, inputs, model, reading=reading, **nearby)
        jobs.start(_JOB, "Screening", lambda _: work())


def _train(uploaded: Uploaded, nearby: dict[str, Any] | None) -> None:
    inputs, reading, into = uploaded.inputs, uploaded.reading, workspace()
    name = st.text_input("Name", PurePath(reading.name).stem, max_chars=80).strip()
    st.caption("A region is best served by its own model. It is saved, and then screens the whole file.")
    with st.container(horizontal=True):
        clicked = st.button("Train and screen", disabled=jobs.running(_JOB) or not nearby)
        with st.popover("Settings", type="tertiary", key="water.training"):
            weighing = "Pairs rank by F1 on samples labelled impacted, and by AUC, which has the rest."
            weight = st.slider("Weight of F1", 0.0, 1.0, F1_WEIGHT, 0.05, help=weighing)
            seed = st.number_input("Seed", 0, 2**31 - 1, 0, help="It deals the sites into folds.")
    if clicked and nearby:
        work = partial(train_and_score, into, inputs, TrainSettings(weight, seed), name=name, reading=reading)
        jobs.start(_JOB, "Training and screening", lambda progress: work(progress=progress, **nearby))
