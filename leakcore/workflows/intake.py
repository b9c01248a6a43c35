"""An uploaded file on its way to being read: the user's answers, and those remembered for its headers."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import pandas as pd

from leakcore.errors import LeakcoreError
from leakcore.store.inputs import Inputs, Reader
from leakcore.store.workspace import Workspace
from leakcore.tables.inspection import inspect
from leakcore.tables.reading import IGNORE, OMIT, Ambiguous, Reading, ReadOptions, ReadPlan, Unreadable

_COLUMNS, _WORDS, _DEFAULTS = "layouts", "words", "reading"


def defaults(workspace: Workspace) -> dict[str, str]:
    """The settings that the workspace gives a file of which neither the user nor a profile says otherwise."""
    return workspace.read_document(_DEFAULTS)


def set_defaults(
    workspace: Workspace, *, units: str | None = None, longitudes: str | None = None, datum: str | None = None
) -> None:
    """Say how an agency's files are to be read where they do not say so themselves.

    Parameters
    ----------
    units : {"metric", "us"}, optional
        Of columns that name no unit.
    longitudes : {"west", "east"}, optional
        Of longitudes without a sign.
    datum : {"NAD27", "NAD83", "WGS84"}, optional
        Of coordinates that name none.

    Examples
    --------
    >>> workspace = Workspace(getfixture("tmp_path"))
    >>> set_defaults(workspace, units="US")
    >>> defaults(workspace)
    {'units': 'us'}
    """
    workspace.write_document(_DEFAULTS, ReadOptions(units=units, longitudes=longitudes, datum=datum).settings)


def remembered(workspace: Workspace, layout: str) -> dict[str, str]:
    """The mapping of headers to fields and units that was last used for this layout."""
    return workspace.read_document(_COLUMNS).get(layout, {})


def _keep(workspace: Workspace, layout: str, options: ReadOptions) -> None:
    with workspace.lock():
        for name, entries in ((_COLUMNS, options.mapping), (_WORDS, options.values)):
            layouts = workspace.read_document(name)
            if layouts.pop(layout, {}) != entries:
                workspace.write_document(name, layouts | ({layout: entries} if entries else {}))


@dataclass
class Intake:
    """Reads `inputs` once for each change to their options, starting from what their layout had last time.

    `plan` and `previews` show the files as far as they could be read.
    """

    workspace: Workspace
    reader: Reader
    inputs: Inputs
    plan: ReadPlan = field(default_factory=ReadPlan)
    previews: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    recalled: bool = False
    """Whether corrections from an earlier file are in use."""
    _outcome: Reading | LeakcoreError | None = None
    _layouts: set[str] = field(default_factory=set)
    _this_file_only: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        options = self.inputs.options
        self._use(replace(options, defaults={**defaults(self.workspace), **options.defaults}))

    def outcome(self) -> Reading | LeakcoreError:
        """The reading, or why there is none."""
        while self._outcome is None:
            self._outcome = self._attempt()
        return self._outcome

    def _attempt(self) -> Reading | LeakcoreError | None:
        file, options, extras = self.inputs.file, self.inputs.options, self.inputs.extras
        outcome: Reading | Unreadable
        try:
            seen = inspect(file, self.reader, options, **extras)
            if self._recall(seen.layout):
                return None
            if seen.questions:
                self.plan, self.previews = seen.plan, seen.previews
                return Ambiguous(*seen.questions)
            outcome = seen.reading or self.inputs.read(self.reader)
        except Unreadable as refusal:
            if self._recall(refusal.layout):
                return None
            outcome = refusal
        except LeakcoreError as error:
            return error
        self.plan, self.previews = outcome.plan, outcome.previews
        if isinstance(outcome, Reading):
            _keep(self.workspace, outcome.layout, self._lasting(outcome))
        return outcome

    def _recall(self, layout: str) -> bool:
        """Take up what was said of an earlier file with these headers, if that is not done yet."""
        if layout in self._layouts:
            return False
        self._layouts.add(layout)
        words = self.workspace.read_document(_WORDS).get(layout, {})
        if (earlier := ReadOptions(remembered(self.workspace, layout), values=words)) == ReadOptions():
            return False
        stated = self.inputs.options
        taken = {target.partition(":")[0] for target in stated.mapping.values()} - {IGNORE, OMIT}
        kept = {header: to for header, to in earlier.mapping.items() if to.partition(":")[0] not in taken}
        self.recalled = True
        self._use(replace(earlier, mapping=kept).updated(stated))
        return True

    def _lasting(self, reading: Reading) -> ReadOptions:
        """The choices of column, unit and word. Settings such as the CRS, and a second file's columns, can
        differ between two files with the same headers, so each file is asked about them afresh."""
        columns = {*reading.headers, *(column.header for column in reading.plan.columns)}
        seconds = tuple(f"@{role} " for role in self.inputs.extras)
        mapping = {
            header: target
            for header, target in self.inputs.options.mapping.items()
            if not header.startswith(seconds)
            and header not in self._this_file_only
            and (header in columns or (header[0], target) == ("@", IGNORE))
        }
        return ReadOptions(mapping, values=self.inputs.options.values)

    def answer(self, *answers: ReadOptions) -> None:
        """Add to what the user has said.

        A column that is given up over a doubt, such as one mistyped word, is given up for this file only.
        """
        doubts = [each for each in getattr(self._outcome, "questions", ()) if each.text.code != "proposal"]
        for answer in answers:
            self._this_file_only -= answer.mapping.keys()
            if any(answer in doubt.choices.values() for doubt in doubts):
                self._this_file_only |= {header for header, to in answer.mapping.items() if to == IGNORE}
            self._use(self.inputs.options.updated(answer))

    def stated(self, header: str, role: str = "") -> tuple[str, str]:
        """The field and unit that the user has given a column, or blanks."""
        name, _, unit = self.inputs.options.mapping.get(_scoped(header, role), "").partition(":")
        return name, unit

    def correct(self, header: str, name: str, unit: str | None = None, role: str = "") -> None:
        """Read `header` as the field `name`, in place of any column that the user chose for it before.

        With no `unit`, one that was given for this column and field stays.
        """
        before, saved_unit = self.stated(header, role)
        unit = unit or (saved_unit if before == name else "")
        rivals = [
            _scoped(other, role)
            for other in self.previews.get(role, ())
            if name not in (IGNORE, OMIT) and self.stated(other, role)[0] == name
        ]
        self._withdraw(*rivals)
        self.answer(ReadOptions({_scoped(header, role): f"{name}:{unit}" if unit else name}))

    def state(self, name: str, value: str | None, role: str = "") -> None:
        """Give a setting, such as "separator", or with no `value` leave it to the file again."""
        entries = ReadOptions({f"@{name}": value or ""}).entries(role)
        self._withdraw(_scoped(f"@{name}", role))
        self.answer(ReadOptions(entries))

    def forget(self) -> None:
        """Drop every answer and correction, here and for later files of this layout."""
        for layout in self._layouts:
            _keep(self.workspace, layout, ReadOptions())
        self.recalled = False
        self._use(ReadOptions(defaults=self.inputs.options.defaults))

    def _withdraw(self, *names: str) -> None:
        options = self.inputs.options
        kept = {name: value for name, value in options.entries().items() if name not in names}
        self._use(ReadOptions(kept, values=options.values, defaults=options.defaults))

    def _use(self, options: ReadOptions) -> None:
        self.inputs, self._outcome = replace(self.inputs, options=options), None


def _scoped(header: str, role: str) -> str:
    return f"@{role} {header}" if role else header


def read_corrected(workspace: Workspace, inputs: Inputs, reader: Reader) -> tuple[Inputs, Reading]:
    """Read a file with the workspace's defaults and its corrections for these headers, as a page does.

    Parameters
    ----------
    workspace : Workspace
    inputs : Inputs
        Columns and units named in its options overrule the remembered ones, and are remembered in turn.
    reader : callable
        `read_wells` or `read_samples`.

    Returns
    -------
    tuple of Inputs and Reading
        The inputs with every correction, to save with a model or run, and what they read as.

    Examples
    --------
    >>> from leakcore.tables.reading import Upload
    >>> from leakcore.wells import read_wells
    >>> workspace, file = Workspace(getfixture("tmp_path")), Upload("w.csv", b"well_id,Hole\\nA,1000\\n")
    >>> _ = read_corrected(workspace, Inputs(file, ReadOptions({"Hole": "measured_depth_m:ft"})), read_wells)
    >>> read_corrected(workspace, Inputs(file), read_wells)[0].options.mapping
    {'Hole': 'measured_depth_m:ft'}
    """
    intake = Intake(workspace, reader, inputs)
    outcome = intake.outcome()
    if isinstance(outcome, LeakcoreError):
        raise outcome
    return intake.inputs, outcome
