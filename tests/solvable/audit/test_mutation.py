import ast
import subprocess
from pathlib import Path

import pytest

from solvable.audit.mutants import summarise
from solvable.audit.mutation import draw_mutants, spoil_outputs
from solvable.audit.records import MutantResult


def changed_lines(file, text):
    return {line.strip() for mutant in draw_mutants({file: text}, 0) for line in mutant.lines}


def test_each_operator_makes_its_change():
    assert changed_lines("a.c", "if (x < 0.5f)\n    y += 2;") == {
        *("if (x >= 0.5f)", "if (x < 1.0f)", "y -= 2;", "y += 3;", "{}")
    }


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("a.c", '// if a < 1\n/* b = 1;\n c = 2; */\n#include <x1.h>\nchar *s = "a + 1";'),
        ("a.py", '"""If a < 1\nb = 2\n"""\nimport x  # if a < 1'),
        ("a.ml", "(* if a < 1\n b + 2 *)"),
        ("a.sh", "#!/bin/sh\nset -e\nls 2>&1 >/dev/null $1\nexit 0"),
    ],
)
def test_remarks_text_and_housekeeping_are_left_alone(file, text):
    assert changed_lines(file, text) == set()


def test_mutants_of_real_python_parse_and_differ():
    text = Path(ast.__file__).with_name("bisect.py").read_text()
    mutants = draw_mutants({"a.py": text}, 1)
    assert len(mutants) > 30
    assert all(ast.dump(ast.parse(m.apply(text))) != ast.dump(ast.parse(text)) for m in mutants)
    assert mutants == draw_mutants({"a.py": text}, 1) != draw_mutants({"a.py": text}, 2)


def test_a_patch_without_one_hunk_still_applies(tmp_path):
    hunk = "@@ -{0} +{0} @@\n-old\n+new\n"
    patch = f"--- a\n+++ a\n{hunk.format(1)}{hunk.format(3)}--- b\n+++ b\n{hunk.format(1)}"
    results = set()
    for mutant in draw_mutants({"x.patch": patch}, 0):
        (tmp_path / "a").write_text("old\nmid\nold\n")
        (tmp_path / "b").write_text("old\n")
        argv = ["git", "apply", "-p0", "--unidiff-zero"]
        subprocess.run(argv, input=mutant.apply(patch), text=True, cwd=tmp_path, check=True)
        results.add(" ".join(((tmp_path / "a").read_text() + (tmp_path / "b").read_text()).split()))
    assert results == {"old mid new new", "new mid old new", "new mid new old"}


@pytest.mark.parametrize(
    ("fates", "status"),
    [
        (["caught", "left out"], "left out"),
        (["caught", "harmless", "does not build"], "ok"),
        (["caught", "survived"], "review"),
        (["survived", "does not build", "does not build"], "finding"),
    ],
)
def test_only_mutants_that_were_graded_speak_for_a_verifier(fates, status):
    assert summarise([MutantResult("m", "", fate, "", "") for fate in fates]).status == status


def test_unspaced_operators_change_but_exponents_and_shell_options_do_not():
    assert changed_lines("a.py", "return a+b*1e-9") == {
        *("return a-b*1e-9", "return a+b+1e-9", "return a+b*2e-09")
    }
    assert changed_lines("a.sh", "sed -i s/a-b/a+b/ my-file*x") == {"sed -i s/a-b/a-b/ my-file*x"}


def test_a_statement_of_go_is_dropped_without_pythons_pass():
    assert changed_lines("a.go", "\tflush(out)") == {""}


def test_an_output_is_spoiled_even_if_the_script_exits_early(tmp_path):
    output = tmp_path / "it's out"
    script = '#!/bin/sh\nprintf "a1\\nb9\\n" >"$1"\nexit 0'
    spoiled = set()
    for mutant in spoil_outputs("solve.sh", script, {str(output): b"a1\nb9\n"}):
        subprocess.run(["sh", "-c", mutant.apply(script), "sh", output], check=True)
        spoiled.add(output.read_text())
    assert spoiled == {"junk\njunk\n", "a2\nb1\n", "a1\n"}


def patch_adding(file, text):
    lines = text.split("\n")
    added = "".join(f"+{line}\n" for line in lines)
    return f"--- a/{file}\n+++ b/{file}\t2020-01-01\n@@ -0,0 +1,{len(lines)} @@\n{added}"


@pytest.mark.parametrize(
    ("file", "text", "changes"),
    [
        ("a.ml", "\tflush ctx out;", {"();"}),
        ("a.ml", "\tHashtbl.clear(table); (* why *)", {"();"}),
        ("a.ml", "\tcount := next;", {"();"}),
        ("a.ml", "\tname = value;", set()),
        (
            "a.ml",
            "let x = if a = b then c +. d",
            {"let x = if a <> b then c +. d", "let x = if a = b then c -. d"},
        ),
        ("a.ml", "(* if a < b\nthen c + d *)", set()),
        ("a.cc", "std::sort(a, b);", {"{}"}),
        ("a.inl", "return a * b;", {"return a + b;"}),
        ("a.hh", "DECLARE(a)", set()),
        ("a.cc", "++ a;\nflush();", {"{}"}),
        ("a.rs", "self.flush(out)?;", {"();"}),
        ("a.rs", "Ok(total)", set()),
        ("a.rs", "if a && b { // or a < b", {"if a || b { // or a < b"}),
        ("a.py", "flush(out)", {"pass"}),
        ("a.py", "return a // b - c, 'd - e'", {"return a // b + c, 'd - e'"}),
        (
            "a.mzn",
            "constraint a /\\ b; % c < d",
            {"constraint a \\/ b; % c < d", "constraint true;"},
        ),
        ("a.mzn", "predicate p(int: a = b) = a = c;", {"predicate p(int: a = b) = a != c;"}),
        ("a.mzn", "int: n = m div k;", {"int: n = m mod k;"}),
        ("notes.md", "if a < b, flush(out)", set()),
    ],
)
def test_a_line_changes_in_its_own_language_in_a_file_and_in_a_patch(file, text, changes):
    assert changed_lines(file, text) == changes
    other = patch_adding("z.py", "close(out)")
    in_patch = changed_lines("x.patch", patch_adding(file, text) + other)
    assert {line[1:].strip() for line in in_patch} == changes | {"pass"}


def test_a_hunk_may_start_inside_a_docstring():
    patch = '--- a/a.py\n+++ b/a.py\n@@ -1,2 +1,3 @@\n     its end\n     """\n+    flush(out)\n'
    assert changed_lines("x.patch", patch) == {"+    pass"}
