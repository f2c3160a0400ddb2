"""Colours of single occurrences within shared groups."""

import json
import random

import pytest
from pytest import approx

from cadharness import judge
from cadharness.compare import IN_CADQUERY, differences
from cadharness.probe import Probe
from cadharness.tree import parse
from cadverifier.dialects import respelt


@pytest.fixture
def cart(cq, pair):
    axle = cq.Assembly(name="axle").add(pair, name="front").add(pair, name="rear")
    return cq.Assembly(name="cart").add(axle, name="a").add(axle, name="b")


def colors(assembly):
    return {key: node.color and node.color.toTuple() for key, node in assembly.objects.items()}


@pytest.mark.parametrize("color", [(0.1, 0.9, 0.3, 0.5), None])
def test_one_occurrence_keeps_its_colour_and_the_group_is_stored_once(
    cq, trip, cart, color, tmp_path, extension
):
    cart.objects["b/rear/left"].color = color and cq.Color(*color)
    loaded = colors(trip(trip(cart)))
    assert loaded == {key: each and approx(each, abs=1e-5) for key, each in colors(cart).items()}
    identities = {node[6] for node in judge.read(str(tmp_path / f"model.{extension}"))["nodes"]}
    assert len(identities) == len(("cart", "axle", "pair", "box"))


def test_two_roots_of_one_group_can_differ_within(cq, trip, pair, box, tmp_path):
    roots = cq.Assembly(name="").add(pair, name="one").add(pair, name="two")
    roots.name, roots._source = "", cq.occ_impl.exchange.node.SEVERAL_ROOTS
    roots.children[1].children[0].color = cq.Color("green")
    found = [root.children[0].color.toTuple() for root in trip(roots).children]
    assert found == [approx(cq.Color(name).toTuple(), abs=1e-5) for name in ("red", "green")]


@pytest.mark.parametrize("name", ["higher-usage.step", "style-context.step"])
def test_both_spellings_are_read_amid_comments(cq, task, tmp_path, name):
    cases, probe = task / "starter/cases", Probe()
    (tmp_path / name).write_text(respelt((cases / name).read_text(), random.Random(1)))
    probe.load(str(tmp_path / name))
    recipe = json.loads((cases / f"truth/{name}.json").read_text())
    assert any(definition["routes"] for definition in recipe["definitions"])
    assert differences(parse(judge.describe(recipe)), parse(probe.look()), IN_CADQUERY) == []


def test_the_standard_styles_the_last_level_of_a_chain(cq, cart, tmp_path):
    cart.objects["b/rear/left"].color = cq.Color("green")
    cart.export(path := tmp_path / "a.step")
    lines = path.read_text().splitlines()
    first, last = (line.partition("=")[0] for line in lines if "SPECIFIED_HIGHER" in line)
    path.write_text("\n".join(lines).replace(f"SHAPE('','',{first})", f"SHAPE('','',{last})"))
    assert colors(cq.Assembly.load(path))["b/rear/left"] == approx(cq.Color("green").toTuple())
