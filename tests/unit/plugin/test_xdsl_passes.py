"""Each of xDSL's passes gives the same on our classes as on its own."""

import dataclasses
from io import StringIO
from pathlib import Path

import pytest
from xdsl.context import Context
from xdsl.dialects import get_all_dialects
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.transforms import get_all_passes

import vecdialect
from vecdialect.dialects.registry import new_context, read_module
from vecdialect.ir.diagnostics import Source

pytestmark = pytest.mark.filterwarnings("ignore")

PROGRAMS = (Path(__file__).parent / "programs.mlir").read_text().split("// -----")
REQUIRED = {
    "arch": "avx2",
    "parallel_loop_tile_sizes": (2,),
    "target_rank": 1,
}
LEFT_OUT = {
    "canonicalize": "on our ops it applies our rules",
    "function-persist-arg-names": "our reader numbers values, as MLIR's does",
    "mlir-opt": "runs another program",
}


def variants(kind):
    """The pass as it comes, and with each of its switches on. None if it needs an option that we lack."""
    if not kind.required_fields() <= REQUIRED.keys():
        return []
    fields = dataclasses.fields(kind)
    options = {f.name: REQUIRED.get(f.name) for f in fields if f.default is f.default_factory}
    return [kind(**options), *(kind(**options, **{f.name: True}) for f in fields if f.default is False)]


def stock_context():
    context = Context()
    for name, load in get_all_dialects().items():
        context.register_dialect(name, load)
    return context


def normal_form(module):
    """The generic form, with our numbering of values and our defaults for properties."""
    Printer(text := StringIO(), print_generic_format=True).print_op(module)
    return vecdialect.to_text(read_module(Source(text.getvalue()), new_context()), generic=True)


@pytest.fixture(scope="module")
def modules():
    return [(Parser(stock_context(), text).parse_module(), vecdialect.parse(text)) for text in PROGRAMS]


@pytest.mark.parametrize("name", sorted(get_all_passes().keys() - LEFT_OUT.keys()))
def test_a_pass_of_xdsls_does_the_same_to_our_ops(name, modules):
    for pass_ in variants(get_all_passes()[name]()):
        for original, adopted in modules:
            try:
                _, theirs = pass_.apply_to_clone(stock_context(), original)
                theirs.verify()
            except Exception:
                continue  # the pass is not meant for this program
            _, ours = pass_.apply_to_clone(new_context(), adopted)
            ours.verify()
            if theirs.is_structurally_equivalent(original):
                assert ours.is_structurally_equivalent(adopted)
            else:
                assert normal_form(ours) == normal_form(theirs)
