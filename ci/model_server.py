"""A scripted model on loopback, for the harness's tests and its benchmark.

It speaks Anthropic's Messages API, OpenAI's Responses and chat completions, and Gemini's
generateContent, with the events, errors and reasoning signatures that their documentation gives.
"""

import base64
import contextlib
import json
import re
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Literal

KEY = "sk-loopback-4f1c9a7e2b8d6035"
SIGNATURE = base64.b64encode(b"signed reasoning").decode()
INPUT_TOKENS, CACHED_TOKENS, OUTPUT_TOKENS = 1000, 400, 50
Api = Literal["anthropic", "responses", "chat", "gemini"]
Fault = Literal["rate limit", "server error", "overload", "too long", "key", "name", "quota"]
_Json = dict[str, Any]


@dataclass(frozen=True)
class Request:
    api: Api
    body: _Json
    raw: str
    key: str

    @property
    def wants_summary(self) -> bool:
        return "Reply with the summary alone" in self.raw

    @property
    def last_mark(self) -> int:
        """The highest N of the replies "Step N." that it holds: what the model knows it did."""
        return max(map(int, re.findall(r"Step (\d+)\.", self.raw)), default=0)


@dataclass(frozen=True)
class Reply:
    """Arguments that are text go out as they are. A `cut` reply ends early, in one of two ways."""

    text: str = ""
    calls: Sequence[tuple[str, _Json | str]] = ()
    cut: Literal["connection", "stream"] | None = None
    input_tokens: int = INPUT_TOKENS


@dataclass(frozen=True)
class Raw:
    status: int
    body: object
    headers: Mapping[str, str] = field(default_factory=dict)


Script = Callable[[Request], Reply | Raw | Fault]


def _error(api: Api, fault: Fault, key: str) -> Raw:
    if api == "anthropic":
        status, kind, message = {
            "rate limit": (429, "rate_limit_error", "Your account has hit a rate limit."),
            "server error": (500, "api_error", "Internal server error"),
            "overload": (529, "overloaded_error", "Overloaded"),
            "too long": (400, "invalid_request_error", "prompt is too long: 9 tokens > 8 maximum"),
            "key": (401, "authentication_error", f"invalid x-api-key {key}"),
            "name": (404, "not_found_error", "model: unheard-of"),
            "quota": (402, "billing_error", "Your credit balance is too low."),
        }[fault]
        body: _Json = {"type": "error", "error": {"type": kind, "message": message}}
    elif api == "gemini":
        too_long = "The input token count (9) exceeds the maximum number of tokens allowed (8)."
        status, kind, message = {
            "rate limit": (429, "RESOURCE_EXHAUSTED", "Resource has been exhausted."),
            "server error": (500, "INTERNAL", "An internal error has occurred."),
            "overload": (503, "UNAVAILABLE", "The model is overloaded."),
            "too long": (400, "INVALID_ARGUMENT", too_long),
            "key": (400, "INVALID_ARGUMENT", f"API key not valid: {key}"),
            "name": (404, "NOT_FOUND", "models/unheard-of is not found for API version v1beta"),
            "quota": (400, "FAILED_PRECONDITION", "Please enable billing on your project."),
        }[fault]
        details = [{"reason": "API_KEY_INVALID"}] if fault == "key" else []
        body = {"error": {"code": status, "message": message, "status": kind, "details": details}}
    else:
        status, kind, message = {
            "rate limit": (429, "rate_limit_exceeded", "Rate limit reached for requests"),
            "server error": (500, "server_error", "The server had an error."),
            "overload": (503, "server_is_overloaded", "The engine is currently overloaded."),
            "too long": (400, "context_length_exceeded", "Your input exceeds the context window."),
            "key": (401, "invalid_api_key", f"Incorrect API key provided: {key}"),
            "name": (404, "model_not_found", "The model `unheard-of` does not exist."),
            "quota": (429, "insufficient_quota", "You exceeded your current quota."),
        }[fault]
        body = {"error": {"message": message, "type": "invalid_request_error", "code": kind}}
    return Raw(status, body, {"retry-after": "1"} if fault == "rate limit" else {})


def _calls(reply: Reply, number: int) -> Iterator[tuple[str, str, str]]:
    for index, (name, arguments) in enumerate(reply.calls):
        text = arguments if isinstance(arguments, str) else json.dumps(arguments)
        yield f"call_{number}_{index}", name, text


def _anthropic_events(reply: Reply, model: str, number: int) -> Iterator[_Json]:
    usage = {
        "input_tokens": reply.input_tokens - CACHED_TOKENS,
        "cache_read_input_tokens": CACHED_TOKENS,
        "output_tokens": 1,
    }
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": model}
    yield {"type": "message_start", "message": {**message, "content": [], "usage": usage}}
    thought = [
        {"type": "thinking_delta", "thinking": "Thinking."},
        {"type": "signature_delta", "signature": SIGNATURE},
    ]
    blocks: list[tuple[_Json, list[dict[str, str]]]] = [
        ({"type": "thinking", "thinking": "", "signature": ""}, thought)
    ]
    if reply.text:
        blocks.append(({"type": "text", "text": ""}, [{"type": "text_delta", "text": reply.text}]))
    for call_id, name, text in _calls(reply, number):
        deltas = [{"type": "input_json_delta", "partial_json": p} for p in (text[:5], text[5:])]
        blocks.append(({"type": "tool_use", "id": call_id, "name": name, "input": {}}, deltas))
    for index, (block, deltas) in enumerate(blocks):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield from ({"type": "content_block_delta", "index": index, "delta": d} for d in deltas)
        yield {"type": "content_block_stop", "index": index}
    if not reply.cut:
        ending = {"stop_reason": "tool_use" if reply.calls else "end_turn", "stop_sequence": None}
        yield {"type": "message_delta", "delta": ending, "usage": {"output_tokens": OUTPUT_TOKENS}}
        yield {"type": "message_stop"}


def _responses_events(reply: Reply, model: str, number: int) -> Iterator[_Json]:
    response = {"id": f"resp_{number}", "object": "response", "created_at": 1, "model": model}
    yield {"type": "response.created", "response": {**response, "status": "in_progress"}}
    items: list[_Json] = [
        {"type": "reasoning", "id": f"rs_{number}", "summary": [], "encrypted_content": SIGNATURE}
    ]
    if reply.text:
        content = [{"type": "output_text", "text": reply.text, "annotations": []}]
        message = {"type": "message", "id": f"msg_{number}", "role": "assistant"}
        items.append({**message, "status": "completed", "content": content})
    for call_id, name, text in _calls(reply, number):
        call = {"type": "function_call", "id": f"fc_{call_id}", "call_id": call_id}
        items.append({**call, "name": name, "arguments": text})
    for index, item in enumerate(items):
        place = {"output_index": index, "item_id": item["id"]}
        empty = {key: type(item[key])() for key in ("content", "arguments") if key in item}
        yield {"type": "response.output_item.added", **place, "item": item | empty}
        if item["type"] == "message":
            delta = {"content_index": 0, "delta": reply.text, "logprobs": []}
            yield {"type": "response.output_text.delta", **place, **delta}
        elif item["type"] == "function_call":
            kind = "response.function_call_arguments.delta"
            yield {"type": kind, **place, "delta": item["arguments"]}
        yield {"type": "response.output_item.done", **place, "item": item}
    usage = {
        "input_tokens": reply.input_tokens,
        "input_tokens_details": {"cached_tokens": CACHED_TOKENS},
        "output_tokens": OUTPUT_TOKENS,
        "output_tokens_details": {"reasoning_tokens": 0},
        "total_tokens": reply.input_tokens + OUTPUT_TOKENS,
    }
    if not reply.cut:
        whole = {**response, "status": "completed", "output": items, "usage": usage}
        yield {"type": "response.completed", "response": whole}


def _chat_completion(reply: Reply, model: str, number: int) -> _Json:
    calls = [
        {"id": call_id, "type": "function", "function": {"name": name, "arguments": text}}
        for call_id, name, text in _calls(reply, number)
    ]
    message = {"role": "assistant", "content": reply.text or None, "tool_calls": calls or None}
    choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if calls else "stop"}
    usage = {
        "prompt_tokens": reply.input_tokens,
        "prompt_tokens_details": {"cached_tokens": CACHED_TOKENS},
        "completion_tokens": OUTPUT_TOKENS,
        "total_tokens": reply.input_tokens + OUTPUT_TOKENS,
    }
    heading = {"id": f"chatcmpl-{number}", "object": "chat.completion", "created": 1}
    return {**heading, "model": model, "choices": [choice], "usage": usage}


def _chat_events(reply: Reply, model: str, number: int) -> Iterator[_Json]:
    whole: _Json = _chat_completion(reply, model, number) | {"object": "chat.completion.chunk"}
    [choice], usage = whole["choices"], whole.pop("usage")
    for index, call in enumerate(choice["message"]["tool_calls"] or ()):
        call["index"] = index
    yield whole | {"choices": [{"index": 0, "delta": choice["message"], "finish_reason": None}]}
    if not reply.cut:
        ending = {"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]}
        yield whole | {"choices": [ending]}
        yield whole | {"choices": [], "usage": usage}


def _gemini_events(reply: Reply, model: str, number: int) -> Iterator[_Json]:
    parts: list[_Json] = [{"text": reply.text}] if reply.text else []
    for _, name, text in _calls(reply, number):
        call = {"name": name, "args": json.loads(text)}
        parts.append({"functionCall": call, "thoughtSignature": SIGNATURE})
    heading = {"modelVersion": model, "responseId": f"r{number}"}
    yield heading | {"candidates": [{"content": {"role": "model", "parts": parts}}]}
    usage = {
        "promptTokenCount": reply.input_tokens,
        "cachedContentTokenCount": CACHED_TOKENS,
        "candidatesTokenCount": OUTPUT_TOKENS,
        "totalTokenCount": reply.input_tokens + OUTPUT_TOKENS,
    }
    if not reply.cut:
        ending = {"content": {"role": "model", "parts": [{"text": ""}]}, "finishReason": "STOP"}
        yield heading | {"candidates": [ending], "usageMetadata": usage}


_STREAMS = {
    "anthropic": _anthropic_events,
    "responses": _responses_events,
    "chat": _chat_events,
    "gemini": _gemini_events,
}
_PATHS: dict[str, Api] = {
    r"/v1/messages(\?.*)?": "anthropic",
    "/v1/responses": "responses",
    "/v1/chat/completions": "chat",
    r"/v1beta/models/.*:streamGenerateContent\?alt=sse": "gemini",
}


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    wbufsize = 1 << 16
    disable_nagle_algorithm = True
    server: "ModelServer"

    def log_message(self, *_: object) -> None:
        pass

    def handle(self) -> None:
        with contextlib.suppress(ConnectionError):  # Tests kill their clients.
            super().handle()

    def do_POST(self) -> None:
        raw = self.rfile.read(size := int(self.headers["content-length"]))
        api = next((api for path, api in _PATHS.items() if re.fullmatch(path, self.path)), None)
        if api is None or len(raw) < size:
            return self._send(Raw(404, "Not Found"))
        names = ("x-api-key", "x-goog-api-key", "authorization")
        key = next(filter(None, map(self.headers.get, names)), "").removeprefix("Bearer ")
        request = Request(api, json.loads(raw), raw.decode(), key)
        answer, number = self.server.answer(request)
        if not isinstance(answer, Reply):
            return self._send(_error(api, answer, key) if isinstance(answer, str) else answer)
        model = request.body.get("model") or self.path.split("/")[-1].partition(":")[0]
        if api == "chat" and not request.body.get("stream"):
            return self._send(Raw(200, _chat_completion(answer, model, number)), bool(answer.cut))
        events = "".join(
            (f"event: {event['type']}\n" if "type" in event else "")
            + f"data: {json.dumps(event)}\n\n"
            for event in _STREAMS[api](answer, model, number)
        )
        events += "data: [DONE]\n\n" if api == "chat" and not answer.cut else ""
        stream = Raw(200, events, {"content-type": "text/event-stream"})
        self._send(stream, answer.cut == "connection")

    def _send(self, answer: Raw, is_cut: bool = False) -> None:
        body = (answer.body if isinstance(answer.body, str) else json.dumps(answer.body)).encode()
        self.send_response(answer.status)
        usual = {"content-type": "application/json", "content-length": str(len(body))}
        for name, value in {**usual, **answer.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if is_cut else body)
        self.close_connection |= is_cut


class ModelServer(ThreadingHTTPServer):
    """`requests` holds all that it was asked, unless that would be too much to keep."""

    request_queue_size = 64

    def __init__(self, script: Script, *, keeps_requests: bool = True) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script, self.requests = script, list[Request]()
        self.url = f"http://127.0.0.1:{self.server_port}"
        self._keeps_requests, self._count = keeps_requests, 0
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def server_close(self) -> None:
        self.shutdown()
        super().server_close()

    def answer(self, request: Request) -> tuple[Reply | Raw | Fault, int]:
        self._count += 1
        if self._keeps_requests:
            self.requests.append(request)
        return self.script(request), self._count

    @property
    def variables(self) -> dict[str, str]:
        """Those that turn every provider's client to this server."""
        return {
            "ANTHROPIC_BASE_URL": self.url,
            "OPENAI_BASE_URL": f"{self.url}/v1",
            "GOOGLE_GEMINI_BASE_URL": self.url,
            **dict.fromkeys(("ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GOOGLE_API_KEY"), KEY),
        }


def following(
    calls: Sequence[tuple[str, _Json | str]], *, counts_tokens: bool = False
) -> Callable[[Request], Reply]:
    """A model that makes these calls, and then submits. It goes by the conversation alone."""

    def script(request: Request) -> Reply:
        done = request.last_mark
        tokens = max(CACHED_TOKENS, len(request.raw) // 3) if counts_tokens else INPUT_TOKENS
        if request.wants_summary:
            return Reply(f"I got as far as Step {done}.", input_tokens=tokens)
        call = calls[done] if done < len(calls) else ("submit", {})
        return Reply(f"Step {done + 1}.", [call], input_tokens=tokens)

    return script


def bash(command: str, **more: float) -> tuple[str, _Json]:
    return "bash", {"command": command, **more}
