"""`leakcore report`: offline pages to read, print or send."""

from typing import Annotated

import typer

from leakcore.cli import options
from leakcore.cli.register import WorkspaceFolder, open_workspace
from leakcore.cli.water import Synthetic

commands = typer.Typer(help="Write a report from the workspace, as one offline page.", no_args_is_help=True)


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
