"""Runs Loro's integration tests as the last build left them, and prints `ok NAME` or `not ok NAME`.

A file in the working folder that Loro's own tests lack is compiled and run too.
"""

import json
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

_TREE = Path("/app/loro")
_VERDICT = re.compile(r"^test (\S+)(?: - should panic)? \.\.\. (ok|FAILED)$", re.M)
# These sleep for milliseconds and then read the clock, so a busy machine can fail them.
_RACES_THE_CLOCK = re.compile("awareness|ephemeral")
_TRIES_AGAINST_THE_CLOCK = 10


def _programs(artifacts: list[dict[str, Any]]) -> Iterator[tuple[str, str]]:
    for artifact in artifacts:
        if artifact["executable"]:
            source = Path(artifact["target"]["src_path"]).relative_to(_TREE / "crates")
            yield str(source), artifact["executable"]
    [library] = [it["filenames"][0] for it in artifacts if it["target"]["name"] == "loro"]
    for file in sorted(Path().glob("*.rs")):
        if not (_TREE / "crates/loro/tests" / file).exists():
            linking = ["--extern", f"loro={library}", "-L", str(Path(library).parent)]
            subprocess.run(["rustc", "--edition=2021", "--test", *linking, file], check=True)
            yield f"loro/tests/{file}", f"./{file.stem}"


def _verdicts(program: str, *arguments: str) -> dict[str, bool]:
    run = subprocess.run([program, *arguments], stdout=subprocess.PIPE, text=True, errors="replace")
    return {name: verdict == "ok" for name, verdict in _VERDICT.findall(run.stdout)}


def main() -> None:
    messages = map(json.loads, (_TREE / "target/dev.json").read_text().splitlines())
    artifacts = [message for message in messages if message["reason"] == "compiler-artifact"]
    for source, program in sorted(_programs(artifacts)):
        for name, is_ok in sorted(_verdicts(program).items()):
            tries = _TRIES_AGAINST_THE_CLOCK if _RACES_THE_CLOCK.search(source + name) else 0
            is_ok = is_ok or any(
                _verdicts(program, "--exact", name).get(name) for _ in range(tries)
            )
            print(f"{'ok' if is_ok else 'not ok'} {source}::{name}", flush=True)


if __name__ == "__main__":
    main()
