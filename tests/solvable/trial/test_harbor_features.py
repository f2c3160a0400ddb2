"""Each feature means here what Harbor's source makes it mean."""

from pathlib import Path

import pytest

from solvable import UsageError, verify_task

OFFLINE = "\n[environment]\nallow_internet = false\n"


def reward_if(condition):
    return f"if {condition}; then echo 1; else echo 0; fi >/logs/verifier/reward.txt"


@pytest.fixture
def run(harbor_task, tmp_path):
    return lambda **task: verify_task(harbor_task(**task), runs_dir=tmp_path / "runs")


def steps(first_reward, strategy, least=""):
    return {
        "toml": f'multi_step_reward_strategy = "{strategy}"{OFFLINE}workdir = "/tmp"\n'
        f'[[steps]]\nname = "one"\n{least}\n[[steps]]\nname = "two"\nagent.user = 1234',
        "solve": "ls /tests >saw 2>/dev/null; cat given >>saw; id -u >>saw",
        "test": reward_if('[ "$(echo $(cat saw))" = "first set 1234" ]'),
        "more": {
            "steps/one/instruction.md": "One.",
            "steps/one/solution/solve.sh": "echo first >given; chmod 666 given",
            "steps/one/tests/test.sh": f"echo {first_reward} >/logs/verifier/reward.txt",
            "steps/two/instruction.md": "Two.",
            "steps/two/workdir/setup.sh": "echo set >>given",
        },
    }


def test_steps_share_a_container_but_not_their_tests_and_average_their_rewards(run):
    result = run(**steps(0.5, "mean"))
    assert (result.outcome.verdict, result.outcome.rewards) == ("fail", {"reward": 0.75})
    assert [(p.name, p.step) for p in result.phases[-2:]] == [("solve", "two"), ("verify", "two")]


@pytest.mark.parametrize(("least", "reward"), [("", 1), ("min_reward = 0.6", 0.5)])
def test_the_final_step_is_the_last_that_ran(run, least, reward):
    assert run(**steps(0.5, "final", least)).outcome.rewards == {"reward": reward}


def test_solving_waits_for_the_health_of_what_the_entrypoint_starts(run):
    dockerfile = """FROM python:3.12-slim-bookworm
    ENTRYPOINT ["sh", "-c", "(sleep 1; touch /up) & exec \\"$@\\"", "-"]"""
    toml = f'{OFFLINE}healthcheck = {{ command = "test -e /up", interval_sec = 0.2, retries = 50 }}'
    more = {"environment/Dockerfile": dockerfile}
    assert run(
        toml=toml, solve="cp /up /seen", test=reward_if("[ -e /seen ]"), more=more
    ).outcome.passed


def test_a_task_that_never_gets_healthy_is_an_error(run):
    outcome = run(toml=f'{OFFLINE}healthcheck = {{ command = "false", retries = 1 }}').outcome
    assert (outcome.verdict, outcome.reason[:33]) == ("error", "the health check `false` failed 1")


def test_variables_come_from_the_host_or_their_default(run, monkeypatch):
    toml = f'verifier.env = {{ A = "${{GIVEN}}", B = "${{ABSENT:-b}}" }}{OFFLINE}'
    with pytest.raises(UsageError, match="needs GIVEN"):
        run(toml=toml)
    monkeypatch.setenv("GIVEN", "a")
    outcome = run(toml=toml, test=reward_if('[ "$A$B" = ab ]')).outcome
    assert (outcome.verdict, outcome.notes) == ("pass", ("the task was given the host's GIVEN",))


def test_a_verifier_with_its_own_table_gets_just_the_artifacts_and_its_tests(run):
    toml = f"""artifacts = [{{ source = "/out", exclude = ["*.tmp"] }}]
    verifier.collect = [{{ command = "touch /out/collected" }}]
    verifier.environment = {{ allow_internet = false, env = {{ WHERE = "apart" }} }}{OFFLINE}"""
    solve = "mkdir /out; touch /out/a /out/b.tmp /left; ln -s a /out/link"
    seen = '"$WHERE $(echo /out/* /left*) $(readlink /out/link)"'
    test = reward_if(f'[ {seen} = "apart /out/a /out/collected /out/link /left* a" ]')
    assert run(toml=toml, solve=solve, test=test).outcome.passed


def test_each_phase_has_the_network_that_it_declares(run):
    count = "grep -c : /proc/net/dev"
    test = reward_if(f"[ $({count}) -gt $(cat /devices) ]")
    toml = 'agent.network_mode = "no-network"'
    assert run(toml=toml, solve=f"{count} >/devices", test=test).outcome.passed


def test_files_beside_a_prebuilt_image_land_in_its_working_folder(run):
    toml = f'{OFFLINE}docker_image = "python:3.12-slim-bookworm"\nworkdir = "/tmp"'
    more = {"environment/Dockerfile": None, "environment/given.txt": "x"}
    assert run(toml=toml, test=reward_if("[ -f given.txt -a -k . ]"), more=more).outcome.passed


def test_another_reward_and_threshold_can_decide(solvable, harbor_task):
    task = harbor_task(test="""echo '{"a": 0.6, "b": 0}' >/logs/verifier/reward.json""")
    assert solvable("verify", task, "--reward", "a", "--threshold", 0.5).returncode == 0
    assert "choose from: a, b" in solvable("verify", task, "--reward", "z").stderr


def test_a_memory_kill_that_the_script_outlives_is_no_wrong_answer(run):
    solve = "python -c \"b'x' * (256 << 20)\" && touch /done; true"
    outcome = run(
        toml=f"{OFFLINE}memory_mb = 64", solve=solve, test=reward_if("[ -e /done ]")
    ).outcome
    assert (outcome.verdict, outcome.phase) == ("out-of-memory", "solve")


def test_a_flood_of_output_is_stopped_and_named(run):
    result = run(toml=OFFLINE, solve="yes")
    assert (result.outcome.verdict, result.outcome.failed_checks) == ("fail", ["output"])
    assert Path(result.folder, "solve.log").stat().st_size < 17 << 20
