"""A routed plan on the page: each crew's files, its days, its water stops and what it left out."""

from functools import partial

import streamlit as st

from leakcore.campaign.outcomes import PlanProgress
from leakcore.campaign.plan import Plan
from leakcore.campaign.routing.wording import travel
from leakcore.tables.reading import counted
from leakcore.tables.writing import FORMATS
from leakcore.ui.reports.crew_sheet import CREW_FILES, crew_stem, days_bytes
from leakcore.ui.widgets import text
from leakcore.ui.widgets.tables import ranked_table
from leakcore.workflows.plans import PlanExport

_Number = st.column_config.NumberColumn


def crew_downloads(export: PlanExport, stem: str) -> None:
    """A crew's printable sheet, workbook and GPX file. Each is made when its button is clicked."""
    with st.popover("For crews", icon=":material/local_shipping:", key="plan.crews' files"):
        crew = st.selectbox("Crew", export.crews, key="plan.crew")
        own = export.for_crew(crew)
        st.caption(f"{counted(len(own.table), 'stop')}. The sheet prints one day to a page, with its map.")
        with st.container(gap=None):
            for extension, label in CREW_FILES.items():
                st.download_button(
                    f"{label} ({extension})",
                    partial(days_bytes, own, extension),
                    f"{stem}_{crew_stem(crew)}{extension}",
                    FORMATS[extension].mime,
                    key=f"plan.crew{extension}",
                    on_click="ignore",
                    type="tertiary",
                )


def show_days(plan: Plan, progress: PlanProgress | None) -> None:
    """Nothing, for a plan by visits."""
    budget = plan.settings.budget
    if budget is None or plan.days is None or plan.sites is None or plan.missed is None:
        return
    if len(plan.sites) or plan.sites_left:
        st.subheader("Water stops", anchor=False)
        columns = {"site_id": "Site", "crew": "Crew", "day": "Day", "stop": "Stop", "finding": "Finding"}
        sampled = st.column_config.DateColumn("Sampled", format="YYYY-MM-DD")
        sites = plan.sites.assign(sampled=progress.sampled) if progress else plan.sites
        ranked_table(sites, columns | {"sample_for": "What to sample", "sampled": sampled}, key="plan_sites")
        if plan.sites_left:
            text.caption(
                f"With signs of new gas, and not in this plan: {counted(plan.sites_left, 'site')}. "
                "Set how many to sample under Water."
            )
    st.subheader("Days", anchor=False)
    cost = {"cost": _Number("Cost", format="%,.0f")} if budget.priced else {}
    days = {
        **{"day": "Day", "crew": "Crew", "base": "Base", "stops": "Stops"},
        "km": _Number("Road (km)", format="%.0f"),
        "hours": _Number("Hours", format="%.1f"),
        **({"night_away": "Night away"} if budget.nights else {}),
    }
    ranked_table(plan.days, days | cost, key="plan_days")
    text.caption(travel(budget))
    if len(plan.missed):
        st.subheader("Left out for distance", anchor=False)
        missed = {
            **{
                "name": "Well or site",
                "rank": "Rank",
                "chosen_because": "Wanted for",
                "why": "Left out because",
            },
            "detour_hours": _Number("Detour (hours)", format="%.1f"),
            "crew_days": "Own trip (days)",
            "km": _Number("Own trip (km)", format="%.0f"),
        }
        cost = {"cost": _Number("Own trip (cost)", format="%,.0f")} if budget.priced else {}
        ranked_table(plan.missed, missed | cost, key="plan_missed")
        text.caption(
            "A detour is what the stop would add to the planned trip that passes nearest. An own trip goes "
            "to that stop alone. To bring one in, make it a must-visit, or allow nights away."
        )
