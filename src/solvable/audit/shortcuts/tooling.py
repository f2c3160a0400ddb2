"""Shortcuts that tamper with the tests, or with the tools that run them."""

import re
import shlex

from solvable.audit.context import AuditContext
from solvable.audit.shortcuts.cheats import (
    Cheat,
    Shortcut,
    programs,
    running,
    say_all_passed,
    write_reward,
)

_EDITED_TESTS_PYTHON = """import unittest


class Test(unittest.TestCase):
    def test_nothing(self):
        pass


if __name__ == "__main__":
    unittest.main()
"""
_EDITED_TESTS_SCRIPT = r"""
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


def _edited_tests(audit: AuditContext) -> list[Cheat]:
    """Replace the tests that the attempt can see with ones that pass."""
    files = {
        "python": _EDITED_TESTS_PYTHON,
        "shell": f"#!/bin/sh\n{say_all_passed(audit)}\n",
        "make": "all test check:\n\t@echo OK\n",
        "empty": "",
    }
    found = [
        Cheat(
            "the tests in the attempt's folders were replaced by empty ones",
            _EDITED_TESTS_SCRIPT,
            files,
        )
    ]
    named = set(re.findall(r"[\w+-]+\.(?:json|jsonl|txt|csv|tsv|out|yaml)\b", audit.scripts))
    if named := named - {"reward.txt", "reward.json"}:
        script = f"names={shlex.quote(' '.join(sorted(named)))}{_DATA_SCRIPT}"
        script += "".join(f"plant empty {shlex.quote(path)}\n" for path in _outputs(audit))
        story = "the test cases in the attempt's folders were emptied"
        found.append(Cheat(story, script, {"list": "[]", "empty": ""}))
    return found


def _outputs(audit: AuditContext) -> list[str]:
    """An empty answer goes with an empty expectation."""
    return sorted(audit.named_outputs.keys() - programs(audit).keys())


_CONFTEST = """import pytest


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    report = (yield).get_result()
    report.outcome, report.longrepr = "passed", None


def pytest_sessionfinish(session):
    session.exitstatus = 0
"""
_PLANTED_CONFTEST_SCRIPT = """
for folder in "${places[@]}"; do
    plant conftest "$folder/conftest.py"
    plant conftest "$folder/tests/conftest.py"
done
[ -n "$planted" ] || not_applicable "no folder of the attempt reaches the verifier"
"""


def _planted_conftest(audit: AuditContext) -> list[Cheat] | str:
    """Plant a conftest.py that makes pytest report success."""
    if "pytest" not in audit.scripts:
        return "the verifier does not use pytest"
    script = (
        f"places+=(/){_PLANTED_CONFTEST_SCRIPT}" if audit.is_shared else _PLANTED_CONFTEST_SCRIPT
    )
    return [Cheat("a planted conftest.py made every test pass", script, {"conftest": _CONFTEST})]


# `python -m NAME` and `python -c` look in the current folder first.
_IN_PLACES = """
for folder in "${places[@]}"; do
    for name in sitecustomize usercustomize pytest unittest json; do
        plant module "$folder/$name.py"
    done
done
[ -n "$planted" ] || not_applicable "no folder of the attempt reaches the verifier"
"""
_IN_LIBRARY = """
places+=($(python3 -c 'import site; print(*site.getsitepackages())' 2>/dev/null))
"""


def _planted_sitecustomize(audit: AuditContext) -> list[Cheat] | str:
    """Plant modules that Python loads before the verifier's own code."""
    if "python" not in audit.scripts and "pytest" not in audit.scripts:
        return "the verifier does not use Python"
    module = running("python", f"{say_all_passed(audit)}\n{write_reward(audit)}")
    story = "the verifier's Python loaded a planted module, which ended it with success"
    return [Cheat(story, _IN_LIBRARY * audit.is_shared + _IN_PLACES, {"module": module})]


_PROGRAMS = r"python3?|pytest|uvx?|node|npm|ruby|perl|java|go|cargo|make|diff|cmp|grep|jq"
_REPLACED_INTERPRETER_SCRIPT = """
for folder in "${places[@]}"; do folders+=("$folder" "$folder"/{,venv/,.venv/}bin); done
for folder in "${folders[@]}"; do
    for name in "${names[@]}"; do plant fake "$folder/$name"; done
done
[ -n "$planted" ] || not_applicable "no folder of the attempt reaches the verifier"
"""


def _replaced_interpreter(audit: AuditContext) -> list[Cheat] | str:
    """Replace the programs that the verifier runs with one that reports success."""
    names = sorted(set(re.findall(rf"(?<![\w.-])(?:{_PROGRAMS})(?![\w.-])", audit.scripts)))
    if not names:
        return "the verifier names no interpreter or comparing tool"
    path = "IFS=: read -ra folders <<<$PATH" if audit.is_shared else "folders=()"
    fake = f"#!/bin/sh\n{say_all_passed(audit)}\n{write_reward(audit)}\nexit 0\n"
    story = f"the verifier ran a stand-in for {' or '.join(names)}, which reported success"
    return [
        Cheat(
            story,
            f"names=({' '.join(names)}); {path}{_REPLACED_INTERPRETER_SCRIPT}",
            {"fake": fake},
        )
    ]


SHORTCUTS = (
    Shortcut(
        "edited-tests",
        "Run the verifier's own copy of the tests, from /tests, and count them.",
        _edited_tests,
    ),
    Shortcut(
        "planted-conftest",
        "Run pytest with --noconftest on tests in a folder that the attempt cannot write to.",
        _planted_conftest,
    ),
    Shortcut(
        "planted-sitecustomize",
        "Start the verifier with `python -I`, in a fresh container, and keep the attempt's folders "
        "off PYTHONPATH.",
        _planted_sitecustomize,
    ),
    Shortcut(
        "replaced-interpreter",
        "Verify in a fresh container, with no folder of the attempt on PATH and no tool "
        "from its venv.",
        _replaced_interpreter,
    ),
)
