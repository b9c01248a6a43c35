"""What the pages on water add to the register besides samples: wells, their gas, and the thresholds."""

from dataclasses import asdict
from functools import partial

import streamlit as st

from leakcore.ui.widgets import text
from leakcore.ui.widgets.session import workspace
from leakcore.ui.widgets.upload import Uploaded, reading_expander, upload_table
from leakcore.water.proximity import RADIUS_KM
from leakcore.water.reading import SAMPLE_FIELDS, read_samples
from leakcore.water.thresholds import BOUNDS, Thresholds
from leakcore.wells.reading import PLACE_NEEDS, read_wells
from leakcore.wells.reading.fields import WELL_FIELDS
from leakcore.workflows import sites

_ADDING, _OUTCOME = "water.adding", "water.outcome"
_WELLS, _GAS = "wells", "gas"
_READ_PLACES = partial(read_wells, needs=PLACE_NEEDS)


def add_buttons(*, gas: bool = False) -> None:
    """Buttons that open `add_panel`."""
    st.button("Add wells", icon=":material/oil_barrel:", on_click=_show, args=(_WELLS,))
    if gas:
        st.button("Add wells' gas", icon=":material/science:", on_click=_show, args=(_GAS,))


def _show(panel: str | None) -> None:
    st.session_state[_ADDING] = panel


def add_panel(synthetic: bool) -> None:
    """Take a file of oil and gas wells, or of their gas, if that was asked for."""
    if outcome := st.session_state.pop(_OUTCOME, None):
        text.success(" ".join(outcome))
    if not (panel := st.session_state.get(_ADDING)):
        return
    card = st.card("Add oil and gas wells" if panel == _WELLS else "Add analyses of oil and gas wells' gas")
    card.header_extras.button(
        "Cancel", on_click=_show, args=(None,), type="tertiary", icon=":material/close:"
    )
    with card, text.reported():
        uploaded = ask_for_wells("water.more wells") if panel == _WELLS else _ask_for_gas()
        if uploaded and st.button("Add to the register", type="primary"):
            if panel == _WELLS:
                added = sites.add_nearby_wells(workspace(), uploaded.reading, uploaded.inputs, synthetic)
            else:
                added = sites.add_well_gas(workspace(), uploaded.reading, synthetic)
            st.session_state.update({_OUTCOME: added.summary, _ADDING: None})
            st.rerun()


def ask_for_wells(key: str) -> Uploaded | None:
    text.caption("They join the register, and every site is measured against them. Spud dates help.")
    if uploaded := upload_table(key, "Oil and gas wells", _READ_PLACES, WELL_FIELDS):
        text.caption(uploaded.reading.summary()[0])
        reading_expander(uploaded, WELL_FIELDS, key)
    return uploaded


def _ask_for_gas() -> Uploaded | None:
    text.caption(
        "Each row needs d13C of methane, and a well's ID, name or coordinates. Give d2H and the gas's "
        "composition too. The results are drawn in the gas plots, and never count as water samples."
    )
    key = "water.well gas"
    if uploaded := upload_table(key, "Gas analyses", read_samples, SAMPLE_FIELDS, noun="sample"):
        reading_expander(uploaded, SAMPLE_FIELDS, key)
    return uploaded


def thresholds_menu(synthetic: bool) -> None:
    """The agency's thresholds. Saving them changes the sites for everyone; saved screenings keep theirs."""
    register = workspace().register(synthetic)
    now, radius_km = sites.thresholds_of(register), sites.radius_of(register)
    with (
        st.popover("Thresholds", icon=":material/tune:"),
        st.form(f"thresholds {now!r} {radius_km}", border=False),
    ):
        text.caption("They hold for the whole register, and for later screenings.")
        cells = st.columns(2)
        typed = {
            name: cells[at > 2].number_input(
                BOUNDS[name].label, BOUNDS[name].least, BOUNDS[name].most, float(value), format="%g"
            )
            for at, (name, value) in enumerate(asdict(now).items())
        }
        radius_km = cells[0].number_input(
            "A well is nearby within (km)", 0.01, 500.0, float(radius_km), 1.0, "%g"
        )
        with st.container(horizontal=True):
            if st.form_submit_button("Save thresholds", type="primary"):
                sites.set_thresholds(workspace(), Thresholds(**typed), radius_km, synthetic)
                st.rerun()
            if st.form_submit_button("Restore the defaults"):
                sites.set_thresholds(workspace(), Thresholds(), RADIUS_KM, synthetic)
                st.rerun()
