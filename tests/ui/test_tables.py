import io

import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from leakcore.ui.widgets import tables


def menu():
    import numpy as np
    import pandas as pd
    import streamlit as st

    from leakcore.ui.widgets.tables import download_menu

    keep = np.arange(5) < st.session_state.get("rows", 4)
    download_menu(pd.DataFrame({"n": range(5)}), "list", key="menu", keep=keep, extensions=(".csv", ".xlsx"))


@pytest.mark.slow
def test_a_long_export_is_prepared_as_a_job_and_never_offered_for_another_list(monkeypatch):
    monkeypatch.setattr(tables, "PREPARED_ABOVE", 2)
    page = AppTest.from_function(menu, default_timeout=60).run()
    assert len(page.get("download_button")) == 1
    page.button("prepare.menu.xlsx").click().run()
    _, job = page.session_state["prepared.menu.xlsx"]
    job.wait()
    assert len(page.run().get("download_button")) == 2
    assert pd.read_excel(io.BytesIO(job.result), engine="calamine")["n"].tolist() == [0, 1, 2, 3]
    for rows, ready in ((3, 1), (2, 2)):
        page.session_state["rows"] = rows
        assert len(page.run().get("download_button")) == ready
