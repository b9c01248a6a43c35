"""`leakcore report`: offline pages to read, print or send."""

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from leakcore.cli import options
from leakcore.cli.register import WorkspaceFolder, open_workspace
from leakcore.cli.water import Synthetic
from leakcore.errors import LeakcoreError

if TYPE_CHECKING:
    from leakcore.workflows.licensees import Licensees

commands = typer.Typer(help="Write a report from the workspace, as one offline page.", no_args_is_help=True)


Since = Annotated[
    datetime | None,
    typer.Option(formats=["%Y-%m-%d"], metavar="DATE", help="Say what changed from this day, as 2026-04-01."),
]
PageOrTable = Annotated[
    Path,
    typer.Option(
        "-o", "--output", help="A name in .html for the report; .xlsx, .csv and so on for its table."
    ),
]


@commands.command()
def briefing(
    output: options.ReportOutput,
    since: Since = None,
    plan: Annotated[
        str | None, typer.Option(metavar="NAME", help="The plan to show; else the newest that is issued.")
    ] = None,
    synthetic: Synthetic = False,
    workspace: WorkspaceFolder = None,
) -> None:
    """Two pages: the map, plan, finds, leaks, water, and what changed (by default, in 90 days)."""
    from leakcore.ui.reports.briefing import briefing_report
    from leakcore.ui.reports.page import check_report_path, write_report
    from leakcore.ui.reports.programme import leaks_sentence
    from leakcore.workflows import briefing as work

    check_report_path(output)
    opened = open_workspace(workspace, existing=True)
    figures = work.briefing(opened, since.date() if since else None, plan=plan, synthetic=synthetic)
    write_report(output, briefing_report(figures))
    options.say([leaks_sentence(figures.now.leaks), _wrote(output, figures.register.synthetic)])


@commands.command()
def well(
    name: Annotated[str, typer.Argument(metavar="ID", help="A well's ID in any spelling, or its licence.")],
    output: options.ReportOutput,
    since: Since = None,
    synthetic: Synthetic = False,
    workspace: WorkspaceFolder = None,
) -> None:
    """A well's dossier: its score and reasons, history, record, surroundings, and the model behind it."""
    from leakcore.ui.reports.dossier import dossier_report
    from leakcore.ui.reports.page import check_report_path, write_report
    from leakcore.workflows.dossier import dossier

    check_report_path(output)
    found = dossier(open_workspace(workspace, existing=True), name, synthetic=synthetic)
    write_report(output, dossier_report(found, since.date() if since else None))
    options.say([f"{found.name}: {found.state}.", _wrote(output, found.synthetic)])


@commands.command()
def licensee(
    name: Annotated[str, typer.Argument(metavar="NAME", help="In any letter case or punctuation.")],
    output: PageOrTable,
    since: Since = None,
    synthetic: Synthetic = False,
    workspace: WorkspaceFolder = None,
) -> None:
    """One licensee's serious rate, open leaks and wells."""
    from leakcore.ui.reports.licensees import licensee_report
    from leakcore.ui.reports.page import is_page, write_report
    from leakcore.ui.reports.programme import leaks_sentence

    if since and not is_page(output):
        raise LeakcoreError(
            "Only the report says what changed: end its name with .html, or leave out --since."
        )
    found = _licensees(workspace, synthetic).one(name)
    if is_page(output):
        write_report(output, licensee_report(found, since.date() if since else None))
    else:
        options.export(found.wells, output, found.about())
    options.say([f"{found.name}. {leaks_sentence(found.tally())}", _wrote(output, found.register.synthetic)])


@commands.command()
def licensees(output: PageOrTable, synthetic: Synthetic = False, workspace: WorkspaceFolder = None) -> None:
    """Every licensee's wells, tests, serious rate and overdue repairs."""
    from leakcore.ui.reports.licensees import licensees_report, standing_out
    from leakcore.ui.reports.page import is_page, write_report

    found = _licensees(workspace, synthetic)
    if is_page(output):
        write_report(output, licensees_report(found))
    else:
        options.export(found.table, output, found.about())
    options.say([*found.cautions(), standing_out(found.table), _wrote(output, found.register.synthetic)])


def _licensees(folder: Path | None, synthetic: bool) -> "Licensees":
    from leakcore.workflows.licensees import open_licensees
    from leakcore.workflows.register import main_register

    found = open_licensees(main_register(open_workspace(folder, existing=True), synthetic))
    found.check()
    return found


def _wrote(output: Path, synthetic: bool) -> str:
    return f"Wrote {output}{', from synthetic data' if synthetic else ''}"


@commands.command()
def site(
    name: Annotated[str, typer.Argument(metavar="ID", help="A site's ID, or that of one of its samples.")],
    output: options.ReportOutput,
    synthetic: Synthetic = False,
    workspace: WorkspaceFolder = None,
) -> None:
    """The case on one water site: its finding, history, gas, chemistry, and the wells to inspect."""
    from leakcore.ui.reports.page import check_report_path, write_report
    from leakcore.ui.reports.site import site_report
    from leakcore.workflows.sites import has_samples, open_sites

    check_report_path(output)
    opened = open_workspace(workspace, existing=True)
    if not has_samples(opened.register()):
        synthetic = has_samples(opened.register(synthetic=True))
    case = open_sites(opened, synthetic).case(name)
    write_report(output, site_report(case))
    options.say([f"{case.name}: {case.row['finding']}.", case.row["evidence"], f"Wrote {output}"])
