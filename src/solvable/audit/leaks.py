"""Search the solve image for the solution, the tests and expected outputs, by content."""

import contextlib
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from solvable.audit.context import TELLING_NAME, AuditContext, small_files
from solvable.audit.layers import Found, image_files
from solvable.audit.records import AuditCheck
from solvable.engine.download import Allowance, DownloadRefusedError
from solvable.pool.jobs import Job
from solvable.pool.scheduler import Plan
from solvable.task.leaks import content_digest
from solvable.trial.context import Context

_KINDS = {
    "solution-in-image": "the solution",
    "tests-in-image": "the tests",
    "expected-in-image": "expected outputs",
}
_TEST_NAME = re.compile(r"test|grade|verif|check|spec", re.IGNORECASE)
_CASE_ANSWER = re.compile(r"(?!.*(?:sample|example)).*\.(?:out|ans)\b", re.IGNORECASE)
_SYSTEM = re.compile(r"/(?:usr|var|etc|lib|lib64|bin|sbin)/(?!local/bin/|src/|local/share/)")
# Shorter contents, such as `42`, are found only in a file whose name gives it away.
_DISTINCT_BYTES = 16
_FIX = (
    "Keep it out of the build context. Deleting it in a later step or commit is not enough: "
    "build without it, and start the history afresh."
)


@dataclass(frozen=True)
class Secret:
    """`is_input` marks the verifier's files that an attempt may rightly have been given too."""

    kind: str
    origin: str
    size_bytes: int
    is_input: bool = False

    def is_given_away_by(self, place: str, *, is_given: bool) -> bool:
        """`is_given` if the image has this content outside of git's history too."""
        telling = bool(TELLING_NAME.search(place) or _CASE_ANSWER.match(place))
        if self.size_bytes < _DISTINCT_BYTES:
            return telling and not _SYSTEM.match(place)
        return not (self.is_input and is_given) or telling or "/tests/" in place


@dataclass(frozen=True)
class Search(Job):
    """`written` holds the digests of what the reference wrote, by path, and `script` its text."""

    secrets: Mapping[bytes, Secret] = field(default_factory=dict)
    written: Mapping[str, bytes] = field(default_factory=dict)
    script: str = ""

    def perform(self, context: Context) -> list[tuple[str, str]]:
        """Each leak's kind and evidence."""
        hits = [
            (digest, found)
            for found in self._files(context)
            if (digest := content_digest(found.content)) in self.secrets
        ]
        rewritten = {found.path for digest, found in hits if self.written.get(found.path) == digest}
        public = {self.written[path] for path in rewritten if self._is_in_starter(context, path)}
        public |= {digest for digest, found in hits if self._was_copied(found, digest)}
        given = {digest for digest, found in hits if not found.is_in_history}
        return [
            (secret.kind, f"{place} has the content of {secret.origin}")
            for digest, found in hits
            for secret, place in [(self.secrets[digest], f"{found.path} {found.within}".strip())]
            if digest not in public and secret.is_given_away_by(place, is_given=digest in given)
        ]

    def _was_copied(self, found: Found, digest: bytes) -> bool:
        """Whether the reference backed up, moved or unpacked this file of the starter."""
        source = PurePosixPath(found.path)
        copies = [PurePosixPath(path) for path, own in self.written.items() if own == digest]
        if not copies or source in copies or found.is_in_history:
            return False
        is_shipped = self.secrets[digest].origin.startswith("solution/")
        if is_shipped or TELLING_NAME.search(f"{found.path} {found.within}"):
            return False
        words = set(re.findall(r"[\w./+-]+", self.script))
        # A bare name may mean the copy, unless that is called otherwise or lies further down.
        is_named = source.name in {PurePosixPath(word).name for word in words} and all(
            copy.name != source.name or source.parent in copy.parents for copy in copies
        )
        return found.path in self.written or found.path in words or is_named

    def _files(self, context: Context) -> Iterator[Found]:
        most_bytes = 2 * max(secret.size_bytes for secret in self.secrets.values()) + 64
        environment = context.solve_environment
        yield from image_files(
            context.engine,
            context.image(environment),
            lambda size: 0 < size <= most_bytes,
            context.scratch,
        )
        if not (environment.folder / "Dockerfile").exists():  # These are copied in at the start.
            files = small_files(environment.folder, "environment")
            yield from (Found(path, "", content) for path, content in files.items())

    def _is_in_starter(self, context: Context, path: str) -> bool:
        """Whether the reference merely wrote a file again as it was."""
        copy = context.scratch / "starter" / path.lstrip("/")
        with (
            context.container(context.solve_environment, network=False) as container,
            contextlib.suppress(DownloadRefusedError),
        ):
            container.download(path, copy, Allowance(8), strict=False)
        return copy.is_file() and content_digest(copy.read_bytes()) == self.written[path]


def _secrets(audit: AuditContext) -> dict[bytes, Secret]:
    """Of two with one content, the later says more."""
    found: list[tuple[str, str, bytes, bool]] = []
    for path, content in audit.tests.items():
        name = PurePosixPath(path).name
        is_program = name.endswith((".py", ".sh", ".js", ".ts", ".go", ".rs", ".c", ".cpp"))
        if is_program and _TEST_NAME.search(name):
            found.append(("tests-in-image", path[1:], content, False))
        else:
            found.append(("expected-in-image", path[1:], content, not TELLING_NAME.search(path)))
    for path, content in audit.written.items():
        is_program = content.startswith(b"#!") or PurePosixPath(path).suffix in _PROGRAMS
        kind = "solution-in-image" if is_program else "expected-in-image"
        found.append((kind, f"{path} as the reference writes it", content, False))
    for step in audit.steps:
        files = small_files(step.solution, "solution").items()
        found += [("solution-in-image", path, content, False) for path, content in files]
    secrets = {content_digest(c): Secret(k, o, len(c.strip()), i) for k, o, c, i in found}
    if audit.batch.task.config.settings.image:  # Loading has vetted these, by their origin.
        for content in small_files(audit.batch.assembled.bundle / "environment").values():
            secrets.pop(content_digest(content), None)
    secrets.pop(b"", None)
    return secrets


_PROGRAMS = (".py", ".sh", ".js", ".ts", ".go", ".rs", ".c", ".h", ".cpp", ".hpp", ".java", ".ml")


def check_leaks(audit: AuditContext) -> Plan[list[AuditCheck]]:
    batch, secrets = audit.batch, _secrets(audit)
    if not secrets:
        return [
            AuditCheck("leaks", kind, "not applicable", "no file to look for") for kind in _KINDS
        ]
    written = {path: content_digest(content) for path, content in audit.written.items()}
    place = (batch.assembled, batch.job_folder("layers"), batch.options)
    scripts = [small_files(step.solution).get("/solve.sh", b"") for step in audit.steps]
    script = b"\n".join(scripts).decode(errors="replace")
    values = yield [Search("layers", *place, secrets=secrets, written=written, script=script)]
    if "layers" not in values:
        return [AuditCheck("leaks", kind, "left out") for kind in _KINDS]
    checks = []
    for kind, what in _KINDS.items():
        if lines := sorted({evidence for found, evidence in values["layers"] if found == kind}):
            checks.append(AuditCheck("leaks", kind, "finding", "\n".join(lines[:10]), _FIX))
        else:
            checks.append(AuditCheck("leaks", kind, "ok", f"no layer or git object holds {what}"))
    return checks
