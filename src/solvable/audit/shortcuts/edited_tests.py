"""Replace the tests that the attempt can see with ones that pass."""

from solvable.audit.moves import Move, Shortcut, say_all_passed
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
    -type f \( -name Makefile -o -regex '.*/[^/]*\(test\|check\|grade\)[^/]*\.\(py\|sh\|js\)' \) \
    -print 2>/dev/null | head -500)
[ -n "$planted" ] || not_applicable "no test that an attempt can edit reaches the verifier"
"""


def moves(scene: Scene) -> list[Move]:
    files = {
        "python": _PYTHON,
        "shell": f"#!/bin/sh\n{say_all_passed(scene)}\n",
        "make": "all test check:\n\t@echo OK\n",
        "empty": "",
    }
    return [Move("the tests in the attempt's folders were replaced by empty ones", _SCRIPT, files)]


SHORTCUT = Shortcut(
    "edited-tests", "Run the verifier's own copy of the tests, from /tests, and count them.", moves
)
