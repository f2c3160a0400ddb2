import pytest

from loroverifier.families import FAMILIES
from loroverifier.judge import Mismatch
from loroverifier.user_histories import MAX_STEPS, DataError, read_histories


def steps_of(folder, content, name="h.history"):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    [history] = read_histories(folder)
    return history.steps


@pytest.mark.parametrize(
    "text",
    [
        "0 ensure /a Key map\n1 look\n",
        "\ufeff0 ensure /a Key map\r\n1 look\r\n",
        "; a title\n\n0\tENSURE  /a Key Map ; why\r1 Look",
    ],
)
def test_a_file_as_people_save_it_gives_the_clean_steps(tmp_path, text):
    expected = ("0 ensure /a Key map", "1 look", "0 sync", "0 look", "1 look")
    assert steps_of(tmp_path, text, "H.HISTORY") == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("0 look\nx look", "line 2: word 1 is 'x'; write a replica"),
        ("0", "line 1: word 2 is ''; write one of ensure"),
        ("0 ensure /c k map", "word 3 is '/c'; write a path from /a or /b"),
        ("0 ensure /a 5% map", "word 4 is '5%'; write a key"),
        ("0 ensure /a %ff map", "word 4 is '%ff'"),
        ("0 ensure /a k set", "word 5 is 'set'; write one of map"),
        ("0 receive 1234567890", "write a number of up to 9 digits"),
        ("0 look now", "`look` ends after word 2"),
        ("; nothing", "has 0 steps"),
        ("0 look\n" * (MAX_STEPS + 1), "has 2001 steps"),
        ("0 look".encode("utf-16"), "line 1 is not UTF-8"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_file_is_refused_with_its_place_and_the_fix(tmp_path, content, message):
    with pytest.raises(DataError, match=r"h\.history") as refusal:
        steps_of(tmp_path, content)
    assert message in str(refusal.value)


@pytest.mark.parametrize("family", FAMILIES, ids=lambda family: family.name)
def test_a_saved_failure_can_be_given_as_data(tmp_path, family):
    histories = sorted((family.history(1, number) for number in range(20)), key=lambda it: it.name)
    for history in histories:
        Mismatch(history, "= Map()", "! it panicked").save(tmp_path)
    read = {history.name: history.steps for history in read_histories(tmp_path)}
    assert all(read[it.name][: len(it.steps)] == it.steps for it in histories)
