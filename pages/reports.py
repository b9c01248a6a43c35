"""The briefing as it will print, and the way to the other reports."""

from datetime import date

import streamlit as st

from leakcore.campaign.plan_records import plans
from leakcore.ui.map import viewport
from leakcore.ui.register.contents import chosen_register, register_switch
from leakcore.ui.reports.briefing import briefing_report
from leakcore.ui.reports.dossier import dossier_report
from leakcore.ui.widgets import text
from leakcore.ui.widgets.report_button import report_button
from leakcore.ui.widgets.session import workspace
from leakcore.wells.history import moment
from leakcore.workflows.briefing import USUAL_PERIOD, briefing, by_relevance
from leakcore.workflows.dossier import dossier
from leakcore.workflows.register import registers_in_use
from leakcore.workflows.results import well_called


@st.cache_resource(max_entries=4, show_spinner="Writing the briefing")
def _briefing(state: str, since: date | None, plan: str | None, synthetic: bool) -> str:
    return briefing_report(briefing(workspace(), since, plan=plan, synthetic=synthetic))


opened, register = workspace(), chosen_register()
text.heading(
    "Reports", "Pages to print or send, from the register as it is now.", synthetic=register.synthetic
)
register_switch(register)
if not registers_in_use(opened):
    text.info("The register is empty, so there is nothing to report. Upload wells or water samples first.")
    st.stop()

choices, preview = st.columns([1, 3])
with choices:
    with st.card("Briefing"):
        since = st.date_input(
            "Changes since", date.today() - USUAL_PERIOD, date(1900, 1, 1), date.today(), format="YYYY-MM-DD"
        )
        labels = {each.id: each.label for each in by_relevance(plans(register))}
        plan = st.selectbox("Plan", labels, format_func=labels.__getitem__) if labels else None
        # A new screening can change the model behind the water findings, and leave the register as it was.
        state = f"{register.folder} {moment(register)} {[run.id for run in opened.runs()[:1]]}"
        page = _briefing(state, since, plan, register.synthetic)
        report_button("Download the briefing", lambda: page, f"briefing {date.today()}", key="briefing")
    with st.card("A well's dossier"), text.reported():
        if typed := st.text_input("Well ID or licence").strip():
            well_id, _ = well_called(opened, typed, register.synthetic)
            report_button(
                "Download the dossier",
                lambda: dossier_report(dossier(opened, typed, synthetic=register.synthetic), since),
                f"well {well_id}",
                key="dossier",
                kind="secondary",
            )
    with st.card("Other reports"):
        st.page_link("pages/licensees.py", label="Licensees", icon=":material/business:")
        st.page_link("pages/site.py", label="A water site", icon=":material/water_drop:")
with preview:
    st.iframe(page, height=viewport.fitted_height(600), alt="The briefing")
