"""Taking a file's wells and tests into the register, and giving a file the register's labels."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from leakcore.errors import LeakcoreError
from leakcore.parallel import map_in_threads
from leakcore.store.clean_tables import own_columns
from leakcore.store.inputs import Inputs
from leakcore.store.register import Register
from leakcore.store.register.origins import Imported, Origin, in_force, supersede
from leakcore.tables.reading import Reading, counted
from leakcore.wells import history
from leakcore.wells.differences import KEY, Differences, Mode, merge
from leakcore.wells.inventory import KIND, Step, inventory, keep_snapshot, label_dates, steps, stored_wells
from leakcore.wells.reading import tests_of
from leakcore.wells.reading.fields import LICENCE, NO_LEAK, UWI, WELL_ID
from leakcore.wells.reading.identifiers import licence_keys
from leakcore.wells.reading.labels import LABEL_TYPE
from leakcore.wells.reading.reports import ReadingWithTests
from leakcore.wells.splits import NAMELESS

TESTS = "tests"


def add_wells(
    register: Register, reading: Reading, inputs: Inputs | None = None, mode: Mode = "update"
) -> Imported:
    """Remember a file's wells, its tests and how it was read, all or nothing.

    With `mode` "replace", the wells that it lacks are retired; with "join", it adds no wells. The same file
    again changes nothing. Read with other corrections, it takes the place of its earlier import.
    """
    if inputs and inputs.saved:
        return Imported(None, False, ())
    origin = Origin.of(reading, inputs)
    with register.transaction():
        earlier = origin.earlier(register, KIND, TESTS)
        same = bool(earlier) and origin.read_as(earlier[-1])
        if same and _repeats(register, earlier[-1].id, earlier[-1].details.get("mode"), mode):
            return Imported.already(earlier[-1])
        reading = _by_licence(register, reading)
        wells, notes = _identified(reading)
        if wells.empty:
            return Imported(
                None, False, (f"No well of {reading.name} has an ID, so none can be remembered.",)
            )
        if earlier and not same:
            notes += supersede(register, earlier)
            mode = earlier[-1].details.get("mode", mode) if mode == "update" else mode
        checksum, onto, tests = register.tables.put(wells), steps(register), _tests(reading)
        details = origin.details()
        if (checksum, mode) in onto and mode != "replace" and _has_file(register, reading):
            # Only the file of tests is new. The wells' values must not undo those of later files.
            name = inputs.extras[TESTS].name if inputs and TESTS in inputs.extras else reading.name
            outcome = f"{counted(len(tests), 'test')} of wells that the register already has."
            number = register.add_import(TESTS, name, reading.sha256, len(tests), details=details)
        else:
            outcome, changes = _lay_over(register, onto, (checksum, mode), wells, notes)
            details |= {"mode": mode, "onto": onto, "outcome": outcome, "changes": changes}
            number = register.add_import(
                KIND, reading.name, reading.sha256, len(wells), clean_table=checksum, details=details
            )
        if len(tests) and not same:
            notes.append(str(history.add_tests(register, tests, number)))
    return Imported(number, True, (outcome, *notes))


def _repeats(register: Register, import_id: int, was: Mode | None, asked: Mode) -> bool:
    """Whether a file that the register has is asked for nothing new. It can replace wells that came since."""
    if asked == "replace":
        return was == asked and in_force(register, KIND)[-1].id == import_id
    return was != "join" or asked == "join"


def _has_file(register: Register, reading: Reading) -> bool:
    return any(each.sha256 == reading.sha256 for each in in_force(register, KIND))


def _lay_over(
    register: Register, onto: Sequence[Step], step: Step, wells: pd.DataFrame, notes: list[str]
) -> tuple[str, str | None]:
    """Work out the wells after one more step. Gives what changed in words, and the checksum of its table.

    A first import only adds wells, so it needs no such table.
    """
    before, mode = stored_wells(register, onto), step[1]
    if mode == "join":
        unknown = len(wells) - len(wells[[KEY]].merge(before[[KEY]]))
        if unknown == len(wells):
            raise LeakcoreError("None of this file's wells is in the register, so there is nothing to join.")
        if unknown:
            notes.append(f"Not in the register, so not joined: {counted(unknown, 'well')}.")
    after = merge(before, wells, mode) if onto else stored_wells(register, [step])

    def compare() -> tuple[str, str | None]:
        found = Differences(before, after)
        return str(found.counts()), register.tables.put(found.table()) if onto else None

    jobs: list[Callable[[], Any]] = [compare, partial(keep_snapshot, register, [*onto, step], after)]
    return map_in_threads(lambda job: job(), jobs)[0]


def _by_licence(register: Register, reading: Reading) -> Reading:
    """Give the rows of a file with no well ID to the register's wells that have their licence numbers."""
    fields = set(reading.matches["field"])
    if LICENCE.name not in fields or fields & {WELL_ID.name, UWI.name}:
        return reading
    known = inventory(register, [LICENCE.name])
    if LICENCE.name not in known:
        return reading
    known = known.assign(number=licence_keys(known[LICENCE.name])).dropna(subset="number")
    numbers = pd.DataFrame({"number": licence_keys(reading.data[LICENCE.name]), "was": reading.data[KEY]})
    pairs = numbers.drop_duplicates().merge(known, on="number").set_index("was")

    def renamed(table: pd.DataFrame) -> pd.DataFrame:
        """A row for each well of each row's licence, under the well's own names."""
        found = table[[KEY]].set_axis(["was"], axis=1).join(pairs, on="was")
        rows = table.loc[found.index]
        names = [name for name in ("well_id", KEY, LICENCE.name) if name in table]
        return rows.assign(
            **{name: found[name].where(found[KEY].notna(), rows[name].array).array for name in names}
        )

    data = renamed(reading.data)
    own = reading.own.take(data.index).reset_index(drop=True)
    tests = renamed(tests_of(reading)).reset_index(drop=True)
    return ReadingWithTests(
        **vars(reading) | {"data": data.reset_index(drop=True), "own": own, "tests": tests}
    )


def _identified(reading: Reading) -> tuple[pd.DataFrame, list[str]]:
    """The stored table of a file's wells, and what to say of the rows that it leaves out."""
    data = reading.data.reset_index(drop=True)
    names = data.loc[~data[KEY].str.match(NAMELESS), [KEY, "well_id"]]
    rows = names.sort_values([KEY, "well_id"], kind="stable").drop_duplicates(KEY).index
    notes = []
    if nameless := len(data) - len(names):
        notes.append(f"Not remembered, for lack of a well ID: {counted(nameless, 'row')}.")
    if repeats := len(names) - len(rows):
        notes.append(f"Further rows of a well, whose first row by ID gives its values: {repeats:,}.")
    properties = data.drop(columns=["label", "test_date"], errors="ignore")
    return pd.concat([properties, own_columns(reading)], axis=1).take(rows).reset_index(drop=True), notes


def _tests(reading: Reading) -> pd.DataFrame:
    tests = tests_of(reading)
    return tests[~tests[KEY].str.match(NAMELESS)].reset_index(drop=True)


def with_register_labels(register: Register, reading: Reading, inputs: Inputs | None = None) -> Reading:
    """`reading` with the labels that its wells have in the register, once its own tests are there too.

    It is `reading` itself if the register adds nothing. The register is left as it was.
    """
    data, tests, origin = reading.data, _tests(reading), Origin.of(reading, inputs)
    if inputs and inputs.clean:
        return reading
    with register.rehearsal():
        earlier = origin.earlier(register, KIND, TESTS)
        if len(tests) and not (inputs and inputs.saved) and not (earlier and origin.read_as(earlier[-1])):
            supersede(register, earlier)
            history.add_tests(
                register, tests, register.add_import(TESTS, reading.name, reading.sha256, len(tests))
            )
        known = history.with_history(data[[KEY, "label"]], register)["label"]
        dates = label_dates(register, data[KEY], known)
    codes, theirs = data["label"].cat.codes, known.cat.codes.to_numpy()
    ours = codes.groupby(data[KEY]).transform("max").to_numpy()
    differs = (theirs != ours) & (theirs != codes.to_numpy())
    no_leak, notes = LABEL_TYPE.categories.get_loc(NO_LEAK), []
    if (ours >= 0).any() and not (ours == no_leak).any():
        # Beside reports of leaks alone, a few dry visits would pass for the share of wells that do not leak.
        dry = differs & (ours < 0) & (theirs == no_leak)
        differs &= ~dry
        if dry.any():
            rows = counted(dry.sum(), "row")
            notes.append(f'The file lists only leaks, so "no leak" from the register is not used for {rows}.')
    if not differs.any():
        return reading
    data = data.assign(
        label=data["label"].mask(differs, known), test_date=dates.where(differs, data.get("test_date"))
    )
    notes.insert(0, f"The register gives another label, or the only one, to {counted(differs.sum(), 'row')}.")
    return replace(reading, data=data, notes=(*reading.notes, *notes))
