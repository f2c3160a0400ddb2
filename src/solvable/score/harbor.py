"""A run from a Harbor trial's files, of any version."""

import contextlib
import functools
import os
import re
import sys
import zlib
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import NamedTuple

from solvable.score.catalogue import Catalogue
from solvable.score.documents import Table, read_json, table, tables, text
from solvable.score.runs import AGENT_ERRORS, HUNG_VERIFIER, AgentRun, Setup, Skipped, amount
from solvable.score.trajectories import Effort, read_effort, total
from solvable.trial.options import PassRule

_OWN_AGENT = "solvable.harness.harbor:Agent"
_SCRIPTS = ("oracle", "nop")
# Some versions grade what an agent had done when its model's service failed.
_SERVICE_ERROR = re.compile(
    "Api|API|RateLimit|Authentication|Connection|ServiceUnavailable|InternalServer|BadRequest"
    "|BudgetExceeded|PermissionDenied|Unprocessable|UnsupportedModel|UnsupportedParams"
    "|^(Timeout|NotFoundError|ModelNotFoundError)$"
)
# An agent's options and variables that change what its model does.
_DECIDING = re.compile(
    r"effort|thinking(?!_display)|reasoning(?!_summary)|temperature|top_p|max_(turns|episodes)"
    r"|(?:^|_)model(?:_name)?$",
    re.IGNORECASE,
)
# An effort among an agent's own arguments, as in `--effort high` or `-c reasoning_effort="low"`.
_EFFORT_ARGUMENT = re.compile(r"""effort[= '",]+([a-z]+)""")
# What else in a trial's config changes what its agent can do.
_AGENT_OPTIONS = ("import_path", "override_timeout_sec", "max_timeout_sec", "skills", "mcp_servers")
_MULTIPLIERS = ("agent_timeout_multiplier", "timeout_multiplier")
_SECRET = re.compile(r"key|secret|password|token(?!s)|url|base|header", re.IGNORECASE)
_RELEASE_DATE = re.compile(r"[-@](?P<date>\d{4}-?\d\d-?\d\d).*|-latest$")
_TRAJECTORIES = ("agent/trajectory.json", "artifacts/trajectory.json")


class Trial(NamedTuple):
    """`regrade` holds when it ended and its source's id, if it grades an earlier attempt again."""

    run: AgentRun
    id: str
    identity: str
    regrade: tuple[str, str] | None
    skipped: list[Skipped]
    finished_s: float


def is_trial(document: Table) -> bool:
    return "task_name" in document or "trial_name" in document


def read_trial(result: Table, folder: str, rule: PassRule, catalogue: Catalogue) -> Trial:
    """Raises ValueError if it names no task or agent."""
    skipped: list[Skipped] = []
    run = _run(result, folder, rule, catalogue, skipped)
    identity = f"{result.get('id')} {result.get('trial_name')}"
    source = text(table(result, "config", "source_trial"), "trial_id")
    return Trial(
        *(run, text(result, "id"), identity if result.get("id") else os.path.realpath(folder)),
        regrade=(text(result, "finished_at"), source) if source else None,
        skipped=skipped,
        finished_s=_time_s(text(result, "finished_at")),
    )


def _run(
    result: Table, folder: str, rule: PassRule, catalogue: Catalogue, skipped: list[Skipped]
) -> AgentRun:
    config = table(result, "config")
    task = text(result, "task_name") or _configured_task(config)
    model, is_agent = _model(table(result, "agent_info"), config)
    parts = [result, *tables(result, "step_results")]
    errors = [e for part in parts if (e := text(table(part, "exception_info"), "exception_type"))]
    rewards = _deciding_rewards(table(result, "verifier_result"), rule)
    # Harbor calls every such reward invalid, but a model must not gain by hanging the verifier.
    has_hung = HUNG_VERIFIER in errors and AGENT_ERRORS.issuperset(set(errors) - {HUNG_VERIFIER})
    if has_hung:
        is_lost, rewards, errors = False, [0.0], [HUNG_VERIFIER, *errors]
    elif rewards and isinstance(is_valid := result.get("reward_valid"), bool):
        is_lost = not is_valid
    elif rewards:
        is_lost = any(map(_SERVICE_ERROR.search, errors))
    else:
        is_lost = not errors or not AGENT_ERRORS.issuperset(errors)
    no_reward = f"no reward called {rule.key}" if rule.key else "no reward"
    contexts = [table(result, "agent_result")]
    if not contexts[0]:
        contexts = [table(part, "agent_result") for part in parts[1:]]
    # Input tokens include the cached ones already.
    tokens = total(c.get(key) for c in contexts for key in ("n_input_tokens", "n_output_tokens"))
    cost_usd = total(context.get("cost_usd") for context in contexts)
    episodes = total(table(context, "metadata").get("n_episodes") for context in contexts)
    places = [f"steps/{os.path.basename(text(step, 'step_name'))}/" for step in parts[1:]]
    effort = read_effort([_trajectory(f"{folder}/{place}") for place in places or [""]], skipped)
    return AgentRun(
        model=model,
        task=sys.intern(task),
        source=folder,
        state="lost" if is_lost else "graded",
        passed=not has_hung and bool(rewards) and min(rewards) >= rule.threshold,
        timed_out="AgentTimeoutError" in errors,
        error=sys.intern(errors[0] if errors else "" if rewards else no_reward),
        domain=catalogue[task].domain,
        is_agent=is_agent,
        score=0.0 if has_hung else _score(folder, rewards, skipped),
        tokens=effort.tokens if tokens is None and effort else tokens,
        steps=effort.steps if effort else episodes,
        cost_usd=effort.cost_usd if cost_usd is None and effort else cost_usd,
        repeated_calls=effort.repeated_calls if effort else None,
        seconds=total(_seconds(table(part, "agent_execution")) for part in parts),
        limit_s=_limit_s(config, catalogue[task].limit_s, max(1, len(parts) - 1)),
        setup=_setup(result, effort) if is_agent else _dataset_alone(result),
        task_version=sys.intern(_task_version(result)),
    )


def _task_version(result: Table) -> str:
    if checksum := text(result, "task_checksum"):
        return f"checksum {checksum[:12]}"
    for task in (table(result, "task_id"), table(result, "config", "task")):
        for kind in ("ref", "git_commit_id"):
            if version := text(task, kind):
                return f"{kind} {version.removeprefix('sha256:')[:12]}"
    return ""


def _trajectory(folder: str) -> str:
    """Some agents can only leave theirs among the artifacts."""
    return next(filter(os.path.lexists, (folder + name for name in _TRAJECTORIES)), "")


def unfinished_run(config: Table, folder: str) -> AgentRun:
    model, is_agent = _model({}, config)
    facts = (model, _configured_task(config), folder)
    setup = _setup({"config": config}, None) if is_agent else _dataset_alone({"config": config})
    return AgentRun(*facts, "unfinished", error="never finished", is_agent=is_agent, setup=setup)


def planned_trials(folder: str) -> int:
    """Of a job that ended before it wrote a whole result; 0 if nothing tells."""
    with contextlib.suppress(ValueError):
        return len(tables(read_json(f"{folder}/lock.json"), "trials"))
    with contextlib.suppress(ValueError):
        config = read_json(f"{folder}/config.json")
        if not config.get("datasets"):  # Only a registry knows their sizes.
            each = len(tables(config, "tasks")) * max(1, len(tables(config, "agents")))
            return each * int(amount(config.get("n_attempts")) or 1)
    return 0


def dataset_versions(job_config: Table) -> dict[str, str]:
    """By name, which is all that a trial records."""
    datasets = tables(job_config, "datasets")
    names = [text(dataset, "name") for dataset in datasets]
    return {
        name: version
        for name, dataset in zip(names, datasets, strict=True)
        if names.count(name) == 1 and (version := text(dataset, "version") or text(dataset, "ref"))
    }


def _configured_task(config: Table) -> str:
    task = table(config, "task")
    if name := text(task, "name") or os.path.basename(text(task, "path").rstrip("/")):
        return name
    raise ValueError("names no task")


def _model(info: Table, config: Table) -> tuple[str, bool]:
    """With its agent, since a model scores differently under each."""
    configured, told = table(config, "agent"), table(info, "model_info")
    agent = text(info, "name") or text(configured, "name") or text(configured, "import_path")
    agent = "solvable" if agent == _OWN_AGENT else agent  # As it calls itself once it has run.
    model = "/".join(filter(None, (text(told, "provider"), text(told, "name"))))
    model = model or text(configured, "model_name")
    if not (agent or model):
        raise ValueError("names no agent")
    if agent in _SCRIPTS:
        return agent, False
    return sys.intern(f"{model} ({agent})" if agent and model else agent or model), True


def _dataset_alone(result: Table) -> Setup:
    dataset = text(result, "source") or text(table(result, "config", "task"), "source")
    return Setup((("dataset", dataset),) if dataset else ())


def _setup(result: Table, effort: Effort | None) -> Setup:
    info, agent = table(result, "agent_info"), table(result, "config", "agent")
    settings, lesser = dict(_dataset_alone(result).settings), {}
    for key, value in _options({**table(agent, "env"), **table(agent, "kwargs")}):
        if _DECIDING.search(key) and not _SECRET.search(key):
            settings[key] = f"{value:g}" if isinstance(value, float) else _shortened(str(value))
        elif key not in table(agent, "env"):  # Its value may be a secret, and is never shown.
            lesser[key] = _checksum(value)
            if re.search("args|flags", key) and (found := _EFFORT_ARGUMENT.search(str(value))):
                settings.setdefault("reasoning_effort", found[1])
    lesser |= {key: _checksum(agent[key]) for key in _AGENT_OPTIONS if agent.get(key)}
    if (multiplier := _multiplier(table(result, "config"))) != 1:
        lesser["timeout_multiplier"] = f"{multiplier:g}"
    lesser["agent version"] = text(info, "version")
    configured = text(agent, "model_name")
    model = text(table(info, "model_info"), "name") or configured
    if configured and _bare(configured) != _bare(model):  # An agent may report one name for all.
        settings["model_name"] = configured
    told = None
    if effort:
        other = "" if _bare(effort.model) == _bare(model) else effort.model
        told = [("model", other)] if effort.model else []
        if not other and (ending := _RELEASE_DATE.search(effort.model)) and ending["date"]:
            told.append(("release", ending["date"].replace("-", "")))
        if effort.reasoning_effort and "reasoning_effort" not in settings:
            told.append(("reasoning_effort", effort.reasoning_effort))
    setup = Setup(tuple(sorted(settings.items())), told if told is None else tuple(told))
    return _shared(setup._replace(lesser=tuple(lesser.items())))


def _shortened(value: str) -> str:
    """Two checkpoints' paths may differ anywhere, and must not become one name."""
    return value if len(value) <= 60 else f"{value[:20]}…{value[-30:]} #{_checksum(value)}"


def _checksum(value: object) -> str:
    return str(zlib.crc32(ascii(value).encode()))


@functools.lru_cache(1024)
def _shared(setup: Setup) -> Setup:
    """One copy for all of a job's trials."""
    return setup


def _options(options: Table, prefix: str = "") -> Iterator[tuple[str, object]]:
    """Those in inner tables too, such as `reasoning.effort`."""
    for key, value in options.items():
        if isinstance(value, dict) and prefix.count(".") < 4:
            yield from _options(value, f"{prefix}{key}.")
        elif value is not None:
            yield prefix + key, value


@functools.lru_cache(1024)
def _bare(model: str) -> str:
    """A trajectory may name the same model without its provider, or with its date."""
    return _RELEASE_DATE.sub("", model.rpartition("/")[2]).lower()


def _deciding_rewards(verifier_result: Table, rule: PassRule) -> list[float]:
    rewards = table(verifier_result, "rewards") or {"reward": verifier_result.get("reward")}
    key = rule.key or ("reward" if "reward" in rewards else None)
    values = [rewards.get(key)] if key else list(rewards.values())
    numbers = [float(v) for v in values if isinstance(v, int | float) and abs(v) <= 1e15]
    return numbers if len(numbers) == len(values) else []


def _score(folder: str, rewards: list[float], skipped: list[Skipped]) -> float:
    """The score of one of our verifiers, or else 100 times the reward."""
    if os.path.exists(path := f"{folder}/verifier/checks.json"):
        try:
            if (score := amount(read_json(path).get("score"))) is not None:
                return score
        except ValueError as error:
            skipped.append(Skipped(path, f"{error}; the reward stands in for its score"))
    return 100 * sum(rewards) / max(len(rewards), 1)


def _time_s(time: str) -> float:
    """Since 1970, or 0. A time without a zone is taken as UTC."""
    try:
        moment = datetime.fromisoformat(time)
    except ValueError:
        return 0
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def _seconds(timing: Table) -> float | None:
    try:
        started, finished = (
            datetime.fromisoformat(text(timing, key)) for key in ("started_at", "finished_at")
        )
        return (finished - started).total_seconds()
    except (ValueError, TypeError):
        return None


def _limit_s(config: Table, declared_s: float | None, steps: int) -> float | None:
    agent = table(config, "agent")
    limit_s = steps * (amount(agent.get("override_timeout_sec")) or 0) or declared_s
    if not limit_s:
        return None
    limit_s = min(limit_s, steps * (amount(agent.get("max_timeout_sec")) or limit_s))
    return limit_s * _multiplier(config)


def _multiplier(config: Table) -> float:
    return next(filter(None, (amount(config.get(key)) for key in _MULTIPLIERS)), 1)
