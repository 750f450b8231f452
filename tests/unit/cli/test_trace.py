import gc
import weakref

from vecdialect import parse
from vecdialect.cli.trace import Trace
from vecdialect.ir.internals import erase_arguments


def test_what_has_a_name_in_a_trace_is_not_freed_for_its_id_to_be_reused():
    module = parse("func.func @f(%a: i32) {\n  return\n^dead(%b: i32):\n  return\n}")
    trace, body = Trace(module), module.body.block.first_op.body
    named = [weakref.ref(each) for each in (body.first_block.args[0], body.last_block)]
    erase_arguments(body.first_block, body.first_block.args)
    body.erase_block(body.last_block)
    gc.collect()
    assert trace and all(each() is not None for each in named)
