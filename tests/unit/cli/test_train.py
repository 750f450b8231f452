from pathlib import Path

import pytest

from vecdialect import LocatedError
from vecdialect.cli.train import run
from vecdialect.ir2vec import Vocabulary

PROGRAM = "func.func @f(%x: f32) {\n  %y = arith.addf %x, %x : f32\n  return\n}\n"
QUICK = ["--steps=3", "--length=4"]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.mlir").write_text(PROGRAM)
    Path("a.txt").write_text(PROGRAM)
    Path("bad.mlir").write_text(PROGRAM.replace(": f32\n", ": i32\n"))
    Path("empty.mlir").write_text("")
    Path("old.json").write_text("kept")


def test_it_learns_from_every_file_and_piece(capsys):
    pieces = [PROGRAM.replace("addf", "mulf"), 'func.func @f() { "new.op"() : () -> () return }']
    Path("b.mlir").write_text("// -----\n".join(pieces))
    flags = ["--split-input-file", "--allow-unregistered-dialect"]
    assert run(["a.mlir", "-o", "old.json", "b.mlir", *flags, *QUICK]) == 0
    assert set(Vocabulary.load("old.json").sections["Opcodes"]) == {
        "arith.addf",
        "arith.mulf",
        "func.return",
        "new.op",
    }
    assert "step 3 of 3" in capsys.readouterr().err


def test_line_ends_a_bom_and_tabs_change_nothing(capsys):
    Path("b.mlir").write_bytes(PROGRAM.replace("\n", "\r\n").replace("  ", "\t").encode("utf-8-sig"))
    assert run(["a.mlir", "-o", "new.json", "--quiet", *QUICK]) == run(["b.mlir", "--quiet", *QUICK]) == 0
    assert capsys.readouterr() == (Path("new.json").read_text(), "")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("a.mlir bad.mlir -o old.json", "bad.mlir:2:"),
        ("a.mlir absent.mlir -o old.json", "cannot open input file 'absent.mlir'"),
        ("empty.mlir -o old.json", "there is nothing to train on"),
        ("a.mlir --steps=0 -o old.json", "expected a positive integer"),
        ("a.mlir -o absent/new.json", "cannot write output file"),
        ("-o a.mlir a.txt", "is a program"),
        ("a.txt -o ./a.txt", "is a program"),
    ],
)
def test_bad_input_changes_no_file(words, message):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    with pytest.raises(LocatedError, match=message):
        run([*QUICK, *words.split()])
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
