import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from solvable.cli.main import guarded


def test_verify_prints_margins_and_writes_the_same_result_twice(solvable, add, tmp_path):
    run = solvable("verify", add, "--json", "out.json")
    assert run.returncode == 0
    assert run.stdout.splitlines()[2].split() == ["size", "18", "B", "900", "B", "+98%", "pass"]
    assert run.stdout.splitlines()[-1].startswith("PASS add (reference, score 84.9, seed 7)")
    assert "adding" in run.stderr
    assert "\x1b" not in run.stdout + run.stderr
    result = json.loads((tmp_path / "out.json").read_text())
    assert result == json.loads((tmp_path / result["folder"] / "result.json").read_text())
    assert [phase["name"] for phase in result["phases"]] == ["build", "solve", "verify"]
    assert result["toolchain"]["python"].startswith("3.12.")


def test_a_failure_names_check_input_and_logs(solvable, add):
    run = solvable("verify", add, "--solution", "constant")
    assert run.returncode == 1
    assert "mistakes failed on 332 + 971: 3 pairs, limit 0 pairs\n  42\n" in run.stdout
    assert "runs/add/" in run.stdout.splitlines()[-1]


def test_two_runs_at_once_keep_their_own_seeds_and_folders(solvable, add):
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda s: solvable("verify", add, "--seed", s, "--json", "-"), (0, 1)))
    first, second = (json.loads(run.stdout) for run in runs)
    assert [(r["verdict"], r["seed"]) for r in (first, second)] == [("pass", 0), ("pass", 1)]
    assert first["folder"] != second["folder"]


def test_refused_data_is_a_usage_error_before_any_solving(solvable, add, tmp_path):
    (tmp_path / "my $(data)").mkdir()
    (tmp_path / "my $(data)/pairs.txt").write_text("one two\n")
    run = solvable("verify", add, "--data", "my $(data)")
    assert run.returncode == 2
    assert run.stderr.endswith("solvable: my $(data)/pairs.txt: each row must hold two numbers\n")
    assert "Solving" not in run.stderr


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--data", "absent"], "no such folder"),
        (["--data", "x" * 5000], "no such folder"),
        (["--seed", "-1"], "not a whole number"),
        (["--json", "."], "not a plain file"),
        (["--artifacts", "."], "app/src is missing"),
        (["--solution", "."], "neither solve.sh nor change.patch"),
        (["--base", "a\nRUN b"], "not an image's name"),
    ],
)
def test_wrong_usage_is_refused_before_a_run_starts(solvable, add, tmp_path, arguments, complaint):
    run = solvable("verify", add, *arguments)
    assert run.returncode == 2
    assert complaint in run.stderr
    assert not (tmp_path / "runs").exists()


def test_without_an_engine_the_message_says_how_to_get_one(solvable, add):
    run = solvable("verify", add, env={"PATH": "/nonexistent"})
    assert run.returncode == 3
    assert "apt-get install podman" in run.stderr
    assert solvable("doctor", env={"PATH": "/nonexistent"}).returncode == 3


def test_work_done_in_the_shell_can_be_graded(solvable, add, tmp_path):
    shell = solvable("shell", add, input="cat /instruction.md; echo 'expr $1 + $2' >src/add.sh")
    assert "at most 900 B" in shell.stdout
    [folder] = tmp_path.glob("runs/add/*")
    assert folder.name in shell.stderr
    assert solvable("verify", add, "--artifacts", folder).returncode == 0


def test_an_exported_task_passes_on_a_seed_of_its_own(solvable, add):
    assert solvable("export", add, "out/add").returncode == 0
    result = json.loads(solvable("verify", "out/add", "--json", "-").stdout)
    assert result["verdict"] == "pass"
    assert result["seed"] not in (7, None)


def test_bench_streams_its_output_and_keeps_its_files(solvable, add, tmp_path):
    run = solvable("bench", add, "--seed", 3)
    assert (run.returncode, run.stdout) == (0, "seed 3\nthe repository is read-only\n")
    assert list(tmp_path.glob("runs/add/*/bench/gates.json"))


def test_every_task_that_ships_is_valid_and_listed(solvable, repository):
    run = solvable("list")
    assert run.returncode == 0, run.stderr
    names = sorted(file.parent.name for file in repository.glob("solutions/*/task.toml"))
    assert [line.split()[0] for line in run.stdout.splitlines()[1:]] == names


def test_doctor_tries_a_container(solvable, engine, base_image):
    base_image(engine)
    run = solvable("doctor")
    assert run.returncode == 0
    assert "containers" in run.stdout


def test_make_hands_a_path_over_as_text(repository, add):
    data = "it's $(shell false) `here`"
    argv = ["make", "-C", repository, "verify-solution", f"TASK={add}", f"DATA={data}"]
    run = subprocess.run(argv, capture_output=True, text=True)
    assert f"--data {data}: no such folder" in run.stderr


def test_runs_are_no_part_of_the_data_in_the_current_folder(solvable, add, edit, tmp_path):
    edit(add / "task.toml", '"/tests/check_data.sh"', '"-c", "ls -A /data >&2; exit 2"')
    (tmp_path / "pairs.txt").write_text("1 2\n")
    assert solvable("verify", add, "--data", ".").stderr.endswith("solvable: pairs.txt\nrepo\n")


def test_runs_are_no_part_of_the_task_in_the_current_folder(solvable, harbor_task, tmp_path):
    for path in harbor_task(toml="environment.allow_internet = false").iterdir():
        path.rename(tmp_path / path.name)
    first, second = (json.loads(solvable("verify", ".", "--json", "-").stdout) for _ in range(2))
    assert first["fingerprint"] == second["fingerprint"]
    copy = tmp_path.with_name(f"{tmp_path.name}-copy")
    assert solvable("export", ".", copy).returncode == 0
    assert not (copy / "runs").exists()


def test_a_bug_in_the_driver_does_not_exit_as_a_failed_run():
    program = "from solvable.cli.main import guarded; raise SystemExit(guarded(lambda: 1 // 0))"
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert run.returncode == 3
    assert "ZeroDivisionError" in run.stderr


@pytest.mark.parametrize("stop", [signal.SIGHUP, signal.SIGTERM])
def test_a_shell_that_is_cut_off_keeps_the_work(add, tmp_path, stop):
    with subprocess.Popen(
        [sys.executable, "-m", "solvable", "shell", add],
        cwd=tmp_path,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(stop, signal.SIG_DFL),
    ) as shell:
        shell.stdin.write(b"echo hours >src/work; echo saved\n")
        shell.stdin.flush()
        assert shell.stdout.readline() == b"saved\n"
        shell.send_signal(stop)
        assert shell.wait(60) == 130
    [kept] = tmp_path.glob("runs/add/*/artifacts/app/src/work")
    assert kept.read_text() == "hours\n"


def test_the_closing_line_promises_plots_only_if_there_are_some(solvable, add):
    assert "Logs and plots: runs/" in solvable("verify", add).stdout
    (add / "hooks/plot.sh").write_text("true")
    assert "Logs: runs/" in solvable("verify", add).stdout


def test_a_lower_bound_and_a_revision_show_in_the_table_and_the_result(
    solvable, add, edit, tmp_path
):
    edit(add / "task.toml", "limit = 900, target = 9,", 'limit = 9, target = 36, bound = "lower",')
    edit(add / "task.toml", "seed = 7", "seed = 7\nrevision = 3")
    lines = solvable("verify", add, "--json", "out.json").stdout.splitlines()
    assert lines[2].split() == ["size", "18", "B", "≥", "9", "B", "+100%", "pass"]
    assert lines[-1].startswith("PASS add (reference, revision 3, score 50, seed 7)")
    result = json.loads((tmp_path / "out.json").read_text())
    assert (result["revision"], result["checks"][1]["bound"]) == (3, "lower")


BENCH = """PYTHONPATH=/tests exec python3 -c '
from solvable.kit.bench import Figure, report_figures
report_figures([
    Figure("[b]time", 2, "s", peer=8, target=4),
    Figure("hits", 0.5, target=0.9, bound="lower"),
    Figure("threads", float("nan"), target=2),
])'"""


def test_a_bench_reports_its_figures_as_a_table_and_as_json(solvable, add, tmp_path):
    (add / "hooks/bench.sh").write_text(BENCH)
    run = solvable("bench", add, "--json", "out.json")
    assert run.returncode == 0
    assert [" ".join(line.split()) for line in run.stdout.strip().splitlines()[:4]] == [
        "figure ours peer ours / peer target verdict",
        "[b]time 2 s 8 s 0.25 4 s met",
        "hits 0.5 ≥ 0.9 missed",
        "threads 2 not measured",
    ]
    figures = json.loads((tmp_path / "out.json").read_text())["figures"]
    assert [(f["value"], f["peer"], f["target"], f["verdict"]) for f in figures] == [
        *((2, 8, 4, "met"), (0.5, None, 0.9, "missed"), (None, None, 2, "not measured"))
    ]


def test_list_counts_a_set_without_running_it(solvable, harbor_task):
    harbor_task(name="set/sound", toml="agent.setup_timeout_sec = 1")
    harbor_task(name="set/windows", toml='environment.os = "windows"')
    assert solvable("list", "set").returncode == 0
    harbor_task(name="set/broken", toml='environment = { os = "windows", cpus = "many" }')
    done = solvable("list", "set", env={"PATH": "/nowhere"})
    assert done.stdout.endswith("3 tasks: 1 valid, 1 unsupported, 1 invalid\n")
    assert (done.returncode, "warning: agent.setup_timeout_sec" in done.stdout) == (2, True)


@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize("argument", ["list", "--help"])
def test_a_full_disk_under_standard_output_exits_with_3(argument, unbuffered):
    with open("/dev/full", "w") as full:
        argv, env = [sys.executable, "-m", "solvable", argument], {"PYTHONUNBUFFERED": unbuffered}
        assert subprocess.call(argv, stdout=full, stderr=full, env=env) == 3


def test_ctrl_c_that_a_library_wraps_is_no_bug(capsys, monkeypatch):
    def build_schema():
        raise ValueError('Error building "model" validator:\n  KeyboardInterrupt: ')

    monkeypatch.setattr(signal, "signal", lambda *_: None)
    assert (guarded(build_schema), capsys.readouterr().err) == (130, "solvable: interrupted\n")


def test_a_closed_standard_error_changes_nothing(solvable, tmp_path):
    (tmp_path / "r.csv").write_text("model,task,passed\nm,t,1\n")
    done = solvable("score", "r.csv", "--json", "-", preexec_fn=lambda: os.close(2))
    assert (done.returncode, json.loads(done.stdout)["kind"]) == (0, "score")


def test_ctrl_c_during_the_imports_shows_no_traceback(solvable, tmp_path):
    (tmp_path / "tomlkit.py").write_text("import signal; signal.raise_signal(signal.SIGINT)")
    done = solvable("list", preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    assert (done.returncode, done.stderr) == (130, "")
