"""One site or sample of a list: its finding beside the map, and its chemistry below."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from leakcore.ui.figures.map_layers import legend_html
from leakcore.ui.figures.site import FINDING_STYLES
from leakcore.ui.map.selection import Selection
from leakcore.ui.reports import Block
from leakcore.ui.reports import site as report
from leakcore.ui.water.lists import WaterList, registers_with_samples, site_address, sites_of
from leakcore.ui.widgets import text
from leakcore.ui.widgets.charts import show_blocks
from leakcore.water import findings, statuses
from leakcore.water.case import distance_text
from leakcore.water.model import WaterModel
from leakcore.water.proximity import CAUTION

_COLOURS = {findings.FOR: "red", findings.AGAINST: "blue", findings.UNCLEAR: "orange"}


def verdict(listed: WaterList, row: int, picked: Selection) -> None:
    """The finding, the hazard, each line of evidence, and the way to the site's case."""
    one = listed.shown.loc[[row]]
    sample = one.iloc[0]
    card = st.card(text.plain(sample["name"]), key="sample")
    card.header_extras.button("Close", on_click=picked.clear, type="tertiary", icon=":material/close:")
    with card, st.container(gap="xsmall"):
        st.html(legend_html({sample["finding"]: FINDING_STYLES[sample["finding"]]}, {}))
        taken = [sample["site_id"]] if listed.noun == "sample" and pd.notna(sample["site_id"]) else []
        taken += [f"{sample['sample_date']:%Y-%m-%d}"] if pd.notna(sample["sample_date"]) else []
        text.caption(" · ".join([*taken, f"Rank {sample['rank']:,}"]))
        alerts = {statuses.IMMEDIATE: text.error, statuses.WARNING: text.warning}
        alerts.get(sample["hazard"], text.info)(report.methane_sentence(one))
        if name := _site_of(listed, sample):
            st.page_link(
                "pages/site.py",
                label="**Open the site's case**",
                icon=":material/folder_open:",
                query_params=site_address(name, listed.synthetic),
            )
        show_lines(findings.lines(one, listed.thresholds))
        for label, words in (("Next", sample["measure_next"]), ("Note", sample["note"])):
            if words:
                st.markdown(f"**{label}:** {text.plain(words)}")
        if pd.notna(sample.get("wells_nearby")):
            st.markdown(f"**Wells:** {text.plain(_wells(sample))}", help=CAUTION)
        flag = "cannot tell"
        if pd.notna(sample["rule_flag"]):
            flag = "flagged" if sample["rule_flag"] else "not flagged"
        st.markdown(f"**Simple rule of 2019, for comparison:** {flag}.", help=text.plain(statuses.RULE))


def show_lines(lines: Sequence[findings.Line]) -> None:
    """Each line of evidence, with its verdict as a badge."""
    for line in lines:
        badge = f":{_COLOURS.get(line.verdict, 'gray')}-badge[{line.verdict}]"
        st.markdown(f"**{line.name}** {badge} {text.plain(report.sentence(line.words))}")


def _site_of(listed: WaterList, sample: pd.Series) -> str | None:
    if listed.noun == "site":
        return sample["site"]
    return (
        sites_of(listed.synthetic).name_of(sample) if listed.synthetic in registers_with_samples() else None
    )


def _wells(sample: pd.Series) -> str:
    if pd.isna(sample["nearest_well"]):
        return "none had been spudded yet."
    undated = f" ({count:,} undated)" if (count := sample["undated_wells_nearby"]) else ""
    return (
        f"{sample['wells_nearby']:,} within {sample['nearby_radius_km']:g} km{undated}. "
        f"The nearest is {sample['nearest_well']}, {distance_text(sample['nearest_well_km'])} away."
    )


def evidence(listed: WaterList, row: int) -> None:
    """The site's history, then the chemistry of the row among the rest of the list."""
    name = _site_of(listed, listed.shown.loc[row])
    if name and len((case := sites_of(listed.synthetic).case(name)).samples) > 1:
        with st.container(border=True):
            show_blocks(report.history_charts(case), "history")
    show_chemistry(listed.shown, listed.shown.index.get_loc(row), listed.model)


def show_chemistry(samples: pd.DataFrame, position: int, model: WaterModel) -> None:
    """The vote on one of `samples`, its ions and its best pairs."""
    blocks = report.chemistry_charts(samples, position, model)
    side_by_side(blocks[:2], "chemistry")
    for key, rest in (("vote", report.vote_charts(samples.iloc[position])), ("pairs", blocks[2:])):
        if rest:
            with st.container(border=True, key=key):
                show_blocks(rest, key)


def side_by_side(blocks: Sequence[Block], key: str) -> None:
    for number, (column, block) in enumerate(zip(st.columns(len(blocks), border=True), blocks, strict=True)):
        with column.container(key=f"{key}-{number}"):
            show_blocks([block], f"{key}.{number}")
