"""`vec-check --tool`. Stream editors stand in for passes."""

import json
import os
import signal
import subprocess
import sysconfig
from pathlib import Path

import pytest

from vecdialect import LocatedError
from vecdialect.cli.checking.checker import Checker

WRONG = ("--tool", "sed s/subi/addi/")


def function(name, op="subi"):
    return (
        f"func.func @{name}(%a: i8, %b: i8) -> i8 {{\n  %r = arith.{op} %a, %b : i8\n  return %r : i8\n}}\n"
    )


def split(*pieces):
    return "// -----\n".join(pieces)


def rows(done, *keys):
    return [tuple(row[key] for key in keys) for row in map(json.loads, done.out.splitlines())]


def test_folders_are_searched_and_findings_come_in_order(check):
    files = {"d/b.mlir": function("g", "muli"), "d/e/a.mlir": function("f"), "d/notes.txt": "oops"}
    done = check("d", *WRONG, "absent.mlir", files=files)
    lines = [line for line in done.out.splitlines() if not line.startswith(" ")]
    assert done.status == 1
    assert lines == [
        "d/b.mlir:1:1: @g: unchanged",
        "d/e/a.mlir:1:1: @f: differs",
        "absent.mlir:1:1: cannot tell: cannot open input file 'absent.mlir': No such file or directory",
        "3 checked: 1 different, 1 inconclusive, 1 unchanged",
    ]


@pytest.mark.parametrize("start, newline", [("", "\n"), ("\ufeff", "\r\n")])
def test_a_bad_piece_stops_no_other_and_lines_are_those_of_the_file(check, start, newline):
    text = start + split(function("f", "muli"), "\noops\n", "// nothing\n", function('"a\\"b\\0A"'))
    done = check(
        "a.mlir", *WRONG, "--split-input-file", "--json", files={"a.mlir": text.replace("\n", newline)}
    )
    assert rows(done, "line", "function", "verdict") == [
        (1, "f", "proved"),
        (7, None, "cannot tell"),
        (11, '"a\\22b\\0A"', "differs"),
    ]


def test_a_function_is_not_unchanged_if_what_it_refers_to_has_changed(check):
    text = """memref.global "private" constant @g : memref<i8> = dense<41>
    func.func private @get() -> i8 attributes {note = "@"} {
      %m = memref.get_global @g : memref<i8>
      %x = memref.load %m[] {note = "x"} : memref<i8>
      return %x : i8
    }
    func.func @f() -> i8 { %x = call @get() : () -> i8  return %x : i8 }"""
    done = check("a.mlir", "--tool", "sed s/41/42/", "--function=f", "--json", files={"a.mlir": text})
    assert rows(done, "function", "verdict") == [("f", "differs")]


def test_a_function_that_is_nowhere_is_trouble(check):
    done = check("a.mlir", *WRONG, "--function=g", files={"a.mlir": function("f")})
    assert (done.status, done.err) == (2, "error: there is no function 'g' with a body\n")


@pytest.mark.parametrize(
    "tool, said",
    [
        ("true", "the tool printed nothing"),
        ("echo oops", "the tool's output cannot be read\n  <output>:1:1: error"),
        ("sh -c 'kill -KILL $$'", "the tool died of signal 9"),
        ("""sh -c 'echo "<stdin>:$(grep -n subi)" >&2; exit 3'""", "the tool exited with 3\n  a.mlir:4:"),
    ],
)
def test_a_tool_that_fails(check, tool, said):
    done = check("a.mlir", "--tool", tool, "--split-input-file", files={"a.mlir": split("\n", function("f"))})
    assert done.status == 2
    assert said in done.out


def test_no_shell_runs(check):
    check("a.mlir", "--tool", "echo > made", files={"a.mlir": function("f")})
    assert not Path("made").exists()


def test_an_opt_driver_gets_many_pieces_at_once_and_a_crash_costs_one(check):
    tool = """#!/bin/sh
    echo "$@" >> runs; text=$(cat)
    case "$text" in *@f3\\(*) kill -KILL $$;; esac
    echo "$text" | sed s/subi/addi/"""
    files = {
        "my-opt": tool,
        "a.mlir": split(*(function(f"f{n}", "muli" if n % 5 else "subi") for n in range(16))),
    }
    done = check("a.mlir", "--tool=./my-opt", "--split-input-file", "--jobs=1", "--json", files=files)
    verdicts = ["cannot tell" if n == 3 else "proved" if n % 5 else "differs" for n in range(16)]
    assert rows(done, "line", "verdict") == [(1 + 5 * n - (n == 3), v) for n, v in enumerate(verdicts)]
    assert Path("runs").read_text().count("--split-input-file") == 4


def test_a_worker_that_dies_costs_one_piece(check, monkeypatch):
    read = Checker._read
    monkeypatch.setattr(
        Checker, "_read", lambda s, case: os._exit(9) if "@f1(" in case.before.text else read(s, case)
    )
    files = {"my-opt": "#!/bin/sh\ncat", "a.mlir": split(*(function(f"f{n}") for n in range(8)))}
    done = check("a.mlir", "--tool=./my-opt", "--split-input-file", "--jobs=1", files=files)
    assert "a.mlir:5:1: cannot tell: the process that checked it exited with 9" in done.out
    assert done.out.endswith("8 checked: 1 inconclusive, 7 unchanged\n")


HANGING = "sh -c 'exec 3> alive; sleep 100 & echo started >&3; wait'"
"""It and its child hold a named pipe open, so reading that ends when both have."""


def test_a_tool_that_hangs_is_killed_with_its_children(check):
    os.mkfifo("alive")
    with subprocess.Popen(["cat", "alive"], stdout=subprocess.PIPE) as watcher:
        done = check("a.mlir", "--tool", HANGING, "--timeout=1", files={"a.mlir": function("f")})
        assert watcher.communicate(timeout=30)[0] == b"started\n"
    assert done.status == 2
    assert "cannot tell: the tool did not end within 1 s" in done.out


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_ctrl_c_kills_the_tool_and_its_children(tmp_path, send):
    os.mkfifo(tmp_path / "alive")
    (tmp_path / "a.mlir").write_text(function("f"))
    words = [Path(sysconfig.get_path("scripts"), "vec-check"), "a.mlir", "--tool", HANGING, "--timeout=100"]
    process = subprocess.Popen(words, cwd=tmp_path, stderr=subprocess.PIPE, start_new_session=True)
    with subprocess.Popen(["cat", tmp_path / "alive"], stdout=subprocess.PIPE) as watcher:
        assert watcher.stdout.readline() == b"started\n"
        send(process.pid, signal.SIGINT)
        watcher.wait(timeout=30)
    assert (process.communicate()[1], process.returncode) == (b"", -signal.SIGINT)


def test_a_terminal_shows_progress(check, monkeypatch):
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    done = check("a.mlir", "a.mlir", "--tool=cat", files={"a.mlir": function("f")})
    assert done.err.endswith("[2/2] 2 unchanged\r\033[K")


def test_two_split_files_are_paired_piece_by_piece(check):
    files = {
        "a.mlir": split(function("f"), function("f")),
        "b.mlir": split(function("f"), function("f", "ori")),
    }
    done = check("a.mlir", "b.mlir", "--split-input-file", files=files)
    assert "a.mlir:1:1: @f: agrees" in done.out
    assert "a.mlir:6:1: @f: differs" in done.out


def test_random_programs_that_differ_are_reduced(check):
    done = check("--random=12", "--tool", "sed s/arith.addi/arith.xori/")
    assert done.status == 1
    assert "<random " in done.err
    assert {piece.count(" = ") for piece in done.out.split("// -----")} == {1}


@pytest.mark.parametrize(
    "words",
    [
        "a",
        "a b --reduce",
        "--tool=cat",
        "a --tool=cat --random=3",
        "a --dump=b",
        "a --tool=",
        "a --tool='",
        "a --tool=./absent",
        "a b --timeout=nan",
        "a b --jobs=0",
    ],
)
def test_misuse_is_an_error(check, words):
    with pytest.raises(LocatedError):
        check(*words.split(), files={"a": function("f"), "b": function("f")})
