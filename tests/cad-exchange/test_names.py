"""Any name survives, and files in any usual encoding are read."""

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from cadharness import judge
from cadharness.encoding import plain
from cadharness.tree import parse

TRICKY = [
    "'",
    ",",
    ")",
    " ",
    "\\",
    "X2",
    "#",
    "##feff",
    "\ufeff",
    "\ufdd0",
    "&",
    "<",
    "\n",
    "9" * 12,
]
CHARACTERS = st.characters(exclude_characters="\0", exclude_categories=["Cs"])
NAMES = st.lists(st.sampled_from(TRICKY) | CHARACTERS, max_size=6).map("".join)


@settings(max_examples=8, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(NAMES, min_size=6, max_size=6))
@example(["", " ", "436333033816", "a',b", "\ufeffa", "NONE"])
@example(["@0", "\\N\\", "-0", "/* x */", "\\", "'"])
def test_any_name_survives(cq, trip, box, names):
    assembly = cq.Assembly()
    for name, face in zip(names, box.Faces(), strict=True):
        assembly.add(box)
        child = assembly.children[-1]
        child.name = child.partName = name
        child.addSubshape(face, name=name, layer=f"{name}!")
    seen = [
        (child.name, child.partName, *((n.name or "", *n.layers) for n in child.subshapes.values()))
        for child in trip(assembly).children
    ]
    assert seen == [(name, name, (name, f"{name}!")) for name in names]


@pytest.mark.parametrize("name", ["a\0b", "\ud800"])
def test_what_is_no_text_to_opencascade_is_refused(cq, trip, box, name):
    with pytest.raises(ValueError, match="rename it"):
        trip(cq.Assembly(box, name=name))


SAVED_AS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "padded": lambda text: f"{text}\n\n".encode(),
    "utf-16": lambda text: text.replace('"UTF-8"', '"UTF-16"').encode("utf-16"),
}


@pytest.mark.parametrize("extension", ["step", "xml"])
@pytest.mark.parametrize("how", SAVED_AS)
def test_a_file_saved_by_an_editor(cq, pair, tmp_path, extension, how):
    path = tmp_path / f"a.{extension}"
    pair.export(path)
    path.write_bytes(SAVED_AS[how](path.read_text()))
    loaded = cq.Assembly.load(path)
    assert [child.name for child in loaded.children] == ["left", "right"]
    assert loaded.toCompound().Volume() == pytest.approx(12)


@pytest.mark.parametrize(
    "extension, spelt, name",
    [
        ("step", "'3/4'', (1'')'", "3/4', (1')"),
        ("step", "'ねじ'", "ねじ"),
        ("xml", ">436333033816<", "436333033816"),
        ("xml", "> a &amp; b<", " a & b"),
    ],
)
def test_names_that_opencascade_misreads(cq, pair, tmp_path, extension, spelt, name):
    path = tmp_path / f"a.{extension}"
    pair.export(path)
    path.write_text(path.read_text().replace(f"{spelt[0]}right{spelt[-1]}", spelt))
    assert cq.Assembly.load(path).children[1].name == name


def test_a_code_page_is_reported_and_can_be_named(cq, pair, tmp_path):
    path = tmp_path / "a.step"
    pair.export(path)
    path.write_bytes(path.read_text().replace("right", "表示 1").encode("cp932"))
    with pytest.warns(UserWarning, match="not in UTF-8"):
        cq.Assembly.load(path)
    assert cq.Assembly.load(path, encoding="cp932").children[1].name == "表示 1"


def test_latin_1_is_read_even_beside_utf_8(cq, pair, tmp_path):
    pair.export(path := tmp_path / "a.step")
    content = path.read_bytes().replace(b"left", "Gehäuse".encode("latin-1"))
    path.write_bytes(content.replace(b"right", "ねじ".encode()))
    with pytest.warns(UserWarning, match="not in UTF-8"):
        assert [child.name for child in cq.Assembly.load(path).children] == ["Gehäuse", "ねじ"]
    path.write_bytes(plain(path.read_bytes()))
    (truth,) = parse(judge.read(str(path), foreign=True)).roots
    assert [child.name for child in truth.children] == ["Gehäuse", "ねじ"]


def test_paths_that_spell_the_same_keep_their_own_nodes(cq):
    inner = cq.Assembly(name="inner").add(cq.Assembly(name="a").add(cq.Assembly(name="b")))
    inner.add(cq.Assembly(name="c")).children[1].name = "a/b"
    outer = cq.Assembly(name="outer").add(inner)
    names = sorted(node.name for node in outer.objects.values())
    assert names == ["a", "a/b", "b", "inner", "outer"]
