import re, sys
from vecdialect.cli.common import *
from vecdialect.dialects import *
from vecdialect.definition.verifier import Verifier
from vecdialect.text.printer import to_text
from vecdialect.passes import pass_class, pass_flags
from vecdialect.passes.base import Environment
from xdsl.utils.arg_spec import parse_pipeline


def go():
    a = sys.argv[1:]
    files = [x for x in a if not x.startswith("-")] or ["-"]
    src = read_source(files[0])
    a = [x.lstrip("-") for x in a if x.startswith("-")]
    ps = [
        pass_class(n).from_spec(next(parse_pipeline(pass_class(n).name + "{" + o + "}")))
        for n, _, o in (x.partition("=") for x in a)
        if n in pass_flags()
    ]
    ctx = new_context(allow_unregistered="allow-unregistered-dialect" in a)
    st = 0
    line = 1
    for i, c in enumerate(re.split(r"(?m)^// -----", src.text) if "split-input-file" in a else [src.text]):
        if i:
            print("// -----")
        try:
            m = read_module(Source(c, src.name, line), ctx)
            v = Verifier()
            v.verify(m)
            for p in ps:
                p.run(m, Environment())
                v.verify(m)
            print(to_text(m, generic="mlir-print-op-generic" in a))
        except LocatedError as e:
            print(e, file=sys.stderr)
            st = 1
        line += c.count("\n")
    return st


def main():
    run_command(go)
