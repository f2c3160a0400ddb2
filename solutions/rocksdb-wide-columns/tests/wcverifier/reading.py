"""What each read must give, from a state of the model."""

from collections.abc import Sequence

from wcverifier.model import FAMILIES, Cursor, State, Version
from wcverifier.records import show
from wcverifier.steps import Item, Step

LOOKUPS = ("get", "get-entity", "multi-get", "multi-get-entity", "may-exist", "operands")
# More than an entity's index needs for a column, beside its name.
_INDEX_BYTES = 32


def scan_step(command: str, cursor: Cursor, flags: Sequence[str], moves: Sequence[str]) -> Step:
    steps = cursor.expand(moves)
    items = [Item({cursor.move(step)}) for step in steps]
    return Step(" ".join([command, *steps]), items, _excuses(flags), stops=True)


def lookup_step(
    state: State, verb: str, over: str, flags: Sequence[str], keys: Sequence[str], least_blob: float
) -> Step:
    """No value under `least_blob` bytes can be in a blob file."""
    families = FAMILIES if over == "groups" else (over,)
    versions = [state[family].get(key) or Version() for key in keys for family in families]
    # In the release, a merge that fails may fail the other keys of its batch.
    is_merging = any(it.operand for it in versions)
    items, index_bytes = [], 0
    for version in versions:
        columns = version.record.columns if version.record else {}
        sizes = [len(it) for name, it in columns.items() if not name or verb.endswith("entity")]
        index_bytes += sum(_INDEX_BYTES + len(name.encode()) for name in ["", *columns])
        may_need_blob = is_merging or any(size >= least_blob for size in sizes)
        items.append(Item(_right(verb, version), may_need_blob, sum(sizes)))
    limit = next((int(flag) for flag in flags if flag.isdigit()), None)
    excuses = _excuses(flags) | ({"incomplete"} if verb == "may-exist" else set())
    if limit and limit < index_bytes + sum(it.size for it in items):
        excuses.add("aborted")
    command = " ".join(["read", verb, over, ",".join(flags) or "-", *keys])
    is_all_entities = not is_merging and all(
        item.size and not version.record.is_plain
        for item, version in zip(items, versions, strict=True)
        if version.record
    )
    return Step(command, items, excuses, soft_limit=limit, must_return_one=is_all_entities)


def _right(verb: str, version: Version) -> set[str]:
    if verb == "operands":
        return set(version.operand_lists())
    if not version.record:
        return {"absent"}
    return {version.record.shown() if verb.endswith("entity") else show(version.record.value())}


def _excuses(flags: Sequence[str]) -> set[str]:
    """With `warm`, the history has put all that the read needs into the caches."""
    return {"incomplete"} if "cache-only" in flags and "warm" not in flags else set()
