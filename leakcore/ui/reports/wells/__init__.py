"""The studies of a well model, as sections for the Model page and for the offline report."""

from collections.abc import Callable, Mapping

from leakcore.ui.reports import Block, Section
from leakcore.ui.reports.page import render_report
from leakcore.ui.reports.wells import classifiers, skill
from leakcore.ui.reports.wells.classifiers import importance_blocks
from leakcore.ui.reports.wells.preparation import imputation_blocks, resampling_blocks, split_blocks
from leakcore.wells.studies.evaluation import Evaluation, named

SECTIONS: Mapping[str, Callable[[Evaluation], list[Block]]] = {
    "Findings": skill.finding_blocks,
    "Validation": skill.validation_blocks,
    "Split": split_blocks,
    "Imputation": imputation_blocks,
    "Classifiers": classifiers.classifier_blocks,
    "Resampling": resampling_blocks,
    "Importance": importance_blocks,
}


def wells_report(evaluation: Evaluation) -> str:
    """Every study as one HTML page that needs no network."""
    settings = evaluation.settings
    extra = f" Extra features: {', '.join(settings.features)}." if settings.features else ""
    subtitle = (
        f"{named(settings.members)}, ratio {evaluation.ratio:g}, seed {settings.seed}.{extra} The "
        "probability is of "
        f'"{evaluation.meaning}". Intervals are 95%. Input SHA-256: {evaluation.input_sha256}'
    )
    sections = [Section(title, blocks(evaluation)) for title, blocks in SECTIONS.items()]
    title = f"Well model studies: {evaluation.source}"
    return render_report(title, subtitle, sections, synthetic=evaluation.synthetic)
