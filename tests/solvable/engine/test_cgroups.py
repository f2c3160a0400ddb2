"""The conformance suite meets only the cgroup version of the machine that it runs on."""

from solvable.engine.cgroups import Usage, parse_usage


def test_version_1_is_read():
    files = {
        "cpuacct/cpuacct.usage": "1500000000\n",
        "memory/memory.max_usage_in_bytes": "3145728\n",
        "memory/memory.oom_control": "oom_kill_disable 0\nunder_oom 0\noom_kill 2\n",
    }
    assert parse_usage(files) == Usage(cpu_s=1.5, peak_mb=3, oom_kills=2)


def test_version_2_is_read():
    files = {
        "cpu.stat": "usage_usec 1500000\nuser_usec 1000000\n",
        "memory.peak": "3145728\n",
        "memory.events": "max 9\noom 5\noom_kill 2\noom_group_kill 0\n",
    }
    assert parse_usage(files) == Usage(cpu_s=1.5, peak_mb=3, oom_kills=2)


def test_a_meter_that_the_kernel_lacks_is_unknown_not_zero():
    assert parse_usage({"cpu.stat": "usage_usec 0\n"}) == Usage(cpu_s=0, peak_mb=None)
