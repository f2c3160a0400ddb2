"""Joins the published crates under ./crates into one workspace, whose tests build.

To renew the lock: run this, then `cargo update --workspace` with
CARGO_RESOLVER_INCOMPATIBLE_RUST_VERSIONS=fallback, and keep Cargo.lock without its `source` lines.
"""

import re
import shutil
from pathlib import Path

_CRATES = Path("crates")
# Benchmarks and examples need an unpublished crate, and nothing else needs these dependencies.
# Two test programs are empty without tools that the image lacks.
_LEFT_OUT = re.compile(
    r"\[\[(bench|example)\]\]"
    r"|\[dev-dependencies\.(criterion|zstd|tabled|miniz_oxide|loom)\]"
    r'|\[\[test\]\]\nname = "(moon_transcode|multi_thread_test)"'
)
_DEV_UTILS = '[dev-dependencies.dev-utils]\npath = "../dev-utils"\n'
# Three calls are of functions that came with Rust 1.87, and Debian's stable suite has 1.85.
_IS_EVEN = (r"([\w.]+\.len\(\))\.is_multiple_of\(2\)", r"matches!(\1 % 2, 0)")
_REWORDED = {
    "loro-internal/src/container/tree/bool_rle_vec.rs": _IS_EVEN,
    "loro-internal/src/encoding/json_schema.rs": _IS_EVEN,
    "loro/tests/issue.rs": (" str::from_utf8", " std::str::from_utf8"),
}


def main() -> None:
    [registry] = set(re.findall(r"^source = .*\n", (_CRATES / "loro/Cargo.lock").read_text(), re.M))
    for crate in _CRATES.iterdir():
        manifest = crate / "Cargo.toml"
        tables = manifest.read_text().strip().split("\n\n")
        kept = [table for table in tables if not _LEFT_OUT.match(table)]
        manifest.write_text("\n\n".join([*kept, _DEV_UTILS]))
        shutil.rmtree(crate / "examples", ignore_errors=True)
        for file in (crate / "Cargo.lock", crate / "Cargo.toml.orig", *crate.glob("benches/*.rs")):
            file.unlink()
    for name, (call, older_call) in _REWORDED.items():
        (_CRATES / name).write_text(re.sub(call, older_call, (_CRATES / name).read_text()))
    shutil.copytree(Path(__file__).with_name("workspace"), ".", dirs_exist_ok=True)
    lock = Path("Cargo.lock")
    lock.write_text(lock.read_text().replace("checksum = ", f"{registry}checksum = "))


if __name__ == "__main__":
    main()
