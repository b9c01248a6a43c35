import numpy as np

from leakcore.water.reading.fields import SAMPLE_FIELDS, categorical, combine, per_row


def test_an_analytes_field_offers_the_units_that_it_is_reported_in():
    units = {field.name: field.units for field in SAMPLE_FIELDS}
    assert units["CH4"] == ["mg/L", "ug/L"]
    assert units["Ca"] == ["mg/L", "ug/L", "meq/L"]
    assert units["site_id"] == []


def test_each_distinct_combination_is_interpreted_once():
    names = categorical(["Ca", "Na", "Ca"], np.array([0, 1, 2, 1]))
    units = categorical(["mg/L", "ug/L"], np.array([0, 0, 0, 1]))
    calls = []
    titles = combine(lambda *parts: calls.append(parts) or " ".join(parts), names, units)
    assert list(titles) == ["Ca mg/L", "Na mg/L", "Ca mg/L", "Na ug/L"]
    assert len(calls) == 3
    assert per_row(titles, lambda title: title.startswith("Ca")).tolist() == [True, False, True, False]
