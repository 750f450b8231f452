"""How the commands end when a standard stream is closed or full, or when they fail themselves."""

import os
import subprocess
import sys
import sysconfig

import pytest

PROGRAM = "func.func @main() -> i32 { %p = ub.poison : i32  vector.print %p : i32  return %p : i32 }"
FAILURES = {"vec-opt f.mlir --mlir-timing": 1, "vec-run f.mlir": 1, "vec-check f.mlir f.mlir": 2}
UNUSABLE = [">&-", *[">/dev/full"] * os.path.exists("/dev/full")]


@pytest.fixture
def shell(tmp_path):
    (tmp_path / "f.mlir").write_text(PROGRAM)
    environment = os.environ | {"PATH": sysconfig.get_path("scripts")}
    options = {"shell": True, "capture_output": True, "text": True, "cwd": tmp_path, "env": environment}
    return lambda line: subprocess.run(line, check=False, **options)


@pytest.mark.parametrize("redirection", UNUSABLE)
@pytest.mark.parametrize("line", FAILURES)
def test_output_that_cannot_be_written_is_an_error(shell, line, redirection):
    done = shell(f"{line} {redirection}")
    assert done.returncode == FAILURES[line]
    assert done.stderr.splitlines()[-1].startswith("error: cannot write the output: ")


@pytest.mark.parametrize("redirection", UNUSABLE)
@pytest.mark.parametrize("line", list(FAILURES)[:2])
def test_messages_that_cannot_be_written_change_nothing(shell, line, redirection):
    done = shell(f"{line} 2{redirection}")
    assert done.returncode == 0
    assert "poison" in done.stdout
    assert "warning" not in done.stdout


def test_a_file_is_written_with_every_stream_closed(shell, tmp_path):
    assert shell("vec-opt f.mlir --mlir-timing -o g.mlir <&- >&- 2>&-").returncode == 0
    assert (tmp_path / "g.mlir").read_text().startswith("module {")


def test_closed_input(shell):
    assert shell("vec-run <&-").stderr.startswith("error: cannot open input file '-'")


def test_a_fault_of_our_own_is_one_line():
    code = "from vecdialect.cli.common import run_command; run_command(lambda: [][0], failure=2)"
    done = subprocess.run([sys.executable, "-E", "-c", code], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert done.stderr.startswith("error: internal error, IndexError")
