"""Runs the examples in the README and the docs, each page in a folder of its own that has `examples/`.

A fence with `file=NAME` writes that file. A `python` fence runs, and must print the `text` fence that
follows it directly, if one does. A `console` fence runs each `$ command`, which must print the lines
under it; there, `...` matches anything. A fence with a command that runs `mlir-opt-22` is skipped without it.
"""

import os
import re
import runpy
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(
    r"^```(\w+)(?: file=(\S+))?\n(.*?)^```$(?:\n+```text\n(.*?)^```$)?", re.MULTILINE | re.DOTALL
)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
NEEDS_MLIR = re.compile(r"^\$ (?:.*\\\n)*.*mlir-opt-22", re.MULTILINE)


def tidy(text):
    return "\n".join(line.rstrip() for line in text.strip("\n").splitlines())


def assert_shows(printed, shown):
    pattern = ".*?".join(re.escape(part) for part in re.split(r"\s*\.\.\.\s*", tidy(shown)))
    if not re.fullmatch(pattern, tidy(printed), re.DOTALL):
        assert tidy(printed) == tidy(shown)


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if re.search("```(python|console)", page.read_text())],
    ids=lambda page: page.name,
)
def test_the_examples_print_what_the_page_shows(page, tmp_path, monkeypatch, capfd):
    if "\n$ cc " in page.read_text() and not shutil.which("cc"):
        pytest.skip("there is no C compiler")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    namespace = {"__name__": "__main__"}
    for language, name, body, output in FENCE.findall(page.read_text()):
        if name:
            Path(name).write_text(body)
        elif language == "python":
            exec(compile(body, page.name, "exec"), namespace)
            printed = capfd.readouterr().out
            if output:
                assert_shows(printed, output)
        elif language == "console" and (shutil.which("mlir-opt-22") or not NEEDS_MLIR.search(body)):
            for command, shown in COMMAND.findall(body):
                done = subprocess.run(["bash", "-c", f"exec 2>&1; {command}"], capture_output=True, text=True)
                assert_shows(done.stdout, shown)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|``.*?``|`[^`]*`", "", page.read_text())
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)", prose):
        path = page.parent / target if target else page
        assert path.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", path.read_text())
            assert anchor in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in PAGES[0].read_text()] == []


def test_the_reference_pages_are_current():
    for path, text in runpy.run_path(ROOT / "tools/reference.py")["pages"]().items():
        assert path.read_text() == text, "run `make docs`"
