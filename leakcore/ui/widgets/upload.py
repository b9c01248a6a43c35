"""Taking a user's file: the uploader, its questions, and how the file was read."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from types import MappingProxyType

import pandas as pd
import plotly.graph_objects as go
import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.runtime.uploaded_file_manager import UploadedFile

from leakcore.errors import LeakcoreError
from leakcore.store.inputs import Inputs, Reader
from leakcore.tables.columns.fields import Field, template
from leakcore.tables.reading import SETTINGS, Ambiguous, Question, Reading, Upload, counted
from leakcore.ui.figures.style import BLUE
from leakcore.ui.widgets import jobs, text
from leakcore.ui.widgets.charts import chart
from leakcore.ui.widgets.corrections import WORDING, choice_label, show_columns
from leakcore.ui.widgets.session import open_run, workspace
from leakcore.ui.widgets.tables import download_menu
from leakcore.workflows.intake import Intake, defaults, set_defaults

FORMATS_READ = "CSV or other text, Excel, Parquet, a zip, GeoPackage or GeoJSON. It stays on this machine."
_NO_EXTRAS: Mapping[str, str] = MappingProxyType({})


@dataclass(frozen=True)
class Uploaded:
    """Files that were read, and the intake through which the user can correct how."""

    inputs: Inputs
    reading: Reading
    intake: Intake


@dataclass(frozen=True)
class UploadFlow:
    """The way from a file to a saved run. `needs` are cards on what the file must hold."""

    key: str
    label: str
    noun: str
    reader: Reader
    fields: Sequence[Field]
    extras: Mapping[str, str]
    needs: Mapping[str, str]
    job: str

    def show(self, actions: Callable[[Uploaded], None], done: Callable[[], None]) -> None:
        """Ask for the file and offer `actions`. When their job has made a run, open it and call `done`."""
        uploaded = upload_table(self.key, self.label, self.reader, self.fields, self.extras, noun=self.noun)
        self._offer(uploaded, actions, done)
        if not uploaded:
            st.subheader("What a file needs", anchor=False)
            self.show_needs()

    def show_file(
        self,
        file: UploadedFile,
        beside: DeltaGenerator,
        actions: Callable[[Uploaded], None],
        done: Callable[[], None],
    ) -> None:
        """`show` for a file that has been chosen. Its second files are asked for `beside` it."""
        seconds = {
            role: beside.file_uploader(words, key=f"{self.key}.{role}") for role, words in self.extras.items()
        }
        self._offer(read_file(self.key, file, seconds, self.reader, self.fields, self.noun), actions, done)

    def _offer(
        self, uploaded: Uploaded | None, actions: Callable[[Uploaded], None], done: Callable[[], None]
    ) -> None:
        with st.container(), text.reported():
            if uploaded:
                actions(uploaded)
        with st.container():
            self.watch(done)
        if uploaded:
            show_reading(uploaded, self.fields, self.key)

    def watch(self, done: Callable[[], None]) -> None:
        """Show the job's progress. When it has made a run, open it and call `done`."""
        if run := jobs.watch(self.job):
            open_run(run)
            done()

    def show_needs(self) -> None:
        for column, (title, words) in zip(st.columns(len(self.needs)), self.needs.items(), strict=True):
            column.card(title).markdown(words)


def upload_table(
    key: str,
    label: str,
    reader: Reader,
    fields: Sequence[Field],
    extras: Mapping[str, str] = _NO_EXTRAS,
    *,
    noun: str = "well",
) -> Uploaded | None:
    """Ask for a file, and for optional `extras` (role: label). None until they have been read."""
    first, *others = st.columns(1 + len(extras))
    file = first.file_uploader(label, key=key)
    seconds = {
        role: column.file_uploader(words, key=f"{key}.{role}")
        for column, (role, words) in zip(others, extras.items(), strict=True)
    }
    if file is not None:
        return read_file(key, file, seconds, reader, fields, noun)
    st.session_state.pop(f"{key}.intake", None)
    with st.container(horizontal=True, vertical_alignment="center"):
        template_button(fields, f"{noun}s_template.csv", key)
        st.caption(FORMATS_READ)
    return None


def read_file(
    key: str,
    file: UploadedFile,
    seconds: Mapping[str, UploadedFile | None],
    reader: Reader,
    fields: Sequence[Field],
    noun: str,
) -> Uploaded | None:
    """Read a chosen file with its second files, by role. None while it has a fault or open questions."""
    state = f"{key}.intake"
    given = {role: second for role, second in seconds.items() if second is not None}
    identity = [each.file_id for each in (file, *given.values())]
    known, intake = st.session_state.get(state, ([None], None))
    if known != identity:
        uploads = {role: Upload(second.name, second.getvalue()) for role, second in given.items()}
        intake = Intake(workspace(), reader, Inputs(Upload(file.name, file.getvalue()), extras=uploads))
        st.session_state[state] = identity, intake
    with st.spinner(f"Reading the {noun}s"):
        outcome = intake.outcome()
    if isinstance(outcome, LeakcoreError):
        _ask(outcome, intake, fields, key)
        if not isinstance(outcome, Ambiguous):
            template_button(fields, f"{noun}s_template.csv", key)
        return None
    _at_a_glance(outcome, noun, intake.recalled)
    return Uploaded(intake.inputs, outcome, intake)


def template_button(fields: Sequence[Field], file_name: str, key: str) -> None:
    """Offer an empty table with the right headers."""
    st.download_button(
        "Template",
        template(fields),
        file_name,
        "text/csv",
        key=f"{key}.template",
        on_click="ignore",
        icon=":material/table:",
        help="An empty table with headers that leakcore knows. Your own headers will probably do as well.",
    )


def _at_a_glance(reading: Reading, noun: str, recalled: bool) -> None:
    rows, assumed = len(reading.data), int(reading.matches["assumed"].sum())
    unplaced = int(reading.data.filter(["latitude"]).isna().to_numpy().sum())
    read = f"{counted(rows, noun)} read from {counted(reading.rows_in, 'row')}"
    badges = [f":green-badge[:material/check: {read}]"]
    if reading.synthetic:
        badges.append(text.SYNTHETIC)
    if reading.left_out:
        badges.append(f":orange-badge[{counted(sum(reading.left_out.values()), 'row')} left out]")
    if unplaced:
        badges.append(f":orange-badge[{unplaced:,} with no location]")
    if assumed:
        badges.append(f":orange-badge[{counted(assumed, 'unit')} assumed]")
    if len(reading.problems):
        badges.append(f":orange-badge[{counted(len(reading.problems), 'problem')}]")
    if reading.unread():
        badges.append(":gray-badge[Some columns were not read]")
    if recalled:
        badges.append(":blue-badge[Your corrections for an earlier file with these headers apply]")
    st.markdown(f"{' '.join(badges)} :small[:gray[See how the file was read below.]]")


def _ask(problem: LeakcoreError, intake: Intake, fields: Sequence[Field], key: str) -> None:
    """One screen for a file that is not read yet: every open question, and the file as far as it is known."""
    beside = st.container()
    if isinstance(problem, Ambiguous):
        left, beside = beside.columns(2)
        with left, st.card(f"{counted(len(problem.questions), 'question')} before the file is read"):
            _questions(problem.questions, intake, key)
    else:
        with beside:
            text.error(problem)
    with beside, st.card("Columns and units"):
        show_columns(intake, fields, key)


def _questions(questions: Sequence[Question], intake: Intake, key: str) -> None:
    """One question is answered with a click. Several are answered together, so that the file is read once."""
    if len(questions) == 1:
        st.markdown(text.plain(questions[0].text))
        with st.container(horizontal=True):
            for number, (words, answer) in enumerate(questions[0].choices.items()):
                st.button(text.plain(words), key=f"{key}.{number}", on_click=intake.answer, args=(answer,))
    else:
        asked = {f"{key}.answer.{hash(question.text)}": question for question in questions}

        def answer_all() -> None:
            chosen = [(question, st.session_state.get(box)) for box, question in asked.items()]
            intake.answer(*(question.choices[words] for question, words in chosen if words))

        with st.form(f"{key}.questions", border=False):
            for box, question in asked.items():
                words = text.plain(question.text)
                st.radio(words, list(question.choices), None, text.plain, key=box, horizontal=True)
            st.form_submit_button("Read with these answers", type="primary", on_click=answer_all)
    if any(question.text.code in ("crs", "encoding") for question in questions):
        st.caption('For an answer that is not offered, use "File settings" below.')


def defaults_form() -> None:
    """Let the user say how the workspace's files are read where they do not say so themselves."""
    now, chosen = defaults(workspace()), {}
    with st.card("Reading files"), st.form("reading.defaults", border=False):
        st.caption("These apply to later files, unless the file or its known layout says otherwise.")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            for name in ("units", "longitudes", "datum"):
                choices = ["", *SETTINGS[name]]
                at = choices.index(now.get(name, ""))
                chosen[name] = st.selectbox(WORDING[name], choices, at, choice_label)
            saved = st.form_submit_button("Save defaults")
        if saved:
            set_defaults(workspace(), **chosen)
            text.success("The defaults are saved.")


def reading_expander(uploaded: Uploaded, fields: Sequence[Field], key: str) -> None:
    """How a file was read, folded away on a page that is about something else."""
    with st.expander(text.plain(f"How {uploaded.reading.name} was read")):
        text.lines([*uploaded.reading.notes, *uploaded.reading.unread()])
        show_columns(uploaded.intake, fields, f"{key}.reading")
        if len(uploaded.reading.problems):
            _problems(uploaded.reading, f"{key}.reading")


def show_reading(uploaded: Uploaded, fields: Sequence[Field], key: str) -> None:
    """Show the reading, with the controls that correct it."""
    reading, key = uploaded.reading, f"{key}.reading"
    st.subheader("How the file was read", anchor=False)
    remarks = [f"{count:,} left out: {why}." for why, count in reading.left_out.items()]
    if remarks := [*remarks, *reading.notes, *reading.unread()]:
        text.lines(remarks)
    left, right = st.columns([8, 4])
    with left, st.card("Columns and units"):
        show_columns(uploaded.intake, fields, key)
    with right, st.card("Missing values"):
        shares = blank_shares(reading.data, fields)
        if shares.any():
            hint = "Fields that are complete, or that the file lacks altogether, have no bar."
            chart(missing_figure(shares), hint, key=f"{key}.gaps")
        else:
            st.caption("No field that the file gives has a blank.")
    if len(reading.problems):
        _problems(reading, key)


def _problems(reading: Reading, key: str) -> None:
    kinds = reading.problems.groupby(["column", "action"], observed=True, sort=False)
    summary = kinds.agg(rows=("row", "size"), row=("row", "first"), value=("value", "first")).reset_index()
    titles = ["Column", "What was done", "Rows", "First row", "Its value"]
    card = st.card("Problems", caption="The report lists each one: its row, column, value and what was done.")
    with card.header_extras:
        download_menu(
            reading.problems,
            f"{PurePath(reading.name).stem}_problems",
            key=f"{key}.problems",
            extensions=(".csv", ".xlsx"),
            label="Problem report",
            primary=False,
        )
    card.dataframe(summary.set_axis(titles, axis=1), hide_index=True, placeholder="", key=f"{key}.kinds")


def blank_shares(data: pd.DataFrame, fields: Sequence[Field]) -> pd.Series:
    """By label, the share of blanks in each field that has any value at all."""
    shares = pd.Series({f.label: data[f.name].isna().mean() for f in fields if f.name in data}, dtype=float)
    return shares[shares < 1]


def missing_figure(shares: pd.Series) -> go.Figure:
    """A bar for each field with blanks, the gappiest on top."""
    gappy = shares[shares > 0].sort_values()
    words = [f"{share:.0%}" if share >= 0.01 else "under 1%" for share in gappy]
    bars = go.Bar(
        x=gappy.to_numpy(),
        y=gappy.index,
        text=words,
        orientation="h",
        marker_color=BLUE,
        textposition="outside",
        cliponaxis=False,
        hoverinfo="skip",
    )
    return go.Figure(bars).update_layout(
        height=60 + 24 * len(gappy),
        margin={"l": 0, "r": 30, "t": 0, "b": 0},
        xaxis={"range": [0, 1], "tickformat": ".0%", "title": "Rows with no value"},
        yaxis={"dtick": 1},
    )
