"""The loop against each provider's protocol, with a real container behind its tools."""

import asyncio
import base64
import contextlib
import io
import json
import time

import pytest
from PIL import Image

from model_server import KEY, SIGNATURE, Raw, Reply, bash, following
from solvable.engine.container import ContainerSpec, start_container
from solvable.errors import UsageError
from solvable.harness import loop as loop_module
from solvable.harness.channel import Channel
from solvable.harness.loop import CHECK_YOUR_WORK, NO_CALL, Clock, Loop, State
from solvable.harness.model import (
    Model,
    NoQuotaError,
    RefusalError,
    UnavailableError,
    choose_model,
)
from solvable.harness.trajectory import StepLog

INSTRUCTION = "Count the sheep, and mind the {braces}."
SUBMIT = ("submit", {})
# Each with what asks for its highest effort.
MODELS = {
    "anthropic:claude-opus-4-6": '"effort": "max"',
    "openai:gpt-5.2": '"effort": "xhigh"',
    "openai-chat:gpt-5.2": '"reasoning_effort": "xhigh"',
    "google:gemini-3-flash-preview": '"HIGH"',
    "own-server": '"reasoning_effort": "high"',
}


@pytest.fixture(scope="module")
def container(engine, base_image):
    with start_container(engine, ContainerSpec(base_image(engine), memory_mb=256)) as container:
        yield container


@pytest.fixture
def run(container, serve, tmp_path, monkeypatch):
    """Runs the loop on a script, and returns the loop, the requests and the trajectory."""
    monkeypatch.setattr(loop_module, "_FIRST_WAIT_S", 0.01)

    def run(script, name="own-server", *, effort=None, context=None, limit_s=600, **settings):
        server = serve(script)
        base_url = None if ":" in name else f"{server.url}/v1"
        model = Model(choose_model(name, base_url, effort, context))
        channel, log = Channel(container, None, "/tmp"), StepLog(tmp_path / "log")
        settings.setdefault("patience_s", 30)
        loop = Loop(INSTRUCTION, model, channel, Clock(limit_s), log, State(), **settings)

        def as_after_a_checkpoint():
            stored = State.model_validate_json(loop.state.model_dump_json())
            loop.state.exchanges = stored.exchanges

        async def work():
            try:
                await loop.run()
            finally:
                await channel.close()
                await model.close()

        loop.after_step = as_after_a_checkpoint
        with contextlib.closing(log):
            asyncio.run(work())
        log.export(tmp_path, name, loop.state.totals, {})
        return loop, server.requests, json.loads((tmp_path / "trajectory.json").read_text())

    return run


def in_turn(*answers):
    """A model that gives these answers, and then submits."""
    waiting = list(answers)
    return lambda request: waiting.pop(0) if waiting else Reply(calls=[SUBMIT])


def agent_steps(trajectory):
    return [step for step in trajectory["steps"] if step["source"] == "agent"]


def results(trajectory):
    return [r["content"] for s in agent_steps(trajectory) for r in s["observation"]["results"]]


def make_plot():
    file = io.BytesIO()
    Image.new("RGB", (4000, 100), "red").save(file, "png")
    return bash(f"base64 -d >plot.png <<<{base64.b64encode(file.getvalue()).decode()}")


@pytest.mark.parametrize("name", MODELS)
def test_each_protocol_comes_through_every_fault_with_each_step_once(run, name, tmp_path):
    calls = [bash(f"echo {n} >>count") for n in range(3)]
    model = following([bash(": >count"), *calls, make_plot(), ("read", {"path": "plot.png"})])
    trap = [bash("echo trap >>count")]
    faults = {
        1: ["server error", "overload"],
        2: [Reply("Step 99.", trap, cut="stream"), Reply("Step 99.", trap, cut="connection")],
        3: ["rate limit"],
        4: ["too long"],
    }

    def script(request):
        waiting = faults.get(request.last_mark)
        if request.last_mark == 7:
            return Reply("Step 8.", [bash("cat count")])
        return waiting.pop(0) if waiting and not request.wants_summary else model(request)

    loop, requests, trajectory = run(script, name)
    assert not any(faults.values())
    steps = agent_steps(trajectory)
    assert [step["message"] for step in steps] == [f"Step {n}." for n in range(1, 10)]
    assert results(trajectory)[7].startswith("0\n1\n2\n[Exit code 0]\n[Time left: 0 h 9 min")
    [compaction] = [step for step in trajectory["steps"] if step["source"] == "system"]
    assert compaction["extra"]["context_management"]["type"] == "compaction"
    last = requests[-1]
    assert INSTRUCTION in last.raw and "I got as far as Step 2." in last.raw
    assert "echo 2 >>count" in last.raw and "echo 0 >>count" not in last.raw
    assert MODELS[name].lower() in json.dumps(last.body).lower()
    assert last.api == "chat" or SIGNATURE in last.raw
    assert last.api != "anthropic" or "cache_control" in last.raw
    assert last.key != KEY if name == "own-server" else last.key == KEY
    plot = tmp_path / results(trajectory)[5][1]["source"]["path"]
    assert Image.open(plot).width == loop.model.image_side_px
    assert base64.b64encode(plot.read_bytes()).decode()[:20] in last.raw
    totals = loop.state.totals
    assert (totals.input_tokens, totals.cached_tokens, totals.output_tokens) == (10_000, 4000, 500)
    assert (totals.cost_usd or 0) > 0 or name == "own-server"


@pytest.mark.parametrize("name", MODELS)
def test_a_wrong_key_or_name_stops_at_once_and_the_key_is_not_shown(run, name, monkeypatch):
    for fault, words in {"key": "the key was refused", "name": "no such model"}.items():
        with pytest.raises(RefusalError, match=words) as refusal:
            run(in_turn(fault), name)
        assert KEY not in str(refusal.value) and refusal.value.fault == fault
    with pytest.raises(NoQuotaError):
        run(in_turn("quota"), name)


def test_a_bad_reply_is_corrected_and_only_a_later_submit_ends_the_run(run):
    malformed = [("bash", '{"command": "ls'), ("bash", {"cmd": "ls"}), ("edit", {}), ("read", "[]")]
    script = in_turn(
        Reply("Done! \ud83d"),
        Reply(),
        Reply(calls=[*malformed, bash("echo \0"), ("bash", '{"command": "a", "timeout_s": NaN}')]),
        Reply(calls=[SUBMIT, SUBMIT]),
        Reply(calls=[SUBMIT, bash("touch late")]),
    )
    loop, requests, trajectory = run(script)
    shown = results(trajectory)
    assert all("[Time left: " in text for text in shown)
    starts = [
        *(NO_CALL, NO_CALL, "Invalid arguments (they are not", "Invalid arguments (command: Field"),
        *("There is no such tool", "Invalid", "Invalid arguments (command", "Invalid arguments (t"),
        *(CHECK_YOUR_WORK, CHECK_YOUR_WORK, "Submitted.", "Not run"),
    ]
    assert [text[: len(start)] for text, start in zip(shown, starts, strict=True)] == starts
    assert (loop.state.ended_by, len(requests)) == ("submit", 5)


@pytest.mark.parametrize("name", ["anthropic:claude-opus-4-6", "openai:gpt-5.2", "own-server"])
def test_an_odd_reply_goes_back_in_a_form_that_servers_take(run, name):
    endless = ("bash", '{"command": "a", "timeout_s": 1e999}')
    script = in_turn(Reply(), Reply(" \n"), Reply("\n", [endless, ("tool_use.parallel", {})]))
    _, requests, trajectory = run(script, name)
    assert results(trajectory)[2].startswith("Invalid arguments (timeout_s")
    sent = requests[3].raw
    assert sent.count("(no reply)") == 2 and '"\\n"' not in sent and "tool_use_parallel" in sent
    assert sent.count(SIGNATURE) == (name != "own-server")


def test_a_limit_on_tokens_a_minute_is_waited_out_unless_no_wait_would_do(run):
    throttled = Raw(429, {"error": {"message": "Too many tokens, please wait."}})
    too_large = Raw(429, {"error": {"message": "Request too large for it on tokens per min"}})
    loop, _, _ = run(in_turn(throttled, Reply("Hm."), throttled))
    assert loop.state.totals.compactions == 0
    loop, _, _ = run(in_turn(Reply("Hm."), too_large, Reply("Notes.")))
    assert loop.state.totals.compactions == 1


def test_a_full_context_is_summarised_before_the_provider_complains(run):
    script = following([bash("seq 300")] * 20, counts_tokens=True)
    loop, requests, trajectory = run(script, context=5000)
    assert loop.state.totals.compactions >= 2 and len(agent_steps(trajectory)) == 22
    assert max(len(request.raw) // 3 for request in requests) < 5000
    assert all(INSTRUCTION in request.raw for request in requests)


def test_a_summary_that_does_not_fit_either_is_made_from_less(run):
    model = following([bash("seq 500")] * 6 + [bash("true")] * 2)
    limit = [10**6]

    def script(request):
        limit[0] = 7000 if request.last_mark == 6 else limit[0]
        return "too long" if len(request.raw) > limit[0] else model(request)

    _, _, trajectory = run(script)
    assert [step["message"] for step in agent_steps(trajectory)][5:8] == [
        f"Step {n}." for n in (6, 7, 8)
    ]
    with pytest.raises(UsageError, match="the instruction alone is too long"):
        run(lambda request: "too long")


@pytest.mark.parametrize("instead", ["too long", Reply("Let me look.", [bash("ls")])])
def test_a_compaction_that_brings_no_summary_keeps_the_last_one(run, instead):
    notes, step = "A long summary." * 500, Reply(calls=[bash("true # once more")])
    script = in_turn(step, "too long", Reply(notes), *[step, "too long", instead] * 2)
    loop, requests, _ = run(script)
    assert notes in requests[-1].raw and loop.state.summary.count("once more") == 1


def test_an_outage_is_off_the_clock_and_is_not_waited_out_for_ever(run):
    waits = Raw(429, {"error": {"message": "Slow down"}}, {"retry-after": "3"})
    loop, _, _ = run(in_turn(waits), limit_s=2.5)
    assert loop.state.ended_by == "submit"
    with pytest.raises(UnavailableError, match="overload for over"):
        run(lambda request: "overload", patience_s=0.2)


def test_the_time_limit_ends_a_command_or_a_thought_and_the_cost_limit_a_run(run):
    loop, requests, trajectory = run(in_turn(Reply(calls=[bash("sleep 600")])), limit_s=2)
    assert (loop.state.ended_by, len(requests)) == ("time", 1)
    assert results(trajectory)[0].startswith("[Timed out")
    loop, _, _ = run(lambda request: time.sleep(3) or Reply(calls=[SUBMIT]), limit_s=0.3)
    assert (loop.state.ended_by, loop.state.totals.steps) == ("time", 0)
    loop, _, _ = run(lambda request: Reply("Hm."), "anthropic:claude-opus-4-6", max_cost_usd=0.01)
    # 600 tokens at $5 a million, 400 cached at $0.50, and 50 out at $25.
    assert (loop.state.ended_by, loop.state.totals.cost_usd) == ("cost", pytest.approx(3 * 0.00445))


def test_a_minimal_server_needs_no_usage_effort_images_or_ids(run):
    calls = [make_plot(), ("read", {"path": "plot.png"}), SUBMIT, SUBMIT]

    def script(request):
        if "reasoning_effort" in request.body or request.body.get("stream"):
            return Raw(400, {"error": "unknown field"})
        if "image_url" in request.raw:
            return Raw(500, {"error": {"message": "image input is not supported"}})
        name, arguments = calls[request.last_mark]
        call = {"function": {"name": name, "arguments": arguments}}
        message = {"content": f"Step {request.last_mark + 1}.", "tool_calls": [call]}
        return Raw(200, {"choices": [{"message": message}]})

    loop, requests, trajectory = run(script)
    assert (loop.state.ended_by, len(loop.model.remarks)) == ("submit", 2)
    assert "You cannot be shown images" in requests[-1].raw
    assert "total_prompt_tokens" not in trajectory["final_metrics"]
    with pytest.raises(RefusalError, match="leave out --effort"):
        run(script, effort="low")
    with pytest.raises(RefusalError, match="reports no usage"):
        run(script, "gpt-5", max_cost_usd=1)


def test_a_model_that_refuses_the_top_effort_gets_its_own_highest(run):
    refusal = "Unsupported value: 'reasoning.effort' does not support 'xhigh' with this model."

    def script(request):
        if "xhigh" in request.raw:
            return Raw(400, {"error": {"message": refusal}})
        return Reply(calls=[SUBMIT])

    loop, requests, _ = run(script, "openai:gpt-5.1")
    assert (requests[-1].body["reasoning"]["effort"], loop.model.remarks) == ("high", [])


def test_a_page_that_is_no_model_is_refused(run):
    with pytest.raises(RefusalError, match="check its address"):
        run(lambda request: Raw(200, "<html>", {"content-type": "text/html"}))


@pytest.mark.parametrize(
    ("name", "base_url", "effort", "words"),
    [
        ("claude", None, None, "give PROVIDER:NAME"),
        ("antropic:claude", None, None, "give PROVIDER:NAME"),
        ("google:gemini-3-flash-preview", None, None, "set GOOGLE_API_KEY"),
        ("x", "localhost:8000", None, "is no address"),
        ("x", "http://me:word@localhost/v1", None, "put a key in SOLVABLE_API_KEY"),
        ("x", "http://localhost/v1", "hihg", "did you mean high"),
    ],
)
def test_a_wrong_choice_is_refused_with_its_fix(name, base_url, effort, words, monkeypatch):
    for variable in ("GOOGLE_API_KEY", "GEMINI_API_KEY", "SOLVABLE_API_KEY"):
        monkeypatch.delenv(variable, raising=False)
    with pytest.raises(UsageError, match=words):
        choose_model(name, base_url, effort, None)
