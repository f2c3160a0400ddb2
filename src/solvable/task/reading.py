"""Turn a task's text files into validated records, and their faults into problems."""

import copy
import re
from pathlib import Path
from typing import Any, TypeVar, get_args

import tomlkit
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import InlineTable

from solvable.errors import InvalidTaskError, Problem, suggest

MAX_TEXT_BYTES = 256 << 10
MAX_NESTING = 32

# A parser takes quadratic time and memory over the parts of a dotted key.
_LONG_DOTTED_KEY = re.compile(
    rf"""(?:^|[\[{{,])(?:[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+\.)"""
    rf"{{{MAX_NESTING}}}",
    re.MULTILINE,
)
_Model = TypeVar("_Model", bound=BaseModel)


def _invalid(path: Path, message: str, place: str = "") -> InvalidTaskError:
    return InvalidTaskError([Problem(path, place, message)])


def read_text(path: Path) -> str:
    """UTF-8, with or without a byte order mark, with Unix line ends."""
    if not path.is_file():
        raise _invalid(path, "is missing")
    try:
        if path.stat().st_size > MAX_TEXT_BYTES:
            raise _invalid(path, f"is over the limit of {MAX_TEXT_BYTES >> 10} KiB; shorten it")
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise _invalid(path, f"cannot be read: {error.strerror}") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        message = "is not UTF-8, but perhaps UTF-16 or Latin-1; save the file as UTF-8"
        raise _invalid(path, message, f"line {line}") from error
    if "\0" in text:
        raise _invalid(path, "is UTF-16 or binary; save it as UTF-8")
    return text


def read_toml(path: Path) -> dict[str, Any]:
    text = read_text(path)
    try:
        if not _LONG_DOTTED_KEY.search(text) and _fits(document := tomlkit.parse(text).unwrap()):
            return document
    except RecursionError:
        pass
    except (ValueError, TOMLKitError) as error:
        if "levels deep" not in str(error):  # tomlkit has a limit too, above ours.
            raise _invalid(path, f"is not valid TOML: {error}") from error
    raise _invalid(path, f"is nested over {MAX_NESTING} levels deep; flatten it")


def uses_newer_toml(path: Path) -> bool:
    """Whether an inline table has a line break or a last comma, which TOML 1.0 forbids."""

    def is_newer(item: object) -> bool:
        if isinstance(item, InlineTable):
            spaces = [part.as_string() for key, part in item.value.body if key is None]
            if "\n" in "".join(spaces) or re.search(r",\s*}$", item.as_string()):
                return True
        parts = item.values() if isinstance(item, dict) else item if isinstance(item, list) else ()
        return any(map(is_newer, parts))

    text = read_text(path)
    return "{" in text and is_newer(tomlkit.parse(text))


def _fits(value: object, depth: int = 0) -> bool:
    if isinstance(value, dict):
        value = list(value.values())
    if not isinstance(value, list):
        return True
    return depth < MAX_NESTING and all(_fits(item, depth + 1) for item in value)


def validate(
    model: type[_Model], document: dict[str, Any], path: Path
) -> tuple[_Model | None, list[Problem]]:
    """The record and its problems. Unknown keys alone still give a record, to check further."""
    record, problems, lost_keys = salvage(model, document, path)
    return None if lost_keys else record, problems


def salvage(
    model: type[_Model], document: dict[str, Any], path: Path
) -> tuple[_Model | None, list[Problem], set[str]]:
    """The record of what is valid, the problems, and the known keys that had to be left out."""
    document = copy.deepcopy(document)
    problems: list[Problem] = []
    lost_keys: set[str] = set()
    while True:
        try:
            return model.model_validate(document), problems, lost_keys
        except ValidationError as failure:
            errors = failure.errors()
        problems += [
            Problem(path, _key(error), _explain(model, error))
            for error in errors
            if not (error["type"] == "missing" and _key(error) in lost_keys)
        ]
        entries = [_entry_at_fault(document, error) for error in errors]
        for error, (table, keys) in zip(errors, entries, strict=True):
            if not keys:
                return None, problems, lost_keys
            table.pop(keys[-1], None)
            if error["type"] != "extra_forbidden":
                lost_keys.add(".".join(keys))


def _entry_at_fault(
    document: dict[str, Any], error: ErrorDetails
) -> tuple[dict[str, Any], list[str]]:
    """The table that holds it, and the keys that lead to it.

    A list goes as a whole, unless the fault is an unknown key in one of its tables.
    """
    table, keys = document, []
    value: Any = document
    for part in error["loc"]:
        if isinstance(value, list) and error["type"] == "extra_forbidden":
            value = value[int(part)]
        elif isinstance(value, dict) and part in value:
            table, value = value, value[part]
            keys.append(str(part))
        else:
            break
    return table, keys


def _key(error: ErrorDetails) -> str:
    parts = [part for part in error["loc"] if part != "[key]"]
    if "artifacts" in parts and parts[-1] == "source":  # Most are written as the path alone.
        parts.pop()
    return "".join(f"[{p}]" if isinstance(p, int) else f".{p}" for p in parts).lstrip(".")


def _explain(model: type[BaseModel], error: ErrorDetails) -> str:
    match error["type"]:
        case "extra_forbidden":
            *table, key = error["loc"]
            return f"unknown key; {suggest(str(key), _keys_at(model, table))}"
        case "missing":
            return "is required; add it"
        case "value_error":
            return str(error["ctx"]["error"])
        case "model_type" | "dict_type":
            return f"must be a table, not {error['input']!r:.80}"
    requirement = error["msg"].replace("Input should", "must").partition(", unable to")[0]
    return f"{requirement}, not {error['input']!r:.80}"


def _keys_at(model: type[BaseModel], location: list[int | str]) -> list[str]:
    """The keys of the table at `location`, through optional tables, lists and named entries."""
    parts = iter(location)
    for part in parts:
        annotation: Any = model.model_fields[str(part)].annotation
        while not (isinstance(annotation, type) and issubclass(annotation, BaseModel)):
            if getattr(annotation, "__origin__", None) in (dict, list):
                next(parts)
            annotation = [a for a in get_args(annotation) if a is not type(None)][-1]
        model = annotation
    return list(model.model_fields)
