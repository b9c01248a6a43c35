"""The case on one water site, for its page and for the report that is printed."""

from datetime import date

import pandas as pd

from leakcore.tables.reading import counted
from leakcore.ui.figures import site as figures
from leakcore.ui.figures import water as chemistry
from leakcore.ui.reports import Block, Chart, Fact, Facts, Note, Section, Table, without_blank_columns
from leakcore.ui.reports.page import render_report
from leakcore.water import findings, statuses
from leakcore.water.analytes import METHANE_NOTE
from leakcore.water.case import ORDER, WELLS_LISTED, Case, distance_text
from leakcore.water.ensemble import most_telling, pair_votes
from leakcore.water.model import WaterModel
from leakcore.water.origin import RATIO, RATIO_ABOVE

_PAIRS_PLOTTED = 6
_NEIGHBOURS_LISTED = 10


def site_report(case: Case) -> str:
    r"""One offline HTML page with the whole case on a site.

    Parameters
    ----------
    case : Case
        From `leakcore.workflows.sites.open_sites(workspace).case(name)`.

    Examples
    --------
    ``write_report("site.html", site_report(open_sites(workspace).case("MW-3")))``
    """
    wells = [Chart("Around the site", figures.surroundings_figure(case), "Numbers are those of the list.")]
    sections = [
        Section("Finding", [*headline_blocks(case), lines_table(case), *advice_blocks(case)]),
        Section("History", [*history_charts(case), samples_table(case)]),
        Section("Wells to inspect", [wells_block(case), *(wells if len(case.wells) else [])]),
        Section("Gas origin", [*gas_charts(case), *neighbour_blocks(case)]),
        Section(
            "Chemistry", [*vote_charts(case.row), *chemistry_charts(with_neighbours(case), 0, case.model)]
        ),
    ]
    subtitle = f"{description(case)} Chemistry model: {case.model.card.name}. As of {date.today()}."
    return render_report(f"Water site: {case.name}", subtitle, sections, synthetic=case.synthetic)


def description(case: Case) -> str:
    """Where the site is, and when it was sampled."""
    days = case.samples["sample_date"].dropna().dt.strftime("%Y-%m-%d").unique()
    when = (
        ", undated"
        if not len(days)
        else f", on {days[0]}"
        if len(days) == 1
        else f", {days[0]} to {days[-1]}"
    )
    where = f"At {case.row['latitude']:.5f}, {case.row['longitude']:.5f}." if case.located else "No location."
    return f"{counted(len(case.samples), 'sample')}{when}. {where}"


def methane_sentence(row: pd.DataFrame) -> str:
    """The methane of a one-row table, and its hazard."""
    [amount], sample = findings.methane_text(row), row.iloc[0]
    if amount:
        undetected = " (not detected)" if sample["CH4_censored"] else ""
        return f"Methane {amount} mg/L{undetected}. Hazard: {sample['hazard']}."
    if pd.notna(sample[METHANE_NOTE]):
        return f"{sample[METHANE_NOTE]} The hazard is unknown."
    if pd.notna(sample["CH4_gas"]):
        share = findings.amount(sample["CH4_gas"], sample["CH4_gas_censored"])
        return f"Methane is {share}% of the gas. There is no result in the water, so the hazard is unknown."
    return "There is no methane result, so the hazard is unknown."


def headline_blocks(case: Case) -> list[Block]:
    """The finding, the methane and the hazard."""
    row, [amount] = case.row, findings.methane_text(case.site)
    taken = f"On {row['sample_date']:%Y-%m-%d}" if pd.notna(row["sample_date"]) else "Undated"
    facts = [
        Fact(
            "Finding",
            row["finding"].capitalize(),
            f"Lines of evidence for: {row['lines_for']}; against: {row['lines_against']}",
        ),
        Fact("Latest dissolved methane", f"{amount} mg/L" if amount else "No number", taken),
        Fact("Hazard", row["hazard"].capitalize(), "From the concentration alone"),
    ]
    return [
        Facts(facts),
        *([Note(statuses.DANGER, "warning")] if row["hazard"] == statuses.IMMEDIATE else []),
    ]


def lines_table(case: Case) -> Table:
    rows = [(line.name, line.verdict.capitalize(), sentence(line.words)) for line in case.lines]
    reading = f"{findings.LIMITS} {case.thresholds}"
    return Table("Lines of evidence", pd.DataFrame(rows, columns=["Line", "Verdict", "Why"]), reading)


def advice_blocks(case: Case) -> list[Block]:
    """Reasons for doubt, and what to measure next."""
    notes = [Note(words) for words in (case.row["measure_next"], case.row["note"]) if words]
    return [*(Note(caution, "warning") for caution in case.cautions()), *notes]


def sentence(words: str) -> str:
    """A clause as a sentence. A name such as d13C keeps its case."""
    return f"{words[0].upper() if words.split()[0].isalpha() else words[0]}{words[1:]}."


def history_charts(case: Case) -> list[Block]:
    figure = figures.history_figure(case)
    if figure is None:
        return [Note("The site has no dated result for dissolved methane, so it has no history to draw.")]
    reading = (
        "Each point is a sample, from whichever file; nothing is known between them. A triangle is a "
        "reporting limit or a lower bound. Upright lines mark when the wells to inspect were spudded."
    )
    return [Chart("Methane at this site", figure, reading)]


def samples_table(case: Case) -> Table:
    samples = case.samples
    table = {
        "Date": samples["sample_date"].dt.strftime("%Y-%m-%d"),
        "Sample": samples["sample_id"],
        **_results(samples),
    }
    return Table("Samples", without_blank_columns(pd.DataFrame(table)))


def neighbour_blocks(case: Case) -> list[Block]:
    near = case.neighbours.head(_NEIGHBOURS_LISTED)
    if near.empty:
        return []
    table = {"Site": near["site"], "Distance": near["distance_km"].map(distance_text), **_results(near)}
    count = counted(len(case.neighbours), "site")
    reading = f"The nearest {len(near)} of {count} within {case.radius_km:g} km, as last sampled."
    return [Table("Neighbours", without_blank_columns(pd.DataFrame(table)), reading)]


def _results(rows: pd.DataFrame) -> dict[str, object]:
    ratios = zip(rows[RATIO].round(1), rows[RATIO_ABOVE], strict=True)
    return {
        "Finding": rows["finding"].astype("str"),
        "Methane, mg/L": findings.methane_text(rows),
        "Methane, % of gas": list(map(findings.amount, rows["CH4_gas"], rows["CH4_gas_censored"])),
        "C1/(C2+C3)": [findings.amount(ratio, above=bound) for ratio, bound in ratios],
        "δ¹³C, ‰": rows["d13C_CH4"].map(findings.amount),
        "δ²H, ‰": rows["d2H_CH4"].map(findings.amount),
        "Gas origin": rows["gas_origin"].astype("str"),
        "Vote": rows["likelihood"].map("{:.2f}".format, na_action="ignore"),
    }


def gas_charts(case: Case) -> list[Block]:
    """The Bernard and Schoell plots, or what each lacks."""
    bernard, schoell = figures.bernard_figure(case), figures.schoell_figure(case)
    alike = "Gas that plots beside a well's may share its source, or only its formation."
    return [
        Chart(
            "Bernard plot",
            bernard,
            f"Gas outside both fields is mixed or altered. A triangle is a lower bound, with ethane not "
            f"detected. {alike}",
        )
        if bernard
        else Note("A Bernard plot needs methane, ethane and d13C of methane from this site."),
        Chart(
            "Schoell plot",
            schoell,
            f"Points that lie together have alike gas. Oxidation moves a point up and right. {alike}",
        )
        if schoell
        else Note("A Schoell plot needs d13C and d2H of methane from this site."),
    ]


def wells_block(case: Case) -> Block:
    """The first wells to inspect, or why there are none."""
    if not case.located:
        return Note(
            "The site has no location, so no wells can be listed. Add its samples again with coordinates."
        )
    if case.wells.empty:
        return Note(f"The register has no oil or gas well within {case.radius_km:g} km of this site.")
    wells = case.wells.head(WELLS_LISTED)
    tested = (", " + wells["last_test_date"].dt.strftime("%Y-%m-%d").astype("str")).fillna("")
    state = wells["state"].astype("str")
    earlier = wells["leaked"] & (wells["last_result"].astype("str") != wells["label"].astype("str"))
    table = pd.DataFrame(
        {
            "No.": wells["order"],
            "Well": figures.well_names(wells),
            "Distance": wells["distance_km"].map(distance_text),
            "Spudded": wells["spudded"],
            "Leak history": state + tested + ("; worst: " + wells["label"].astype("str")).where(earlier, ""),
            "ID": wells["well_id"].where(wells["well_id"] != figures.well_names(wells)),
            "Licensee": wells.get("licensee"),
        }
    )
    title = f"The first {len(wells)} of {counted(len(case.wells), 'well')} within {case.radius_km:g} km"
    return Table(title, without_blank_columns(table), ORDER)


def with_neighbours(case: Case) -> pd.DataFrame:
    """The site's row, then those of its neighbours."""
    return pd.concat([case.site, case.neighbours])


def vote_charts(sample: pd.Series) -> list[Block]:
    """The chemistry's vote, if there was one."""
    if not (pairs := sample["pairs_voting"]):
        return []
    reading = (
        f"{round(sample['likelihood'] * pairs):,} of {pairs:,} pairs expect less than 10 mg/L of methane in "
        f'water like this, which reads as "{sample["status"]}". A pair is a small model that knows two of '
        "the ions or their ratios. Of the pairs that this sample's results allow, the best seventh vote. "
        "This is a vote, not a probability."
    )
    return [Chart("The chemistry vote", chemistry.vote_figure(sample), reading)]


def chemistry_charts(samples: pd.DataFrame, position: int, model: WaterModel) -> list[Block]:
    """The sample at `position` against the model's background, on a Piper diagram, and in the best pairs."""
    sample = samples.iloc[[position]]
    if sample[list(model.card.analytes)].isna().all(axis=None):
        return [Note("None of the ions that the chemistry vote uses was measured.")]
    blocks: list[Block] = [
        Chart(
            "Chemistry against the background",
            chemistry.chemistry_figure(sample, model.background),
            "Boxes hold the middle half of the model's training samples, and whiskers 90%. High methane in "
            "water that follows the grey boxes is anomalous. A triangle is a non-detect.",
        )
    ]
    if piper := chemistry.piper_figure(samples, position):
        reading = "Shares of the major ions' charge. Natural methane mostly comes in sodium-rich water."
        blocks.append(Chart("Piper diagram", piper, f"{reading} A non-detect counts as none."))
    else:
        blocks.append(
            Note("A Piper diagram needs calcium, magnesium, sodium, alkalinity, chloride and sulfate.")
        )
    if sample["pairs_voting"].iloc[0] and (
        votes := most_telling(pair_votes(model.ensemble, sample), _PAIRS_PLOTTED)
    ):
        reading = (
            "A pair votes anomalous when the sample lies outside the shaded side of its line. Shown are the "
            "best pairs that share no feature, among other samples."
        )
        blocks.append(Chart("The best pairs", chemistry.pairs_figure(votes, samples, position), reading))
    return blocks
