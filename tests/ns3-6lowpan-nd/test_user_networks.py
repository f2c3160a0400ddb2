import tomllib
from random import Random

import pytest

from ndverifier.networks.drawing import SHAPES, draw_network
from ndverifier.user_networks import parse_network, read_networks
from solvable.kit.data import DataError


@pytest.fixture
def orchard(task):
    return (task / "examples/orchard.toml").read_text()


@pytest.mark.parametrize("shape", SHAPES)
def test_a_saved_failure_can_be_given_as_data(shape):
    for seed in range(50):
        network = draw_network(Random(seed), shape)
        assert parse_network(tomllib.loads(network.as_toml())) == network


def test_a_bom_crlf_and_capitals_change_nothing(task, orchard, tmp_path):
    text = orchard.replace('"host"', '"Host"').replace("fd00", "FD00").replace("\n", "\r\n")
    (tmp_path / "orchard.TOML").write_bytes(text.encode("utf-8-sig"))
    assert read_networks(tmp_path) == read_networks(task / "examples")


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("loss = 0.1", "loss = 0,1", "not valid TOML.*line 3"),
        ("loss = 0.1", "loss = nan", "loss must be a number from 0 to 0.9"),
        ("loss = 0.1", "los = 0.1", "unknown key 'los'"),
        ("loss = 0.1", "loss = " + "[" * 5000, "not valid TOML"),
        ("loss = 0.1", "mesh_under = true", "none of role router"),
        ('prefix = "fd00:1::/64"', "", "prefix: .*write it like"),
        ('prefix = "fd00:1::/64"', 'prefix = "2001:db8::/64"', "a /64 outside"),
        ("[2, 3], ", "", r"nodes \[3\] end up with no path"),
        ("[2, 3]", "[2, 4]", "must name nodes by their id"),
        ("[2, 3]", "[2, 2]", "two different nodes"),
        ("[2, 3]", "7", "must name nodes by their id"),
        ("id = 3", "id = 2", "node 3: id must be a number of its own"),
        ('"border-router"', '"router"', "0 nodes of role"),
        ("RovrLength = 32", "RovrLength = 12", "node 6: RovrLength must be from 8 to 32"),
        ("node = 11\nsleep", "node = 2\nsleep", "event 4: sleep needs a node of role host"),
        ("node = 2\nreboot", "node = 11\nreboot", "still down or asleep at 800"),
        ("fd00:1::beef", "fd00:2::beef", "must be in fd00:1::/64"),
        ("fd00:1::beef", "fd00:1::ff:fe00:2", "not one that a node forms"),
        ("move = [1]", "move = [10]", "no path"),
        ("id = 2\n", "id = 2\nMaxBindings = 1\n", r"nodes \[3, 11\] .* routers with room"),
        ("id = 1\n", "id = 1\nMaxBindings = 1\n", "not the border router, may have"),
        ("move = [1]", "", "event 5: give one of"),
    ],
    ids=lambda text: text[:20],
)
def test_a_fault_is_named_with_its_file(orchard, tmp_path, old, new, complaint):
    assert old in orchard
    (tmp_path / "mine.toml").write_text(orchard.replace(old, new))
    with pytest.raises(DataError, match=f"mine.toml: .*{complaint}"):
        read_networks(tmp_path)


def test_a_folder_without_networks_is_refused(tmp_path):
    with pytest.raises(DataError, match=r"0 \.toml files"):
        read_networks(tmp_path)
