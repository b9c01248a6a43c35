"""The Upload page's steps: which kind a file is, and what can be done with each kind."""

from functools import partial
from pathlib import PurePath

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.runtime.uploaded_file_manager import UploadedFile

from leakcore.campaign.results import RESULT_FIELDS, read_reports
from leakcore.tables.reading import ReadOptions, Upload, counted
from leakcore.ui.register import adding
from leakcore.ui.water import actions as water
from leakcore.ui.wells import actions as wells
from leakcore.ui.widgets import text
from leakcore.ui.widgets.saved import keep_model
from leakcore.ui.widgets.session import workspace
from leakcore.ui.widgets.upload import FORMATS_READ, Uploaded, read_file, show_reading, template_button
from leakcore.workflows import results
from leakcore.workflows.file_kinds import KINDS, LAYER, SAMPLES, TESTS, WELLS, propose_kind
from leakcore.workflows.priority import add_layer

_GO = ":material/arrow_forward:"


def show_start() -> None:
    """Before a file is chosen: any job that is under way, and what each kind of file needs."""
    with st.container():
        wells.FLOW.watch(_to_wells)
        water.FLOW.watch(_to_water)
    st.caption(FORMATS_READ)
    st.subheader("What a file needs", anchor=False)
    of_wells, of_tests, of_water, others = st.tabs(
        ["Wells", "Test results", "Water samples", "Map layers and models"]
    )
    for tab, flow in ((of_wells, wells.FLOW), (of_water, water.FLOW)):
        with tab:
            flow.show_needs()
            template_button(flow.fields, f"{flow.noun}s_template.csv", flow.key)
    with of_tests:
        st.markdown(
            "A field plan that a crew has filled in, or any table with a well's ID or licence and a result: "
            "serious, non serious, no leak, repaired or no access. Dates tell a retest from a correction."
        )
        template_button(RESULT_FIELDS, "field_results_template.csv", "upload.tests")
    others.markdown(
        "A **map layer** is a GIS file or a table of places, such as homes, streams or counties. You can "
        "draw it, rank wells by their distance from it, or keep to its areas.\n\n"
        "A **model** is a `.model` file that a colleague downloaded, or that a command wrote."
    )


def confirm_kind(file: UploadedFile) -> str | None:
    """Propose the file's kind, which the user can overrule. In doubt, None until the user has said."""
    known, proposal = st.session_state.get("upload.proposal", (None, None))
    if known != file.file_id:
        with st.spinner("Looking at the file"):
            proposal = propose_kind(Upload(file.name, file.getvalue()))
        st.session_state["upload.proposal"] = file.file_id, proposal
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("**It holds**", width="content")
        kind = st.segmented_control(
            "It holds",
            KINDS,
            default=proposal.kind,
            required=True,
            format_func=str.capitalize,
            label_visibility="collapsed",
            key=f"upload.kind.{file.file_id}",
        )
        if kind == proposal.kind is not None:
            text.caption(proposal.why)
    if kind is None:
        text.info(f"Does this file hold {' or '.join(proposal.kinds)}? {proposal.why} Choose above.")
    return kind


def take(kind: str, file: UploadedFile, beside: DeltaGenerator) -> None:
    """Read the file as this kind, and offer what can be done. A second file is asked for `beside` it."""
    if kind == WELLS:
        wells.FLOW.show_file(file, beside, _wells_actions, _to_wells)
    elif kind == SAMPLES:
        water.FLOW.show_file(file, beside, _water_actions, _to_water)
    elif kind == TESTS:
        _tests(file)
    elif kind == LAYER:
        _layer(file)
    elif st.button("Add the model", type="primary") and keep_model(file):
        st.page_link("pages/workspace.py", label="See the workspace's models", icon=_GO)


def _to_wells() -> None:
    st.switch_page("pages/wells.py")


def _to_water() -> None:
    water.show_upload(False)
    st.switch_page("pages/groundwater.py")


def _wells_actions(uploaded: Uploaded) -> None:
    wells.actions(uploaded)
    with st.expander("Or only add them to the register, to update or replace your inventory"):
        adding.offer_wells(uploaded)


def _water_actions(uploaded: Uploaded) -> None:
    water.actions(uploaded)
    with st.expander("Or only add them to the register"):
        adding.offer_samples(uploaded)


def _tests(file: UploadedFile) -> None:
    key, reader = "upload.tests", partial(read_reports, wells=results.known_wells(workspace()))
    if not (uploaded := read_file(key, file, {}, reader, RESULT_FIELDS, "result")):
        return
    if st.button(f"Record {counted(len(uploaded.reading.data), 'result')}", type="primary"):
        with text.reported():
            *notes, outcome = results.add_tests(
                workspace(), uploaded.inputs.file, uploaded.inputs.options
            ).summary
            text.success(outcome)
            if notes := [note for note in notes if note not in uploaded.reading.summary()]:
                text.warning("\n".join(notes))
            address = {} if uploaded.reading.synthetic else {"register": "real"}
            st.page_link("pages/field_results.py", label="See what was found", icon=_GO, query_params=address)
    show_reading(uploaded, RESULT_FIELDS, key)


def _layer(file: UploadedFile) -> None:
    with st.form("upload.layer", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input("Layer name", PurePath(file.name).stem[:40], max_chars=40, width=300)
        crs = st.text_input("CRS, if the file names none", placeholder="Such as EPSG:26911", width=260)
        asked = st.form_submit_button("Add layer", type="primary")
    if asked:
        with text.reported():
            source, options = Upload(file.name, file.getvalue()), ReadOptions(crs=crs.strip() or None)
            text.success(add_layer(workspace(), source, name or None, options).summary())
            st.page_link(
                "pages/wells.py", label="Show it under Layers, or rank by it under Weights", icon=_GO
            )
