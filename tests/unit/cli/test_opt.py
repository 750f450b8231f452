import os
import signal
import subprocess
import sysconfig
from pathlib import Path
from types import SimpleNamespace

import pytest

from vecdialect.cli.opt import run
from vecdialect.ir.diagnostics import LocatedError

GOOD = """\
func.func @f(%s: f32) -> f32 {
  %v = vector.broadcast %s : f32 to vector<4xf32>
  %r = vector.extract %v[1] : f32 from vector<4xf32>
  return %r : f32
}
"""
BAD = GOOD.replace("%v[1]", "%v[9]")
FOLDED = "module {\n  func.func @f(%arg0: f32) -> f32 {\n    return %arg0 : f32\n  }\n}\n\n"
ZERO_D = GOOD.replace("4xf32", "f32").replace("[1]", "[]")
VEC_OPT = Path(sysconfig.get_path("scripts"), "vec-opt")


@pytest.fixture
def opt(tmp_path, monkeypatch, capsys):
    """`vec-opt in.mlir FLAGS`, in this process."""
    monkeypatch.chdir(tmp_path)

    def call(text, *flags):
        Path("in.mlir").write_bytes(text if isinstance(text, bytes) else text.encode())
        try:
            status, raised = run(["in.mlir", *flags]), ""
        except LocatedError as error:
            status, raised = 1, str(error)
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err + raised)

    return call


@pytest.mark.parametrize(
    "flags",
    [
        ["--canonicalize"],
        ["-canonicalize", "-cse", "-mlir-disable-threading", "--split-input-file=false"],
        ["--canonicalize=max-iterations=3 test-convergence"],
        ["-p", "canonicalize{fold-0d=true},dce"],
        ["-p=vector-canonicalize"],
        ["--pass-pipeline=builtin.module( func.func(canonicalize{max-iterations=2}, cse) )"],
        ["--pass-pipeline", "builtin.module(any(canonicalize),cse)"],
    ],
)
def test_each_way_to_name_a_pass(opt, flags):
    assert vars(opt(GOOD, *flags)) == {"status": 0, "out": FOLDED, "err": ""}


def test_an_anchor_picks_the_ops_that_a_pass_runs_on(opt):
    nested = f"{GOOD} module @inner {{ {GOOD} }}"
    outer, _, inner = opt(nested, "-p", "builtin.module(builtin.module(canonicalize))").out.partition(
        "@inner"
    )
    assert "vector.extract" in outer
    assert "vector.extract" not in inner


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--canonicalise"], "did you mean '--canonicalize'?"),
        (["-split-input-fiel"], "did you mean '--split-input-file'?"),
        (["-p", "canonicalise"], "did you mean 'canonicalize'?"),
        (["--canonicalize=fold0d"], "no option 'fold0d'; did you mean 'fold-0d'?"),
        (["--canonicalize=fold-0d=maybe"], "takes true or false, not 'maybe'"),
        (["--canonicalize=max-iterations=x"], "takes an integer, not 'x'"),
        (["--canonicalize=disable-patterns=no_such"], "there is no rule named 'no_such'"),
        (["-p", "builtin.module(cse"], "lacks the ')' of 'builtin.module('"),
        (["-p", "cse)"], "cannot read the pass pipeline at ')'"),
        (["-p", "func.func(dce)"], "pass 'dce' runs on modules, not on 'func.func'"),
        (["-o"], "-o needs a value"),
        (["other.mlir"], "unrecognized arguments: other.mlir"),
        (["-o", "no/folder/out.mlir"], "cannot write output file 'no/folder/out.mlir'"),
    ],
)
def test_a_bad_flag_gets_one_line(opt, flags, message):
    done = opt(GOOD, *flags)
    assert (done.status, done.out, done.err.strip().count("\n")) == (1, "", 0)
    assert message in done.err


@pytest.mark.parametrize(
    "saved",
    [
        GOOD.replace("\n", "\r\n").encode(),
        GOOD.replace("\n", "\r").encode(),
        GOOD.encode("utf-8-sig"),
        GOOD.replace("  ", "\t").rstrip().encode(),
        b"// caf\xe9 \xff\n" + GOOD.encode(),
        GOOD.replace(" : ", " // why\n : ").encode(),
        GOOD.replace("\n", " ").encode(),
    ],
)
def test_how_a_file_was_saved_does_not_matter(opt, saved):
    assert opt(saved, "--canonicalize").out == FOLDED


def test_utf_16_is_named_as_the_cause(opt):
    assert "UTF-16" in opt(GOOD.encode("utf-16")).err


def test_an_error_shows_its_line_with_a_caret(opt):
    done = opt(BAD)
    heading, line, caret = done.err.splitlines()
    assert done.status == 1
    assert heading.startswith("in.mlir:3:8: error: 'vector.extract' op")
    assert (line, caret) == (BAD.splitlines()[2], "       ^")


def test_a_bad_chunk_stops_no_other(opt):
    done = opt("// -----\n".join([GOOD, BAD, GOOD]), "--split-input-file", "--canonicalize")
    assert (done.status, done.out) == (1, f"{FOLDED}// -----\n// -----\n{FOLDED}")
    assert done.err.startswith("in.mlir:9:8: error")


def test_output_replaces_its_own_input_and_keeps_links_and_modes(opt):
    Path("link.mlir").symlink_to("in.mlir")
    Path("in.mlir").touch(0o640)
    assert opt(GOOD, "--canonicalize", "-o", "link.mlir").status == 0
    assert Path("in.mlir").read_text() == FOLDED
    assert Path("in.mlir").stat().st_mode & 0o777 == 0o640
    assert sorted(os.listdir()) == ["in.mlir", "link.mlir"]


@pytest.mark.parametrize("folder", ["new/", "new/.", ".", "in.mlir/"])
def test_output_to_a_folder_is_refused(opt, folder):
    assert "cannot write output file" in opt(GOOD, "-o", folder).err
    assert os.listdir() == ["in.mlir"]
    assert Path("in.mlir").read_text() == GOOD


def test_a_constant_too_long_for_decimal_is_named_and_read_back(opt):
    text = f"%c = arith.constant {1 << 19000:#x} : i20000"
    assert opt(opt(text).out).out == f"module {{\n  %c{1 << 19000:#x}_i20000{text[2:]}\n}}\n\n"


def test_output_to_a_redirected_stream_keeps_what_is_there(opt):
    Path("log").write_text("kept\n")
    with Path("log").open("a") as log:
        assert opt(GOOD, "--canonicalize", "-o", f"/dev/fd/{log.fileno()}").status == 0
    assert Path("log").read_text() == f"kept\n{FOLDED}"


def test_an_error_in_any_chunk_leaves_the_old_output(opt):
    Path("out.mlir").write_text("old")
    assert opt(f"{GOOD}// -----\n{BAD}", "--split-input-file", "-o", "out.mlir").status == 1
    assert Path("out.mlir").read_text() == "old"


@pytest.mark.parametrize(
    ("comments", "complaint"),
    [
        ("// expected-error@+1 {{position attribute #1}}", None),
        ("// expected-error @below {{expected position}}", None),
        ("// expected-error-re@+1 {{attribute #{{[0-9]{1}}} to be}}", None),
        ("// expected-error {{position}}", "unexpected error: 'vector.extract'"),
        ("// expected-warning@+1 {{position}}", 'expected warning "position" was not produced'),
        (
            "// expected-error@below {{op}}\n// expected-note@below {{x}}",
            'expected note "x" was not produced',
        ),
        ("// expected-error-re@+1 {{a{{(}}b}}", "invalid regex"),
    ],
)
def test_expected_diagnostics(opt, comments, complaint):
    done = opt(BAD.replace("  %r", f"{comments}\n  %r", 1), "--verify-diagnostics")
    assert done.status == (complaint is not None)
    assert complaint in done.err if complaint else done.err == ""


def test_notes_can_be_expected_from_below(opt):
    text = """func.func private @f()
      // expected-note@above {{see existing symbol}}
      func.func private @f() // expected-error {{redefinition of symbol named 'f'}}"""
    assert opt(text, "--verify-diagnostics").status == 0


def test_ir_dumps_timing_and_statistics_go_to_standard_error(opt):
    flags = [
        "--mlir-print-ir-before-all",
        "--mlir-print-ir-after-all",
        "--mlir-timing",
        "--mlir-pass-statistics",
    ]
    done = opt(GOOD, "--canonicalize", *flags)
    before, _, after = done.err.partition("IR Dump After Canonicalize (canonicalize)")
    assert done.out == FOLDED
    assert "IR Dump Before" in before
    assert "vector.extract" in before
    assert "vector.extract" not in after
    assert "(S) 1 extract_of_broadcast" in after
    assert "%)  Parser" in after


def test_a_trace_shows_the_law_and_the_diff(opt):
    heading, *diff = opt(GOOD, "--canonicalize", "--trace-rewrites").err.splitlines()
    assert heading.startswith("in.mlir:3:8: extract_of_broadcast: broadcast(x)[p] = ")
    assert diff == [
        "    %0 = vector.broadcast %arg0 : f32 to vector<4xf32>",
        "  - %1 = vector.extract %0[1] : f32 from vector<4xf32>",
        "    %1 is now %arg0",
    ]


def test_a_trace_says_when_the_guard_held_a_rule_back(opt):
    done = opt(ZERO_D, "--canonicalize", "--trace-rewrites")
    assert "held back by the 0-D guard" in done.err
    assert "vector.extract" in done.out
    assert opt(ZERO_D, "--canonicalize=fold-0d=true").out == FOLDED


def test_a_rule_can_be_disabled(opt):
    assert "vector.extract" in opt(GOOD, "--canonicalize=disable-patterns=extract_of_broadcast").out


def test_a_new_op_keeps_the_location_of_the_one_it_replaces(opt):
    text = """func.func @f(%s: f32) -> vector<4xf32> {
      %v = vector.broadcast %s : f32 to vector<2x4xf32> loc("a.py":1:2)
      %r = vector.extract %v[1] : vector<4xf32> from vector<2x4xf32> loc("a.py":3:4)
      return %r : vector<4xf32>
    }"""
    out = opt(text, "--canonicalize", "--mlir-print-debuginfo", "--mlir-print-local-scope").out
    assert 'to vector<4xf32> loc("a.py":3:4)' in out
    assert 'return %0 : vector<4xf32> loc("in.mlir":4:7)' in out


RULE = """\
from vecdialect import rule
from vecdialect.ops import ExtractOp

@rule
def mine(op: ExtractOp):
    "A law."
    return {}
"""


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (RULE.format("op.nothing"), "rules.py:7:12: error: AttributeError"),
        (RULE.format("op.vector"), "in.mlir:3:8: error: rule 'mine' replaces (f32) by (vector<4xf32>)"),
        (RULE.format("ExtractOp(op.vector, op.position)"), "these rules keep firing: mine"),
        (RULE.format("True"), "in.mlir:3:8: error: rule 'mine' must return None, or a value"),
        (RULE.format("op"), "in.mlir:3:8: error: rule 'mine' replaces an op by itself"),
        (RULE.format("("), "rules.py:7:12: error: '(' was never closed"),
        (
            RULE.format("None").replace("op: ExtractOp", "op"),
            "rules.py:4:2: error: TypeError: parameter 'op'",
        ),
        ("x = 1", "defines no rule"),
    ],
)
def test_a_faulty_rule_is_a_located_error(opt, source, message):
    Path("rules.py").write_text(source)
    done = opt(GOOD, "--load-rules", "rules.py", "--canonicalize")
    assert done.status == 1
    assert message in done.err


def nested(depth):
    return (
        "func.func @f(%c: i1) {\n"
        + "scf.if %c {\nvector.print %c : i1\n" * depth
        + "}\n" * depth
        + "return\n}"
    )


def test_regions_nest_up_to_the_limit(command):
    assert command("vec-opt", "--canonicalize", "--cse", stdin=nested(498)).returncode == 0
    refused = command("vec-opt", stdin=nested(100_000))
    assert refused.returncode == 1
    assert "regions are nested more than 500 deep" in refused.stderr


def test_help_and_version(command):
    assert command("vec-opt", "-version").stdout.startswith("vec-opt 0.")
    done = command("vec-opt", "-h")
    assert done.returncode == 0
    assert "--canonicalize" in done.stdout
    assert "--lower-vector-multi-reduction Lower" in done.stdout
    assert done.stdout.count("\n") < 80


def test_a_closed_pipe_and_ctrl_c_are_silent():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([VEC_OPT], **pipes) as closed:
        closed.stdout.close()
        closed.stdin.close()
        assert closed.stderr.read() == b""
    with subprocess.Popen([VEC_OPT], **pipes) as interrupted:
        interrupted.stdin.write(b" " * (1 << 20))  # more than a pipe holds, so it has begun to read
        interrupted.send_signal(signal.SIGINT)
        assert interrupted.stderr.read() == b""
        assert interrupted.wait() == -signal.SIGINT
