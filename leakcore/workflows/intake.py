"""An uploaded file on its way to being read: the user's answers, and those remembered for its headers."""

from dataclasses import dataclass, field, replace

from leakcore.errors import LeakcoreError
from leakcore.store.inputs import Inputs, Reader
from leakcore.store.workspace import Workspace
from leakcore.tables.reading import IGNORE, Reading, ReadOptions, Unreadable

_DOCUMENT = "layouts"


def remembered(workspace: Workspace, layout: str) -> dict[str, str]:
    """The mapping of headers to fields and units that was last used for this layout."""
    return workspace.read_document(_DOCUMENT).get(layout, {})


def remember(workspace: Workspace, reading: Reading, inputs: Inputs) -> None:
    """Keep the choices of column, unit and parameter name that gave `reading`, in place of earlier ones.

    The CRS, the answers about the whole file (such as the order of day and month) and a second file's columns
    can differ between two files with the same headers, so each file is asked about them afresh.
    """
    columns, seconds = {*reading.headers, *reading.matches["header"]}, tuple(f"@{r} " for r in inputs.extras)
    mapping = {
        header: target
        for header, target in inputs.options.mapping.items()
        if not header.startswith(seconds) and (header in columns or (header[0], target) == ("@", IGNORE))
    }
    _keep(workspace, reading.layout, mapping)


def forget(workspace: Workspace, layout: str) -> None:
    _keep(workspace, layout, {})


def _keep(workspace: Workspace, layout: str, mapping: dict[str, str]) -> None:
    with workspace.lock():
        layouts = workspace.read_document(_DOCUMENT)
        if layouts.pop(layout, {}) != mapping:
            workspace.write_document(_DOCUMENT, layouts | ({layout: mapping} if mapping else {}))


@dataclass
class Intake:
    """Reads `inputs` once for each change to their options, starting from what their layout had last time."""

    workspace: Workspace
    reader: Reader
    inputs: Inputs
    headers: tuple[str, ...] = ()
    recalled: bool = False
    """Whether corrections from an earlier file are in use."""
    _outcome: Reading | LeakcoreError | None = None
    _layouts: set[str] = field(default_factory=set)

    def outcome(self) -> Reading | LeakcoreError:
        """The reading, or why there is none."""
        while self._outcome is None:
            self._outcome = self._attempt()
        return self._outcome

    def _attempt(self) -> Reading | LeakcoreError | None:
        outcome: Reading | Unreadable
        try:
            outcome = self.inputs.read(self.reader)
        except Unreadable as refusal:
            outcome = refusal
        except LeakcoreError as error:
            return error
        self.headers = tuple(outcome.previews.get("", ())) or self.headers
        if outcome.layout not in self._layouts:
            self._layouts.add(outcome.layout)
            if earlier := remembered(self.workspace, outcome.layout):
                self.recalled = True
                self._use(ReadOptions(earlier).updated(self.inputs.options))
                return None
        if isinstance(outcome, Reading):
            remember(self.workspace, outcome, self.inputs)
        return outcome

    def answer(self, answer: ReadOptions) -> None:
        """Add to what the user has said."""
        self._use(self.inputs.options.updated(answer))

    def correct(self, header: str, name: str, unit: str | None = None) -> None:
        """Read `header` as the field `name`, in place of any column that the user chose for it before."""
        options = self.inputs.options
        kept = {h: to for h, to in options.mapping.items() if name == IGNORE or to.partition(":")[0] != name}
        self._use(replace(options, mapping=kept | {header: f"{name}:{unit}" if unit else name}))

    def forget(self) -> None:
        """Drop every answer and correction, here and for later files of this layout."""
        for layout in self._layouts:
            forget(self.workspace, layout)
        self.recalled = False
        self._use(ReadOptions())

    def _use(self, options: ReadOptions) -> None:
        self.inputs, self._outcome = replace(self.inputs, options=options), None


def read_corrected(workspace: Workspace, inputs: Inputs, reader: Reader) -> tuple[Inputs, Reading]:
    """Read a file with the corrections that the workspace remembers for its headers, as the dashboard does.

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
