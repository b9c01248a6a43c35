"""What each column of an upload became, and the controls that state any part of how it is read."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from leakcore.tables.columns.fields import Field
from leakcore.tables.reading import IGNORE, MISSING, OMIT, SETTINGS, Reading, ReadOptions, ReadPlan
from leakcore.ui.widgets import text
from leakcore.workflows.intake import Intake

WORDING = {
    "encoding": "Text encoding",
    "separator": "Separator",
    "sheet": "Sheet or layer",
    "header_row": "Header row (0 for none)",
    "layout": "Layout",
    "profile": "Known layout",
    "crs": "Coordinate system",
    "decimal": "Decimal mark",
    "dates": "Order of dates",
    "longitudes": "Longitudes without a sign",
    "datum": "Datum",
    "units": "Units where none is given",
}
_SUGGESTED = {
    "encoding": ("utf-8", "cp1252", "cp850", "utf-16"),
    "separator": (",", ";", "tab", "|", "space"),
    "header_row": ("0", "1", "2", "3"),
    "layout": ("wide", "long", "transposed"),
    "profile": ("none",),
    "crs": ("EPSG:26911", "EPSG:26912", "EPSG:26913"),
}
_OTHER_USES = {IGNORE: "Carried as it is", OMIT: "Not used"}
_EXAMPLES = 3


def show_columns(intake: Intake, fields: Sequence[Field], key: str) -> None:
    """Each file's columns and first rows, and the controls that correct them."""
    files = {"": intake.inputs.file, **intake.inputs.extras}
    role = ""
    if intake.inputs.extras:
        names = {role: text.plain(file.name) for role, file in files.items()}
        role = st.radio(
            "File",
            list(files),
            0,
            names.__getitem__,
            key=f"{key}.file",
            horizontal=True,
            label_visibility="collapsed",
        )
    key = f"{key}.{role}" if role else key
    plan = intake.plan.files.get(role, ReadPlan()) if role else intake.plan
    if (preview := intake.previews.get(role)) is not None:
        became, rows = st.tabs(["Columns", "First rows"])
        table = _columns(intake, plan, preview, fields, role)
        became.dataframe(table, hide_index=True, row_height=28, placeholder="", key=f"{key}.columns")
        rows.dataframe(preview, hide_index=True, row_height=28, placeholder="", key=f"{key}.rows")
        _correct_column(intake, plan, fields, role, key)
    with st.container(horizontal=True):
        if preview is not None:
            with st.popover("Your own words"):
                _explain_word(intake, preview, key)
        with st.popover("File settings"):
            _settings(intake, plan, role, key)
        options = intake.inputs.options
        if said := [*options.entries().items(), *options.values.items()]:
            st.button("Forget my corrections", key=f"{key}.forget", on_click=intake.forget)
    if said:
        pairs = "; ".join(f"{name.replace('@', '')} = {value}" for name, value in said)
        text.caption(
            f"Your corrections: {pairs}. Columns and words are remembered for files with these headers."
        )


def _columns(
    intake: Intake, plan: ReadPlan, preview: pd.DataFrame, fields: Sequence[Field], role: str
) -> pd.DataFrame:
    """A row for each column. Those in doubt come first, and then those whose unit was assumed."""
    labels, outcome = {field.name: field.label for field in fields}, intake.outcome()
    asked = [question.text.arguments for question in getattr(outcome, "questions", ())]
    doubted = {about.get("header") for about in asked if about.get("file", "") == role}
    assumed = set(outcome.matches.query("assumed")["header"]) if isinstance(outcome, Reading) else set()
    unused = {"carried": _OTHER_USES[IGNORE], "not used": _OTHER_USES[OMIT]}
    rows = []
    for column in sorted(plan.columns, key=lambda c: (c.header not in doubted, c.header not in assumed)):
        became = unused.get(column.use) or labels.get(column.field, column.field)
        unit = f"{column.unit} (assumed)" if column.header in assumed else column.unit
        values = preview[column.header].dropna().unique()[:_EXAMPLES] if column.header in preview else ()
        rows.append(
            (column.header, " | ".join(values), "In question" if column.header in doubted else became, unit)
        )
    return pd.DataFrame(rows, columns=["Your column", "First values", "Read as", "Unit"])


def _correct_column(intake: Intake, plan: ReadPlan, fields: Sequence[Field], role: str, key: str) -> None:
    became = {column.header: column.field for column in plan.columns}
    labels = (
        _OTHER_USES | {name: name for name in became.values() if name} | {f.name: f.label for f in fields}
    )
    st.markdown("**Correct a column**")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        header = st.selectbox("Column", list(became), None, key=f"{key}.column", placeholder="Choose one")
        stated, stated_unit = intake.stated(header or "", role)
        now = stated or became.get(header or "")
        name = st.selectbox(
            "Read as",
            list(labels),
            list(labels).index(now) if now in labels else None,
            format_func=labels.__getitem__,
            key=f"{key}.field.{header}",
            placeholder="",
            disabled=header is None,
        )
        saved = [stated_unit] if stated_unit and name == stated else []
        units = list(dict.fromkeys([*saved, *next((f.units for f in fields if f.name == name), [])]))
        unit = st.selectbox(
            "Unit",
            units,
            0 if saved else None,
            key=f"{key}.unit.{header}.{name}.{stated_unit}",
            placeholder="From header" if units else "",
            accept_new_options=True,
            disabled=not units,
            width=140,
        )
        choice = (header, name, unit, role)
        st.button("Correct", key=f"{key}.correct", on_click=intake.correct, args=choice, disabled=not name)


def _explain_word(intake: Intake, preview: pd.DataFrame, key: str) -> None:
    header = st.selectbox("In the column", list(preview), None, key=f"{key}.worded", placeholder="Any column")
    word = st.text_input("The word", key=f"{key}.word", placeholder="Such as FAILED").strip()
    meaning = st.text_input(
        "Means", key=f"{key}.meaning", placeholder=f"Such as serious, yes or {MISSING}"
    ).strip()
    answer = ReadOptions(values={f"{header}:{word}" if header else word: meaning})
    st.button(
        "Use this word",
        key=f"{key}.explain",
        on_click=intake.answer,
        args=(answer,),
        disabled=not (word and meaning),
    )


def _settings(intake: Intake, plan: ReadPlan, role: str, key: str) -> None:
    """A box for each setting. It holds what the user stated, and else shows in grey what was found."""
    options = intake.inputs.options.of_second(role) if role else intake.inputs.options

    def state(name: str, box: str) -> None:
        with text.reported():
            intake.state(name, st.session_state[box], role)

    for place, name in enumerate(WORDING):
        if place % 3 == 0:
            row = st.columns(3)
        stated, found = (_worded(getattr(each, name)) for each in (options, plan))
        box = f"{key}.{name}.{stated}"
        choices = dict.fromkeys(filter(None, (stated, *SETTINGS[name], *_SUGGESTED.get(name, ()))))
        with row[place % 3]:
            st.selectbox(
                WORDING[name],
                list(choices),
                0 if stated else None,
                choice_label,
                key=box,
                placeholder=f"Found: {found}" if found else "Not stated",
                accept_new_options=not SETTINGS[name],
                on_change=state,
                args=(name, box),
                width=190,
            )


def choice_label(choice: str) -> str:
    return {"": "No default", "us": "US (ft, in, bbl)"}.get(choice, choice)


def _worded(value: object) -> str:
    return "" if value is None else {"\t": "tab", " ": "space"}.get(str(value), str(value))
