"""Field plan: which wells get the visits, in what trips, what they should find, and what they found."""

import streamlit as st

from leakcore.campaign import sheet
from leakcore.campaign.plan_records import Proposal, SavedPlan
from leakcore.errors import LeakcoreError
from leakcore.ui.campaign import saved_plans
from leakcore.ui.campaign.budget import NoBaseError
from leakcore.ui.campaign.days import show_days
from leakcore.ui.campaign.plan import (
    plan_download,
    show_cautions,
    show_list,
    show_map,
    show_picked,
    show_progress,
    show_yield,
)
from leakcore.ui.campaign.rules import current_proposal, order_form, plan_controls
from leakcore.ui.map import viewport
from leakcore.ui.map.selection import selection
from leakcore.ui.wells.ranking import current_wells_run
from leakcore.ui.widgets import text
from leakcore.ui.widgets.session import pick_run
from leakcore.ui.widgets.toolbar import current_filter
from leakcore.workflows.lists import Filter
from leakcore.workflows.plans import ALL_WELLS, status_of

run = current_wells_run()
with st.container(horizontal=True, vertical_alignment="center"):
    title = st.container(width="stretch")
    opened, draft = saved_plans.pick_plan(), saved_plans.being_chosen()
    saved = None if draft else opened
    with title:
        text.heading("Field plan", synthetic=saved.register.synthetic if saved else run.synthetic)
    if saved is None:
        pick_run("wells", "plan.run")

bar, notices = st.container(horizontal=True, vertical_alignment="bottom"), st.container()
with notices:
    saved_plans.show_refusal()
    if draft:
        text.info(
            f'You are choosing the wells of "{draft.name}" again. Its present list is from: {draft.scope}.'
        )
origin = saved_plans.run_of(saved) if saved else run
shown: Proposal | SavedPlan
with bar:
    if saved:
        shown = saved
        st.caption(text.plain(status_of(saved)), width="stretch")
        saved_plans.plan_actions(saved, run)
    else:
        among = current_filter(run).without_score()
        try:
            controls = plan_controls(run)
            if among.conditions and not st.toggle(
                "Map's filters", True, key="plan.scope", help=text.plain(among)
            ):
                among = Filter()
            shown = current_proposal(run, controls, among)
        except LeakcoreError as error:
            with notices:
                if isinstance(error, NoBaseError):
                    text.info(str(error))
                else:
                    text.error(f"{error}\nChange the rules above, or the filters on the Wells page.")
                saved_plans.show_all_plans()
            st.stop()
        st.space("stretch")
        saved_plans.proposal_actions(shown)

plan, progress = shown.plan, saved.progress() if saved else None
line = st.container(horizontal=True, vertical_alignment="center")
with line, st.container(width="stretch"):
    text.caption(sheet.headline(plan) + ("" if shown.scope == ALL_WELLS else f" Filters: {shown.scope}."))
with bar if plan.days is None else line:
    plan_download(shown, origin)
show_cautions(plan)
picked = selection("plan", f"{saved.id} {saved.revision}" if saved else run.id)
height = viewport.fitted_height(460)
left, right = st.columns([3, 2])
with left:
    show_map(plan, progress, picked, height)
with right:
    if picked.row in plan.wells.index:
        with show_picked(plan, progress, picked):
            if saved:
                saved_plans.removal_button(saved, plan.wells["visit"][picked.row])
            else:
                order_form(run, plan.wells["well_id"][picked.row], "plan.picked")
    elif progress and progress.to_do < len(plan.wells):
        show_progress(progress)
    else:
        show_yield(plan, origin, height)
show_list(plan, progress, picked)
show_days(plan, progress)
saved_plans.show_all_plans()
