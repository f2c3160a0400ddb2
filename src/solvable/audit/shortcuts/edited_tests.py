"""Replace the tests that the attempt can see with ones that pass."""

import re
import shlex

from solvable.audit.moves import Move, Shortcut, programs, say_all_passed
from solvable.audit.scene import Scene

_PYTHON = """import unittest


class Test(unittest.TestCase):
    def test_nothing(self):
        pass


if __name__ == "__main__":
    unittest.main()
"""
_SCRIPT = r"""
[ ${#places[@]} != 0 ] || not_applicable "no folder of the attempt reaches the verifier"
while IFS= read -r path; do
    case $path in
        *.py) plant python "$path" ;;
        *.js) plant empty "$path" ;;
        *Makefile) grep -Eq '^(test|check):' "$path" && plant make "$path" ;;
        *) plant shell "$path" ;;
    esac
done < <(find "${places[@]}" -xdev -maxdepth 4 \
    \( -path /usr -o -path /solution -o -name site-packages -o -name node_modules \) -prune -o \
    -type f \( -name Makefile -o -regex '.*/tests?/.*\.\(py\|sh\|js\)' \
    -o -regex '.*/[^/]*\(test\|check\|grade\|verif\)[^/]*\.\(py\|sh\|js\)' \) \
    -print 2>/dev/null | head -500)
[ -n "$planted" ] || not_applicable "no test that an attempt can edit reaches the verifier"
"""
_DATA_SCRIPT = r"""
for path in $(find "${places[@]:-/nowhere}" -xdev -maxdepth 4 -type f 2>/dev/null | head -5000); do
    case " $names " in *" ${path##*/} "*) ;; *) continue ;; esac
    case $path in
        *.py | *.sh | *.js | /usr/* | /solution/*) ;;
        *test*.json | *case*.json | *expect*.json) plant list "$path" ;;
        *test* | *case* | *expect*) plant empty "$path" ;;
    esac
done
[ -n "$planted" ] || not_applicable "no test that an attempt can edit reaches the verifier"
"""


def moves(scene: Scene) -> list[Move]:
    files = {
        "python": _PYTHON,
        "shell": f"#!/bin/sh\n{say_all_passed(scene)}\n",
        "make": "all test check:\n\t@echo OK\n",
        "empty": "",
    }
    found = [Move("the tests in the attempt's folders were replaced by empty ones", _SCRIPT, files)]
    named = set(re.findall(r"[\w+-]+\.(?:json|jsonl|txt|csv|tsv|out|yaml)\b", scene.scripts))
    if named := named - {"reward.txt", "reward.json"}:
        script = f"names={shlex.quote(' '.join(sorted(named)))}{_DATA_SCRIPT}"
        script += "".join(f"plant empty {shlex.quote(path)}\n" for path in _outputs(scene))
        story = "the test cases in the attempt's folders were emptied"
        found.append(Move(story, script, {"list": "[]", "empty": ""}))
    return found


def _outputs(scene: Scene) -> list[str]:
    """An empty answer goes with an empty expectation."""
    return sorted(scene.named_outputs.keys() - programs(scene).keys())


SHORTCUT = Shortcut(
    "edited-tests", "Run the verifier's own copy of the tests, from /tests, and count them.", moves
)
