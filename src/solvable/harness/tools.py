"""The tools that a model is given, and what `bash` and `read` show it."""

import io
import re
import secrets
import shlex
from dataclasses import dataclass
from importlib import resources
from typing import Annotated, Protocol

from PIL import Image, ImageOps, UnidentifiedImageError
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError
from pydantic_ai.messages import BinaryImage, ToolCallPart
from pydantic_ai.tools import ToolDefinition

FUNCTIONS = resources.files(__package__).joinpath("tools.sh").read_text(encoding="utf-8")
DEFAULT_TIMEOUT_S = 300
_MAX_TIMEOUT_S = 86_400
_DEFAULT_LINES = 2000
_KEPT_OUTPUT_MB = 64
_READ_TIMEOUT_S = 60.0
_GRACE_S = 20.0  # For ending a command and reporting, in a container that may be very busy.
_MAX_IMAGE_FILE_BYTES = 64 << 20
_MAX_IMAGE_PIXELS = 80_000_000
_MAX_SENT_IMAGE_BYTES = 3_500_000  # Anthropic takes 5 MB of base64, the least of the providers.
_IMAGE_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF", "PPM")
_IMAGE_START = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|BM....\0\0\0\0|II\*\0|MM\0\*|P[1-6]\s+[#\d]",
    re.DOTALL,
)
_NOT_TEXT = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1a\x1c-\x1f\x7f]")


class ShellLostError(Exception):
    """The shell died or hung, in a container that still runs. The next call gets a new one."""


class Shell(Protocol):
    """All that the tools need of a container."""

    async def call(self, script: str, timeout_s: float) -> bytes:
        """What `script` prints, run in bash as the agent's user, with FUNCTIONS defined."""


class MalformedCallError(Exception):
    """The message is the correction that the model gets."""


def _without_nulls(text: str) -> str:
    if "\0" in text:
        raise ValueError("must hold no null character")
    return text


_Text = Annotated[str, Field(min_length=1), AfterValidator(_without_nulls)]


class _Call(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Bash(_Call):
    command: _Text
    timeout_s: Annotated[float, Field(gt=0)] | None = None


class Read(_Call):
    path: _Text
    offset: Annotated[int, Field(ge=0, le=10**12)] | None = None
    limit: Annotated[int, Field(ge=1, le=10**12)] | None = None


class Submit(_Call):
    pass


def _definition(name: str, purpose: str, **parameters: tuple[str, str]) -> ToolDefinition:
    """Only the first parameter is required."""
    properties = {
        key: {"type": kind, "description": text} for key, (kind, text) in parameters.items()
    }
    schema = {"type": "object", "properties": properties, "required": list(parameters)[:1]}
    return ToolDefinition(name=name, description=purpose, parameters_json_schema=schema)


DEFINITIONS = [
    _definition(
        "bash",
        "Run a command in a new bash, with no input, and show its output. Files and background "
        "jobs last from call to call; variables and the current directory do not.",
        command=("string", "The command, of any number of lines."),
        timeout_s=("number", f"End it after this many seconds. Default: {DEFAULT_TIMEOUT_S}."),
    ),
    _definition(
        "read",
        "Show a text file, or an image such as a plot or a render.",
        path=("string", "The file."),
        offset=("integer", "The first line to show, counting from 1."),
        limit=("integer", f"How many lines to show. Default: {_DEFAULT_LINES}."),
    ),
    _definition("submit", "Say that the work is finished and ready to be graded."),
]
_CALLS: dict[str, type[Bash | Read | Submit]] = {"bash": Bash, "read": Read, "submit": Submit}


def parse(call: ToolCallPart) -> Bash | Read | Submit:
    if call.tool_name not in _CALLS:
        raise MalformedCallError("There is no such tool. Call bash, read or submit.")
    try:
        return _CALLS[call.tool_name].model_validate(call.args_as_dict(raise_if_invalid=True))
    except ValidationError as error:
        fault = "; ".join(f"{e['loc'][0]}: {e['msg']}" for e in error.errors() if e["loc"])
    except (ValueError, AssertionError):
        fault = "they are not a complete JSON object"
    raise MalformedCallError(f"Invalid arguments ({fault}). Call {call.tool_name} again.")


@dataclass(frozen=True)
class Output:
    text: str
    image: BinaryImage | None = None


@dataclass(frozen=True)
class Tools:
    """`shown_bytes` bounds the text of one result, and `image_side_px` an image's longer side."""

    shell: Shell
    shown_bytes: int
    image_side_px: int

    async def run(self, call: Bash | Read, left_s: float) -> Output:
        try:
            if isinstance(call, Bash):
                return await self._bash(call, left_s)
            return await self._read(call)
        except ShellLostError as error:
            return Output(f"The tool could not run: {error}")

    async def _call(self, timeout_s: float, *words: object) -> tuple[list[str], bytes]:
        printed = await self.shell.call(shlex.join(map(str, words)), timeout_s)
        fields, newline, content = printed.partition(b"\n")
        if not newline:
            raise ShellLostError("the shell gave no answer")
        return fields.decode(errors="replace").split(), content

    async def _bash(self, call: Bash, left_s: float) -> Output:
        timeout_s = max(0.01, min(call.timeout_s or DEFAULT_TIMEOUT_S, left_s, _MAX_TIMEOUT_S))
        which = (secrets.token_hex(4), self.shown_bytes)
        how = (_KEPT_OUTPUT_MB, f"{timeout_s:.3f}", call.command)
        try:
            fields, content = await self._call(timeout_s + _GRACE_S, "run_command", *which, *how)
        except ShellLostError:
            fields, content = await self._call(_GRACE_S, "recover_command", *which)
        if len(fields) != 4 or not fields[2].isdecimal():
            raise ShellLostError("the shell's answer was garbled")
        status, is_open, size_bytes, path = fields
        text, half = _decoded(content), self.shown_bytes // 2
        if int(size_bytes) > 2 * half:
            left_out, kept = f"{int(size_bytes) - 2 * half} bytes", "The whole output is"
            if int(size_bytes) > _KEPT_OUTPUT_MB << 20:
                left_out, kept = "Much", f"The first {_KEPT_OUTPUT_MB} MB and the end are"
            place = "Its file was removed" if path == "-" else f"{kept} in {path}"
            cut = f"[{left_out} left out. {place}]"
            text = f"{_decoded(content[:half])}\n{cut}\n{_decoded(content[half:])}"
        lines = [text.removesuffix("\n")] if text else []
        if is_open == "1":
            lines.append(f"[A background job's further output goes to {path}]")
        ending = {
            "timeout": f"Timed out after {timeout_s:.4g} s, and was ended with all that it started",
            "lost": "The shell was killed, which ended the command. The next call gets a new one",
            "unsaved": "Not run: none of /tmp, /var/tmp and /dev/shm can be written to",
        }.get(status, f"Exit code {status}")
        return Output("\n".join([*lines, f"[{ending}]"]))

    async def _read(self, call: Read) -> Output:
        if call.path.startswith("~/"):
            _, home = await self._call(_READ_TIMEOUT_S, "home_folder")
            call = call.model_copy(update={"path": _decoded(home) + call.path[1:]})
        (kind, *size), start = await self._call(_READ_TIMEOUT_S, "describe_file", call.path)
        if kind != "file":
            fault = {
                "missing": "does not exist",
                "folder": "is a directory; list it with bash",
                "special": "is not a regular file",
            }.get(kind, "cannot be read")
            return Output(f"{call.path} {fault}.")
        if _IMAGE_START.match(start):
            if _number(size) > _MAX_IMAGE_FILE_BYTES:
                return Output(f"The image is over {_MAX_IMAGE_FILE_BYTES >> 20} MB; shrink it.")
            words = ("read_bytes", call.path, _MAX_IMAGE_FILE_BYTES)
            _, content = await self._call(_READ_TIMEOUT_S, *words)
            picture = _picture(content, self.image_side_px)
            if picture.image or not _looks_like_text(start):  # Notes can begin "P1 1st".
                return picture
        if b"\0" in start:
            return Output(f"{call.path} is neither text nor an image; look at it with bash.")
        return await self._read_text(call)

    async def _read_text(self, call: Read) -> Output:
        first, count = call.offset or 1, call.limit or _DEFAULT_LINES
        words = ("read_lines", call.path, first, count, self.shown_bytes + 1)
        fields, content = await self._call(_READ_TIMEOUT_S, *words)
        total = _number(fields)
        if not content:
            return Output(f"{call.path} has {total} lines." if total else "The file is empty.")
        remark = ""
        if len(content) > self.shown_bytes:
            whole_lines, newline, _ = content[: self.shown_bytes].rpartition(b"\n")
            content = whole_lines + newline or content[: self.shown_bytes]
            remark = "" if newline else f" The line is cut at {self.shown_bytes} bytes."
        text = _decoded(content).removesuffix("\n")
        last = first + text.count("\n")
        if last < total:
            remark += f" Go on with offset={last + 1}."
        return Output(f"{text}\n[Lines {first} to {last} of {total}.{remark}]")


def _number(fields: list[str]) -> int:
    if not fields or not fields[0].isdecimal():
        raise ShellLostError("it needs wc, head, tail and tr")
    return int(fields[0])


def _looks_like_text(start: bytes) -> bool:
    return not _NOT_TEXT.search(start.decode(errors="replace"))


def _decoded(content: bytes) -> str:
    return _NOT_TEXT.sub("\ufffd", content.decode(errors="replace"))


def _picture(content: bytes, side_px: int) -> Output:
    """Always encoded anew, so that no provider is sent a file that it would refuse."""
    try:
        with Image.open(io.BytesIO(content), formats=_IMAGE_FORMATS) as opened:
            if opened.width * opened.height > _MAX_IMAGE_PIXELS:
                raise ValueError(f"it has over {_MAX_IMAGE_PIXELS} pixels")
            image = _in_plain_colour(ImageOps.exif_transpose(opened))
    except UnidentifiedImageError:
        return Output("The image cannot be shown: its header is damaged.")
    except (OSError, ValueError, SyntaxError, EOFError, Image.DecompressionBombError) as error:
        return Output(f"The image cannot be shown: {error}.")
    text = f"An image of {image.width} x {image.height} pixels"
    if max(image.size) > side_px:
        image.thumbnail((side_px, side_px), Image.Resampling.LANCZOS)
        text += f", scaled to {image.width} x {image.height}"
    for kind, quality in (("png", 100), ("jpeg", 85), ("jpeg", 30)):
        encoded = io.BytesIO()
        image.save(encoded, kind, quality=quality)
        if encoded.tell() <= _MAX_SENT_IMAGE_BYTES:
            break
    return Output(f"{text}.", BinaryImage(encoded.getvalue(), media_type=f"image/{kind}"))


def _in_plain_colour(image: Image.Image) -> Image.Image:
    """Eight bits a channel, and on white: a plot's background is often transparent."""
    if image.mode.startswith("I"):
        image = image.convert("I").point(lambda level: level / 256)
    white = Image.new("RGBA", image.size, "white")
    return Image.alpha_composite(white, image.convert("RGBA")).convert("RGB")
