import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest

HOSTILE = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def folder(tmp_path_factory, repository):
    """Where each command has run, on a task whose wrong answers and model's name are markup."""
    folder = tmp_path_factory.mktemp("report")
    shutil.copytree(repository / "tests/solvable/fixtures/repo", folder / "repo")
    (folder / "repo/library/reference/add.sh").write_text(f"printf '{HOSTILE}\\033[2J'\n")
    rows = [f"{HOSTILE},t,d,{n % 4 > 0},{n},99" for n in range(40)]
    (folder / "runs.csv").write_text(
        "\n".join(["model,task,domain,passed,seconds,limit_seconds", *rows])
    )
    for arguments in (
        "verify repo/solutions/add --junit verify.xml --markdown verify.md",
        "calibrate repo/solutions/add --idle 1 --contended 0 --junit calibrate.xml",
        "audit repo/solutions/add --only flakiness --repeats 0 --junit audit.xml",
        "score runs.csv --json runs/score.json",
        "report",
    ):
        subprocess.run([sys.executable, "-m", "solvable", *arguments.split()], cwd=folder)
    return folder


def test_the_page_and_the_summaries_hold_every_result_as_text(folder, solvable):
    page = (folder / "report.html").read_text()
    assert (
        "<img src=x" not in page
        and "<script" not in page
        and "http" not in page.replace("http-equiv", "")
    )
    assert page.count("&lt;img src=x onerror=alert(1)&gt;") >= 3
    assert all(title in page for title in ("limits sound", "Toolchain", "Leaderboard", "Time use"))
    assert "```text\nmistakes failed" in (folder / "verify.md").read_text()
    for command, case in (
        ("verify", "mistakes"),
        ("calibrate", "reference"),
        ("audit", "reference"),
    ):
        suites = ElementTree.parse(folder / f"{command}.xml").getroot()
        assert suites.find(f".//testcase[@name='{case}']/failure") is not None
        assert int(suites.get("failures")) == len(suites.findall(".//failure"))
    assert (
        "is no result of" in solvable("report", next(folder.glob("runs/add/*/batch.json"))).stderr
    )


@pytest.mark.nightly
@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_page_works_offline_on_a_phone(folder, scheme):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(
            viewport={"width": 360, "height": 700}, color_scheme=scheme, offline=True
        )
        events = []
        page.on("dialog", events.append)
        page.on("request", lambda request: events.append(request.url.partition(":")[0]))
        page.goto((folder / "report.html").as_uri())
        red = page.evaluate("getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]")
        assert (int(red) < 60) == (scheme == "dark")
        assert page.locator("#matrix tbody td").all_inner_texts() == ["no"] * 3
        assert HOSTILE in page.locator("#overview").inner_text()
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        page.click("#matrix a")
        assert HOSTILE in page.locator(".task pre").first.inner_text()
        assert not page.locator("#matrix").is_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        page.click("text=All tasks")
        assert page.locator("#matrix").is_visible()
        assert set(events) <= {"file", "data"}
