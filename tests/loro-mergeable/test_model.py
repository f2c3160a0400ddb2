"""The model's answers against ones worked out from the instruction, and the judge against fakes."""

import subprocess
from dataclasses import dataclass

import pytest

from loroverifier import judge
from loroverifier.driver import Driver
from loroverifier.steps import History
from solvable.kit.upstream import Runner


def history(text):
    return History("h", tuple(step.strip() for step in text.split(",")))


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ("1 ensure /a k counter, 1 edit /a/k 1, 0 sync", '"k":Counter(3)'),
        ("1 ensure /a k counter, 1 edit /a/k 1, 0 delete /a k, 0 sync", ""),
        ("0 delete /a k, 0 reload shallow, 0 ensure /a k counter", '"k":Counter(1)'),
        ("0 ensure /a k list", '"k":List()'),
        ("0 ensure /a k list, 0 ensure /a k counter", '"k":Counter(1)'),
        ("0 set /a k 5, 0 ensure /a k counter", '"k":5'),
        ("0 set /a k null, 0 ensure /a k counter", '"k":Counter(1)'),
        ("1 pull 0, 1 edit /a/k 1, 0 track, 0 delete /a k, 0 undo", '"k":Counter(3)'),
        ("0 delete /a k, 0 relay snapshot shallow, 0 ensure /a k counter", '"k":Counter(1)'),
    ],
)
def test_the_model_follows_the_instruction(model, steps, expected):
    [truth] = judge.truths(
        model, [history(f"0 ensure /a k counter, 0 edit /a/k 0, {steps}, 0 look")]
    )
    assert truth.fault is None
    assert truth.transcript[-1].startswith(f"= Map({expected}) Map()")


@pytest.mark.parametrize(
    ("step", "expected"),
    [("undo", "Counter(1)"), ("revert 0", "Counter(1)"), ("create /a p map", "Counter(0)")],
)
def test_a_map_that_is_made_anew_has_the_hidden_children_of_the_old(model, step, expected):
    hidden = "0 create /a p map, 0 ensure /a/p k counter, 0 edit /a/p/k 0, 0 delete /a/p k, 0 mark"
    steps = f"0 track, {hidden}, 0 delete /a p, 0 commit, 0 {step}, 0 ensure /a/p k counter"
    [truth] = judge.truths(model, [history(steps)])
    assert (truth.fault, truth.transcript[-1]) == (None, f"= {expected}")


def test_the_model_exports_a_version_between_two_ops_that_show_one_child(model):
    shown = "0 ensure /a k counter, 0 edit /a/k 0, 0 mark"
    steps = f"{shown}, 0 delete /a k, 0 ensure /a k counter, 0 export 0 shallow"
    [truth] = judge.truths(model, [history(steps)])
    assert truth.fault is None
    assert truth.transcript[-1].startswith('= Map("k":Counter(1))')


def test_a_history_is_cut_where_the_model_does_not_apply(model):
    steps = history("0 track, 0 create /a p map, 0 ensure /a/p k text, 1 look, 0 undo, 0 look")
    [truth] = judge.truths(model, [steps])
    assert truth.history.steps == steps.steps[:4]
    assert "needs one replica" in truth.fault


@pytest.mark.parametrize(("mode", "is_cut"), [("snapshot-at", True), ("snapshot", False)])
def test_a_history_is_cut_where_unpatched_loro_loses_part_of_a_hidden_child(model, mode, is_cut):
    # Its `snapshot-at` leaves out the deleted map, which a revert then brings back empty.
    filled = "0 ensure /a k map, 0 create /a/k p map, 0 set /a/k/p x 1, 0 delete /a k, 0 mark"
    emptied = "0 ensure /a k map, 0 delete /a/k p, 0 delete /a k"
    steps = history(f"{filled}, {emptied}, 0 reload {mode}, 0 revert 0, 0 reveal")
    [truth] = judge.truths(model, [steps])
    assert ("revert_to gave" in (truth.fault or "")) == is_cut
    assert ('"x":1' in truth.transcript[-1]) != is_cut


def test_the_truth_of_a_history_that_is_cut_owes_nothing_to_the_steps_it_lost(model):
    # Whole, it has two replicas, and so no tags. Cut, it has one.
    steps = "0 track, 0 create /a p map, 0 ensure /a/p k text, 0 look, 0 undo, 1 look"
    [truth] = judge.truths(model, [history(steps)])
    assert len(truth.history.steps) == 5
    assert "needs one replica" in truth.fault
    assert not judge.mismatches(model, [truth])


def test_a_tree_node_that_is_made_through_an_old_handle_is_tagged(model):
    held = "0 ensure /a t tree, 0 ensure /a k map, 0 hide /a/k"
    steps = f"0 track, {held}, 0 touch 0, 0 touch 1, 0 touch 2, 0 look"
    [truth] = judge.truths(model, [history(steps)])
    assert 'Tree([Map("\ufffd":' in truth.transcript[-1]


@pytest.mark.parametrize(("start", "expected"), [("track", "= skipped"), ("commit", "= ")])
def test_no_container_is_moved_in_a_history_that_goes_back(model, start, expected):
    filled = "0 ensure /a k movable-list, 0 edit /a/k 0, 0 edit /a/k 5"
    [truth] = judge.truths(model, [history(f"0 {start}, {filled}, 0 edit /a/k 9")])
    assert (truth.fault, truth.transcript[-1]) == (None, expected)


@dataclass(frozen=True)
class Forgetful(Driver):
    """Ignores deletions."""

    def run(self, *arguments, stdin=""):
        return super().run(*arguments, stdin=stdin.replace("delete /a k", "commit"))


def test_a_mismatch_shrinks_to_the_steps_that_matter(model):
    noise = "1 ensure /b x text, 1 edit /b/x 1, 1 commit, 0 pull 1"
    steps = history(f"{noise}, 0 ensure /a k list, {noise}, 0 delete /a k, {noise}, 0 look")
    forgetful = Forgetful(model.runner, model.program)
    [mismatch] = judge.mismatches(forgetful, judge.truths(model, [steps]))
    shrunk = judge.shrink(model, forgetful, mismatch)
    assert shrunk.history.steps == ("0 ensure /a k list", "0 delete /a k", "0 look")


@pytest.mark.parametrize("script", ["exit 0", "kill -SEGV $$", "sleep 9", "yes end | head -99"])
def test_a_program_that_does_not_answer_is_a_mismatch(model, tmp_path, script):
    program = tmp_path / "program"
    program.write_text(f"#!/bin/sh\n{script}\n")
    program.chmod(0o755)
    truths = judge.truths(model, [history("0 look"), history("1 look")])
    assert judge.mismatches(Driver(Runner(command_limit_s=1), program), truths)


def test_our_rust_is_formatted(task):
    files = [*task.glob("tests/driver/*.rs"), *task.glob("solution/crates/**/*.rs")]
    assert files
    subprocess.run(["rustfmt", "--edition=2021", "--check", *files], check=True)
