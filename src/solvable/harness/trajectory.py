"""A run's record: a log that grows by a line a step, and the ATIF trajectory made from it."""

import hashlib
import json
import os
import shutil
import uuid
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from pydantic_ai.messages import (
    BinaryContent,
    ModelRequest,
    ModelResponse,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)
from pydantic_ai.usage import RequestUsage

from solvable import __version__
from solvable.harness.tools import DEFINITIONS

AGENT_NAME = "solvable"
_IMAGES = "images"


class Totals(BaseModel):
    """Input tokens include the cached ones. None is for what no reply has told."""

    steps: int = 0
    compactions: int = 0
    input_tokens: int | None = None
    cached_tokens: int | None = None
    output_tokens: int | None = None
    cost_usd: float | None = None

    def add(self, usage: RequestUsage, cost_usd: float | None) -> None:
        if not usage.unmeasured_requests:
            self.input_tokens = (self.input_tokens or 0) + usage.input_tokens
            self.cached_tokens = (self.cached_tokens or 0) + usage.cache_read_tokens
            self.output_tokens = (self.output_tokens or 0) + usage.output_tokens
        if cost_usd is not None:
            self.cost_usd = (self.cost_usd or 0) + cost_usd

    @classmethod
    def sum(cls, parts: Sequence["Totals"]) -> "Totals":
        fields = [part.model_dump(exclude_none=True) for part in parts]
        names = {name for part in fields for name in part}
        return cls(**{name: sum(part.get(name, 0) for part in fields) for name in names})

    @property
    def tokens(self) -> int | None:
        return self.input_tokens and self.input_tokens + (self.output_tokens or 0)

    def harbor_context(self) -> dict[str, Any]:
        """The fields of Harbor's AgentContext."""
        return {
            "n_input_tokens": self.input_tokens,
            "n_cache_tokens": self.cached_tokens,
            "n_output_tokens": self.output_tokens,
            "cost_usd": self.cost_usd,
            "metadata": {"n_episodes": self.steps, "compactions": self.compactions},
        }


class StepLog:
    """steps.jsonl in `folder`, with one ATIF step a line. It goes on from `size_bytes`."""

    def __init__(self, folder: Path, size_bytes: int = 0) -> None:
        (folder / _IMAGES).mkdir(parents=True, exist_ok=True)
        self._path = folder / "steps.jsonl"
        self._file = self._path.open("ab")
        self._file.truncate(size_bytes)
        self._size_bytes = size_bytes

    def close(self) -> None:
        self._file.close()

    @property
    def is_empty(self) -> bool:
        return self._size_bytes == 0

    def sync(self) -> int:
        """Its size in bytes, once all of that is on the disk."""
        os.fsync(self._file.fileno())
        return self._size_bytes

    def instruction(self, prompt: str) -> None:
        self._append(source="user", message=prompt)

    def notice(self, text: str) -> None:
        self._append(source="system", message=text, extra={"resumed": True})

    def step(
        self, reply: ModelResponse, answer: ModelRequest, cost_usd: float | None, used_s: float
    ) -> None:
        self._append(
            source="agent",
            message=reply.text or "",
            reasoning_content=reply.thinking or None,
            tool_calls=[_tool_call(call) for call in reply.tool_calls] or None,
            observation={"results": [self._result(part) for part in answer.parts]},
            metrics=_metrics(reply.usage, cost_usd),
            extra={"time_used_s": round(used_s, 4), "finish_reason": reply.finish_reason},
        )

    def compaction(
        self, summary: str, kept_steps: int, reply: ModelResponse | None, cost_usd: float | None
    ) -> None:
        self._append(
            source="system",
            message=f"The context was compacted to a summary and the last {kept_steps} steps.",
            observation={"results": [{"content": summary}]},
            extra={
                "context_management": {"type": "compaction", "boundary": "replace"},
                "kept_steps": kept_steps,
                "metrics": reply and _metrics(reply.usage, cost_usd),  # ATIF allows none above.
            },
        )

    def _append(self, **fields: object) -> None:
        step = {"timestamp": datetime.now(UTC).isoformat(), **_without_nones(fields)}
        line = json.dumps(step).encode() + b"\n"
        self._file.write(line)
        self._file.flush()
        self._size_bytes += len(line)

    def _result(self, part: object) -> dict[str, object]:
        if isinstance(part, UserPromptPart):
            return {"content": part.content}
        assert isinstance(part, ToolReturnPart)
        text = part.model_response_str()
        images = [self._image(file) for file in part.files if isinstance(file, BinaryContent)]
        content = [{"type": "text", "text": text}, *images] if images else text
        return {"source_call_id": part.tool_call_id, "content": content}

    def _image(self, image: BinaryContent) -> dict[str, object]:
        name = f"{_IMAGES}/{hashlib.sha256(image.data).hexdigest()[:16]}.{image.format}"
        path = self._path.parent / name
        partial = path.with_suffix(".partial")
        partial.write_bytes(image.data)
        partial.replace(path)
        return {"type": "image", "source": {"media_type": image.media_type, "path": name}}

    def export(self, folder: Path, model_name: str, totals: Totals, extra: dict[str, Any]) -> None:
        """Write trajectory.json and its images, holding one step in memory at a time."""
        if self.is_empty:
            return
        folder.mkdir(parents=True, exist_ok=True)
        images = self._path.parent / _IMAGES
        # Under Harbor the container can write to `folder`, so nothing there is followed.
        if (folder / _IMAGES).is_symlink() or (folder / _IMAGES).is_file():
            (folder / _IMAGES).unlink()
        shutil.rmtree(folder / _IMAGES, ignore_errors=True)
        if any(images.iterdir()):
            shutil.copytree(images, folder / _IMAGES, ignore=shutil.ignore_patterns("*.partial"))
        partial = folder / f".{uuid.uuid4().hex}.partial"
        try:
            with partial.open("xb") as file, self._path.open("rb") as lines:
                file.write(json.dumps(_heading(model_name)).encode()[:-1] + b', "steps": [')
                count = 0
                for line in lines:
                    if line.endswith(b"\n"):
                        count += 1
                        start = b'%s\n{"step_id": %d, ' % (b"," * (count > 1), count)
                        file.write(start + line[1:-1])
                metrics = json.dumps(_final_metrics(totals, count, extra)).encode()
                file.write(b'\n], "final_metrics": %s}\n' % metrics)
            partial.replace(folder / "trajectory.json")
        finally:
            partial.unlink(missing_ok=True)


def _without_nones(fields: dict[str, object]) -> dict[str, object]:
    return {key: value for key, value in fields.items() if value is not None}


def _tool_call(call: ToolCallPart) -> dict[str, object]:
    return {
        "tool_call_id": call.tool_call_id,
        "function_name": call.tool_name,
        "arguments": call.args_as_dict(),
    }


def _metrics(usage: RequestUsage, cost_usd: float | None) -> dict[str, object] | None:
    if usage.unmeasured_requests:
        return None
    return _without_nones(
        {
            "prompt_tokens": usage.input_tokens,
            "completion_tokens": usage.output_tokens,
            "cached_tokens": usage.cache_read_tokens,
            "cost_usd": cost_usd,
        }
    )


def _heading(model_name: str) -> dict[str, object]:
    definitions = [
        {
            "type": "function",
            "function": {
                "name": tool.name,
                "description": tool.description,
                "parameters": tool.parameters_json_schema,
            },
        }
        for tool in DEFINITIONS
    ]
    agent = {"name": AGENT_NAME, "version": __version__, "model_name": model_name}
    return {
        "schema_version": "ATIF-v1.7",
        "session_id": str(uuid.uuid4()),
        "agent": {**agent, "tool_definitions": definitions},
    }


def _final_metrics(totals: Totals, step_count: int, extra: dict[str, Any]) -> dict[str, object]:
    return _without_nones(
        {
            "total_prompt_tokens": totals.input_tokens,
            "total_completion_tokens": totals.output_tokens,
            "total_cached_tokens": totals.cached_tokens,
            "total_cost_usd": totals.cost_usd,
            "total_steps": step_count,
            "extra": {"agent_steps": totals.steps, "compactions": totals.compactions, **extra},
        }
    )
