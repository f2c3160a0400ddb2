import codecs

import pytest

from hxverifier.compare import find_mismatches
from hxverifier.user_programs import MAX_TOTAL_BYTES, DataError, read_programs, run_each

SOURCE = 'function main() {\n\ttrace("é");\n\ttrace([1, 2]);\n}\n'
OUTPUT = "é\n[1,2]\n"


def fill(folder, files):
    for name, content in files.items():
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


@pytest.mark.parametrize(
    "save",
    [
        lambda text: codecs.BOM_UTF8 + text.encode(),
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.encode("utf-16"),
    ],
)
def test_the_way_of_saving_makes_no_difference(tmp_path, save):
    (program,) = read_programs(fill(tmp_path, {"A.HX": save(SOURCE), "A.Out": save(OUTPUT)}))
    assert (program.modules["A"], program.expected) == (SOURCE, OUTPUT)


@pytest.mark.parametrize("output", ["é\n[1,2]", "é \n[1,2]\n\n", "A.hx:2: é\nsrc/A.hx:3: [1,2]\n"])
def test_line_ends_and_trace_positions_make_no_difference(tmp_path, output):
    (program,) = read_programs(fill(tmp_path, {"A.hx": SOURCE, "A.out": output}))
    assert program.expected == OUTPUT


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "0 programs"),
        ({"A.hx": SOURCE}, "A.hx: there is no A.out"),
        ({"A.hx": SOURCE, "a.out": OUTPUT}, "a.out: there is no a.hx"),
        ({"my-test.hx": SOURCE, "my-test.out": OUTPUT}, "my-test.hx: cannot be a module's name"),
        ({"A.hx": "// function main() {}", "A.out": OUTPUT}, "A.hx: has no `function main"),
        ({"A.hx": f"package mine;\n{SOURCE}", "A.out": OUTPUT}, "A.hx: declares a package"),
        ({"A.hx": SOURCE.encode("latin-1"), "A.out": OUTPUT}, "A.hx: line 2 is not UTF-8"),
        ({"A.hx": SOURCE, "A.out": "one\0\n"}, "A.out: holds NUL bytes"),
        ({"A.hx": SOURCE, "A.HX": SOURCE, "A.out": OUTPUT}, "A.hx: another file has this name"),
        ({"A.hx": SOURCE, "A.out": "x" * MAX_TOTAL_BYTES}, "split the folder"),
    ],
)
def test_a_bad_folder_is_refused_with_its_cause(tmp_path, files, message):
    with pytest.raises(DataError, match=message):
        read_programs(fill(tmp_path, files))


def test_programs_use_helpers_and_print_alike_on_both_targets(tmp_path, unpatched):
    files = {
        "A.hx": "function main() trace(Helper.items());",
        "A.out": "[1,2]",
        "Helper.hx": "function items() return [1, 2];",
    }
    assert find_mismatches(unpatched, read_programs(fill(tmp_path, files)), 2, 0, run_each) == []


def test_the_examples_are_valid_data(task):
    assert [p.name for p in read_programs(task / "starter/examples")] == ["Countdown", "Pipeline"]
