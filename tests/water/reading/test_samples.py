import pytest

from leakcore.errors import LeakcoreError
from leakcore.tables.reading import ReadOptions, Upload
from leakcore.water.reading import read_samples

SAMPLES = [
    "Sample,Site,Lat,Lon,Methane",
    "A,usgs-1,,,1",
    "B,0412,,,2",
    "C,USGS-1,41,-77,3",
    "D,W9,,,4",
    "E,,,,5",
]


def read(samples, stations, mapping=None):
    first, second = (
        Upload(name, "\n".join(lines).encode())
        for name, lines in (("results.csv", samples), ("sites.csv", stations))
    )
    return read_samples(first, ReadOptions(mapping or {}), stations=second)


def test_sites_give_their_places_and_their_other_columns():
    reading = read(
        SAMPLES,
        [
            "MonitoringLocationIdentifier,LatitudeMeasure,LongitudeMeasure,AquiferName",
            *("USGS-1,40.5,-76.5,Catskill", "412,40.1,-76.1,", "412,39,-76,", "W7,north,-76,"),
        ],
    )
    assert reading.data["latitude"].fillna(0).tolist() == [40.5, 40.1, 41, 0, 0]
    assert reading.data["longitude"].fillna(0).tolist() == [-76.5, -76.1, -77, 0, 0]
    assert reading.own["AquiferName"].fillna("").tolist() == ["Catskill", "", "Catskill", "", ""]
    summary = "\n".join(reading.summary())
    assert "2 samples located by sites.csv" in summary and 'Not in sites.csv: "W9"' in summary
    assert "another place" in summary and "sites.csv: LatitudeMeasure" in summary


def test_an_nwis_site_file():
    stations = [
        "# USGS",
        "site_no\tlat_va\tdec_lat_va\tlong_va\tdec_long_va",
        "15s\t16s\t16s\t16s\t16s",
        "0412\t400600\t40.1\t0760600\t-76.1",
    ]
    assert read(SAMPLES, stations).data.loc[1, ["latitude", "longitude"]].tolist() == [40.1, -76.1]


def test_a_station_column_can_be_mapped():
    stations = ["Borehole,Lat,Lon", "W9,40.5,-76.5"]
    with pytest.raises(LeakcoreError, match="each site's ID"):
        read(SAMPLES, stations)
    assert read(SAMPLES, stations, {"@stations Borehole": "site_id"}).data["latitude"][3] == 40.5


def test_samples_without_sites_cannot_be_joined():
    with pytest.raises(LeakcoreError, match="names no sites"):
        read(["Sample,Methane", "A,1"], ["Site,Lat,Lon", "A,40.5,-76.5"])
