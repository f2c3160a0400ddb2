"""Say why someone else's verifier gave a low reward, from the reports and the log that it left."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, takewhile
from pathlib import Path
from xml.etree import ElementTree

NO_TEST_RAN = "no test ran, so this says nothing of the solution:"
_MAX_REPORT_BYTES = 16 << 20
_MAX_REPORTS = 200
_MAX_NAMED = 15
_MAX_LINE_CHARACTERS = 240
_LAST_LINES = 12
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_RUNNER = (
    r"(?:uvx?|pytest|py\.test|python[\d.]*|pip3?|tox|nox|poetry|npm|npx|node|yarn|pnpm|bun|deno"
    r"|jest|vitest|mocha|go|cargo|mvn|gradle|dotnet|ctest|bats|rspec|bundle|phpunit|rewardkit"
    r"|make|java|gradlew|mvnw|Rscript|ruby|julia|prove|dune|mix|conda|pipx)"
)
_MISSING_RUNNER = re.compile(
    rf"[\s/]{_RUNNER}: (?:command )?not found|/(?:{_RUNNER}|test\.sh): No such file"
    rf"|env: \W?{_RUNNER}\W?: No such file|can't open file '/tests/"
    r"|No module named '?(?:pytest|nose2?|tox|rewardkit)\b"
    r"|\bno tests ran\b|\bcollected 0 items(?! / \d+ error)|^Ran 0 tests|\bNo tests found"
    r"|^(?:pytest|\S+): error: unrecognized arguments: --ctrf|^ERROR: file or directory not found"
)
# A shell's complaint about a script that is neither the verifier's nor the system's.
_OTHERS_SCRIPT = re.compile(r"(?!/(?:tests|bin|usr)/|\S*test\.sh:)\S*/\S+: (?:line )?\d+: ")
_FAILED_DOWNLOAD = re.compile(
    r"^curl: \((?:5|6|28|35|60)\)|unable to resolve host|Could not resolve host"
    r"|^curl: \(7\) .*\.[a-z]+ port 443|^go: .*dial tcp|^fatal: unable to access 'http"
    r"|Could not (?:transfer artifact|resolve dependencies)|^error: failed to (?:download|get `)"
    r"|Temporary failure (?:resolving|in name resolution)|No matching distribution found"
    r"|Failed to (?:download|fetch)|Unable to locate package|npm (?:ERR!|error) network|EAI_AGAIN"
)
_TESTS_RAN = re.compile(
    r"\b[1-9]\d* (?:passed|failed|passing|failing)\b|^Ran [1-9]\d* tests?|^(?:not )?ok \d|^--- FAIL"
    r"|^(?:FAILED|ERROR) \S+::|\bTests run: [1-9]|^[1-9]\d* examples?,|^AssertionError\b"
)
_FAILED_IN_LOG = re.compile(
    r"(?:FAILED|ERROR|FAIL:|ERROR:|--- FAIL:) \S+(?:::| \(|\.py)"
    r"|\s*not ok \d+(?!\d|.*# TODO)|test \S+ \.\.\. FAILED|\s*● (?!Console)"  # TAP, Cargo, Jest.
    r"|\s*✖ .*ms\)$|\[ERROR\]   \w+[.>]|rspec \./"  # Node, Maven, RSpec.
)
_PYTEST_SECTION = re.compile(r"_+ (?:ERROR at \w+ of |ERROR collecting (?:\S*/)?)?(.+) _+")
_EXCEPTION = re.compile(r"[\w.]*(?:Error|Exception)\b|(?:\w+\.)+[A-Z]\w+: ")
_CHAINED = ("During handling of the above exception", "The above exception was the direct cause")
_TAP_ERROR = re.compile(r"^ *(?:error|message): (?:[|>]-?\n)?(.*)", re.MULTILINE)
_STACK_FRAME = re.compile(r"\s+at .*(?::\d+\)?|<anonymous>\))(?: \{)?$")
_RUST_PANIC = re.compile(r"thread '(\S+)' .*panicked at .*:$")
_GO_MESSAGE = re.compile(r"\s+\S+\.go:\d+: ")


@dataclass(frozen=True)
class _Test:
    name: str
    failed: bool
    message: str


def cause_of_failure(logs: Path, log: Path) -> str:
    """`logs` is what the verifier wrote to /logs/verifier, and `log` what it printed."""
    tests, lines = list(dict.fromkeys(_reported_tests(logs))), _lines(log) or _kept_lines(logs)
    failed = {test.name: test.message for test in reversed(tests) if test.failed}
    if failed:
        names = list(dict.fromkeys(test.name for test in tests))
        named = [f"{n}: {failed[n]}" if failed[n] else n for n in names if n in failed]
        return _listed(f"{len(failed)} of {len(names)} tests failed:", named)
    if not tests and (reason := _why_no_test_ran(lines)):
        return reason
    if named := list(_failures_in_log(lines)):
        return _listed("these tests failed:", list(dict.fromkeys(named)))
    if not lines:
        return "the verifier printed nothing"
    lines = [line for line in lines if not _STACK_FRAME.match(line)] or lines
    return _listed("the verifier's last lines:", lines[-_LAST_LINES:])


def _failures_in_log(lines: list[str]) -> Iterator[str]:
    """Each line that names one, with the message that its runner printed elsewhere."""
    section, errors = "", dict[str, str]()
    for line in lines:
        if heading := _PYTEST_SECTION.fullmatch(line):
            section = heading[1]
        elif line.startswith("E  "):
            errors.setdefault(section, line[1:].strip())
        elif line.startswith(_CHAINED):  # The last exception is the one that failed the test.
            errors.pop(section, None)
    panics = {at[1]: text for line, text in pairwise(lines) if (at := _RUST_PANIC.match(line))}
    starts = [index for index, line in enumerate(lines) if _FAILED_IN_LOG.match(line)]
    if not starts:  # pytest without its summary.
        yield from (f"{test} - {message}" for test, message in errors.items() if test)
    for start, end in pairwise([*starts, len(lines)]):
        name, _, short = lines[start].partition(" - ")  # pytest cuts it to the terminal's width.
        file, _, test = name.partition("::")
        message = errors.get(test.replace("::", ".") or re.split("[ /]", file)[-1], short)
        below = lines[start + 1 : end]
        if name.startswith(("FAIL:", "ERROR:")):
            message = next(filter(_EXCEPTION.match, below), message)
        elif name.startswith("--- FAIL:"):  # Go prints it below, or with -v above.
            beside = [*lines[start + 1 : start + 2], *lines[start - 1 : start]]
            message = next(filter(_GO_MESSAGE.match, beside), message)
        elif name.lstrip().startswith("not ok"):
            name, message = lines[start].strip(), _tap_message(below)
        elif name.startswith("test "):
            message = panics.get(name.split()[1], "")
        elif name.lstrip().startswith(("●", "✖")):
            name, message = lines[start].strip(), "".join(x for x in below[:1] if x[0] == " ")
        yield f"{name} - {message.strip()}" if message else name


def _tap_message(below: list[str]) -> str:
    """From the block of YAML after a result, or else from its remarks."""
    if below and below[0].strip() == "---":
        error = _TAP_ERROR.search("\n".join(takewhile(lambda line: line.strip() != "...", below)))
        return error[1] if error else ""
    return " ".join(line.lstrip("# ") for line in takewhile(lambda line: line[0] == "#", below))


def _kept_lines(logs: Path) -> list[str]:
    """Of a verifier that sends its output to files of its own."""
    files = sorted(f for f in logs.glob("*") if f.suffix in (".log", ".txt") and f.stem != "reward")
    readable = [f for f in files if f.is_file() and f.stat().st_size <= _MAX_REPORT_BYTES]
    return [line for file in readable[:_MAX_NAMED] for line in _lines(file)]


def why_no_test_ran(log: Path) -> str | None:
    return _why_no_test_ran(_lines(log))


def _why_no_test_ran(lines: list[str]) -> str | None:
    if any(map(_TESTS_RAN.search, lines)):
        return None
    missing = [x for x in lines if _MISSING_RUNNER.search(x) and not _OTHERS_SCRIPT.match(x)]
    downloads = [line for line in lines if _FAILED_DOWNLOAD.search(line)]
    if missing:
        return _listed(NO_TEST_RAN, downloads[:1] + missing[-2:])
    if downloads:
        heading = "a download failed in the verifier, and no test ran as far as its log shows:"
        return _listed(heading, list(dict.fromkeys([downloads[0], *lines[-3:]])))
    return None


def _lines(log: Path) -> list[str]:
    text = _COLOUR.sub("", log.read_text(encoding="utf-8", errors="replace"))
    return [line[: 4 * _MAX_LINE_CHARACTERS] for line in text.splitlines() if line.strip()]


def _listed(heading: str, entries: list[str]) -> str:
    shown = [f"  {entry[:_MAX_LINE_CHARACTERS]}" for entry in entries[:_MAX_NAMED]]
    rest = [f"  and {len(entries) - _MAX_NAMED} more"] if entries[_MAX_NAMED:] else []
    return "\n".join([heading, *shown, *rest])


def _reported_tests(logs: Path) -> list[_Test]:
    """From CTRF reports, or else from JUnit's. A file that is neither is passed over."""
    for pattern, read in (("*.json", _ctrf_tests), ("*.xml", _junit_tests)):
        tests: list[_Test] = []
        for file in sorted(logs.rglob(pattern))[:_MAX_REPORTS]:
            try:
                if file.stat().st_size <= _MAX_REPORT_BYTES:
                    tests += list(read(file))
            except (
                OSError,
                ValueError,
                LookupError,
                TypeError,
                AttributeError,
                SyntaxError,
                RecursionError,
            ):
                continue
        if tests:
            return tests
    return []


def _ctrf_tests(file: Path) -> Iterator[_Test]:
    tests = json.loads(file.read_bytes())["results"]["tests"]
    namesakes = Counter(str(test.get("name")) for test in tests)
    for test in tests:
        name, place = str(test.get("name")), test.get("suite") or test.get("filePath")
        if place and namesakes[name] > 1:
            name = " > ".join(map(str, [*(place if isinstance(place, list) else [place]), name]))
        message = _gist(str(test.get("message") or ""), str(test.get("trace") or ""))
        status = str(test.get("status")).lower()
        # CTRF has no status for a test that broke or timed out, so those come as `other`.
        failed = status.startswith(("fail", "error")) or (status == "other" and bool(message))
        yield _Test(name, failed, message)


def _junit_tests(file: Path) -> Iterator[_Test]:
    for case in ElementTree.parse(file).iter("testcase"):
        name = ".".join(filter(None, (case.get("classname"), case.get("name"))))
        faults = [child for child in case if child.tag in ("failure", "error")]
        message = _gist(faults[0].get("message") or "", faults[0].text or "") if faults else ""
        yield _Test(name, bool(faults), message)


def _gist(message: str, trace: str) -> str:
    """One line. pytest's CTRF plugin gives every failure the same message, so its trace leads."""
    message, trace_lines = _COLOUR.sub("", message), _COLOUR.sub("", trace).strip().splitlines()
    errors = [line[1:] for line in trace_lines if line.startswith("E  ")]
    is_stock = message.startswith(("The test failed in the", "collection failure"))
    lines = (errors if is_stock else []) or message.splitlines() or errors or trace_lines[-1:]
    return " ".join(" ".join(list(filter(str.strip, lines))[:3]).split())
