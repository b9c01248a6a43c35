"""`leakcore plan`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from leakcore.cli.options import Output, Seed, keep_inputs, reads_files, say
from leakcore.errors import LeakcoreError

if TYPE_CHECKING:
    from leakcore.tables.reading import ReadOptions

Scores = Annotated[Path, typer.Argument(metavar="SCORES", help="What `leakcore wells score` wrote.")]
Must = Annotated[
    list[str] | None, typer.Option(metavar="ID=REASON", help="Visit this well, whatever its rank.")
]
Exclude = Annotated[list[str] | None, typer.Option(metavar="ID=REASON", help="Never visit this well.")]
Results = Annotated[
    list[Path] | None, typer.Option(help="A filled plan: its wells are left out, and give the leak rate.")
]
Rate = Annotated[
    float | None, typer.Option(help='The share of wells that leak, for a "serious, if it leaks" model.')
]


@reads_files
def plan(
    stated: "ReadOptions",
    scores: Scores,
    visits: Annotated[int, typer.Option(help="How many wells can be visited.")],
    output: Output,
    trip_size: Annotated[int, typer.Option(help="The most wells in one trip.")] = 8,
    audit_share: Annotated[float, typer.Option(help="The share of visits drawn at random, as 0.1.")] = 0.0,
    licensee_cap: Annotated[int | None, typer.Option(help="The most visits to one licensee.")] = None,
    must: Must = None,
    exclude: Exclude = None,
    results: Results = None,
    retest: Annotated[bool, typer.Option("--retest", help="Let wells already tested be chosen.")] = False,
    leak_rate: Rate = None,
    water: Annotated[Path | None, typer.Option(help="What `leakcore water score` wrote.")] = None,
    water_km: Annotated[float, typer.Option(help="How near to anomalous water a well is marked.")] = 5.0,
    water_visits: Annotated[int, typer.Option(help="How many visits to keep for those wells.")] = 0,
    seed: Seed = 0,
) -> None:
    """Choose the wells to visit, group them into trips, and write the list for the crews."""
    from leakcore import campaign
    from leakcore.tables.writing import check_output

    check_output(output)
    keep_inputs(output, scores, water, *(results or []))
    settings = campaign.PlanSettings(
        visits,
        trip_size,
        audit_share,
        licensee_cap,
        _reasons(must, "--must"),
        _reasons(exclude, "--exclude"),
        not retest,
        water_km,
        water_visits,
        None if leak_rate is None else campaign.LeakRate(leak_rate),
        seed,
    )
    made, source = campaign.plan_from_files(scores, settings, results or (), water, stated)
    campaign.write_plan(made, output, source)
    say([*campaign.summary(made), f"Wrote {output}"])


def _reasons(entries: list[str] | None, option: str) -> dict[str, str]:
    pairs = [entry.partition("=") for entry in entries or []]
    for well, _, reason in pairs:
        if not (well.strip() and reason.strip()):
            raise LeakcoreError(
                f'{option} takes a well and a reason, as {option} "{well or "ID"}=the reason".'
            )
    return {well.strip(): reason.strip() for well, _, reason in pairs}
