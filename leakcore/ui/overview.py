"""The cards of the Overview page."""

from collections.abc import Iterable

import pandas as pd
import streamlit as st

from leakcore.tables.reading import counted
from leakcore.ui.water.lists import SITES, registers_with_samples, site_address, sites_of
from leakcore.ui.widgets import text
from leakcore.ui.widgets.session import workspace
from leakcore.water import findings
from leakcore.workflows.overview import Overview, overview
from leakcore.workflows.register import main_register

_SHOWN = 4
_GO = ":material/arrow_forward:"


def current() -> Overview:
    synthetic = main_register(workspace()).synthetic
    return overview(workspace(), sites_of(synthetic) if synthetic in registers_with_samples() else None)


def _figure(figure: str, words: str) -> None:
    st.header(figure, anchor=False)
    st.caption(words)


def show_leaks(today: Overview) -> None:
    leaks, address = today.leaks, {} if today.register.synthetic else {"register": "real"}
    with st.card("Open serious leaks", key="leaks", height="stretch"), st.container(gap="xxsmall"):
        _figure(counted(len(leaks), "well"), f"Overdue for repair: {leaks['overdue'].sum():,}.")
        for leak in leaks.head(_SHOWN).itertuples():
            age = "undated" if pd.isna(leak.days_open) else f"open {counted(int(leak.days_open), 'day')}"
            st.page_link(
                "pages/field_results.py",
                label=f"{text.plain(leak.well_id)} :gray[· {age}]",
                query_params=address | {"well": leak.well_id},
            )
        if today.retests:
            st.caption(f"Due for a retest: {counted(today.retests, 'well')}.")
        if today.conflicts:
            st.caption(f"Results that disagree, for you to settle: {counted(today.conflicts, 'well')}.")
        label = "**Follow up the leaks**" if len(leaks) else "**Record field results**"
        st.page_link(
            "pages/field_results.py", label=label, icon=_GO, query_params=address | {"tab": "Open leaks"}
        )


def show_dangerous(today: Overview) -> None:
    with st.card("Dangerous water", key="dangerous", height="stretch"), st.container(gap="xxsmall"):
        if (sites := today.dangerous) is None:
            _no_samples()
            return
        _figure(counted(len(sites), "site"), "28 mg/L of methane or more, whatever its source.")
        first = sites.head(_SHOWN)
        _sites(today, first, (f"{each} mg/L" for each in findings.methane_text(first)), "Dangerous")


def show_new_gas(today: Overview) -> None:
    with st.card("New findings in water", key="new_gas", height="stretch"), st.container(gap="xxsmall"):
        if (sites := today.new_gas) is None:
            _no_samples()
            return
        new = sites[sites["new"]]
        _figure(
            counted(len(new), "site"), f"Flagged at an earlier sample too: {len(sites) - len(new):,} more."
        )
        first = new.head(_SHOWN)
        days = first["sample_date"].dt.strftime("%Y-%m-%d").fillna("undated")
        _sites(today, first, map("{}, {}".format, first["finding"], days), "Likely or possibly")


def _no_samples() -> None:
    st.caption("The register has no water samples, so nothing is known of this.")
    st.page_link("pages/upload.py", label="**Upload water samples**", icon=_GO)


def _sites(today: Overview, sites: pd.DataFrame, remarks: Iterable[str], preset: str) -> None:
    synthetic = today.register.synthetic
    for name, remark in zip(sites["site"], remarks, strict=True):
        label = f"{text.plain(name)} :gray[· {text.plain(remark)}]"
        st.page_link("pages/site.py", label=label, query_params=site_address(name, synthetic))
    address = {"run": SITES[synthetic], "show": preset if len(sites) else "All"}
    st.page_link("pages/groundwater.py", label="**List the sites**", icon=_GO, query_params=address)


def show_plans(today: Overview) -> None:
    with st.card("Plans in the field", key="plans", height="stretch"), st.container(gap="xsmall"):
        for plan, progress in today.issued:
            name, bar = st.columns([1, 3], vertical_alignment="center")
            name.page_link(
                "pages/field_plan.py", label=text.plain(plan.name), icon=_GO, query_params={"plan": plan.id}
            )
            bar.caption(text.plain(" ".join(progress.summary())))
        if not today.issued:
            st.caption("No plan is with the crews.")
        with st.container(horizontal=True):
            for plan in today.drafts[:_SHOWN]:
                label = f"{text.plain(plan.name)} :gray[· draft, not issued]"
                st.page_link("pages/field_plan.py", label=label, query_params={"plan": plan.id})
            st.page_link(
                "pages/field_plan.py", label="**Plan visits**", icon=_GO, query_params={"plan": "new"}
            )


def show_last_import(today: Overview) -> None:
    with st.card("The last import", key="last_import", height="stretch"), st.container(gap="xsmall"):
        if last := today.last_import:
            st.markdown(f"**{text.plain(last.name)}**: {text.plain(last.outcome)}")
            text.caption(f"Added by {last.user} on {last.time.astimezone():%Y-%m-%d at %H:%M}.")
        else:
            st.caption("No file has been added.")
        st.page_link("pages/register.py", label="**See the changes, or undo it**", icon=_GO)
