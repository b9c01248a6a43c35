"""Made-up samples for the groundwater tests."""

from functools import cache
from pathlib import Path

import pandas as pd

from leakcore.demo.water import synthetic_samples
from leakcore.water import read_samples, train

FRESH = {"CH4": 15, "Alk": 210, "Ca": 70, "Cl": 9, "Mg": 12, "Na": 10, "SO4": 33, "Ba": 0.1, "Fe": 0.2}
BRINY = {"CH4": 35, "Alk": 420, "Ca": 8, "Cl": 160, "Mg": 2.5, "Na": 285, "SO4": 3, "Ba": 0.6, "Fe": 0.1}


def read(*rows):
    """A reading of these rows, each a mapping from header to cell."""
    table = pd.DataFrame([{"sample_id": f"s{number}", **row} for number, row in enumerate(rows)])
    return read_samples(table.astype("str").fillna(""))


@cache
def demo():
    return synthetic_samples()


@cache
def demo_reading():
    return demo().reading()


@cache
def demo_model():
    return train(demo_reading())


COMPLAINT = Path(__file__).with_name("complaint")
"""Five invented houses, before and after a pad was drilled among them, and the wells around."""
COMPLAINT_FINDINGS = {
    "Site A": "likely new gas",
    "Site B": "likely new gas",
    "Site C": "possibly new gas",
    "Site D": "no sign of new gas",
    "Site E": "likely new gas",
}


def complaint_one_at_a_time():
    """The bytes of a file for each of the complaint's samples."""
    header, *rows = (COMPLAINT / "complaint_samples.csv").read_text().splitlines()
    return [f"{header}\n{row}\n".encode() for row in rows]


def visits(*methane, **shared):
    """A site's samples, one a year from 2011. Each is its methane, or a mapping."""
    rows = [each if isinstance(each, dict) else {"CH4": each} for each in methane]
    return [
        {"site_id": "W", "sample_date": f"{2011 + at}-05-20", **shared, **row} for at, row in enumerate(rows)
    ]
