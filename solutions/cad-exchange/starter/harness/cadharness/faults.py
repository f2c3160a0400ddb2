"""Trials with bad files and a full disk. Each returns what is wrong."""

import random

from cadharness.recipe import Recipe
from cadharness.worker import FileWorker


def spoiled(sound: bytes, draw: random.Random) -> dict[str, bytes]:
    """Contents that must be refused, by their faults."""
    return {
        "empty": b"",
        "truncated": sound[: int(len(sound) * draw.uniform(0.2, 0.8))],
        "nearly-whole": sound[: -draw.randint(30, 60)],
        "noise": draw.randbytes(4000),
        "other-format": b'<?xml version="1.0"?>\n<html><body>Not found</body></html>\n',
    }


def damaged(sound: bytes, draw: random.Random) -> bytes:
    """As long as before. In XML only digits change, so that it still parses."""
    content = bytearray(sound)
    is_xml = sound.startswith(b"<?xml")
    places = [i for i, byte in enumerate(sound) if not is_xml or byte in b"0123456789"]
    for place in draw.sample(places[len(places) // 10 :], draw.randint(3, 12)):
        content[place] = draw.choice(b"0123456789") if is_xml else draw.randrange(256)
    return bytes(content)


def refuses(probe: FileWorker, name: str, files: dict[str, bytes], may_load: bool) -> list[str]:
    message = probe.call("refusal", path=str(probe.give(files) / name))
    if message is None:
        return [] if may_load else ["the file was loaded without an error"]
    return [] if name in str(message) else [f"the error does not name the file: {message}"]


def keeps_the_old_file(probe: FileWorker, old: Recipe, new: Recipe, file_format: str) -> list[str]:
    path, elsewhere = probe.new_path(file_format), probe.new_path(file_format)
    probe.call("build", recipe=old)
    probe.call("export", path=path)
    before = probe.take(path)
    probe.call("build", recipe=new)
    probe.call("export", path=elsewhere)
    if not probe.call("failed_export", path=path, limit_bytes=len(probe.take(elsewhere)) // 2):
        return ["an export to a full disk raised no error"]
    return [] if probe.take(path) == before else ["a failed export changed the old file"]
