"""Ranking by a priority on the Wells page: the choice of it, its weights, its layers and its overview."""

import html

import pandas as pd
import streamlit as st

from leakcore.errors import LeakcoreError
from leakcore.geo.layers import TOWNS
from leakcore.priority.criteria import MAX_KM, Criterion
from leakcore.priority.ranking import summary
from leakcore.priority.recipes import THE_MODEL, Recipe, presets
from leakcore.store.saved import SavedRecord
from leakcore.tables.reading import ReadOptions, Upload
from leakcore.ui.figures.style import BLUE
from leakcore.ui.widgets import text
from leakcore.ui.widgets.listing import Listing, choose_recipe, chosen_recipe, scored
from leakcore.ui.widgets.session import workspace
from leakcore.ui.widgets.toolbar import column_values
from leakcore.workflows import priority
from leakcore.workflows.lists import own_columns

_MODEL, _PRIORITY = "Model", "Priority"
_HEAVIEST = 10.0
_KINDS = {
    "near": "Nearer to a layer",
    "count": "More of a layer nearby",
    "age": "Older",
    "model": "Higher model score",
    "high": "Higher value in a column",
    "low": "Lower value in a column",
    "is": "A column has a value",
}


def ranking_controls(run: SavedRecord) -> None:
    """The switch between the model and a priority, and the menu that sets the priority."""
    recipe, key = chosen_recipe(run), f"ranking.{run.id}"
    ready = _ready_made(run)
    st.session_state[key] = _MODEL if recipe is None else _PRIORITY
    if recipe is not None:
        st.session_state[f"{key}.last"] = recipe
    first = st.session_state.get(f"{key}.last") or next(
        (ready[name] for name in ready if name != THE_MODEL), None
    )
    st.segmented_control(
        "Rank by",
        (_MODEL, _PRIORITY),
        required=True,
        key=key,
        on_change=lambda: choose_recipe(run, first if st.session_state[key] == _PRIORITY else None),
        label_visibility="collapsed",
    )
    with (
        st.popover("Weights", icon=":material/tune:", key="wells.weights"),
        st.container(width=520, gap="xsmall"),
    ):
        weights, layers = st.tabs(["Criteria", "Layers"])
        with weights, text.reported():
            _weights(run, recipe, ready)
        with layers, text.reported():
            _layers()


def _ready_made(run: SavedRecord) -> dict[str, Recipe]:
    base, layers = scored(run), priority.stakes(workspace())
    return _presets(base.key, tuple(layers), base.table) | priority.saved_recipes(workspace())


@st.cache_resource(max_entries=4, show_spinner=False)
def _presets(key: str, layers: tuple[str, ...], _wells: pd.DataFrame) -> dict[str, Recipe]:
    return presets(_wells, layers)


def _weights(run: SavedRecord, recipe: Recipe | None, ready: dict[str, Recipe]) -> None:
    key = f"weights.{run.id}"
    name = st.session_state[f"{key}.preset"] = next((name for name in ready if ready[name] == recipe), None)
    st.selectbox(
        "Start from",
        ready,
        key=f"{key}.preset",
        placeholder="Your own weights" if recipe else "Choose a priority",
        on_change=lambda: choose_recipe(run, ready.get(st.session_state[f"{key}.preset"], recipe)),
    )
    weights = dict(recipe.weights) if recipe else {}
    for criterion, weight in weights.items():
        slider, others = f"{key}.{criterion}", {each: at for each, at in weights.items() if each != criterion}
        st.session_state[slider] = float(weight)
        with st.container(horizontal=True, vertical_alignment="center"):
            st.slider(
                text.plain(criterion.label),
                0.0 if any(others.values()) else 0.1,
                max(_HEAVIEST, weight),
                step=0.1,
                format="%.1f",
                key=slider,
                on_change=_reweigh,
                args=(run, weights, criterion, slider),
            )
            if any(others.values()):
                remove = (run, Recipe(others))
                st.button(
                    "Remove", key=f"{slider}.remove", type="tertiary", on_click=choose_recipe, args=remove
                )
    with st.expander("Add a criterion"):
        if added := _new_criterion(run, f"{key}.new"):
            enlarged = Recipe(weights | {added: 1.0})
            priority.check_recipe(scored(run).table, enlarged, priority.layers(workspace()))
            choose_recipe(run, enlarged)
            st.rerun()
    if recipe:
        _saving(recipe, name, key)


def _reweigh(run: SavedRecord, weights: dict[Criterion, float], criterion: Criterion, slider: str) -> None:
    choose_recipe(run, Recipe(weights | {criterion: st.session_state[slider]}))


def _new_criterion(run: SavedRecord, key: str) -> Criterion | None:
    """The criterion in the form, once its button is clicked."""
    kind = st.selectbox("More urgent when", _KINDS, format_func=_KINDS.__getitem__, key=f"{key}.kind")
    subject = value = ""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if kind in ("near", "count"):
            subject = st.selectbox(
                "Layer", dict.fromkeys([*priority.layers(workspace()), TOWNS]), key=f"{key}.layer"
            )
        if kind == "count":
            value = f"{st.number_input('Within (km)', 0.01, MAX_KM, 1.0, 0.5, key=f'{key}.km', width=130):g}"
        if kind in ("high", "low", "is"):
            subject = st.selectbox("Column", own_columns(scored(run).table), key=f"{key}.column")
        if kind == "is":
            value = st.selectbox("Value", column_values(run, subject), key=f"{key}.value.{subject}") or ""
        return Criterion(kind, subject, value) if st.button("Add criterion", key=f"{key}.add") else None  # type: ignore[arg-type]


def _saving(recipe: Recipe, name: str | None, key: str) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if name in priority.saved_recipes(workspace()):
            forget = (workspace(), name, None)
            st.button(
                "Delete these saved weights", type="tertiary", on_click=priority.save_recipe, args=forget
            )
        elif name is None:
            typed = st.text_input("Name", key=f"{key}.name", max_chars=80, placeholder="To use them again")
            if st.button("Save weights"):
                priority.save_recipe(workspace(), typed, recipe)
                st.rerun()


def _layers() -> None:
    for name, layer in priority.layers(workspace()).items():
        with st.container(horizontal=True, vertical_alignment="center"):
            st.text(layer.summary(), width="stretch")
            args = (workspace(), name)
            st.button(
                "Remove", key=f"layer.{name}", type="tertiary", on_click=priority.remove_layer, args=args
            )
    with st.form("layer.new", clear_on_submit=True, border=False):
        file = st.file_uploader("Homes, streams, protected areas: a GIS file or a table of places")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            name = st.text_input("Layer name", max_chars=40, placeholder="Such as streams")
            crs = st.text_input("CRS, if the file names none", placeholder="Such as EPSG:26911")
            asked = st.form_submit_button("Add layer")
    if asked:
        if file is None:
            raise LeakcoreError("Choose the layer's file first.")
        options = ReadOptions(crs=crs.strip() or None)
        priority.add_layer(workspace(), Upload(file.name, file.getvalue()), name or None, options)
        st.rerun()


def overview(run: SavedRecord, listed: Listing, recipe: Recipe) -> None:
    """What the priority is made of, how firm its top is, and why the list goes by it."""
    with st.card("What this list goes by", key="overview"):
        if why := priority.opening_preset(scored(run).table, {})[1]:
            text.info(f"{why} So the list goes by a priority. Change it under Weights.")
        rows = "".join(
            f"<span>{html.escape(criterion.label)}</span><div>"
            f'<i style="width:{share:.1%};background:{BLUE}"></i></div><span><b>{share:.0%}</b></span>'
            for criterion, share in zip(recipe.weights, recipe.shares, strict=True)
        )
        st.html(f'<div class="rates">{rows}</div>')
        text.caption(" ".join(summary(listed.table[["priority", "stays_in_top"]].dropna(), recipe)[1:]))
        st.markdown("**Click a well** on the map or in the list to see what gave it its priority.")
        with st.container(horizontal=True, gap="xsmall"):
            st.page_link("pages/field_plan.py", label="Plan visits", icon=":material/route:")
            st.page_link("pages/upload.py", label="Train on your own tests", icon=":material/model_training:")
