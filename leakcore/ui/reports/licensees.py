"""Licensees on paper: all of them side by side, and the list for one."""

from datetime import date

import pandas as pd

from leakcore.campaign.licensees import METHOD
from leakcore.metrics import percent
from leakcore.tables.reading import counted
from leakcore.ui.reports import Block, Fact, Facts, Note, Section, Table, without_blank_columns
from leakcore.ui.reports import programme as shared
from leakcore.ui.reports.page import render_report
from leakcore.wells import states
from leakcore.workflows.licensees import Licensee, Licensees, check_since

WELLS_LISTED = 500


def interval_text(row: pd.Series) -> str:
    return f"{percent(row['rate_low'])} to {percent(row['rate_high'])}"


def comparison(table: pd.DataFrame) -> pd.DataFrame:
    """Rows of `Licensees.table`, worded."""
    rates = [
        "" if pd.isna(row["serious_rate"]) else f"{percent(row['serious_rate'])} ({interval_text(row)})"
        for _, row in table.iterrows()
    ]
    counts = {"wells": "Wells", "tests": "Tests", "tested_wells": "Tested", "serious_wells": "Serious"}
    worded = {
        "Rank": table["rank"].astype(float).map(shared.number),
        "Licensee": shared.brief(table["licensee"], 32),
        **{heading: table[name].map(shared.number) for name, heading in counts.items()},
        "Serious rate": rates,
        "Cautious rate": table["cautious_rate"].map(percent, na_action="ignore"),
        "Open": table["open_leaks"].map(shared.number),
        "Overdue": table["overdue_repairs"].map(shared.number),
    }
    return pd.DataFrame(worded)


def standing_out(table: pd.DataFrame) -> str:
    """How far the order can be trusted."""
    high, ranked = int(table["clearly_high"].sum()), counted(int(table["rank"].count()), "tested licensee")
    if not table["rank"].count():
        return "No licensee has a tested well, so none has a rank."
    if high:
        return f"Clearly above the average rate: {high:,} of {ranked}."
    return f"No rate is clearly above the average among {ranked}, so the order may be chance."


def licensees_report(licensees: Licensees) -> str:
    """One offline HTML page with a row for every licensee."""
    licensees.check()
    table = licensees.table
    blocks: list[Block] = [Note(caution, "warning") for caution in licensees.cautions()]
    blocks.append(Note(standing_out(table)))
    sections = [Section("Serious rates and repairs", [*blocks, Note(METHOD), Table("", comparison(table))])]
    subtitle = f"From the register, as of {date.today()}."
    return render_report(
        "Licensees", subtitle, sections, synthetic=licensees.register.synthetic, compact=True
    )


def licensee_facts(licensee: Licensee) -> Facts:
    row = licensee.row
    rate = Fact("Serious rate", "None", "It needs a licensee's tested wells")
    if pd.notna(row["serious_rate"]):
        rate = Fact("Serious rate", percent(row["serious_rate"]), f"95% interval {interval_text(row)}")
    tested = f"{row['tested_wells']:,} tested, in {counted(row['tests'], 'test')}"
    return Facts([Fact("Wells", f"{row['wells']:,}", tested), rate, *shared.leak_facts(licensee.tally())])


def licensee_report(licensee: Licensee, since: date | None = None) -> str:
    """One offline HTML page with a licensee's figures, open leaks and wells. It names no other licensee.

    Parameters
    ----------
    licensee : Licensee
        From `open_licensees(register).one(name)`.
    since : datetime.date, optional
        Adds what changed from the start of this day.

    Examples
    --------
    ``write_report("bow.html", licensee_report(open_licensees(workspace.register()).one("Bow Ltd")))``
    """
    row, wells, now = licensee.row, licensee.wells, licensee.tally()
    said = shared.leaks_sentence(now)
    if pd.notna(row["rank"]):
        said += (
            f" Its cautious rate of {percent(row['cautious_rate'])} ranks {row['rank']:,} of "
            f"{licensee.ranked:,}, and is {'' if row['clearly_high'] else 'not '}clearly above the average."
        )
    summary: list[Block] = [licensee_facts(licensee), Note(said)]
    summary += [Note(caution, "warning") for caution in licensee.cautions]
    sections = [Section("Summary", [*summary, *shared.wells_map(wells, shared.state_marks(wells), [], 400)])]
    if since:
        check_since(since)
        changes = shared.changes_table(since, shared.leak_changes(licensee.tally(since), now))
        sections.append(Section(f"What changed since {since}", [changes]))
    is_open = wells["state"] == states.OPEN
    sections.append(Section("Serious leaks to repair", [_open_leaks(wells[is_open])]))
    if not is_open.all():
        sections.append(Section("Other wells", [_other_wells(wells[~is_open])]))
    sections.append(Section("Method", [Note(f"{METHOD} Wells go by their licensee today.")]))
    spellings = f" Also spelled: {row['other_spellings']}." if pd.notna(row["other_spellings"]) else ""
    subtitle = f"From the register, as of {date.today()}.{spellings}"
    synthetic = licensee.register.synthetic
    return render_report(f"Licensee: {licensee.name}", subtitle, sections, synthetic=synthetic, compact=True)


def _open_leaks(leaks: pd.DataFrame) -> Block:
    if leaks.empty:
        return Note("No serious leak is open.", "good")
    names = {"well_name": "Name", "licence": "Licence"}
    return shared.open_leaks_table("", leaks, names, "Every open serious leak, the earliest due first.")


def _other_wells(wells: pd.DataFrame) -> Table:
    shown = wells.head(WELLS_LISTED)
    table = {
        "Well": shown["well_id"] + shown["current"].map({True: "", False: " (not current)"}).astype("str"),
        "Name": shared.brief(shown["well_name"], 30),
        "Licence": shown["licence"],
        "State": shown["state"].astype("str"),
        "Last result": shown["last_result"].astype("str"),
        "On": shared.days(shown["last_test_date"]),
        "Retest due": shared.days(shown["due"]),
    }
    cut = f"The first {len(shown):,} of {len(wells):,}: the download of its wells has all. "
    return Table(
        "",
        without_blank_columns(pd.DataFrame(table)),
        f"{cut if len(shown) < len(wells) else ''}The most urgent come first.",
    )
