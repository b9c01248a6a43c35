"""Field results on the page: conflicts, hit rates, leak rates, and two runs side by side."""

from functools import partial

import pandas as pd
import streamlit as st

from leakcore.campaign import records
from leakcore.campaign.results import RECORDED, Ledger, hit_rates, leak_rates
from leakcore.campaign.retraining import compare_runs
from leakcore.campaign.settings import MAX_VISITS
from leakcore.metrics import percent
from leakcore.store.saved import SavedRecord
from leakcore.tables.reading import counted
from leakcore.ui.figures.campaign import hit_rate_chart
from leakcore.ui.widgets import text
from leakcore.ui.widgets.charts import chart
from leakcore.ui.widgets.session import results_of, workspace
from leakcore.ui.widgets.tables import download_menu, ranked_table
from leakcore.wells.reading.fields import LABELS
from leakcore.wells.splits import IF_IT_LEAKS

_CONFLICTS_AT_ONCE = 10
_TABLES = (".xlsx", ".csv")


def _percent(label: str) -> object:
    return st.column_config.NumberColumn(label, format="percent", step=0.001)


def _with_interval(rates: pd.DataFrame) -> pd.DataFrame:
    ends = rates[["rate", "low", "high"]].to_numpy()
    words = [f"{percent(rate)} ({percent(low)} to {percent(high)})" for rate, low, high in ends]
    return rates.assign(rate=pd.Series(words, rates.index).where(rates["rate"].notna()))


def show_conflicts(ledger: Ledger, synthetic: bool) -> None:
    """Each well whose results disagree, with a button for each result."""
    wells = ledger.conflicts.groupby("well_key", sort=False)
    if not wells.ngroups:
        return
    text.warning(
        f"Results disagree for {counted(wells.ngroups, 'well')}. Nothing was overwritten. "
        "Choose which result stands."
    )
    for _, (key, claims) in zip(range(_CONFLICTS_AT_ONCE), wells, strict=False):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.text(claims["well_id"].iloc[0], width=200)
            for claim in claims.to_dict("records"):
                dated = "" if pd.isna(claim["test_date"]) else f", {claim['test_date']:%Y-%m-%d}"
                verb = "Keep" if claim["standing"] == RECORDED else "Use"
                settle = partial(Ledger.settle, well_key=key, result=claim["result"])
                st.button(
                    f"{verb} **{claim['result']}** {text.plain('(' + claim['file'] + dated + ')')}",
                    key=f"results.settle.{key}.{claim['result']}",
                    on_click=records.change_ledger,
                    args=(workspace(), synthetic, settle),
                )


def show_counts(results: pd.DataFrame) -> None:
    """How many wells had each result."""
    with st.container(horizontal=True, key="results_counts"):
        st.metric("Wells tested", f"{len(results):,}", border=True)
        for label in reversed(LABELS):
            st.metric(label.capitalize(), f"{(results['result'] == label).sum():,}", border=True)


def show_rates(results: pd.DataFrame) -> None:
    """Hit rates against prediction for each model, then the leak rates."""
    rates = hit_rates(results)
    if unpredicted := len(results) - rates["visited"].sum():
        text.caption(f"Without a prediction to hold them against: {counted(unpredicted, 'result')}.")
    for number, ((model, meaning), rows) in enumerate(rates.groupby(["model", "probability_of"])):
        st.markdown(f"**Hit rate against prediction: {text.plain(model)}**")
        columns = {"group": "Group", "tier": "Tier", "visited": "Tested"}
        columns |= {"wells": "Leaking"} if meaning == IF_IT_LEAKS else {}
        columns |= {"serious": "Serious", "rate": "Found (95% interval)"}
        left, right = st.columns([3, 2])
        with left:
            shown = columns | {"predicted": _percent("Predicted")}
            ranked_table(_with_interval(rows), shown, key=f"results_hits_{number}")
            if meaning == IF_IT_LEAKS:
                st.caption(
                    'This model predicts "serious, if it leaks", so it is judged on the wells that leaked.'
                )
        if rows["wells"].any():
            with right:
                reading = (
                    "A diamond off its bar is a prediction that the results contradict."
                    if rows["predicted"].notna().any()
                    else "The bar is the 95% interval. The model made no prediction for these wells."
                )
                height = 110 + 44 * int((rows["wells"] > 0).sum())
                chart(hit_rate_chart(rows), reading, key=f"results_chart_{number}", height=height)
    st.markdown("**Leak rate**")
    columns = {"group": "Group", "tested": "Tested", "leaking": "Leaking", "rate": "Leak rate (95% interval)"}
    with st.columns([3, 2])[0]:
        ranked_table(_with_interval(leak_rates(results)), columns, key="results_leaks")
    st.caption(
        "Only a random audit says how often wells leak in general. "
        "The wells chosen by rank say what the next plan can expect."
    )


def show_records(ledger: Ledger, synthetic: bool) -> None:
    """Every standing result, and the files that they came from."""
    columns = {
        "well_id": "Well",
        "result": "Result",
        "test_date": st.column_config.DateColumn("Test date"),
        "tier": "Tier",
        "calibrated_probability": _percent("Predicted"),
        "chosen_because": "Chosen because",
        "field_notes": "Notes",
        "file": "File",
    }
    results = ledger.results.drop(columns="well_key").assign(synthetic=synthetic)
    download_menu(results, "field_results", key="results.download", extensions=_TABLES, primary=False)
    ranked_table(results, columns, key="results_list")
    st.markdown("**Files**")
    for name, sha256, count in ledger.files.to_numpy():
        with st.container(horizontal=True, vertical_alignment="center"):
            st.text(f"{name}: {counted(count, 'result')}")
            with st.popover("Take back", type="tertiary", key=f"results.back.{sha256}"):
                st.caption("Its results leave the workspace. Upload the file again to restore them.")
                undo = (workspace(), synthetic, partial(Ledger.without, sha256=sha256))
                st.button(
                    "Take back this file", key=f"results.{sha256}", on_click=records.change_ledger, args=undo
                )


def show_comparison(run: SavedRecord, tested: list[str]) -> None:
    """Who entered or left the list between another run and this one."""
    others = [other for other in workspace().runs(run.kind) if other.id != run.id]
    # First the latest earlier run of the same file, which is the one that a retrained run replaces.
    others.sort(key=lambda other: (other.input_sha256 != run.input_sha256, other.created > run.created))
    runs = {other.id: other for other in others if other.synthetic == run.synthetic}
    if not runs:
        st.caption("There is no other run to compare with. Retrain, or score the wells with another model.")
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = st.selectbox(
            "Compare with",
            runs,
            format_func=lambda key: f"{runs[key].label} · {runs[key].model_name}",
            key=f"compare.{run.id}",
            width=560,
        )
        visits = st.number_input("Length of the list", 1, MAX_VISITS, 40, key="compare.visits", width=150)
        before = runs[chosen]
        compared = _compared(str(before.folder), str(run.folder), visits, "\n".join(tested), before, run)
        st.space("stretch")
        about = {"Before": runs[chosen].label, "After": run.label, "Length of the list": visits}
        download_menu(
            compared, "comparison", key="compare.download", about=about, extensions=_TABLES, primary=False
        )
    changes = compared["change"].value_counts(sort=False)
    counts = ", ".join(f"{count:,} {change}" for change, count in changes.items())
    text.caption(
        f"From {runs[chosen].model_name} to {run.model_name}: {counts}. Wells with a field result are "
        "on neither list, and a blank rank means that the run lacks the well."
    )
    columns = {
        "change": "Change",
        "well_id": "Well",
        "licensee": "Licensee",
        "rank_before": "Rank before",
        "rank_after": "Rank now",
        "tier_before": "Tier before",
        "tier_after": "Tier now",
    }
    ranked_table(compared, columns, key="compare_list")


@st.cache_resource(max_entries=4, show_spinner=False)
def _compared(
    before: str, after: str, visits: int, tested: str, _before: SavedRecord, _after: SavedRecord
) -> pd.DataFrame:
    return compare_runs(results_of(_before), results_of(_after), visits, tested=tested.splitlines())
