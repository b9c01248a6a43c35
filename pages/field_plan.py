"""Field plan: which wells get the visits, in what trips, and what they should find."""

import streamlit as st

from leakcore.campaign import plan_records, records, sheet
from leakcore.ui.campaign.plan import (
    current_plan,
    plan_controls,
    plan_download,
    reopened_plan,
    show_cautions,
    show_list,
    show_map,
    show_picked,
    show_yield,
)
from leakcore.ui.map import viewport
from leakcore.ui.map.selection import selection
from leakcore.ui.wells.ranking import current_wells_run
from leakcore.ui.widgets import text
from leakcore.ui.widgets.session import pick_run, workspace
from leakcore.ui.widgets.toolbar import current_filter, passing
from leakcore.workflows.lists import Filter

ALL_WELLS, NEW = "All wells", "new"

run = current_wells_run()
saved = {plan.created: plan for plan in plan_records.saved_plans(run)}
with st.container(horizontal=True, vertical_alignment="center"):
    text.heading("Field plan", synthetic=run.synthetic)
    opened = bool(saved) and st.selectbox(
        "Plan",
        [NEW, *saved],
        format_func=lambda created: f"Saved {saved[created].label}" if created in saved else "New plan",
        key=f"plan.opened.{run.id}",
        label_visibility="collapsed",
        width=300,
    )
    pick_run("wells", "plan.run")

with st.container(horizontal=True, vertical_alignment="bottom"):
    if opened in saved:
        plan, scope = reopened_plan(run, saved[opened]), saved[opened].scope
        if saved[opened].gave(plan):
            st.caption("Made again from its record. Later results and settings do not change it.")
        else:
            text.warning(
                f"This version of leakcore gives another list. Saved: {', '.join(saved[opened].well_ids)}"
            )
    else:
        ledger = records.open_ledger(workspace(), run.synthetic)
        controls = plan_controls(run, ledger.results)
        among = current_filter(run).without_score()
        if among.conditions and not st.toggle(
            "Map's filters", True, key="plan.scope", help=text.plain(among)
        ):
            among = Filter()
        plan, scope = current_plan(run, controls, among, ledger.tested), str(among) or ALL_WELLS
        st.space("stretch")
        if st.button("Save", icon=":material/bookmark:", help="Keep this plan, to reopen it as it is now."):
            plan_records.save_plan(workspace(), run, plan, passing(run, among), ledger.tested, scope)
            st.toast("Plan saved with its run.")
            st.rerun()
    plan_download(plan, run, scope)

text.caption(sheet.headline(plan) + ("" if scope == ALL_WELLS else f" Filters: {scope}."))
show_cautions(plan)
picked, height = selection("plan", run.id), viewport.fitted_height(460)
left, right = st.columns([3, 2])
with left:
    show_map(plan, picked, height)
with right:
    if picked.row in plan.wells.index:
        show_picked(plan, run, picked, editable=opened not in saved)
    else:
        show_yield(plan, run, height)
show_list(plan, picked)
