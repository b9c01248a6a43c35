"""The workspace, the run and model that this tab has open, and the lists that choose them."""

import filecmp
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd
import streamlit as st

from leakcore.errors import LeakcoreError
from leakcore.store.inputs import Reader
from leakcore.store.saved import SavedRecord
from leakcore.store.serialization import opening
from leakcore.store.workspace import Workspace, default_folder
from leakcore.tables.reading import Reading

Model = TypeVar("Model")

_OPENED, _BUILT_IN = "opened", "built-in"


def workspace() -> Workspace:
    """The workspace that the dashboard was started on."""
    return _workspace(str(default_folder()))


@st.cache_resource(show_spinner=False, validate=lambda opened: opened.root.is_dir())
def _workspace(folder: str) -> Workspace:
    return Workspace(folder)


def current_run(kind: str) -> SavedRecord | None:
    """This tab's run. A new tab starts on the one that was last opened or made."""
    runs = {run.id: run for run in workspace().runs(kind)}
    key, newest = f"{_OPENED}.{kind}", next(iter(runs), None)
    if st.session_state.get(key) not in runs:
        last = workspace().read_document(_OPENED).get(kind, {})
        still_last = last.get("run") in runs and last["newest"] == newest
        st.session_state[key] = last["run"] if still_last else newest
    return runs.get(st.session_state[key])


def open_run(run: SavedRecord) -> None:
    """Show this run from now on. Other open tabs keep theirs."""
    st.session_state[f"{_OPENED}.{run.kind}"] = run.id
    last = {"run": run.id, "newest": next((each.id for each in workspace().runs(run.kind)), None)}
    # A full disk must not keep a saved run from being opened.
    with suppress(LeakcoreError), workspace().lock():
        workspace().write_document(_OPENED, workspace().read_document(_OPENED) | {run.kind: last})


def results_of(run: SavedRecord) -> pd.DataFrame:
    """A run's scored table. Every tab shares it, so it must not be changed in place."""
    return _results(str(run.folder), run)


def reading_of(saved: SavedRecord, reader: Reader) -> Reading:
    """The input of a run or model, read as it was then."""
    return _reading(str(saved.folder), saved, reader)


def model_of(saved: SavedRecord, load: Callable[[Path], Model]) -> Model:
    """A saved model, or the model that scored a run."""
    return _model(str(saved.folder), saved, load)


# What is saved never changes, so its folder is key enough. Streamlit does not hash underscored arguments.
@st.cache_resource(max_entries=3, show_spinner="Opening the run")
def _results(folder: str, _run: SavedRecord) -> pd.DataFrame:
    return _run.results()


@st.cache_resource(max_entries=3, show_spinner="Reading the saved file")
def _reading(folder: str, _saved: SavedRecord, _reader: Reader) -> Reading:
    return _saved.reading(_reader)


@st.cache_resource(max_entries=6, show_spinner=False)
def _model(folder: str, _saved: SavedRecord, _load: Callable[[Path], Any]) -> Any:
    return _load(_saved.model_path)


def pick_run(kind: str, key: str) -> SavedRecord | None:
    """A list of the saved runs. The one chosen becomes this tab's run on every page."""
    current = current_run(kind)
    if current is None:
        return None
    runs = {run.id: run for run in workspace().runs(kind)} | {current.id: current}
    # Runs of one file are told apart by their models.
    repeated = len({run.name for run in runs.values()}) < len(runs)
    labels = {run.id: f"{run.label} · {run.model_name}" if repeated else run.label for run in runs.values()}
    st.session_state[key] = current.id
    st.selectbox(
        "Run",
        runs,
        format_func=lambda run_id: labels[run_id],
        key=key,
        on_change=lambda: open_run(runs[st.session_state[key]]),
        label_visibility="collapsed",
        icon=":material/history:",
        width=540 if repeated else 360,
    )
    return current


def pick_model(kind: str, key: str, *, real_only: bool = False) -> SavedRecord | None:
    """A list of the models, which starts on the newest; None stands for the built-in one.

    With `real_only` it never starts on a synthetic one.
    """
    models = workspace().models(kind)
    fitting = (model for model in models if not (real_only and model.synthetic))
    return _model_list(models, next(fitting, None), f"{key}.{real_only}")


def pick_model_of_run(kind: str, key: str, *, prefer: SavedRecord | None = None) -> SavedRecord | None:
    """Like `pick_model`, but it starts on `prefer`, or else on the model that scored the open run."""
    run, models = current_run(kind), workspace().models(kind)
    scorers = (each for each in models if run is None or _scored(each, run))
    start = prefer if prefer and prefer.id in {each.id for each in models} else next(scorers, None)
    return _model_list(models, start, f"{key}.{run and run.id}")


def _scored(model: SavedRecord, run: SavedRecord) -> bool:
    with opening(model.model_path):
        return filecmp.cmp(model.model_path, run.model_path, shallow=False)


def _model_list(saved: list[SavedRecord], start: SavedRecord | None, key: str) -> SavedRecord | None:
    models, default = {model.id: model for model in saved}, start.id if start else _BUILT_IN
    options = [*models, _BUILT_IN]
    chosen = st.selectbox(
        "Model",
        options,
        index=options.index(default),
        format_func=lambda model_id: models[model_id].label if model_id in models else "Built-in model",
        # A new default, such as a model just trained, makes a new widget, which starts on it.
        key=f"{key}.{default}",
        persist_state="session",
    )
    return models.get(chosen)
