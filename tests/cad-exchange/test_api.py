"""The reference, as a CadQuery user meets it."""

import warnings

import pytest
from OCP.gp import gp_Ax2, gp_Dir, gp_Pnt, gp_Trsf
from OCP.Interface import Interface_Static
from OCP.Quantity import Quantity_Color
from pytest import approx

from cadharness import judge, shapes
from cadharness.tree import parse


def annotations(node):
    return {
        (note.name, shape.ShapeType(), *(round(x, 6) + 0 for x in shape.Center().toTuple()))
        for shape, note in node.subshapes.items()
    }


def test_repeated_names_are_kept_and_get_keys_of_their_own(cq, trip, box, pair):
    pair.add(box, name="third")
    for child, name in zip(pair.children, ["bolt", "bolt", "bolt_2"], strict=True):
        child.name = name
    loaded = trip(pair)
    assert [child.name for child in loaded.children] == ["bolt", "bolt", "bolt_2"]
    assert [loaded.objects[key] for key in ("bolt", "bolt_3", "bolt_2")] == loaded.children
    assert len(cq.Assembly().add(loaded).objects) == 5


def test_an_imported_assembly_can_be_constrained(cq, trip, pair):
    top = cq.Assembly(name="top").add(pair, name="a").add(pair, name="b", loc=cq.Location(0, 9, 0))
    top.children[1].name = "a"
    loaded = trip(top)
    loaded.constrain("a/left@faces@>Z", "a_2/left@faces@<Z", "Point").solve()
    solids = loaded.toCompound().Solids()
    gap = solids[0].faces(">Z").Center() - solids[2].faces("<Z").Center()
    assert gap.Length == approx(0, abs=1e-5)


def test_edits_after_an_import_are_exported(cq, trip, pair):
    loaded = trip(pair)
    loaded.children[0].color, loaded.children[1].color = None, cq.Color("green")
    again = trip(loaded)
    assert again.children[0].color is None
    assert again.children[1].color.toTuple() == approx(cq.Color("green").toTuple())


def test_workplanes_and_subclasses(cq, tmp_path):
    class Machine(cq.Assembly):
        pass

    boxes = cq.Workplane().pushPoints([(0, 0), (5, 0)]).box(1, 1, 1, combine=False)
    cq.Assembly().add(boxes, name="boxes").export(tmp_path / "a b ü.STP")
    loaded = Machine.load(tmp_path / "a b ü.STP")
    assert isinstance(loaded.children[0], Machine)
    assert [solid.Center().x for solid in loaded.children[0].obj.Solids()] == approx([0, 5])


def test_a_subshape_is_found_below_and_copies_do_not_share_later_notes(cq, box, pair):
    copy = cq.Assembly().add(pair).children[0]
    pair.addSubshape(box.Faces()[0], name="seat").addSubshape(box.Faces()[0], layer="ground")
    notes = [child.subshapes[box.Faces()[0]] for child in pair.children]
    assert [(note.name, note.layers) for note in notes] == [("seat", ("ground",))] * 2
    assert not copy.children[0].subshapes
    with pytest.raises(ValueError, match="no part of 'pair'"):
        pair.addSubshape(box.copy().Faces()[0], name="elsewhere")


@pytest.mark.parametrize("kind", ["prism", "sheet", "located", "hollow"])
def test_every_subshape_keeps_its_name_even_where_one_repeats_another(cq, trip, kind):
    one = cq.Shape.cast(shapes.build({"kind": kind, "size": [2, 3, 4]}))
    both = cq.Compound.makeCompound([one, one.moved(cq.Location((9, 1, 2), (1, 1, 0), 30))])
    assembly = cq.Assembly(both, name="both")
    for index, shape in enumerate(both.Solids() + both.Faces() + both.Edges() + both.Vertices()):
        assembly.addSubshape(shape, f"n{index}")
    assert annotations(trip(assembly)) == annotations(assembly)


def test_the_edges_of_a_wireframe_keep_their_names(cq, trip):
    wire = cq.Wire.makePolygon([(0, 0, 0), (1, 0, 0), (1, 1, 0), (4, 1, 2)])
    frame = cq.Compound.makeCompound([wire, cq.Edge.makeCircle(3)])
    assembly = cq.Assembly(frame, name="frame", color=cq.Color(0.1, 0.2, 0.3, 0.5))
    for index, edge in enumerate(frame.Edges()):
        assembly.addSubshape(edge, f"n{index}")
    loaded = trip(assembly)
    assert annotations(loaded) == annotations(assembly)
    assert loaded.color.toTuple() == approx((0.1, 0.2, 0.3, 0.5), abs=1e-5)


def test_step_has_no_vertex_in_a_wireframe_to_name(cq, tmp_path):
    edge = cq.Edge.makeLine((0, 0, 0), (1, 0, 0))
    assembly = cq.Assembly(edge).addSubshape(edge.Vertices()[0], "end")
    with pytest.warns(UserWarning, match="no entity for an annotated vertex"):
        assembly.export(tmp_path / "a.step")
    text = (tmp_path / "a.step").read_text()
    assert "GEOMETRIC_CURVE_SET" in text and "VERTEX" not in text


def test_a_layer_on_the_whole_shape(cq, trip, box):
    loaded = trip(cq.Assembly(box, name="a").addSubshape(box, name="body", layer="steel"))
    assert [(note.name, note.layers) for note in loaded.subshapes.values()] == [
        ("body", ("steel",))
    ]


def test_edge_colours_and_hidden_faces(cq, trip, box):
    from cadquery.occ_impl.exchange import Subshape

    assembly = cq.Assembly(box, name="a")
    assembly.subshapes = {box.Faces()[1]: Subshape(curveColor=cq.Color(0.3, 0.2, 0.1), hidden=True)}
    (note,) = trip(assembly).subshapes.values()
    assert (note.color, note.hidden) == (None, True)
    assert note.curveColor.toTuple() == approx((0.3, 0.2, 0.1, 1), abs=1e-5)


@pytest.mark.parametrize("unit", ["CM", "M", "KM", "INCH", "FT", "MI", "UM", "NM"])
def test_a_file_in_any_unit_has_the_same_size(trip, pair, unit):
    loaded = trip(pair, outputUnit=unit)
    assert loaded.toCompound().Volume() == approx(12, rel=1e-9)
    assert loaded.children[1].loc.toTuple()[0] == approx((5, 0, 0))


def test_a_model_in_inches(cq, trip, pair, tmp_path, extension):
    assert trip(pair, unit="INCH").children[1].loc.toTuple()[0] == approx((127, 0, 0))
    loaded = cq.Assembly.load(tmp_path / f"model.{extension}", unit="INCH")
    assert loaded.toCompound().Volume() == approx(12)
    with pytest.raises(ValueError, match="use one of MM"):
        trip(pair, unit="inches")


def test_step_has_a_mirror_image_where_it_cannot_have_a_mirror(cq, pair, tmp_path):
    mirror = gp_Trsf()
    mirror.SetMirror(gp_Ax2(gp_Pnt(), gp_Dir(1, 0, 0)))
    with pytest.warns(UserWarning, match="mirrored or scaled placement of 'pair'"):
        cq.Assembly().add(pair, loc=cq.Location(mirror)).export(tmp_path / "a.step")
    solids = cq.Assembly.load(tmp_path / "a.step").toCompound().Solids()
    assert [(*solid.Center().toTuple(), solid.Volume()) for solid in solids] == [
        approx((-0.5, 1, 1.5, 6)),
        approx((-5.5, 1, 1.5, 6)),
    ]


def test_a_colour_that_all_instances_show_is_on_the_solid_for_other_programs(cq, box, tmp_path):
    assembly = cq.Assembly(color=cq.Color("red")).add(box).add(box)
    assembly.export(tmp_path / "a.step")
    assert "BY_CONTEXT" not in (tmp_path / "a.step").read_text()
    (root,) = parse(judge.read(str(tmp_path / "a.step"))).roots
    assert [child.color for child in root.children] == [approx((1, 0, 0, 1))] * 2


def test_fused_mode_gives_one_part_with_coloured_faces(cq, pair, tmp_path):
    pair.export(tmp_path / "a.step", mode="fused", outputUnit="INCH")
    loaded = cq.Assembly.load(tmp_path / "a.step")
    assert (loaded.children, loaded.obj.Volume()) == ([], approx(12))
    assert len({note.color for note in loaded.subshapes.values()}) == 2


def test_nothing_is_printed_and_no_setting_is_left_changed(trip, pair, capfd):
    Quantity_Color.SetEpsilon_s(0.5)
    Interface_Static.SetIVal_s("write.step.assembly", 1)
    trip(pair)
    settings = Quantity_Color.Epsilon_s(), Interface_Static.IVal_s("write.step.assembly")
    Quantity_Color.SetEpsilon_s(0.0)
    assert (settings, *capfd.readouterr()) == ((0.5, 1), "", "")


def test_a_wide_level_is_read_whole(cq, box, tmp_path):
    wide = cq.Assembly(name="wide")
    for index in range(400):
        wide.add(
            box, name=f"n{index}", loc=cq.Location(index, 0, 0), color=cq.Color(index % 2, 0, 0)
        )
    wide.export(tmp_path / "a.step")
    children = cq.Assembly.load(tmp_path / "a.step").children
    seen = [(c.name, c.loc.toTuple()[0][0], round(c.color.toTuple()[0])) for c in children]
    assert seen == [(f"n{index}", index, index % 2) for index in range(400)]


def test_save_keeps_what_the_old_layout_cannot_hold(cq, pair, box, tmp_path):
    pair.addSubshape(box.Faces()[0], name="seat")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", FutureWarning)  # `save` is deprecated.
        pair.save(first := str(tmp_path / "a.step"))
        cq.Assembly.load(first).save(second := str(tmp_path / "b.step"))
    left = cq.Assembly.load(second).children[0]
    assert [note.name for note in left.subshapes.values()] == ["seat"]
