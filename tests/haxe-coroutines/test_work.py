"""Scripts stand in for the compiler, and hand Node a program of their own."""

import pytest

from hxsuites.work import WorkError, count_work


def writing(program):
    return f"cat >out.js <<'END'\n{program}\nEND"


@pytest.mark.parametrize(
    ("script", "complaint"),
    [
        ("exit 1", "compiling Work.hx exited with 1"),
        (writing("console.log('1 2 3 4')"), "printed '1 2 3 4"),
        ("cp work.js out.js", "uses JavaScript's generators"),
        (writing("require('child_process').fork('work.js')"), "threads or other contexts"),
        (writing("require('child_process').execFile('true')"), "threads or other contexts"),
        (writing("process.binding('spawn_sync')"), "threads or other contexts"),
        (writing("console.error('==1== I refs: 1' + '\\n'.repeat(2e5))"), "wrote too much"),
    ],
)
def test_work_that_is_not_done_by_coroutines_is_not_counted(fake_compiler, script, complaint):
    with pytest.raises(WorkError, match=complaint):
        count_work(fake_compiler(script), 2, size=100)
