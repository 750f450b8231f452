"""`vec-check --dump`."""

import json

import pytest
from oracles import mlir_opt, needs_mlir

from vecdialect import LocatedError

GLOBAL = 'memref.global "private" constant @g : memref<i8> = dense<3>\n'
CALLEE = "func.func @h(%a: i8) -> i8 {\n  return %a : i8\n}\n"
LOAD = "%m = memref.get_global @g : memref<i8>\n  %x = memref.load %m[] : memref<i8>"


def function(op, x="%x = call @h(%a) : (i8) -> i8"):
    return f"func.func @f(%a: i8) -> i8 {{\n  {x}\n  %r = arith.{op} %a, %x : i8\n  return %r : i8\n}}\n"


def module(*symbols):
    return "module {\n" + "".join(f"  {line}\n" for line in "".join(symbols).splitlines()) + "}\n"


def log(**dumps):
    return "".join(
        f"// -----// IR Dump After Pass ({name}) //----- //\n{text}\n" for name, text in dumps.items()
    )


def verdicts(check, text):
    done = check("--dump=log", "--json", files={"log": text})
    rows = map(json.loads, done.out.splitlines())
    return [(row["pass"], row["function"], row["verdict"]) for row in rows if not row["unchanged"]]


@pytest.mark.parametrize("wrap", [lambda f: f, lambda f: module(CALLEE, f)], ids=["functions", "modules"])
def test_the_first_wrong_pass_is_named(check, wrap):
    steps = {"a": "addi", "b": "addi", "c": "muli", "d": "xori"}
    text = log(**{name: wrap(function(op)) + "a.mlir:1:1: warning: noise\n" for name, op in steps.items()})
    done = check("--dump=log", files={"log": text.replace("\n", "\r\n")})
    line = 1 + text[: text.index("arith.muli")].count("\n") - 2
    assert done.status == 1
    assert done.out.startswith(f"log:{line}:")
    assert done.out.count("differs\n") == done.out.count("@f: pass 'c': differs\n") == 1
    assert "what 'a' first ran on" in done.err


def test_a_module_pass_is_checked_against_the_functions_before_it(check):
    text = log(a=function("addi"), b=CALLEE, c=module(CALLEE, function("muli")))
    assert verdicts(check, text) == [("c", "f", "differs")]


def test_a_pass_that_runs_others_answers_for_its_own_changes(check):
    text = log(outer=module(CALLEE, function("addi")), inner=function("muli")).replace("After", "Before")
    text += log(inner=function("muli"), outer=module(CALLEE, function("muli")))
    assert verdicts(check, text) == [("outer", "f", "differs")]


def test_a_global_is_known_only_from_a_dump_of_the_module(check):
    folded = function("addi", "%x = arith.constant 3 : i8")
    assert verdicts(check, log(a=function("addi", LOAD), b=folded)) == [("b", "f", "cannot tell")]
    ((_, _, verdict),) = verdicts(check, log(a=function("addi", LOAD), b=folded, c=module(GLOBAL, folded)))
    assert verdict in ("proved", "tested")


@pytest.mark.parametrize("text", ["nothing", log(a=function("addi"), b=module(module(CALLEE)))])
def test_a_log_that_cannot_be_followed_is_an_error(check, text):
    with pytest.raises(LocatedError, match="--mlir-print-ir-"):
        check("--dump=log", files={"log": text})


@needs_mlir
@pytest.mark.parametrize("flag", ["ir-before-all", "ir-module-scope", "op-generic", "debuginfo"])
def test_mlirs_own_logs(check, flag):
    pipeline = "--pass-pipeline=builtin.module(func.func(cse,canonicalize),inline,symbol-dce)"
    flags = "--mlir-print-ir-after-all", "--mlir-disable-threading", f"--mlir-print-{flag}"
    text = GLOBAL + CALLEE + function("subi") + function("addi", LOAD).replace("@f", "@k")
    done = mlir_opt(text, pipeline, *flags)
    found = verdicts(check, done.stderr + done.stdout)
    assert {(name, verdict) for _, name, verdict in found} == {("f", "proved")}
    assert ("inline", "f", "proved") in found or flag != "ir-before-all"
