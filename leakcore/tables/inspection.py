"""Looking at a file before it is read."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import pandas as pd

from leakcore.tables.reading import Question, Reading, ReadOptions, ReadPlan, Source, Unreadable


@dataclass(frozen=True)
class Inspection:
    """A plan and its open questions. `reading` is there if none is open and the sample was the whole file."""

    plan: ReadPlan
    questions: tuple[Question, ...]
    previews: Mapping[str, pd.DataFrame]
    layout: str
    reading: Reading | None = None


def inspect(
    source: Source, reader: Callable[..., Reading], options: ReadOptions | None = None, **extras: Source
) -> Inspection:
    """Work out how to read a file from its first two million characters, or all of it if it is not text.

    Parameters
    ----------
    reader : callable
        `read_wells` or `read_samples`, which is also given `options` and `extras`.

    Examples
    --------
    >>> from leakcore.wells.reading import read_wells
    >>> wells = pd.DataFrame({"Well": ["A"], "Spud date": ["03/04/2001"]})
    >>> list(inspect(wells, read_wells).questions[0].choices)
    ['day first', 'month first']
    """
    options = options or ReadOptions()
    outcome: Reading | Unreadable
    try:
        outcome = reader(source, replace(options, sample=True), **extras)
    except Unreadable as doubt:
        if doubt.questions:
            return Inspection(
                replace(doubt.plan, sample=False), doubt.questions, doubt.previews, doubt.layout
            )
        if not doubt.plan.sample:
            raise
        # What the sample lacks, such as a well that has a test, the rest may have.
        outcome = reader(source, options, **extras)
    whole = None if outcome.plan.sample else outcome
    return Inspection(replace(outcome.plan, sample=False), (), outcome.previews, outcome.layout, whole)
