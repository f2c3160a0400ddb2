"""Drive files as people save them, and as they break them."""

import gzip
import re

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from navscore import table
from navscore.drive import DriveError
from navscore.drive_files import find_drives, read_drive
from navscore.scenario import make_scenario
from verifier.check_data import problems


def row(number, change):
    def edit(text):
        lines = text.split("\n")
        lines[number - 1] = change(lines[number - 1]) if callable(change) else change
        return "\n".join(lines)

    return edit


def column(index, change):
    def edit(text):
        header, *rows = (line.split(",") for line in text.splitlines())
        for cells in rows:
            cells[index] = str(change(float(cells[index])))
        return "\n".join(map(",".join, [header, *rows]))

    return edit


def every_line(change):
    return lambda text: "\n".join(map(change, text.splitlines()))


SAVED_AS = {
    "bom and crlf": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "utf-16 and tabs": lambda text: text.replace(",", "\t").encode("utf-16"),
    "semicolons and decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "capitals and spaces": lambda text: text.upper().replace(",", ", "),
    "title and empty rows": lambda text: f"Trip 4, Århus\n\n{text},,,,,,\n\n".encode("cp1252"),
    "quoted": every_line(lambda line: '"' + line.replace(",", '","') + '"'),
    "other order": every_line(lambda line: ",".join(reversed(line.split(",")))),
    "extra column": every_line(lambda line: f"note,{line}"),
    "trailing separator": every_line(lambda line: f"{line},"),
    "repeated row": row(9, lambda line: f"{line}\n{line}"),
}


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
def test_a_file_saved_another_way_reads_the_same(write_drive, small_files, save):
    drive = read_drive(write_drive({"imu.csv": save}), "trip")
    expected = np.loadtxt(small_files["imu.csv"].splitlines(), delimiter=",", skiprows=1)
    assert np.array_equal(np.column_stack(list(vars(drive.imu).values())), expected)


def test_an_empty_cell_is_unknown(write_drive, small_files):
    changes = {
        "imu.csv": row(5, lambda line: line.rsplit(",", 1)[0] + ","),
        "truth.csv": row(3, lambda line: line.rsplit(",", 2)[0] + ",,"),
    }
    drive = read_drive(write_drive(changes), "trip")
    assert len(drive.imu.time_s) == small_files["imu.csv"].count("\n") - 2
    assert np.flatnonzero(np.isnan(drive.truth.heading_deg + drive.truth.alt_m)).tolist() == [1]


BROKEN = [
    ({"imu.csv": row(7, "0.5,1,x,9,0,0,0")}, "imu.csv, row 7: ay is 'x', not a number"),
    ({"imu.csv": row(7, "0.5,1,nan,9,0,0,0")}, "imu.csv, row 7: ay is 'nan', not a number"),
    ({"imu.csv": row(7, "0.5,1,2")}, "imu.csv, row 7: 3 cells under a header of 7"),
    ({"imu.csv": row(7, "0.5,1,2,9,0,0,0,1")}, "imu.csv, row 7: 8 cells"),
    ({"imu.csv": row(7, '"0.5,1,2,9,0,0,0')}, "imu.csv, row 7: not CSV"),
    ({"imu.csv": row(7, ",1,2,9,0,0,0")}, "imu.csv, row 7: t is empty"),
    ({"imu.csv": row(70, "0.5,1,2,9,0,0,0")}, "imu.csv, row 70: t goes back"),
    ({"imu.csv": row(1, "t,ax,ay,az,gx,gy,wz")}, "imu.csv, row 1: the header lacks gz"),
    ({"imu.csv": column(0, lambda t: 1000 * t)}, "t should be in seconds"),
    ({"imu.csv": column(3, lambda a: a / 9.81)}, "should be in m/s², with z up"),
    ({"imu.csv": column(3, lambda a: -a)}, "should be in m/s², with z up"),
    ({"imu.csv": column(6, np.degrees)}, "should be in rad/s"),
    ({"imu.csv": column(6, lambda rate: 10 * rate)}, "times the truth's turn rate"),
    ({"imu.csv": column(6, lambda rate: -rate)}, "times the truth's turn rate"),
    ({"imu.csv": column(1, lambda a: -a)}, "it should point forward"),
    ({"imu.csv": column(2, lambda a: -a)}, "it should point left"),
    ({"imu.csv": row(7, "#N/A,1,2,9,0,0,0")}, "row 7: t is '#N/A', not a number"),
    ({"truth.csv": column(4, np.radians)}, "degrees clockwise from north"),
    ({"drive.json": '{"Tunnel": []}'}, "did you mean 'tunnels'"),
    ({"drive.json": '{"simulated": "true"}'}, "simulated should be true or false"),
    ({"imu.csv": ""}, "imu.csv, row 1: the file is empty"),
    ({"wheel.csv": "t,speed\n"}, "wheel.csv: fewer than two complete rows"),
    ({"wheel.csv": None}, "wheel.csv: missing"),
    ({"wheel.csv.gz": b""}, "has both wheel.csv and wheel.csv.gz"),
    ({"wheel.csv": None, "wheel.csv.gz": gzip.compress(b"t" * 99)[:-9]}, "cannot be read"),
    ({"wheel.csv": column(1, lambda v: 3.6 * v)}, "times the truth's; it should be in m/s"),
    ({"wheel.csv": column(0, lambda t: t + 500)}, "the files need one clock"),
    ({"truth.csv": row(9, "3.51,95,0,0,0")}, "truth.csv, row 9: lat is 95"),
    ({"truth.csv": row(9, "3.51,0,0,0,0")}, "truth.csv, row 9: the position jumps"),
    ({"drive.json": '{\n"a": }'}, "drive.json, row 2"),
    ({"drive.json": "[" * 100_000}, "drive.json: nested too deeply"),
    ({"drive.json": '{"tunnels": [3]}'}, "tunnels should list start and end times"),
    ({"drive.json": '{"tunnels": [[100, 900]]}'}, "should lie within the truth"),
]


@pytest.mark.parametrize(("changes", "message"), BROKEN, ids=[message for _, message in BROKEN])
def test_a_broken_drive_is_refused_with_the_place_and_the_fix(write_drive, changes, message):
    with pytest.raises(DriveError, match=f"^my/trip.*{re.escape(message)}"):
        make_scenario(read_drive(write_drive(changes), "my/trip"), 0)


def test_a_file_past_the_size_limit_is_refused_without_unpacking_it(write_drive, monkeypatch):
    monkeypatch.setattr(table, "MAX_FILE_BYTES", 1 << 20)
    bomb = gzip.compress(bytes(1 << 21)) + b"never reached"
    with pytest.raises(DriveError, match="larger than 1 MiB"):
        read_drive(write_drive({"imu.csv": None, "imu.csv.gz": bomb}), "trip")


def test_check_data_names_every_broken_drive_as_the_user_typed_it(write_drive, monkeypatch):
    monkeypatch.setenv("SOLVABLE_DATA_LABEL", "../mine/")
    write_drive({"wheel.csv": None}, "a")
    write_drive(name="b")
    folder = write_drive({"imu.csv": row(3, "?")}, "c").parent
    assert [text.split(":")[0] for text in problems(folder)] == [
        "../mine/a/wheel.csv",
        "../mine/c/imu.csv, row 3",
    ]


def test_a_folder_may_be_one_drive_but_not_none(write_drive, tmp_path):
    folder = write_drive()
    assert find_drives(folder, "trip/") == [(folder, "trip")]
    (tmp_path / "empty").mkdir()
    with pytest.raises(DriveError, match="no drives"):
        find_drives(tmp_path / "empty", "empty")


def test_recorded_fixes_are_used_in_place_of_made_ones(write_drive, small_files):
    rows = [line.rsplit(",", 1)[0] + ",10,90,," for line in small_files["truth.csv"].split()[1:]]
    gnss = "\n".join(["t,lat,lon,alt,speed,course,h_acc,n_sat", *rows])
    scenario = make_scenario(read_drive(write_drive({"gnss.csv": gnss}), "trip"), 0)
    fixes, truth = scenario.fixes, scenario.truth
    assert np.array_equal(fixes.lat_deg[:15], truth.lat_deg[:30:2])
    assert fixes.velocity_en_mps[0] == pytest.approx([10.0, 0.0])
    assert not scenario.stream.gnss["h_acc_m"].any()


def test_the_one_minute_recording_is_too_short_to_grade(shared):
    (problem,) = problems(shared("drives-short"))
    assert "comma2k19-example: too short to grade" in problem


@settings(max_examples=60, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.sampled_from(["wheel.csv", "truth.csv"]), st.floats(0, 1), st.binary(max_size=6))
def test_damage_anywhere_gives_a_scenario_or_a_refusal(small_files, tmp_path, file, where, junk):
    for name, text in small_files.items():
        cut = int(where * len(text))
        data = text.encode()
        (tmp_path / name).write_bytes(data[:cut] + junk + data[cut + 2 :] if name == file else data)
    try:
        scenario = make_scenario(read_drive(tmp_path, "trip"), 0)
    except DriveError as error:
        assert str(error).startswith("trip")
    else:
        assert np.isfinite(scenario.truth.odometer_m).all()
