"""Saved plans on the page: which one is open, what can be done to it, and the list of them all.

A button carries the plan as it was drawn, so an edit of a plan that has changed since is refused.
"""

from collections.abc import Callable
from functools import partial

import pandas as pd
import streamlit as st

from leakcore.campaign.plan_records import DRAFT, ISSUED, MAX_NAME_LENGTH, Proposal, SavedPlan
from leakcore.errors import LeakcoreError
from leakcore.store.saved import SavedRecord
from leakcore.ui.campaign.rules import load_rules
from leakcore.ui.widgets import text
from leakcore.ui.widgets.listing import listing
from leakcore.ui.widgets.session import open_run, workspace
from leakcore.ui.widgets.tables import ranked_table
from leakcore.wells.model import KIND
from leakcore.workflows import plans

_NEW, _IN_ADDRESS, _ADDRESSED = "new", "plan", "plan.addressed"
_OPENED, _REFUSAL, _CHOOSING = "plan.opened", "plan.refusal", "plan.choosing"


def pick_plan() -> SavedPlan | None:
    """A list of the plans. The open one is named in the address bar, so a reload or a link opens it again."""
    saved = {plan.id: plan for plan in plans.all_plans(workspace())}
    labels = {_NEW: "New plan"} | {
        plan.id: plan.label + (" · synthetic" if plan.register.synthetic else "") for plan in saved.values()
    }
    # An address that this function did not write comes from a link.
    if (linked := st.query_params.get(_IN_ADDRESS)) and linked != st.session_state.get(_ADDRESSED):
        _open(linked)
    opened = st.session_state.setdefault(_OPENED, _NEW)
    if opened not in labels:
        st.session_state.setdefault(_REFUSAL, "That plan has been deleted, or is in another workspace.")
        opened = st.session_state[_OPENED] = _NEW
    if opened == _NEW:
        st.query_params.pop(_IN_ADDRESS, None)
    elif st.query_params.get(_IN_ADDRESS) != opened:
        st.query_params[_IN_ADDRESS] = opened
    st.session_state[_ADDRESSED] = st.query_params.get(_IN_ADDRESS)
    if saved:
        # Streamlit knows a choice by its label, so each set of labels has its own list.
        key = f"plan.list.{hash(tuple(labels.values()))}"
        st.session_state[key] = opened
        st.selectbox(
            "Plan",
            labels,
            format_func=labels.__getitem__,
            key=key,
            on_change=lambda: _open(st.session_state[key]),
            label_visibility="collapsed",
            width=340,
        )
    return saved.get(opened)


def _open(plan_id: str) -> None:
    st.session_state[_OPENED] = plan_id
    st.session_state.pop(_CHOOSING, None)


def _attempt(change: Callable[[], SavedPlan | None]) -> None:
    """Make a change and open the plan that it gives, or keep its refusal for `show_refusal`."""
    try:
        saved = change()
    except LeakcoreError as error:
        st.session_state[_REFUSAL] = str(error)
    else:
        _open(saved.id if saved else _NEW)


def _doing(change: Callable[..., SavedPlan | None], *arguments: object) -> Callable[[], None]:
    return partial(_attempt, partial(change, workspace(), *arguments))


def show_refusal() -> None:
    """Why the last change was not made."""
    if refusal := st.session_state.pop(_REFUSAL, None):
        text.error(refusal)


def being_chosen() -> SavedPlan | None:
    """The draft whose wells this tab is choosing again, as it was when that began."""
    return st.session_state.get(_CHOOSING)


def run_of(saved: SavedPlan) -> SavedRecord | None:
    """The run that a plan was made from, unless it was made by command or the run has been deleted."""
    return next((run for run in workspace().runs(KIND) if run.id == saved.run_id), None)


def proposal_actions(proposal: Proposal) -> None:
    """Keep what the page shows: as a new plan, or in place of the list of the draft that is being edited."""
    if draft := being_chosen():
        st.button(
            "Save changes", icon=":material/bookmark:", on_click=_doing(plans.replace_visits, draft, proposal)
        )
        st.button("Cancel", type="tertiary", on_click=_open, args=(draft.id,))
        return
    hint = "Keep it as a draft, which reserves no wells."
    st.button("Save", icon=":material/bookmark:", help=hint, on_click=_doing(plans.keep_plan, proposal))
    issue = _doing(partial(plans.keep_plan, issue=True), proposal)
    st.button(
        "Issue",
        icon=":material/send:",
        help="Save it, and keep its wells out of other plans.",
        on_click=issue,
    )


def plan_actions(saved: SavedPlan, run: SavedRecord) -> None:
    """A row of buttons. `run` is the open one, from which wells are added if the plan's own is gone."""
    if saved.status == ISSUED:
        hint = "Free the wells that were not visited."
        st.button(
            "Close plan", icon=":material/done_all:", help=hint, on_click=_doing(plans.close_plan, saved)
        )
    else:
        hint = "Keep its wells out of other plans."
        st.button("Issue", icon=":material/send:", help=hint, on_click=_doing(plans.issue_plan, saved))
    key = f"plan.{saved.id}.{saved.revision}"
    with st.popover("Edit", icon=":material/edit:", key=f"plan.edit.{saved.id}"):
        _edit(saved, run_of(saved) or run, key)
    st.button("Copy", icon=":material/content_copy:", on_click=_doing(plans.copy_plan, saved))
    with st.popover("Delete", icon=":material/delete:", key=f"plan.delete.{saved.id}"):
        st.markdown("This cannot be undone. Its wells are free again, and field results stay.")
        st.button("Delete for good", on_click=_doing(plans.delete_plan, saved))


def _edit(saved: SavedPlan, run: SavedRecord, key: str) -> None:
    def typed(name: str) -> str:
        return st.session_state[f"{key}.{name}"]

    def rename() -> SavedPlan:
        return plans.rename_plan(workspace(), saved, typed("name"))

    def add() -> SavedPlan:
        return plans.add_visit(workspace(), saved, listing(run).table, typed("well"), typed("reason"))

    def choose_again() -> None:
        load_rules(saved.settings)
        open_run(run)
        st.session_state[_CHOOSING] = saved

    with st.form(f"{key}.rename", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        st.text_input("Name", saved.name, MAX_NAME_LENGTH, key=f"{key}.name")
        st.form_submit_button("Rename", on_click=_attempt, args=(rename,))
    with st.form(f"{key}.add", border=False, enter_to_submit=False):
        st.text_input("Well ID or licence", key=f"{key}.well")
        st.text_input("Reason", key=f"{key}.reason", max_chars=300, placeholder="Kept on record")
        st.form_submit_button("Add this well", on_click=_attempt, args=(add,))
    st.caption("To take a well off, pick it on the map or in the list.")
    if saved.status == DRAFT:
        st.button("Change the rules and choose again", icon=":material/tune:", on_click=choose_again)


def removal_button(saved: SavedPlan, visit: int) -> None:
    """Take the picked well off the plan."""
    st.button("Take off this plan", on_click=_doing(plans.remove_visits, saved, [visit]))


def show_all_plans() -> None:
    """Every plan with its progress."""
    rows = _overview([(each.id, each.register.version) for each in plans.all_plans(workspace())])
    if rows.empty:
        return
    st.subheader("All plans", anchor=False)
    columns = {
        "name": "Plan",
        "status": "Status",
        "owner": "Made by",
        "created": st.column_config.DatetimeColumn("Made", format="YYYY-MM-DD HH:mm"),
        "visits": "Visits",
        "tested": "Tested",
        "unreached": "Not reached",
        "to_do": "To do",
        "serious": "Serious",
        "found": "Of those, with a prediction",
        "expected": st.column_config.NumberColumn("Expected", format="%.1f"),
        **({"synthetic": "Synthetic"} if rows["synthetic"].any() else {}),
    }
    ranked_table(rows, columns, key="plan_all")


@st.cache_resource(max_entries=2, show_spinner=False)
def _overview(versions: list[tuple[str, int]]) -> pd.DataFrame:
    return plans.overview(workspace())
