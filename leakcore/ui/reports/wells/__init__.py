"""The studies of a well model, as sections for the Model page and for the offline report."""

from collections.abc import Callable, Mapping

from leakcore.ui.reports import Block, Section
from leakcore.ui.reports.page import render_report
from leakcore.ui.reports.wells import classifiers, preparation, skill
from leakcore.wells.studies.evaluation import Evaluation, named

SECTIONS: Mapping[str, Callable[[Evaluation], list[Block]]] = {
    "Findings": skill.finding_blocks,
    "Validation": skill.validation_blocks,
    "Split": preparation.split_blocks,
    "Imputation": preparation.imputation_blocks,
    "Classifiers": classifiers.classifier_blocks,
    "Resampling": preparation.resampling_blocks,
    "Importance": classifiers.importance_blocks,
}


def wells_report(evaluation: Evaluation) -> str:
    """Every study of a well model as one HTML page that needs no network.

    Parameters
    ----------
    evaluation : Evaluation
        What `leakcore.wells.studies.evaluate` returns.

    Returns
    -------
    str
        The page, about 5 MB with its charts. `write_report` saves it.

    Examples
    --------
    The studies take a minute or so::

        evaluation = studies.evaluate(read_wells("demo/tested_wells.csv"))
        write_report("report.html", wells_report(evaluation))
    """
    settings = evaluation.settings
    extra = f" Extra features: {', '.join(settings.features)}." if settings.features else ""
    subtitle = (
        f"{named(settings.members)}, ratio {evaluation.ratio:g}, seed {settings.seed}.{extra} The "
        f'probability is of "{evaluation.meaning}". Intervals are 95%. '
        f"Input SHA-256: {evaluation.input_sha256}"
    )
    sections = [Section(title, blocks(evaluation)) for title, blocks in SECTIONS.items()]
    title = f"Well model studies: {evaluation.source}"
    return render_report(title, subtitle, sections, synthetic=evaluation.synthetic)
