"""Reading sites and forecasts."""

import re

import numpy as np
import pytest
from nitratesite.forecasts import Forecast, read_forecast, read_truth, write_forecast
from nitratesite.site import read_site
from nitratesite.tables import MAX_FILE_BYTES, InputError, year

from nlverifier.user_sites import MAX_SITES, read_user_sites
from solvable.kit.data import DataError

SAVED_AS = {
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "european": lambda text: text.replace(",", ";").replace(".", ","),
    "tabs": lambda text: text.replace(",", "\t"),
    "title and gaps": lambda text: "Exported records\n\n" + text.replace("\n", "\n,,\n"),
    "capitals": lambda text: text.upper(),
    "quoted": lambda text: re.sub(r"[^,\n]+", r'"\g<0>"', text),
    "more columns": lambda text: text.replace("\n", ",remark\n"),
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_site_as_people_save_it_reads_the_same(folder, way):
    clean = read_site(folder)
    for path in clean.files:
        path.write_text(SAVED_AS[way](path.read_text()), encoding="utf-8", newline="")
    assert repr(read_site(folder)).lower() == repr(clean).lower()


@pytest.mark.parametrize(
    "date",
    ["2003-04-05", "05/04/2003", "5.4.2003", "April 5, 2003", "20030405", "2003-04-05T20:15"],
)
def test_any_date_gives_its_year(date):
    assert year(date) == 2003


@pytest.mark.parametrize(
    ("file", "pattern", "new", "message"),
    [
        ("samples", r"W1,\d+-", "W1,", "line 2, date: .* four digits"),
        ("samples", "W1", "W99", "line 2: no such well"),
        ("samples", "W1", "=cmd()", "line 2, well: .* no name"),
        ("samples", r"W1,\d+", "W1,2031", "line 2: the year must be from 1946 to 2025"),
        ("samples", r"nitrate,.*", "nitrate,nan", "value: 'nan' is no number"),
        ("samples", r"nitrate,.*", "nitrate,1,5", "more cells than the header"),
        ("samples", "W1", '"W1', "quotation marks"),
        ("samples", "analyte", "kind", "header must have each of these once: analyte$"),
        ("weather", r"1950,.*\n", "", "line 6: give every year once"),
        ("fields", "F2,", "F1,", "line 3 repeats the field of line 2"),
        ("fields", r"F2,.*\n", "", "covers 96% of the site"),
        ("fields", r"(F2,\w),\d+", r"\1,1", "line 2: this field overlaps"),
        ("farming", r"A,(\d+),\w+", r"A,\1,rice", "line 2, crop: .* cereal, maize"),
        ("wells", r"W1,.*", "W1,900,900,20,2,8,0", "line 2: the screen must reach"),
        ("yards", r"Y1,\d+", "Y1,99999", "line 2: the yard must lie within"),
        ("yards", r"Y1,.*", "Y1,500,500,9000,1990,1980", "line 2: last_year is before"),
        ("yards", "Y2,", "Y1,", "line 3 repeats the yard of line 2"),
        ("programs", "usual,A", "usual,Z", "line 2: no field has this zone"),
        ("cores", r"(F\d+,\d+),[\d.]+", r"\1,900", "line 2: this is below"),
        ("site", ",2026", ",2100", "first_forecast_year must lie within"),
    ],
)
def test_a_fault_is_refused_with_its_file_and_place(folder, file, pattern, new, message):
    path = folder / f"{file}.csv"
    path.write_text(re.sub(pattern, new, path.read_text(), count=1))
    with pytest.raises(InputError, match=f"{file}.csv: .*{message}"):
        read_site(folder)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"well\n\xe9", "line 2 is not UTF-8"),
        (b" " * (MAX_FILE_BYTES + 1), "is over 8 MB"),
        (b"well;date;analyte;value\nW1;2000;nitrate;1,5\nW1;2000;sf6;1.200", "line 3.*unclear"),
        (b"well;date;analyte;value\nW1;2000;nitrate;15\nW1;2000;sf6;1.200", "line 3.*unclear"),
    ],
    ids=["encoding", "size", "thousands", "thousands among whole numbers"],
)
def test_a_file_that_cannot_be_read_is_refused(folder, content, message):
    (folder / "samples.csv").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_site(folder)


def test_a_forecast_reads_back_and_must_be_whole(folder):
    site, path = read_site(folder), folder / "forecast.csv"
    truth = read_truth(folder / "truth.csv", site)
    write_forecast(path, site, Forecast(truth, truth + 1, truth + 2))
    assert np.array(read_forecast(path, site)) == pytest.approx(
        np.array([truth, truth + 1, truth + 2])
    )
    path.write_text(re.sub(r"step-cut,W3,2040.*\n", "", path.read_text()))
    with pytest.raises(InputError, match="add the row of step-cut, W3 and 2040"):
        read_forecast(path, site)
    write_forecast(path, site, Forecast(truth + 1, truth, truth))
    with pytest.raises(InputError, match="line 2: low, median and high must rise"):
        read_forecast(path, site)


def test_data_is_a_site_or_a_folder_of_them(folder, monkeypatch):
    assert [case.name for case in read_user_sites(folder)] == ["your-site"]
    assert len(read_user_sites(folder.parent)) == 1
    monkeypatch.setenv("SOLVABLE_DATA_LABEL", "mine/")
    (folder / "truth.csv").unlink()
    with pytest.raises(DataError, match=r"^mine/site/truth\.csv: "):
        read_user_sites(folder.parent)
    for number in range(MAX_SITES):
        (folder.parent / str(number)).mkdir()
    with pytest.raises(DataError, match="has 21 sites"):
        read_user_sites(folder.parent)
