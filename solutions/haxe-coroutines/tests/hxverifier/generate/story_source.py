"""Writes a story as Haxe."""

from collections.abc import Sequence
from textwrap import indent

from hxverifier.generate.stories import Step, Story

_TASK_BODY = "scope -> {{\n{body}\n\t{label};\n}}"
_TEMPLATES = {
    "say": 'say("say {label}");',
    "delay": 'Coro.delay({amount});\nsay("woke {label}");',
    "yield": 'Coro.yield();\nsay("yielded {label}");',
    "async": f"final task{{label}} = scope.async({_TASK_BODY});",
    "await": 'say("awaited " + task{target}.await());',
    "join": 'task{target}.join();\nsay("joined {target}");',
    "cancel": "task{target}.cancel();",
    "state": 'say("state {target} " + task{target}.state.getName() + " " + scope.isCancelled);',
    "quit": "scope.cancel();",
    "throw": 'if (Coro.now() >= 0) throw new haxe.Exception("mishap {label}");',
    "scope": f'say("scope " + Coro.scope({_TASK_BODY}));',
    "supervisor": f'say("supervisor " + Coro.supervisor({_TASK_BODY}));',
    "timeout": f'say("in time " + Coro.timeout({{amount}}, {_TASK_BODY}));',
    "send": 'channel{target}.send({label});\nsay("sent {label}");',
    "receive": 'say("received " + channel{target}.receive());',
    "forEach": 'channel{target}.forEach(item -> {{\n\tsay("item " + item);\n{body}\n}});',
    "close": "channel{target}.close();",
    "repeat": "for (_ in 0...2) {{\n{body}\n}}",
    "generate": (
        "for (item in new Generator<Int>(yield -> for (i in 0...2) yield({label} + i))) {{\n"
        '\tCoro.delay({amount});\n\tsay("generated " + item);\n}}'
    ),
    "try": (
        "try {{\n{body}\n}} catch (error:haxe.Exception) {{\n"
        '\tsay("caught " + Story.describe(error));\n{handler}\n}}'
    ),
}
_HANDLERS = {
    "swallow": "{recovery}",
    "rethrow": "{recovery}\n\tthrow error;",
    "cleanup": "\tCoro.nonCancellable(() -> {{\n{recovery}\n\t0;\n\t}});\n\tthrow error;",
}
_CLASS = """import Story.say;
import haxe.coro.*;

class {name} {{
\tpublic static function main() {{
{channels}
\t\tStory.tell(scope -> {{
{body}
\t\t\t0;
\t\t}});
\t}}
}}
"""


def write_story(name: str, story: Story) -> str:
    channels = [
        f"\t\tfinal channel{index} = new Channel<Int>({capacity});"
        for index, capacity in enumerate(story.capacities)
    ]
    body = indent(_write_steps(story.steps), "\t\t")
    return _CLASS.format(name=name, channels="\n".join(channels), body=body)


def _write_steps(steps: Sequence[Step]) -> str:
    return indent("\n".join(_write_step(step) for step in steps), "\t")


def _write_step(step: Step) -> str:
    return _TEMPLATES[step.action].format(
        label=step.label,
        amount=step.amount,
        target=step.target,
        body=_write_steps(step.body),
        handler=_HANDLERS.get(step.handler, "").format(recovery=_write_steps(step.recovery)),
    )
