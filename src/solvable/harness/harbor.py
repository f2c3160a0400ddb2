"""The loop as a custom agent of Harbor's: `harbor run -a solvable.harness.harbor:Agent`."""

import asyncio
import base64
import contextlib
import math
import secrets
import tempfile
from pathlib import Path
from typing import Annotated, Any

from harbor.agents.base import BaseAgent
from harbor.agents.capabilities import AgentCapabilities
from harbor.agents.installed import base as harbor_errors
from harbor.agents.options import AgentOptions
from harbor.environments.base import BaseEnvironment
from harbor.models.agent.context import AgentContext
from harbor.models.trial.result import AgentInfo, ModelInfo
from pydantic import Field

from solvable import __version__
from solvable.errors import UsageError
from solvable.harness.loop import Clock, Loop, State
from solvable.harness.model import Fault, Model, ProviderError, choose_model
from solvable.harness.tools import FUNCTIONS, ShellLostError
from solvable.harness.trajectory import AGENT_NAME, StepLog

# Harbor scores none of these. It would score an error whose name it does not know.
_ERRORS: dict[Fault, type[Exception]] = {
    "rate limit": harbor_errors.ApiRateLimitError,
    "overload": harbor_errors.ApiOverloadedError,
    "server error": harbor_errors.ApiInternalServerError,
    "connection": harbor_errors.ApiConnectionClosedError,
    "key": harbor_errors.AgentAuthenticationError,
    "name": harbor_errors.ModelNotFoundError,
    "quota": harbor_errors.ApiUsageLimitError,
    "request": harbor_errors.UnknownApiError,
}
_MAX_ARGUMENT_BYTES = 100_000  # Linux takes 128 KB.


class Options(AgentOptions):  # type: ignore[misc]
    """`hours` is for telling the model its time, which Harbor does not tell an agent."""

    hours: Annotated[float, Field(gt=0)] = math.inf
    max_cost: Annotated[float, Field(gt=0)] = math.inf
    context_tokens: Annotated[int, Field(ge=200)] | None = None
    patience_s: Annotated[float, Field(ge=0)] = 300  # Short, since Harbor's clock never stops.


class _EnvironmentShell:
    """Harbor carries only text, and takes an engine call for each script."""

    def __init__(self, environment: BaseEnvironment) -> None:
        self._environment = environment

    async def call(self, script: str, timeout_s: float) -> bytes:
        source = f"exec 2>/dev/null\n{FUNCTIONS}\n{script}".encode(errors="replace")
        fetch = f"base64 -d <<<{base64.b64encode(source).decode()}"
        if len(fetch) > _MAX_ARGUMENT_BYTES:
            path = f"/tmp/.solvable-{secrets.token_hex(4)}"
            with tempfile.NamedTemporaryFile() as file:
                Path(file.name).write_bytes(source)
                Path(file.name).chmod(0o644)
                await self._environment.upload_file(file.name, path)
            fetch = f"cat {path}; rm -f {path} 2>/dev/null"
        try:
            async with asyncio.timeout(timeout_s):
                done = await self._environment.exec(f'(eval "$({fetch})"; true) | base64')
            if done.return_code == 0:
                return base64.b64decode(done.stdout or "")
        except (TimeoutError, ValueError):
            raise ShellLostError("the shell stopped answering") from None
        if (await self._environment.exec("true")).return_code != 0:
            raise RuntimeRequestError(
                f"the environment runs no command: {done.stderr or done.stdout}"
            )
        raise ShellLostError("the shell ended")


class RuntimeRequestError(RuntimeError):
    """By this name, Harbor runs the trial again and does not score it."""


class Agent(BaseAgent):  # type: ignore[misc]
    capabilities = AgentCapabilities(atif=True, base_url=True, reasoning_effort=True)
    options_model = Options

    def __init__(self, *arguments: Any, base_url: str | None = None, **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        name, options = self.model_name or "", self.options
        if not base_url and ":" not in name.partition("/")[0]:  # Harbor writes PROVIDER/NAME.
            name = name.replace("/", ":", 1)
        self._choice = choose_model(
            name, base_url, options.reasoning_effort, options.context_tokens
        )
        if math.isfinite(options.max_cost):
            Model(self._choice).check_priced()

    @staticmethod
    def name() -> str:
        return AGENT_NAME

    def version(self) -> str:
        return __version__

    def to_agent_info(self) -> AgentInfo:
        """As `solvable attempt` has it, so that the runs of both are scored together."""
        model = ModelInfo(name=self._choice.bare_name, provider=self._choice.provider)
        return AgentInfo(name=AGENT_NAME, version=__version__, model_info=model)

    async def setup(self, environment: BaseEnvironment) -> None:
        """Nothing is installed in the container."""

    async def run(
        self, instruction: str, environment: BaseEnvironment, context: AgentContext
    ) -> None:
        with (
            tempfile.TemporaryDirectory() as folder,
            contextlib.closing(StepLog(Path(folder))) as log,
        ):
            loop = Loop(
                instruction=instruction,
                model=Model(self._choice),
                shell=_EnvironmentShell(environment),
                clock=Clock(3600 * self.options.hours),
                log=log,
                state=State(),
                patience_s=self.options.patience_s,
                max_cost_usd=self.options.max_cost,
            )
            try:
                await _run_under_harbors_names(loop)
            finally:
                totals, facts = loop.state.totals, {"ended_by": loop.state.ended_by}
                for field, value in totals.harbor_context().items():
                    setattr(context, field, value)
                log.export(self.logs_dir, self._choice.name, totals, facts)
                await loop.model.close()


async def _run_under_harbors_names(loop: Loop) -> None:
    try:
        await loop.run()
    except ProviderError as error:
        raise _ERRORS[error.fault](str(error)) from None
    except UsageError as error:
        raise harbor_errors.UnsupportedModelParametersError(str(error)) from None
    except asyncio.CancelledError:
        if outage := loop.outage:  # It was the provider that used up the time.
            raise _ERRORS[outage.fault](str(outage)) from None
        raise
