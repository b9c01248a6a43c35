import pytest

from leakcore.errors import LeakcoreError
from leakcore.water import charge_balance, read_samples, score, train
from leakcore.water.quality import unit_problem
from tests.water.waters import FRESH, demo, demo_reading, read


def test_a_balance_worked_by_hand():
    # 2 + 1 + 1 meq/L of cations against 1 + 1 + 1 of anions.
    ions = {"Ca": 40.078, "Mg": 12.1525, "Na": 22.99, "Alk": 50.0435, "Cl": 35.453, "SO4": 48.03}
    balance = charge_balance(read(ions, ions | {"Cl": ""}).data)
    assert balance[0] == pytest.approx(100 / 7)
    assert balance.isna().tolist() == [False, True]


def test_an_unbalanced_sample_is_marked_and_still_scored():
    scored = score(read(FRESH, FRESH | {"Ca": 140})).sort_index()
    assert ["out of balance" in note for note in scored["note"]] == [False, True]
    assert scored["likelihood"].notna().all()


@pytest.mark.parametrize(
    ("factors", "named"),
    [
        ({"Ca": 1000}, "calcium in ug/L"),
        ({"Cl": 1000}, "chloride in ug/L"),
        ({"Alk": 1 / 50}, "alkalinity in meq/L"),
        (dict.fromkeys(["Ca", "Mg", "Na", "K"], 1000), "the cations in ug/L"),
        ({"SC": 0.001}, "Specific conductance is typically"),
        (
            dict.fromkeys(["Ca", "Mg", "Na", "K", "Alk", "Cl", "SO4"], 1000),
            "Specific conductance is typically",
        ),
    ],
)
def test_a_file_in_wrong_units_is_caught_and_the_cause_named(factors, named):
    samples = demo_reading().data
    assert unit_problem(samples) is None
    assert named in unit_problem(samples.assign(**{name: samples[name] * by for name, by in factors.items()}))


@pytest.mark.parametrize("job", [score, train])
def test_neither_job_takes_such_a_file(job):
    table = demo().table.head(200)
    with pytest.raises(LeakcoreError, match="do not balance"):
        job(read_samples(table.rename(columns={"Alk (mg/L as CaCO3)": "Alk (meq/L)"})))


def test_the_refusal_still_names_the_high_methane():
    salted = [{**FRESH, "CH4": 1, "Ca": 700}] * 10
    with pytest.raises(LeakcoreError, match=r'do not balance.*10 mg/L or more in "s10"'):
        score(read(*salted, {**FRESH, "CH4": 35}))
