"""A model behind any provider: one request, its price, and what each kind of failure means."""

import contextlib
import json
import os
import re
import socket
import time
import urllib.request
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, cast, get_args
from urllib.parse import urlsplit

from genai_prices import calc_price
from openai import AsyncOpenAI
from openai.types.chat import ChatCompletion
from pydantic_ai import direct, exceptions, models
from pydantic_ai.messages import (
    ModelMessage,
    ModelRequest,
    ModelResponse,
    TextPart,
    ThinkingPart,
    ToolCallPart,
    ToolReturnPart,
)
from pydantic_ai.models.openai import LenientChatCompletion, OpenAIChatModel, OpenAIResponsesModel
from pydantic_ai.providers import infer_provider_class
from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider
from pydantic_ai.settings import ModelSettings, ThinkingEffort
from pydantic_ai.usage import RequestUsage

from solvable.errors import InfrastructureError, OutageError, UsageError, suggest
from solvable.harness.tools import DEFINITIONS

KEY_VARIABLE = "SOLVABLE_API_KEY"
EFFORTS = ("none", *get_args(ThinkingEffort))
_ASSUMED_CONTEXT_TOKENS = 128_000
# Beyond these, the provider would scale an image down itself. The least serves for all others.
_IMAGE_SIDES_PX = {"anthropic": 1568, "openai": 2048, "google": 3072}
_ALIASES = dict.fromkeys(("gemini", "google-gla"), "google")
_KEY_IS_OPTIONAL = ("ollama", "vllm", "litellm", "bedrock", "google-cloud")
_SILENCE_S = {"streamed": 900.0, "whole": 3600.0}
_LISTENING_PATIENCE_S = 10.0
_MAX_EARLY_NONSENSE = 3
_NO_SIGHT = "You cannot be shown images.\n"
_NO_REPLY = "(no reply)"
_MAX_NAME_LENGTH = 64
_NOT_IN_A_NAME = re.compile(r"[^\w-]", re.ASCII)
_TOO_LONG = re.compile(
    r"context[ _](length|window|size|limit)|(prompt|input|request|messages?)( is)?[ _]too[ _]"
    r"(long|large)|too many (input )?(tokens|images)|exceeds? the max\w* (number of )?tokens"
    r"|maximum model length",
    re.IGNORECASE,
)
_NO_IMAGES = re.compile("image|multi-?modal|vision", re.IGNORECASE)
_NO_EFFORT = re.compile("reasoning|effort|think", re.IGNORECASE)
_BAD_KEY = re.compile("api[ _-]?key", re.IGNORECASE)
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")

Fault = Literal[
    "rate limit", "overload", "server error", "connection", "key", "name", "quota", "request"
]


class ProviderError(InfrastructureError):
    """Never the model's doing, so the run is not scored."""

    def __init__(self, message: str, fault: Fault = "request", wait_s: float | None = None) -> None:
        super().__init__(message)
        self.fault, self.wait_s = fault, wait_s


class UnavailableError(ProviderError):
    """It should pass. `wait_s` is how long the provider asks to be left alone."""


class NoQuotaError(ProviderError, OutageError):
    """Every run stops until the account has credit."""


class RefusalError(ProviderError, OutageError, UsageError):
    """The key, the name or a setting is wrong, so every run stops."""


class TooLongError(Exception):
    """The conversation does not fit the model's context."""


@dataclass(frozen=True)
class ModelChoice:
    """With `base_url`, `name` is the server's own; otherwise it is PROVIDER:NAME.

    No `effort` means the model's highest. `variables` are those that the provider reads, keys
    among them. They travel to workers in memory, and must never be written.
    """

    name: str
    base_url: str | None = None
    effort: str | None = None
    context_tokens: int | None = None
    variables: Mapping[str, str] = field(default_factory=dict, repr=False)

    @property
    def provider(self) -> str | None:
        return None if self.base_url else self.name.partition(":")[0]

    @property
    def bare_name(self) -> str:
        return self.name if self.base_url else self.name.partition(":")[2]

    @property
    def keys(self) -> list[str]:
        """A value of a few letters is a stand-in for a server that checks none."""
        secret = re.compile("KEY|TOKEN|SECRET")
        return [v for name, v in self.variables.items() if secret.search(name) and len(v) >= 6]


def choose_model(
    name: str, base_url: str | None, effort: str | None, context_tokens: int | None
) -> ModelChoice:
    """Checks all that can be checked without a request, and reads the provider's variables."""
    if effort is not None and effort not in EFFORTS:
        raise UsageError(f"--effort {effort}: no such level; {suggest(effort, EFFORTS)}")
    variables = {KEY_VARIABLE: key} if (key := os.environ.get(KEY_VARIABLE, "").strip()) else {}
    if base_url is not None:
        _check_url(base_url)
        if not name.strip():
            raise UsageError("--model is empty; give the name that the server has for its model")
    else:
        provider, _, bare_name = name.partition(":")
        provider = _ALIASES.get(provider, provider)
        variables = _provider_variables(name, provider, bool(bare_name.strip()), key)
        name = f"{provider}:{bare_name}"
    choice = ModelChoice(name, base_url, effort, context_tokens, variables)
    if not all(key.isascii() and key.isprintable() for key in choice.keys):
        raise UsageError("the key holds a character that no key has; copy it again")
    return choice


def _check_url(url: str) -> None:
    try:
        parts = urlsplit(url)
        is_sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_sound = False
    if not is_sound or not url.isprintable() or " " in url:
        raise UsageError("--base-url is no address such as http://127.0.0.1:8000/v1")
    if "@" in parts.netloc or parts.query:
        raise UsageError(f"--base-url takes no password or query; put a key in {KEY_VARIABLE}")


def _provider_variables(name: str, provider: str, has_name: bool, key: str) -> dict[str, str]:
    try:
        key_names = infer_provider_class(provider).credential_env_vars
    except ImportError as error:
        raise UsageError(f"--model {name}: {error}") from error
    except ValueError:
        has_name = False
    if not has_name:
        raise UsageError(
            f"--model {name}: give PROVIDER:NAME, where PROVIDER is anthropic, openai, google or "
            "another that Pydantic AI knows; or give --base-url for a server of your own"
        )
    prefixes = tuple(f"{word.partition('_')[0].upper()}_" for word in (provider, *key_names))
    variables = {k: value.strip() for k, value in os.environ.items() if k.startswith(prefixes)}
    if key and key_names:
        variables = {k: value for k, value in variables.items() if k not in key_names}
        variables[key_names[0]] = key
    is_own_server = provider.startswith("openai") and "OPENAI_BASE_URL" in variables
    may_need_none = is_own_server or provider in _KEY_IS_OPTIONAL
    if key_names and not may_need_none and not any(map(variables.get, key_names)):
        raise UsageError(f"--model {name} needs a key; set {key_names[0]}")
    return variables


@dataclass(frozen=True)
class Accepted:
    """What a server has answered with, so that a resumed run need not find it out again."""

    effort: str | None
    sees_images: bool
    remarks: tuple[str, ...]


class Model:
    """Makes each request once: the loop does the waiting, since it holds the clock."""

    def __init__(self, choice: ModelChoice, accepted: Accepted | None = None) -> None:
        self.choice = choice
        self._model = _connect(choice)
        self.context_tokens = (
            choice.context_tokens or self._model.context_window or _ASSUMED_CONTEXT_TOKENS
        )
        self.image_side_px = _IMAGE_SIDES_PX.get(self._model.system, min(_IMAGE_SIDES_PX.values()))
        self.effort: str | None = choice.effort or "max"
        self.remarks: list[str] = []
        self._sees_images = self._model.profile.get("supports_image_input", True)
        if accepted:
            self.effort, self._sees_images = accepted.effort, accepted.sees_images
            self.remarks += accepted.remarks
        self._has_answered, self._takes_options = False, accepted is not None
        self._nonsense_count = 0
        self.has_price = self._list_price_usd(RequestUsage(input_tokens=1)) is not None

    @property
    def accepted(self) -> Accepted | None:
        settled = Accepted(self.effort, self._sees_images, tuple(self.remarks))
        return settled if self._takes_options else None

    def cost_usd(self, usage: RequestUsage) -> float | None:
        """What a gateway charged, or else the list price. None if that or the usage is unknown."""
        if usage.cost is not None:
            return float(usage.cost)
        is_known = self.has_price and not usage.unmeasured_requests
        return self._list_price_usd(usage) if is_known else None

    def _list_price_usd(self, usage: RequestUsage) -> float | None:
        provider = self._model.system if self.choice.provider else None
        try:
            return float(calc_price(usage, self.choice.bare_name, provider_id=provider).total_price)
        except (LookupError, ValueError):
            return None

    def check_priced(self) -> None:
        if not self.has_price:
            raise UsageError(f"no price is known for {self.choice.name}, so leave out --max-cost")

    def check_listening(self) -> None:
        """A wrong address would otherwise be waited out like an outage."""
        parts = urlsplit(self._model.base_url or "")
        if not (host := parts.hostname) or (
            parts.scheme in urllib.request.getproxies() and not urllib.request.proxy_bypass(host)
        ):
            return
        port = parts.port or (443 if parts.scheme == "https" else 80)
        deadline = time.monotonic() + _LISTENING_PATIENCE_S
        while True:
            try:
                return socket.create_connection((host, port), _LISTENING_PATIENCE_S).close()
            except (OSError, UnicodeError) as error:
                if time.monotonic() > deadline:
                    raise OutageError(
                        f"nothing answers at {host}:{port} ({error}); start the model's server, "
                        "or check its address and the network"
                    ) from error
                time.sleep(0.5)

    async def close(self) -> None:
        async with self._model:  # Leaving it closes the connections.
            pass

    async def reply(self, messages: Sequence[ModelMessage], *, text_only: bool) -> ModelResponse:
        """Raises TooLongError or a ProviderError."""
        while True:
            sent = messages if self._sees_images else [_without_images(m) for m in messages]
            try:
                response = await self._request(sent, text_only)
            except exceptions.ContentFilterError:
                response = ModelResponse([], finish_reason="content_filter")
            except (exceptions.AgentRunError, exceptions.UserError) as error:
                if not self._adapts_to(error, messages):
                    raise self._meaning_of(error) from None  # The cause may quote the key.
                continue
            self._has_answered = self._takes_options = True
            return _well_formed(response)

    async def _request(self, messages: Sequence[ModelMessage], text_only: bool) -> ModelResponse:
        settings = cast(ModelSettings, self._settings(text_only))
        tools = models.ModelRequestParameters(function_tools=DEFINITIONS)
        if self.choice.base_url:  # Not every such server can stream.
            return await direct.model_request(
                self._model, messages, model_settings=settings, model_request_parameters=tools
            )
        async with direct.model_request_stream(
            self._model, messages, model_settings=settings, model_request_parameters=tools
        ) as stream:
            async for _ in stream:
                pass
        response = stream.get()
        # For chat completions, the library makes up a reason to finish if the server gave none.
        was_told = "finish_reason" in (response.provider_details or {}) or (
            response.finish_reason not in (None, "stop")
            or (response.finish_reason and not isinstance(self._model, OpenAIChatModel))
        )
        if response.state == "incomplete" or not was_told:
            raise exceptions.ModelConnectionError(self.choice.name, "the reply was cut off")
        return response

    def _settings(self, text_only: bool) -> dict[str, Any]:
        settings: dict[str, Any] = {"tool_choice": "none"} if text_only else {}
        if self.choice.base_url:
            settings["timeout"] = _SILENCE_S["whole"]
        else:  # One step can think or build for longer than the usual five minutes of a cache.
            settings |= {"timeout": _SILENCE_S["streamed"], "cache": "1h"}
        if self.effort and self._effort_is_a_guess:
            settings["openai_reasoning_effort"] = self.choice.effort or "high"
        elif self.effort:
            settings["thinking"] = self.effort != "none" and self.effort
        return settings

    @property
    def _effort_is_a_guess(self) -> bool:
        """The library sends no effort to a model that it does not know to reason."""
        speaks_openai = isinstance(self._model, OpenAIChatModel | OpenAIResponsesModel)
        is_known = self.choice.provider and self._model.profile.get("supports_thinking")
        return speaks_openai and not is_known

    def _adapts_to(self, error: Exception, messages: Sequence[ModelMessage]) -> bool:
        """Leave out what a server has shown that it cannot take. False if that is not the cause."""
        status, text = getattr(error, "status_code", 400), str(getattr(error, "body", "") or error)
        if status not in (400, 415, 422, 500, 501) or _is_too_long(error) or _BAD_KEY.search(text):
            return False
        if not isinstance(error, exceptions.ModelHTTPError | exceptions.UserError):
            return False
        has_images = any(_without_images(message) != message for message in messages[-1:])
        is_unexplained = status < 500 and self.choice.base_url is not None
        if self._sees_images and has_images and (is_unexplained or _NO_IMAGES.search(text)):
            self._sees_images = False
            self.remarks.append("the server refused an image, so the model went on without any")
            return True
        may_be_effort = self.effort and not self.choice.effort and not self._takes_options
        if may_be_effort and (is_unexplained or _NO_EFFORT.search(text)):
            # The library asks for `xhigh` of some models that stop at `high`.
            self.effort = "high" if self.effort == "max" and not self._effort_is_a_guess else None
            if not self.effort:
                self.remarks.append("the server takes no effort setting, so it used its own")
            return True
        return False

    def _meaning_of(self, error: Exception) -> Exception:
        name, text = self.choice.name, self._quoted(error)
        status = getattr(error, "status_code", None)
        if _is_too_long(error):
            return TooLongError(text)
        if isinstance(error, exceptions.ModelQuotaExceededError):
            return NoQuotaError(f"{name}: the account has no credit left ({text})", "quota")
        if isinstance(error, exceptions.ModelAuthenticationError):
            variable = next((k for k in self.choice.variables if k.endswith("KEY")), KEY_VARIABLE)
            return RefusalError(f"{name}: the key was refused; check {variable} ({text})", "key")
        if isinstance(error, exceptions.ModelNotFoundError) and not self._has_answered:
            advice = "check --model, and that --base-url ends as the server wants, often in /v1"
            advice = advice if self.choice.base_url else "check --model"
            return RefusalError(f"{name}: no such model; {advice} ({text})", "name")
        is_rejected = isinstance(error, exceptions.UserError) or (
            status is not None and status < 500 and status not in (404, 408, 409, 425, 429)
        )
        is_nonsense = isinstance(error, exceptions.ModelInvalidResponseError)
        self._nonsense_count += is_nonsense
        is_no_model = not self._has_answered and self._nonsense_count >= _MAX_EARLY_NONSENSE
        if is_no_model or (is_rejected and not self._takes_options):
            advice = "leave out --effort" if self.choice.effort else "check its options"
            advice = "check its address" if is_nonsense else advice
            return RefusalError(f"{name}: the first request failed; {advice} ({text})")
        if is_rejected:
            return ProviderError(f"{name}: a request was rejected ({text})")
        fault: Fault = "server error" if status else "connection"
        if isinstance(error, exceptions.ModelRateLimitError):
            fault = "rate limit"
        elif isinstance(error, exceptions.ModelUnavailableError):
            fault = "overload"
        return UnavailableError(text, fault, getattr(error, "retry_after", None))

    def _quoted(self, error: Exception) -> str:
        """The provider's own words, on one line and with no key in them."""
        words = getattr(error, "body", None) or str(error)
        while isinstance(words, dict) and (inner := words.get("error") or words.get("message")):
            words = inner
        text = _redacted(str(words), self.choice)
        status = f"HTTP {error.status_code}: " if hasattr(error, "status_code") else ""
        return status + " ".join(text.split())[:400]


def _redacted(text: str, choice: ModelChoice) -> str:
    for key in choice.keys:
        text = text.replace(key, "[key]")
    return text


def _is_too_long(error: Exception) -> bool:
    if isinstance(error, exceptions.ModelContextWindowExceededError):
        return True
    if isinstance(error, exceptions.ModelRateLimitError):
        # "Too many tokens" passes with time. One request over a whole minute's share never does.
        return "request too large" in str(error.body).lower()
    return isinstance(error, exceptions.ModelAPIError) and (
        getattr(error, "status_code", None) == 413 or bool(_TOO_LONG.search(str(error.body)))
    )


class _AnyServerModel(OpenAIChatModel):
    """Does without the fields that a small server leaves out, and that nothing here reads."""

    def validate_completion(self, response: ChatCompletion) -> LenientChatCompletion:
        body = response.model_dump(warnings=False)
        body |= {"id": body["id"] or "", "model": self.model_name, "object": "chat.completion"}
        with contextlib.suppress(TypeError, KeyError):  # Validation names what is wrong.
            for index, choice in enumerate(body["choices"]):
                choice["index"], choice["message"]["role"] = index, "assistant"
                for call in choice["message"]["tool_calls"] or ():
                    call["id"], call["type"] = call.get("id") or "", "function"
                    if not isinstance(arguments := call["function"].get("arguments"), str):
                        call["function"]["arguments"] = json.dumps(arguments or {})
        if usage := body["usage"]:
            counts = {key: usage.get(key) or 0 for key in ("prompt_tokens", "completion_tokens")}
            usage |= {**counts, "total_tokens": sum(counts.values())}
        return LenientChatCompletion.model_validate(body)


def _connect(choice: ModelChoice) -> models.Model:
    model: models.Model
    try:
        with _environment(choice.variables):
            if choice.base_url:
                key = choice.variables.get(KEY_VARIABLE)
                server = OpenAICompatibleProvider("server", base_url=choice.base_url, api_key=key)
                model = _AnyServerModel(choice.name, provider=server)
            else:
                model = models.infer_model(choice.name)
    except (exceptions.UserError, ImportError, ValueError) as error:
        raise UsageError(f"--model {choice.name}: {_redacted(str(error), choice)}") from None
    client = getattr(model, "client", None)
    if hasattr(client, "max_retries"):
        cast(Any, client).max_retries = 0
    if isinstance(model, OpenAIChatModel):
        _send_messages_as_they_are(model.client)
    return model


def _send_messages_as_they_are(client: AsyncOpenAI) -> None:
    """The SDK walks every message by its type hints, which takes most of a step's time.

    They are plain JSON already, and `extra_body` is its way to send that.
    """
    create: Any = client.chat.completions.create

    async def create_directly(*, messages: object, extra_body: Any = None, **options: Any) -> Any:
        body = {**(extra_body or {}), "messages": messages}
        return await create(messages=[], extra_body=body, **options)

    cast(Any, client.chat.completions).create = create_directly


@contextlib.contextmanager
def _environment(variables: Mapping[str, str]) -> Iterator[None]:
    """Providers read the environment as they are made, and a cluster's node has none of ours."""
    before = {name: os.environ.get(name) for name in variables}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                del os.environ[name]
            else:
                os.environ[name] = value


def _without_images(message: ModelMessage) -> ModelMessage:
    if not isinstance(message, ModelRequest):
        return message
    parts = [
        ToolReturnPart(part.tool_name, _NO_SIGHT + part.model_response_str(), part.tool_call_id)
        if isinstance(part, ToolReturnPart) and part.files
        else part
        for part in message.parts
    ]
    return replace(message, parts=parts)


def _well_formed(response: ModelResponse) -> ModelResponse:
    """Mends what a server may send, but what could be neither stored nor sent back."""
    for part in response.parts:
        if isinstance(part, TextPart | ThinkingPart):
            part.content = _LONE_SURROGATE.sub("\ufffd", part.content)
        elif isinstance(part, ToolCallPart):
            part.tool_name = _NOT_IN_A_NAME.sub("_", part.tool_name)[:_MAX_NAME_LENGTH] or "_"
            _mend_arguments(part)
    return response


def _mend_arguments(call: ToolCallPart) -> None:
    text = call.args if isinstance(call.args, str) else json.dumps(call.args, ensure_ascii=False)
    if _LONE_SURROGATE.search(text):
        call.args = _LONE_SURROGATE.sub("\ufffd", text)
    arguments = call.args_as_dict()
    try:
        json.dumps(arguments, allow_nan=False)
    except ValueError:  # NaN, or a number such as 1e999. As text, it still earns its correction.
        call.args = json.loads(json.dumps(arguments), parse_constant=str)


def as_history(reply: ModelResponse) -> ModelResponse:
    """Servers refuse blank text, a turn that ends in thought, and two user turns in a row."""
    parts = [p for p in reply.parts if not isinstance(p, TextPart) or p.content.strip()]
    while parts and isinstance(parts[-1], ThinkingPart):
        parts.pop()
    return replace(reply, parts=parts or [TextPart(_NO_REPLY)])
