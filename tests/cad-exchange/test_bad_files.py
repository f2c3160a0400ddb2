"""Damage gives an error that names the file and the cause, and never a crash."""

import random
import re

import pytest
from OCP.BinXCAFDrivers import BinXCAFDrivers_DocumentStorageDriver
from OCP.TDocStd import TDocStd_Application, TDocStd_FormatVersion

from cadharness import bare, documents
from cadharness.faults import damaged
from cadharness.large import large_recipe
from cadverifier import author
from cadverifier.bad_files import hollow_recipe, linking_to


def test_a_file_cut_anywhere_is_refused(cq, pair, tmp_path, extension):
    path = tmp_path / f"a.{extension}"
    pair.export(path)
    whole = path.read_bytes().rstrip(b"\n")
    sizes = {*range(0, len(whole), len(whole) // 60), *range(len(whole) - 40, len(whole))}
    # Without just its checksum, an XBF file is still whole.
    for size in sizes - {whole.rfind(b"CadQuery crc32")}:
        path.write_bytes(whole[:size])
        with pytest.raises(ValueError, match=rf"a\.{extension}: "):
            cq.Assembly.load(path)


def test_no_missing_step_entity_crashes_or_passes_unnoticed(cq, pair, tmp_path):
    path = tmp_path / "a.step"
    pair.export(path, write_pcurves=False)
    whole = path.read_text()
    kinds = {found[2]: found for found in re.finditer(r"#(\d+) ?= ?(\(? ?\w+)[^;]*;", whole)}
    referred = [found for found in kinds.values() if re.search(rf"#{found[1]}[,)]", whole)]
    assert len(referred) > 25
    for entity in referred:
        path.write_text(whole.replace(entity[0], ""))
        with pytest.raises((ValueError, UserWarning), match=r"a\.step"):
            cq.Assembly.load(path)


@pytest.mark.parametrize("version", [10, 12])
def test_an_xbf_file_of_another_version(cq, pair, tmp_path, version):
    pair.export(path := tmp_path / "a.xbf")
    document, application = documents.open_native(str(path)), TDocStd_Application()
    document.Open(application)
    document.ChangeStorageFormatVersion(TDocStd_FormatVersion(version))
    BinXCAFDrivers_DocumentStorageDriver().Write(document, documents.extended(str(path)))
    assert cq.Assembly.load(path).toCompound().Volume() == pytest.approx(12)
    path.write_bytes(path.read_bytes()[:-200])
    with pytest.raises(ValueError, match="truncated"):
        cq.Assembly.load(path)


def test_a_line_through_something_that_is_no_point(cq, pair, tmp_path):
    pair.export(path := tmp_path / "a.step")
    path.write_text(re.sub(r"(= LINE\('',)#\d+,(#\d+)", r"\1\2,\2", path.read_text()))
    with pytest.raises(ValueError, match="damaged: Line"):
        cq.Assembly.load(path)


def test_a_changed_digit_in_the_shapes_of_an_xml_file(cq, pair, tmp_path):
    pair.export(path := tmp_path / "a.xml")
    head, tag, shapes = path.read_text().partition("TShapes")
    path.write_text(head + tag + shapes.replace("1", "2", 1))
    with pytest.raises(ValueError, match=r"a\.xml: the text in <shapes> is damaged"):
        cq.Assembly.load(path)


@pytest.mark.nightly
def test_no_damage_in_the_middle_crashes(cq, pair, tmp_path, extension):
    path, draw, refused = tmp_path / f"a.{extension}", random.Random(1), 0
    pair.export(path)
    whole = path.read_bytes()
    for _ in range(100):
        start = draw.randrange(len(whole) - 100)
        path.write_bytes(whole[:start] + whole[start + draw.randint(1, 60) :])
        try:
            cq.Assembly.load(path)
        except (ValueError, UserWarning):
            refused += 1
    assert refused > 20


def chain(levels, width):
    """Each level uses the one below `width` times."""
    text = "ISO-10303-21;HEADER;FILE_SCHEMA(('AUTOMOTIVE_DESIGN'));ENDSEC;DATA;\n"
    for level in range(levels + 1):
        n = 10 * level + 10
        text += f"#{n}=PRODUCT('p','level {level}','',());\n"
        text += f"#{n + 1}=PRODUCT_DEFINITION_FORMATION('','',#{n});\n"
        text += f"#{n + 2}=PRODUCT_DEFINITION('','',#{n + 1},$);\n"
        for use in range(width if level else 0):
            text += (
                f"#{n + 3 + use}=NEXT_ASSEMBLY_USAGE_OCCURRENCE('','','',#{n + 2},#{n - 8},$);\n"
            )
    return text + "ENDSEC;END-ISO-10303-21;"


@pytest.mark.parametrize(
    "levels, width, cause", [(40, 2, "over 2,000,000 nodes"), (3000, 1, "over 200 levels")]
)
def test_a_file_past_the_limits_is_refused_before_the_transfer(cq, tmp_path, levels, width, cause):
    (tmp_path / "a.step").write_text(chain(levels, width))
    with pytest.raises(ValueError, match=cause):
        cq.Assembly.load(tmp_path / "a.step")


def test_the_deepest_assembly_survives(cq, trip, box):
    top = node = cq.Assembly(name="0")
    for _ in range(200):
        node.add(cq.Assembly(name="next" if node.name != "next" else "other"))
        node = node.children[0]
    node.obj, top.loc = box, cq.Location(1, 0, 0)
    assert len(trip(top).objects) == 201


def test_an_assembly_that_holds_itself_leaves_no_file(trip, pair, tmp_path):
    pair.children.append(pair)
    with pytest.raises(ValueError, match="over 200 levels"):
        trip(pair)
    assert not list(tmp_path.iterdir())


def test_a_cycle_in_a_document(cq, pair, tmp_path):
    path = tmp_path / "a.xml"
    cq.Assembly(name="top").add(cq.Assembly(name="middle").add(pair)).export(path)
    text = path.read_text()
    # The part's users become users of the group that holds them.
    used = re.findall(r'treeid="5b896afe[^>]* (children="[^"]*")', text)
    part, group = next(each for each in used if each.count(" ") == 2), used[-1]
    merged = group[:-1] + part.removeprefix('children="')
    path.write_text(text.replace(part, "").replace(group, merged))
    with pytest.raises(ValueError, match="cyclic"):
        cq.Assembly.load(path)


@pytest.mark.parametrize("link", ["Pair.STP", "C:\\\\work\\\\pair.stp", "./pair.stp"])
def test_a_link_written_on_windows_is_resolved(cq, pair, tmp_path, link):
    author.write(hollow_recipe(random.Random(1)), str(top := tmp_path / "top.step"))
    top.write_bytes(linking_to(link, top.read_bytes()))
    with pytest.raises(ValueError, match=r"top\.step: the external reference .* is unresolved"):
        cq.Assembly.load(top)
    pair.export(tmp_path / "pair.stp")
    assert [node.name for node in cq.Assembly.load(top).children[0].children] == ["left", "right"]


def test_paths_that_cannot_be_used(cq, pair, tmp_path, extension):
    with pytest.raises(FileNotFoundError, match="nowhere"):
        pair.export(tmp_path / f"nowhere/a.{extension}")
    (folder := tmp_path / f"folder.{extension}").mkdir()
    for use in (pair.export, cq.Assembly.load):
        with pytest.raises(IsADirectoryError):
            use(folder)


def test_an_export_follows_a_link_and_keeps_the_mode(pair, tmp_path):
    (real := tmp_path / "real.step").touch(0o600)
    (tmp_path / "link.step").symlink_to(real)
    pair.export(tmp_path / "link.step")
    assert real.read_text().startswith("ISO") and real.stat().st_mode & 0o777 == 0o600


def test_a_changed_byte_in_an_exported_xbf_file(cq, pair, tmp_path):
    pair.export(path := tmp_path / "a.xbf")
    content = bytearray(path.read_bytes())
    content[-200] ^= 1
    path.write_bytes(content)
    with pytest.raises(ValueError, match=r"a\.xbf: damaged: its checksum is wrong"):
        cq.Assembly.load(path)


@pytest.mark.parametrize("extension", ["xml", "xbf"])
@pytest.mark.parametrize("count", [15, pytest.param(300, marks=pytest.mark.nightly)])
def test_no_changed_bytes_in_another_programs_file_crash(cq, tmp_path, extension, count):
    bare.write_plain(large_recipe(1, 16, 8), str(path := tmp_path / f"a.{extension}"))
    sound, draw, refused = path.read_bytes(), random.Random(1), 0
    for _ in range(count):
        path.write_bytes(damaged(sound, draw))
        try:
            cq.Assembly.load(path)
        except ValueError as error:
            refused += path.name in str(error)
    assert refused > count / 5
