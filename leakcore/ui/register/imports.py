"""The register's imports: what each changed, and taking one back."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from leakcore.store.register import Register
from leakcore.tables.reading import counted
from leakcore.ui.register.contents import TIME, listing, local_times, state_of
from leakcore.ui.widgets import jobs, text
from leakcore.ui.widgets.session import workspace
from leakcore.ui.widgets.tables import ranked_table
from leakcore.wells import inventory
from leakcore.wells.differences import CHANGES
from leakcore.wells.model import WellModel
from leakcore.workflows import register as work

_TOP = 50
_LISTED = {
    "id": st.column_config.NumberColumn("No.", width=50),
    "name": "File",
    "kind": "Holds",
    "rows": st.column_config.NumberColumn("Rows", format="localized"),
    "outcome": "What it changed",
    "time": TIME,
    "user": "Who",
}
_CHANGES = {"well_id": "Well", "change": "Change", "field": "Column", "before": "Before", "after": "After"}
_MOVES = {"well_id": "Well", "change": "Change", "rank_before": "Rank before", "rank_after": "Rank after"}


def show_imports(register: Register, model: WellModel | None) -> None:
    """Every import, newest first, and one of them in full."""
    imports = local_times(register.imports()).iloc[::-1].set_index("id", drop=False)
    outcomes = imports["details"].map(lambda details: (details or {}).get("outcome", ""))
    imports["outcome"] = outcomes.mask(imports["undone"], "Undone")
    ranked_table(imports, _LISTED, key="register.imports", height=220)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        number = st.selectbox(
            "Import",
            imports.index.tolist(),
            format_func=lambda each: f"{each} · {imports.loc[each, 'name']}",
            key=f"register.import.{register.synthetic}.{len(imports)}",
            width=420,
        )
        chosen = imports.loc[number]
        _undo_button(register, number, chosen["undone"])
        if plan := (chosen["details"] or {}).get("plan"):
            _read_plan(plan)
    if chosen["kind"] == inventory.KIND:
        changes, moves = st.columns([3, 2])
        with changes, st.card("What it changed"), text.reported():
            _changes(register, number)
        with moves, st.card("How the top of the list moved"), text.reported():
            if chosen["details"]["onto"]:
                _moves(register, number, chosen["name"], model)
            else:
                st.caption("This was the first import of wells, so there is no earlier list.")


def _undo_button(register: Register, number: int, undone: bool) -> None:
    hint = "Its wells, values and tests stop counting. Later imports stay, and you can restore it."
    if st.button("Restore" if undone else "Undo", icon=":material/undo:", help=None if undone else hint):
        work.undo_import(workspace(), number, synthetic=register.synthetic, undone=not undone)
        st.rerun()


def _read_plan(plan: dict[str, Any]) -> None:
    if plan["columns"]:
        with st.popover("How it was read", type="tertiary"):
            columns = pd.DataFrame(plan["columns"])[["header", "use", "field", "unit"]]
            st.dataframe(
                columns.set_axis(["Column", "Use", "Read as", "Unit"], axis=1), hide_index=True, width=560
            )


@st.cache_resource(max_entries=2, show_spinner="Comparing the wells")
def _changed(state: tuple[str, int], number: int, _register: Register) -> pd.DataFrame:
    return work.marked(inventory.changes(_register, number), _register)


def _changes(register: Register, number: int) -> None:
    changes = _changed(state_of(register), number, register)
    if changes.empty:
        st.caption("No well was added, retired or changed.")
    else:
        kinds = st.pills(
            "Show",
            CHANGES,
            selection_mode="multi",
            key=f"register.kinds.{number}",
            label_visibility="collapsed",
        )
        listing(changes[changes["change"].isin(kinds)] if kinds else changes, _CHANGES, "changes", "change")


def _moves(register: Register, number: int, name: str, model: WellModel | None) -> None:
    key = f"register.moves.{state_of(register)}.{number}.{model and model.card.title}"
    if (found := jobs.watch(key)) is not None:
        st.session_state["register.moves"] = key, found
    made_for, moves = st.session_state.get("register.moves", (None, None))
    if made_for != key:
        st.caption(
            f"Ranks the wells before and after this import, and compares the top {_TOP} untested ones."
        )
        if st.button("Compare the lists", disabled=jobs.running(key)):
            jobs.start(key, "Comparing", partial(work.top_moves, register, number, model, _TOP), name)
            st.rerun()
        return
    counts = moves["change"].value_counts()
    entered = counted(counts["entered"], "well")
    st.markdown(f"**{entered}** entered the top {_TOP}, and **{counts['left']:,}** left it.")
    ranked_table(moves, _MOVES, key="register.moved")
    st.caption("Ranks count tested wells too, but the top does not. A well with no rank was not there.")
