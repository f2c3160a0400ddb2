"""Files that must be refused, and exports that must fail without harm."""

import random
import re
from collections.abc import Iterator
from functools import partial

from cadharness import faults
from cadharness.recipe import FORMATS, Recipe
from cadverifier.exchanges import Exchanges
from cadverifier.exercises import Exercise
from cadverifier.generator import Features, Generator
from cadverifier.isolated import IsolatedWorker

_DAMAGED_FILES = 20
_OCCURRENCE = re.compile(rb"NEXT_ASSEMBLY_USAGE_OCCURRENCE\([^#]*#(\d+),\s*#(\d+)")
_LINK = """#90001 = DOCUMENT_TYPE('geometry');
#90002 = DOCUMENT_FILE('{name}','','',#90001,'',$);
#90003 = DOCUMENT_REPRESENTATION_TYPE('digital',#90002);
#90004 = IDENTIFICATION_ROLE('external document id and location',$);
#90005 = EXTERNAL_SOURCE(IDENTIFIER(''));
#90006 = APPLIED_EXTERNAL_IDENTIFICATION_ASSIGNMENT('{name}',#90004,#90005,(#90002));
#90007 = APPLIED_DOCUMENT_REFERENCE(#90002,'',(#{product}));
"""


def linking_to(name: str, step: bytes) -> bytes:
    """`step`, whose first occurrence is of an empty node, with that node in the file `name`."""
    product = _OCCURRENCE.findall(step)[0][1].decode()
    return _with_entities(step, _LINK.format(name=name, product=product).encode())


def hollow_recipe(draw: random.Random) -> Recipe:
    return Generator(draw, Features(levels=1, parts=0, empty_nodes=1)).recipe()


def _with_entities(step: bytes, entities: bytes) -> bytes:
    head, end, tail = step.rpartition(b"ENDSEC;")
    return head + entities + end + tail


def _cyclic(step: bytes) -> bytes:
    """The first part's parent is now also its child."""
    parent, child = _OCCURRENCE.findall(step)[0]
    entity = b"#90001 = NEXT_ASSEMBLY_USAGE_OCCURRENCE('back','','',#%b,#%b,$);\n"
    return _with_entities(step, entity % (child, parent))


def bad_files(seed: int, exchanges: Exchanges) -> dict[str, tuple[str, dict[str, bytes]]]:
    """For each fault, the name of the file to load and the files of its folder."""
    draw = random.Random(f"{seed} bad files")
    recipe = Generator(draw, Features()).recipe()
    found = {}
    for file_format in FORMATS:
        name, sound = f"model.{file_format}", exchanges.write(recipe, file_format)
        found[f"missing.{file_format}"] = name, {"other": b""}
        contents = faults.spoiled(sound, draw)
        if file_format == "step":
            contents["cyclic"] = _cyclic(sound)
            contents["no-entities"] = (
                sound[: sound.index(b"#1 ")] + sound[sound.rindex(b"ENDSEC;") :]
            )
        found |= {f"{fault}.{file_format}": (name, {name: contents[fault]}) for fault in contents}
    hollow = exchanges.write(hollow_recipe(draw), "step")
    links = {"model.step": linking_to("other.step", hollow)}
    found["unresolved-link.step"] = "model.step", links
    back = {"other.step": linking_to("model.step", hollow)}
    found["cyclic-links.step"] = "model.step", links | back
    return found


def refusals(
    seed: int, exchanges: Exchanges, probe: IsolatedWorker
) -> Iterator[tuple[str, Exercise]]:
    for fault, (name, files) in bad_files(seed, exchanges).items():
        yield fault, partial(faults.refuses, probe, name, files, False)


def damaged_files(
    seed: int, exchanges: Exchanges, probe: IsolatedWorker
) -> Iterator[tuple[str, Exercise]]:
    """Such a file may load, since nothing need show that a number in it has changed."""
    draw = random.Random(f"{seed} damaged files")
    recipe = Generator(draw, Features(part_colors=0.5, face_colors=True)).recipe()
    for file_format in ("xml", "xbf"):
        name, sound = f"model.{file_format}", exchanges.write(recipe, file_format)
        for number in range(1, _DAMAGED_FILES + 1):
            files = {name: faults.damaged(sound, draw)}
            yield f"{number}.{file_format}", partial(faults.refuses, probe, name, files, True)


def failed_exports(seed: int, probe: IsolatedWorker) -> Iterator[tuple[str, Exercise]]:
    draw = random.Random(f"{seed} failed exports")
    for file_format in FORMATS:
        old, new = (Generator(draw, Features()).recipe() for _ in range(2))
        yield file_format, partial(faults.keeps_the_old_file, probe, old, new, file_format)
