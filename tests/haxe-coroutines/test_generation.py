import random
import re

import pytest

from hxverifier import library
from hxverifier.generate.families import FAMILIES, make_family, share_out
from hxverifier.generate.narrator import EndlessStoryError, narrate
from hxverifier.generate.oracle import find_outputs
from hxverifier.generate.stories import Step, Story
from hxverifier.generate.writer import FORMS, Draft, write_program

TOPICS = dict.fromkeys(("basic", "flow", "value", "exception", "capture", "site"), 1)


def told(*steps):
    return narrate(Story((0, 1), steps)).text.splitlines()


def test_the_programs_are_shared_out_evenly():
    assert list(share_out(207).values()) == [30, 30, 30, 30, 29, 29, 29]
    assert tuple(share_out(207)) == FAMILIES


def test_programs_depend_on_the_seed_alone():
    first, again, other = (make_family("failures", 3, seed, 1).programs for seed in (1, 1, 2))
    assert first == again != other
    first, again, other = (write_program("A", TOPICS, random.Random(s)) for s in (1, 1, 2))
    assert first == again != other


def test_every_construct_with_holes_gets_a_suspension():
    draw = random.Random(0)
    drafts = [write_program("A", TOPICS, draw) for _ in range(200)]
    reached = {site.construct for draft in drafts for site in draft.sites.values()}
    forms = [form for section in FORMS.values() for form in section]
    with_holes = {f.construct for f in forms if re.search(r"\[\[(int|bool|block)", f.template)}
    assert with_holes - reached <= {"closure"}  # An ordinary closure's body cannot suspend.


def test_the_oracle_has_no_answer_where_the_targets_disagree():
    def draft(name, value):
        body = f"Rig.race(@:coroutine (seed:Int) -> Rig.pause(4, {value}));"
        return Draft(name, f"function main() {body}", {})

    drafts = [draft("A", "seed"), draft("B", "#if js 1 #else 2 #end")]
    assert find_outputs(drafts, 2) == ["pause 4\nresult 1\npause 4\nresult 2\n", None]


def test_the_oracle_has_no_answer_where_haxe_moves_an_increment():
    source = """function main() Rig.race(function(x:Int):Int {
        return try Rig.fault(1, x) + (x++ + try Rig.pause(2, 0) catch (_) 0) catch (_) x;
    });"""
    assert find_outputs([Draft("A", source, {})], 2) == [None]


def test_the_model_interleaves_tasks_by_time():
    slow = Step("async", 1, body=(Step("delay", 2, amount=9),))
    fast = Step("async", 3, body=(Step("delay", 4, amount=5),))
    expected = ["5 woke 4", "9 woke 2", "9 awaited 1", "result 0"]
    assert told(slow, fast, Step("await", 5, target=1)) == expected


def test_the_model_cancels_the_parent_of_a_failing_task():
    failing = Step("async", 1, body=(Step("throw", 2),))
    waiting = Step("try", 3, body=(Step("delay", 4, amount=9),), handler="swallow")
    assert told(failing, waiting) == ["0 caught cancelled", "error mishap 2"]


def test_the_model_finds_a_deadlock():
    assert told(Step("send", 1, target=1), Step("send", 2, target=1))[-1] == "error deadlock"


def test_no_library_test_is_lost_and_none_shows_its_answer(task):
    tests = library.read_tests()
    texts = [path.read_text() for path in (task / "tests/library").glob("*.hx")]
    assert len({test.name for test in tests}) == sum(t.count("// expect:") for t in texts) > 150
    assert not any("expect:" in source for test in tests for source in test.modules.values())
    assert not any("// error" in rejection.source for rejection in library.read_rejections())


def test_rejecting_every_program_does_not_pass(fake_compiler):
    rejection = library.read_rejections()[0]
    runner = fake_compiler(f"echo 'Main.hx:{rejection.line}: no' >&2; exit 1")
    (problem,) = library.find_wrongly_accepted(runner, [rejection], 1)
    assert "without the wrong line" in problem


def test_the_model_gives_up_on_a_story_without_an_end():
    feed = Step("send", 1, target=1)
    with pytest.raises(EndlessStoryError):
        told(feed, Step("forEach", 2, target=1, body=(feed,)))
