"""The case on one water site: its finding, its history, the wells to inspect, its gas and its chemistry."""

import re
from functools import partial

import streamlit as st

from leakcore.ui.reports import site as report
from leakcore.ui.water.details import show_chemistry, show_lines, side_by_side
from leakcore.ui.water.lists import registers_with_samples, sites_of
from leakcore.ui.water.register import add_buttons, add_panel
from leakcore.ui.water.site import pick_site, wells_to_inspect
from leakcore.ui.widgets import text
from leakcore.ui.widgets.charts import show_blocks
from leakcore.water import findings

registers = registers_with_samples()
if not registers:
    text.heading("Water site")
    text.info("A site's case is made from its samples, and the register has none yet.")
    st.page_link("pages/upload.py", label="Upload water samples", icon=":material/water_drop:")
    st.stop()

synthetic = st.query_params.get("register") == "synthetic" if "site" in st.query_params else registers[0]
sites = sites_of(synthetic if synthetic in registers else registers[0])
with st.container(horizontal=True, vertical_alignment="center"):
    title = st.container()
    case = sites.case(pick_site(sites))
    with title:
        text.heading(case.name, report.description(case), synthetic=case.synthetic)
    add_buttons(gas=True)
    st.download_button(
        "Download report",
        partial(report.site_report, case),
        re.sub(r"[^\w-]+", "_", f"site {case.name}") + ".html",
        "text/html",
        type="primary",
        icon=":material/download:",
        on_click="ignore",
    )
add_panel(case.synthetic)

show_blocks(report.headline_blocks(case), "finding")
weighed, history = st.columns([38, 62], border=True)
with weighed:
    show_lines(case.lines)
    show_blocks(report.advice_blocks(case), "advice")
    text.caption(findings.LIMITS)
with history, st.container(key="history"):
    show_blocks(report.history_charts(case), "history")

st.subheader("Wells to inspect", anchor=False)
wells_to_inspect(case)

st.subheader("Gas origin", anchor=False)
side_by_side(report.gas_charts(case), "gas")
show_blocks([report.samples_table(case), *report.neighbour_blocks(case)], "samples")

st.subheader("Chemistry", anchor=False)
show_chemistry(report.with_neighbours(case), 0, case.model)
