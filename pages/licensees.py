"""Licensees side by side, and the list for the one that is picked."""

from functools import partial

import streamlit as st

from leakcore.campaign.licensees import METHOD
from leakcore.store.register import Register
from leakcore.tables.formats import Layout
from leakcore.ui.register.contents import chosen_register, register_switch
from leakcore.ui.reports.licensees import licensee_facts, licensee_report, licensees_report, standing_out
from leakcore.ui.widgets import text
from leakcore.ui.widgets.charts import show_blocks
from leakcore.ui.widgets.report_button import file_stem, report_button
from leakcore.ui.widgets.tables import download_menu, ranked_table
from leakcore.wells.history import moment
from leakcore.workflows.licensees import NONE_NAMED, Licensees, open_licensees

_TABLE, _PICKED = "licensees.table", "licensees.picked"
_count = partial(st.column_config.NumberColumn, format="localized")
_rate = partial(st.column_config.NumberColumn, format="percent", step=0.001)
_day = partial(st.column_config.DateColumn, format="YYYY-MM-DD")
_COLUMNS = {
    "rank": _count("Rank"),
    "licensee": st.column_config.TextColumn("Licensee", width="medium"),
    "wells": _count("Wells"),
    "tests": _count("Tests"),
    "tested_wells": _count("Wells tested"),
    "serious_wells": _count("Serious", help="Wells that have ever tested serious."),
    "serious_rate": _rate("Serious rate"),
    "rate_low": _rate("95% from"),
    "rate_high": _rate("95% to"),
    "cautious_rate": _rate("Cautious rate", help="It sets the rank, and discounts a few tests."),
    "open_leaks": _count("Open leaks"),
    "overdue_repairs": _count("Overdue repairs"),
}
_WELLS = {
    "well_id": "Well",
    "well_name": "Name",
    "licence": "Licence",
    "state": "State",
    "last_result": "Last result",
    "last_test_date": _day("On"),
    "days_open": _count("Days open"),
    "due": _day("Repair or retest due"),
    "overdue": "Overdue",
    "flow_rate_m3_d": "Flow (m³/d)",
}


@st.cache_resource(max_entries=2, show_spinner="Counting by licensee")
def _licensees(state: str, _register: Register) -> Licensees:
    return open_licensees(_register)


register = chosen_register()
licensees = _licensees(f"{register.folder} {moment(register)}", register)
table = licensees.table
with st.container(horizontal=True, vertical_alignment="center"):
    text.heading(
        "Licensees", "Click a heading to sort, or a row for its wells.", synthetic=register.synthetic
    )
    register_switch(register)
    if licensees.any_named:
        report_button(
            "Report", partial(licensees_report, licensees), "licensees", key="all", kind="secondary"
        )
        download_menu(table, "licensees", key="table", about=licensees.about(), layout=Layout("Licensees"))
if not licensees.any_named:
    text.info(NONE_NAMED)
    st.stop()
for caution in licensees.cautions():
    text.warning(caution)


def _pick() -> None:
    for row, _ in st.session_state[_TABLE]["selection"]["cells"]:
        st.session_state[_PICKED] = table["licensee"].iloc[row]


st.dataframe(
    # The grid would cut the decimals off, not round them.
    table[list(_COLUMNS)].round(3),
    column_config=_COLUMNS,
    hide_index=True,
    height=310 if len(table) > 8 else "auto",
    placeholder="",
    key=_TABLE,
    on_select=_pick,
    selection_mode=["single-cell"],
)
text.caption(f"{standing_out(table)} {METHOD}")

with st.container(horizontal=True, vertical_alignment="bottom"):
    licensee = licensees.one(st.selectbox("Licensee", table["licensee"].tolist(), key=_PICKED, width=420))
    report_button("Report on this licensee", partial(licensee_report, licensee), licensee.name, key="one")
    stem, about = file_stem(f"{licensee.name} wells"), licensee.about()
    download_menu(licensee.wells, stem, key="wells", about=about, label="Download its wells", primary=False)
show_blocks([licensee_facts(licensee)], "licensee")
ranked_table(licensee.wells, _WELLS, key="licensee.wells")
