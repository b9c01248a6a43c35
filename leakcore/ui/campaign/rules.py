"""The controls that choose a plan's wells: its budget, rules, water and standing orders."""

from dataclasses import dataclass, field

import pandas as pd
import streamlit as st

from leakcore.campaign.orders import EXCLUDE, MUST, orders_in_force
from leakcore.campaign.plan_records import Proposal
from leakcore.campaign.records import open_ledger
from leakcore.campaign.results import measured_leak_rates
from leakcore.campaign.routing.budget import MAX_STOPS
from leakcore.campaign.settings import MAX_AUDIT_SHARE, MAX_VISITS, LeakRate, PlanSettings
from leakcore.store.saved import SavedRecord
from leakcore.ui.campaign.budget import VISITS, budget_controls, budget_values, crew_budget
from leakcore.ui.water.lists import sites_of
from leakcore.ui.widgets import text
from leakcore.ui.widgets.listing import Listing, listing
from leakcore.ui.widgets.session import results_of, workspace
from leakcore.water.proximity import CAUTION, RADIUS_KM
from leakcore.wells.splits import IF_IT_LEAKS
from leakcore.workflows import plans
from leakcore.workflows.lists import Filter
from leakcore.workflows.sites import has_samples

ORDERS = {MUST: "Must visit", EXCLUDE: "Exclude"}
_SITES, _NONE = "sites", "none"
_ORDERS_A_PAGE = 10


@dataclass(frozen=True)
class Water:
    """Scored samples or sites. Among those of one register's version, `key` tells them apart."""

    key: str
    label: str
    table: pd.DataFrame = field(repr=False)


@dataclass(frozen=True)
class Controls:
    """The settings on the page, and the water that goes with them."""

    settings: PlanSettings
    water: Water | None


def plan_controls(run: SavedRecord) -> Controls:
    """A row of widgets. A budget that cannot be used is refused once they are all drawn."""
    st.session_state.setdefault("plan.km", RADIUS_KM)
    stated = budget_controls()
    with st.popover("Rules", icon=":material/tune:"):
        audit = st.slider(
            "Random audit (% of visits)",
            0,
            round(100 * MAX_AUDIT_SHARE),
            key="plan.audit",
            persist_state="session",
            help="Wells drawn by lot show what the ranking misses, and give a fair leak rate.",
        )
        seed = st.number_input("Seed of the audit's draw", 0, key="plan.seed", persist_state="session")
        cap = st.number_input(
            "Most visits to one licensee",
            1,
            MAX_VISITS,
            None,
            placeholder="No cap",
            key="plan.cap",
            persist_state="session",
        )
        due = st.toggle("Visit wells due for retest first", key="plan.due", persist_state="session")
        retry = st.toggle("Try again where a crew had no access", key="plan.retry", persist_state="session")
        retest = st.toggle("Let in all wells already tested", key="plan.retest", persist_state="session")
    leak_rate = None
    wells = results_of(run)
    if wells["probability_of"].iloc[0] == IF_IT_LEAKS and wells["calibrated_probability"].notna().any():
        with st.popover("Leak rate", icon=":material/percent:"):
            leak_rate = _leak_rate(open_ledger(workspace(), run.synthetic).first_results)
    with st.popover("Water", icon=":material/water_drop:"):
        water, km, kept = _water(run)
        to_sample = _sites_to_sample() if water and VISITS not in stated else None
    with st.popover("Add or exclude", icon=":material/edit_location_alt:"):
        _orders(run)
    spending = stated if VISITS in stated else {"budget": crew_budget(stated, to_sample)}
    settings = PlanSettings(
        **spending,
        audit_share=audit / 100,
        licensee_cap=cap,
        skip_tested=not retest,
        water_km=km,
        water_visits=min(kept, stated.get(VISITS, kept)),
        leak_rate=leak_rate,
        seed=seed,
        due_retests=due,
        retry_unreached=retry,
    )
    return Controls(settings, water)


def _sites_to_sample() -> int | None:
    return st.number_input(
        "Water sites to sample",
        0,
        MAX_STOPS,
        None,
        placeholder="One for every four crew-days",
        key="plan.water sites",
        persist_state="session",
        help="Sites with likely new gas come first, then those with possibly new gas.",
    )


def _leak_rate(results: pd.DataFrame) -> LeakRate | None:
    st.caption(
        "This model gives the chance that a leak is serious. To count finds, it needs the share that leak."
    )
    percent = st.number_input(
        "Wells that leak (%)",
        0.01,
        100.0,
        None,
        1.0,
        placeholder="Your own figure",
        key="plan.leaking",
        persist_state="session",
    )
    if percent is not None:
        return LeakRate(percent / 100)
    measured = measured_leak_rates(results)
    if not measured:
        return None
    group = st.radio(
        "Or from field results",
        measured,
        format_func=lambda group: f"{group.capitalize()}: {measured[group]}",
        key=f"plan.leak group.{len(measured)}",
        persist_state="session",
    )
    return measured[group]


def _water(run: SavedRecord) -> tuple[Water | None, float, int]:
    runs = {each.id: each for each in workspace().runs("water") if each.synthetic == run.synthetic}
    labels = {_SITES: "All sites, up to date"} if has_samples(workspace().register(run.synthetic)) else {}
    labels |= {each.id: f"As screened: {each.label}" for each in runs.values()}
    if not labels:
        st.caption("Screen water samples first. Wells near likely new gas are then marked here.")
        st.page_link("pages/groundwater.py", label="Groundwater", icon=":material/water_drop:")
        return None, RADIUS_KM, 0
    chosen = st.selectbox(
        "Water samples",
        [*labels, _NONE],
        format_func=lambda choice: labels.get(choice, "None"),
        key=f"plan.water.{next(iter(labels))}",
        persist_state="session",
    )
    km = st.number_input(
        "Mark wells within (km)", 0.01, 500.0, step=0.5, key="plan.km", persist_state="session"
    )
    kept = st.number_input(
        "Visits kept for those wells",
        0,
        MAX_VISITS,
        key="plan.water visits",
        persist_state="session",
        help="They go round the anomalous sites, each taking its best-ranked well in turn.",
    )
    text.caption(CAUTION)
    if chosen == _NONE:
        return None, km, 0
    table = sites_of(run.synthetic).table if chosen == _SITES else results_of(runs[chosen])
    return Water(f"{chosen} {list(runs)}", labels[chosen], table), km, kept


def _orders(run: SavedRecord) -> None:
    """The standing orders, newest first, with a way to add to them and to withdraw one."""
    order_form(run, None, "plan.order")
    orders = orders_in_force(workspace().register(run.synthetic)).iloc[::-1]
    pages = -(-len(orders) // _ORDERS_A_PAGE)
    page = st.pagination(pages, key=f"plan.orders.{pages}") if pages > 1 else 1
    for order in orders.iloc[(page - 1) * _ORDERS_A_PAGE : page * _ORDERS_A_PAGE].to_dict("records"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.text(
                f"{ORDERS[order['kind']]} {order['well_id']}: {order['reason']} ({order['user']})",
                width="stretch",
            )
            undo = (workspace(), order["well_key"], order["well_id"], run.synthetic)
            key = f"plan.undo.{order['well_key']}"
            st.button("Undo", key=key, type="tertiary", on_click=plans.withdraw_order, args=undo)


def order_form(run: SavedRecord, well: str | None, key: str) -> None:
    """Record that a well must or must not be visited. The form asks which well, unless it is given."""
    with st.form(key, clear_on_submit=True, border=False, enter_to_submit=False):
        with st.container(horizontal=well is not None, vertical_alignment="bottom"):
            typed = well or st.text_input("Well ID or licence", key=f"{key}.well")
            reason = st.text_input("Reason", key=f"{key}.reason", max_chars=300, placeholder="Kept on record")
            with st.container(horizontal=True, width="content"):
                pressed = [kind for kind, label in ORDERS.items() if st.form_submit_button(label)]
        if pressed:
            with text.reported():
                plans.order_well(workspace(), results_of(run), typed, pressed[0], reason)
                st.rerun()


def load_rules(settings: PlanSettings) -> None:
    """Set the controls to a saved plan's rules."""
    rate = settings.leak_rate
    values = {
        **budget_values(settings),
        "audit": round(100 * settings.audit_share),
        "seed": settings.seed,
        "cap": settings.licensee_cap,
        "retest": not settings.skip_tested,
        "due": settings.due_retests,
        "retry": settings.retry_unreached,
        "leaking": 100 * rate.rate if rate and rate.tested is None else None,
        "km": settings.water_km,
        "water visits": settings.water_visits,
    }
    st.session_state.update({f"plan.{name}": value for name, value in values.items()})


def current_proposal(run: SavedRecord, controls: Controls, among: Filter) -> Proposal:
    """The plan for what the page shows. Picking a row does not make it again."""
    listed, version = listing(run), workspace().register(run.synthetic).version
    return _proposal(repr((listed.key, version, controls, among)), run, listed, controls, among)


@st.cache_resource(max_entries=8, show_spinner="Choosing the visits")
def _proposal(
    facts: str, _run: SavedRecord, _listed: Listing, _controls: Controls, _among: Filter
) -> Proposal:
    water, source = None, _listed.about
    if _controls.water:
        water, source = _controls.water.table, source | {"Water samples": _controls.water.label}
    return plans.propose(
        workspace(), _run, _controls.settings, _among, table=_listed.table, water=water, source=source
    )
