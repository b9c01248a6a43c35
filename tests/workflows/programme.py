"""A small programme whose figures can be counted by hand, with its dates so many days ago."""

from datetime import date, timedelta

import pandas as pd
from bs4 import BeautifulSoup

from leakcore.store.workspace import Workspace
from leakcore.tables.reading import Upload
from leakcore.workflows.priority import add_layer
from leakcore.workflows.register import add_samples, add_wells, rank_register
from leakcore.workflows.results import add_tests

ODD = '<img src=x onerror=alert(1)> & "Sons"'
LICENSEES = ["Bow Ltd.", "BOW LTD", "Bow Ltd.", "Bow Ltd.", ODD, ODD, ODD, None, "Idle Oil", "Idle Oil"]
EVENTS = [
    ("W0", 400, "serious", 300.0),  # open and overdue
    ("W0", 20, "serious", 350.0),
    ("W1", 300, "serious", 100.0),  # repaired, and confirmed
    ("W1", 250, "serious", 120.5),
    ("W1", 30, "repaired", None),
    ("W1", 10, "no leak", None),
    ("W2", 200, "serious", 40.0),  # repaired, but it leaks again
    ("W2", 150, "repaired", None),
    ("W2", 15, "serious", None),
    ("W3", 200, "no leak", None),
    ("W4", 200, "non-serious", None),  # repaired, with no measurement
    ("W4", 180, "repaired", None),
    ("W5", 200, "serious", 9.0),  # stopped by itself
    ("W5", 100, "no leak", None),
    ("W6", 5, "no access", None),
    ("W7", 5, "serious", 2.25),
]


def ago(days):
    return date.today() - timedelta(days)


def upload(name, table):
    return Upload(name, pd.DataFrame(table).to_csv(index=False).encode())


def wells_file(rows=slice(None)):
    wells = {
        "well_id": [f"W{number}" for number in range(10)],
        "Well name": ODD,
        "Licensee": LICENSEES,
        "Latitude": [*(52.2 + 0.002 * number for number in range(9)), None],
        "Longitude": [*[-113.8] * 9, None],
        "Spud date": [f"{1970 + 4 * number}-05-20" for number in range(10)],
        "Measured depth (m)": range(1500, 2500, 100),
        "Surface casing depth (m)": 300,
        "Production casing depth (m)": 1490,
        f"Own {ODD}": ODD,
    }
    return upload("wells.csv", pd.DataFrame(wells)[rows])


def record(workspace, events):
    rows = [(well, ago(days), result, flow, ODD) for well, days, result, flow in events]
    columns = ["well_id", "test_date", "result", "flow_rate_m3_d", "field_notes"]
    return add_tests(workspace, upload("tests.csv", pd.DataFrame(rows, columns=columns)))


def programme(folder):
    workspace = Workspace(folder)
    add_wells(workspace, wells_file())
    record(workspace, EVENTS)
    samples = {
        "Site": [ODD, ODD, "Quiet"],
        "Date": [ago(900), ago(12), ago(900)],
        "Methane (mg/L)": [0.1, 9, 0.1],
        "Latitude": [52.201, 52.201, 52.5],
        "Longitude": -113.8,
    }
    add_samples(workspace, upload("lab.csv", samples))
    add_layer(workspace, pd.DataFrame({"Latitude": [52.2, 52.2], "Longitude": [-113.79, -113.0]}), "<homes>")
    rank_register(workspace)
    return workspace


class Printed:
    """A report's page, read back."""

    def __init__(self, html):
        self.page = BeautifulSoup(html, "html.parser")
        self.text = self.page.get_text(" ")
        self.facts = {
            box.span.text: [each.text for each in box.find_all(["b", "span"])[1:]]
            for box in self.page.select(".facts div")
        }

    def table(self, heading):
        """The rows of the first table with this column."""
        table = self.page.find("th", string=heading).find_parent("table")
        rows = [[cell.text for cell in row.find_all("td")] for row in table.tbody.find_all("tr")]
        return pd.DataFrame(rows, columns=[cell.text for cell in table.find_all("th")])
