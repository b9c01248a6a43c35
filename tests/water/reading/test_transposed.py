import io

import pandas as pd
import pytest

from leakcore.errors import LeakcoreError
from leakcore.tables.reading import Ambiguous, ReadOptions, Upload
from leakcore.water.reading import read_samples
from tests.water.waters import demo, demo_reading

SHOWN = ["sample_id", "CH4", "CH4_censored", "Na", "Fe", "Fe_censored"]
EXPECTED = [["MW-1", 17.1, False, 12, 0.01, True], ["MW-2", 0.005, True, 13, 0.4, False]]

REPORTS = {
    "a column of units": """Analyte,Units,MW-1,MW-2
        Methane,ug/L,17100,<5
        Benzene,ug/L,<1,<1
        Sodium,mg/L,12,13
        Iron,ug/L,<10,400""",
    "units in the names": """,MW-1,MW-2
        Methane (ug/L),17100,<5
        Sodium (mg/L),12,13
        Iron,<0.01,0.4""",
    "limits and standards beside the samples": """Parameter,CAS No.,Method,Units,RL,EPA MCL,MW-1,MW-2,Comments
        Methane,74-82-8,RSK-175,ug/L,5,7000,17100,ND,
        Sodium,7440-23-5,200.7,mg/L,1,20,12,13,
        Iron,7439-89-6,200.7,ug/L,10,300,ND,400,2 dilutions""",
    "samples described above the header": """Acme Laboratories,,,,,,
        Client Sample ID,,,MW-1,,MW-2,
        Lab ID,,,L77-01,,L77-02,
        Date Sampled,,,2024-05-01,,2024-05-02,
        Analyte,Units,RL,Result,Q,Result,Q
        Methane,ug/L,5,17100,D,5,U
        Sodium,mg/L,1,12,,13,
        Iron,ug/L,10,,U,400,""",
    "samples described below the header": """Parameter,Unit,MW-1,MW-2
        Lab ID,,L77-01,L77-02
        Date,,2024-05-01,2024-05-02
        Methane,ug/L,17100,<5
        Sodium,mg/L,12,13
        Iron,ug/L,<10,400""",
    "labels beside the samples": """,Sample ID,MW-1,MW-2
        ,Date,2024-05-01,2024-05-02
        Analyte,Units,,
        Methane,ug/L,17100,<5
        Sodium,mg/L,12,13
        Iron,ug/L,<10,400""",
    "sections": """Sample ID,MW-1,MW-2
        Dissolved gases (ug/L),,
        Methane,17100,<5
        Total metals (mg/L),,
        Sodium,12,13
        Iron,5,6
        Dissolved metals (ug/L),,
        Iron,<10,400""",
    "qualifiers without a header": """Analyte,Units,MW-1,,MW-2,
        Methane,ug/L,17100,,5,U
        Sodium,mg/L,12,,13,
        Iron,ug/L,10,U,400,J""",
    "signs before the numbers": """Analyte,Units,,MW-1,,MW-2
        Methane,ug/L,,17100,<,5
        Sodium,mg/L,,12,,13
        Iron,ug/L,<,10,,400""",
    "a limit for each sample": """Sample ID,,MW-1,,MW-2,
        Analyte,Units,Result,RL,Result,RL
        Methane,ug/L,17100,500,ND,5
        Sodium,mg/L,12,1,13,1
        Iron,ug/L,ND,10,400,20""",
    "a row of units": """Analyte,MW-1,MW-2
        Units,ug/L,mg/L
        Methane,17100,<0.005
        Sodium,12000,13
        Iron,<10,0.4""",
    "a blank among the samples": """Analyte,Units,MW-1,Trip Blank,MW-2
        Methane,ug/L,17100,<5,<5
        Sodium,mg/L,12,,13
        Iron,ug/L,<10,,400""",
}


def rows_of(report):
    return [line.strip().split(",") for line in report.splitlines()]


def read(report, mapping=None):
    text = "\n".join(map(",".join, rows_of(report)))
    return read_samples(Upload("lab.csv", text.encode()), ReadOptions(mapping or {}))


@pytest.mark.parametrize("kind", REPORTS)
def test_reports_read_alike_as_text_and_as_a_workbook(kind):
    book = io.BytesIO()
    pd.DataFrame(rows_of(REPORTS[kind])).to_excel(book, header=False, index=False)
    for reading in (read(REPORTS[kind]), read_samples(Upload("lab.xlsx", book.getvalue()))):
        assert reading.data[SHOWN].to_numpy().tolist() == EXPECTED


def test_sample_names_above_a_workbooks_header_may_hold_spaces():
    book, report = (
        io.BytesIO(),
        REPORTS["samples described above the header"].replace("MW-1", "North barn well"),
    )
    pd.DataFrame(rows_of(report)).to_excel(book, header=False, index=False)
    reading = read_samples(Upload("lab.xlsx", book.getvalue()))
    assert reading.data["sample_id"].tolist() == ["North barn well", "MW-2"]


def test_rows_about_samples_are_kept():
    reading = read(REPORTS["samples described above the header"])
    assert reading.data["sample_date"].tolist() == list(pd.to_datetime(["2024-05-01", "2024-05-02"]))
    assert reading.own["Lab ID"].tolist() == ["L77-01", "L77-02"]


def test_columns_and_rows_that_are_not_read_are_named():
    notes = read(REPORTS["limits and standards beside the samples"]).notes
    assert 'Not read as samples: "CAS No.", "Method", "EPA MCL", "Comments".' in notes
    assert read(REPORTS["a column of units"]).problems["row"].tolist() == [3, 3]
    assert read(REPORTS["a column of units"], {"MW-2": "ignore"}).data["sample_id"].tolist() == ["MW-1"]


def test_a_turned_table_reads_as_it_did_upright():
    turned = demo().table.head(40).T.to_csv(header=False)
    data = read_samples(Upload("turned.csv", turned.encode())).data
    pd.testing.assert_frame_equal(data, demo_reading().data.head(40))


def test_one_sample_needs_no_name():
    data = read("Analyte,Result,Units\nMethane,17100,ug/L\nSodium,12,mg/L").data
    assert data[["sample_id", "CH4", "Na"]].to_numpy().tolist() == [["sample 1", 17.1, 12]]


def test_methane_alone_after_rows_of_non_detects():
    data = read("Sample ID,Units,A,B,C\nEthane,ug/L,ND,ND,ND\nMethane,ug/L,ND,ND,31000").data
    assert data["sample_id"].tolist() == ["A", "B", "C"] and data["CH4"][2] == 31


def test_a_doubtful_unit_is_asked_about():
    report = "Analyte,A,B\nMethane,17100,9000\nSodium,12,13"
    with pytest.raises(Ambiguous) as asked:
        read(report)
    assert read(report, asked.value.choices["ug/L"].mapping).data["CH4"].tolist() == [17.1, 9]


@pytest.mark.parametrize(
    ("report", "cause"),
    [
        ("Analyte,Units,Result,Result\nMethane,mg/L,1,30\nSodium,mg/L,2,3", "no row that names them"),
        ("Sample,Test,Found\n1,Methane,30\n1,Sodium,3\n1,Iron,1", '"Test" .* may be the analyte'),
        (
            "Bottle,Test,Found\n1,Methane,30\n1,Sodium,3\n1,Iron,1\n2,Methane,2\n2,Sodium,3",
            '"Found" .* may be the result',
        ),
        ("Bottle,Analyte,Result\nA,Methane,30\nB,Sodium,3", "which sample"),
        ("Analyte,Result,Bottle\nMethane,30,A\nSodium,3,B", "which sample"),
    ],
)
def test_other_layouts_are_not_taken_for_reports(report, cause):
    with pytest.raises(LeakcoreError, match=cause):
        read(report)


@pytest.mark.parametrize(
    "top",
    [
        "Analyte,A (ug/L),B (ug/L)",
        "Analyte (µg/L),A,B",
        "Sample ID,A,B\nDate,2020-01-01,2020-01-02\nUnits,ug/L,ug/L",
        "Sample ID,A,B\nDate,2020-01-01,2020-01-02\nAnalyte,ug/L,ug/L",
        "Sample ID,A,B\nAnalyte,Result (ug/L),Result (ug/L)",
    ],
)
def test_a_unit_at_the_top_holds_for_concentrations(top):
    data = read(f"{top}\nMethane,26,35\nSodium,3000,3000\nConductivity,400,500").data
    assert data[["CH4", "Na", "SC"]].to_numpy().tolist() == [[0.026, 3, 400], [0.035, 3, 500]]


@pytest.mark.parametrize("footnote", ["All results in ug/L", "Note: results in ug/L"])
@pytest.mark.parametrize("table", ["Analyte,A,B\nMethane,26,35\nIron,1,2", "Sample,Methane,Iron\nA,26,1"])
def test_a_unit_in_a_footnote_is_asked_about(table, footnote):
    with pytest.raises(Ambiguous, match="mentions ug/L"):
        read(f"{table}\n{footnote},,")


@pytest.mark.parametrize("corner", ["Analyte", "Sample ID"])
def test_samples_named_by_numbers(corner):
    data = read(f"{corner},Units,101,007\nMethane,mg/L,1,35\nSodium,mg/L,3,3").data
    assert data[["sample_id", "CH4"]].to_numpy().tolist() == [["101", 1], ["007", 35]]


def test_samples_keep_the_order_of_their_columns():
    assert read("Analyte,A,B\nMethane,,35\nSodium,3,3").data["sample_id"].tolist() == ["A", "B"]


def test_an_isotope_laboratorys_report():
    data = read(
        """Sample Name,,Kitchen tap,Standard
        Date Sampled,,2024-05-01,2024-05-02
        C1,mol %,61.2,5
        C2,mol %,1.5,nd
        δ13C1,‰,-41.5,-70.2
        δDC1,‰,-180,-230
        Dissolved CH4,cc/L,40,1"""
    ).data
    assert data[["CH4_gas", "d13C_CH4", "d2H_CH4"]].to_numpy().tolist() == [
        [61.2, -41.5, -180],
        [5, -70.2, -230],
    ]
    assert data.loc[0, ["C2H6_gas", "CH4"]].tolist() == pytest.approx([1.5, 28.63], abs=0.01)
