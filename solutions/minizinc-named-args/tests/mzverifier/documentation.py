"""Documented functions, and whether mzn2doc shows their signatures as they were written."""

import html
import re
from collections.abc import Iterator
from random import Random

from mzverifier.case import MODEL, Case
from mzverifier.compiler import Compiler
from mzverifier.judge import Problem
from mzverifier.markup import read_templates, render

_HEADER = "/***\n@groupdef mine Mine\n\nMy functions.\n*/"
_DOC_COMMENT = "/** @group mine Something. */"
_SIGNATURE = re.compile(re.escape(_DOC_COMMENT) + r"\n[^(]*?(\w+\(.*?\))(?: =\n|;\n)")
_TAG = re.compile(r"<[a-zA-Z/][^>]*>")


def documented_case(seed: int, number: int) -> Case:
    rng = Random(f"{seed} documented {number}")
    items = [
        item.replace("doc: ", f"{_DOC_COMMENT}\n")
        for place, template in enumerate(read_templates("documented"))
        for item in template.items(rng, f"_{place}")
    ]
    rng.shuffle(items)
    text = render("\n".join([_HEADER, *items, ""]), is_twin=False)
    return Case(f"documented-{number}", {MODEL: text})


def documentation_problems(compiler: Compiler, case: Case) -> Iterator[Problem]:
    for suffix, options in ((".html", ()), (".rst", ("--rst-output",))):
        with compiler.on(case.files) as folder:
            finished = folder.run("mzn2doc", *options, "--output-base", "docs", MODEL)
            text = "".join(folder.read_all(suffix))
        if finished.status != 0:
            yield Problem(f"mzn2doc {finished.describe()}")
            return
        shown = _squeezed(html.unescape(_TAG.sub("", text)) if suffix == ".html" else text)
        for signature in _SIGNATURE.findall(case.files[MODEL]):
            if _squeezed(signature) not in shown:
                yield Problem(f"no {suffix} file shows {signature}")


def _squeezed(text: str) -> str:
    """Without white space, brackets, and the sides of a table."""
    return re.sub(r"[\s()|]", "", text)
