"""Gathers a dialect from the modules that define it, so that no list of ops has to be kept."""

from collections.abc import Iterable
from types import ModuleType

from xdsl.ir import Attribute, Dialect

from vecdialect.definition.op import Op
from vecdialect.ir.internals import interfaces_of


def gather(name: str, modules: Iterable[ModuleType], stock: Dialect | None) -> Dialect:
    """Dialect `name`: what `modules` define, and whatever else xDSL's `stock` dialect has."""
    ops = {op.name: op for op in stock.operations} if stock else {}
    attributes = {attribute.name: attribute for attribute in stock.attributes} if stock else {}
    for found in modules:
        for member in vars(found).copy().values():  # another thread may import a submodule
            if isinstance(member, type) and str(vars(member).get("name")).startswith(f"{name}."):
                if issubclass(member, Op):
                    ops[member.name] = member
                elif issubclass(member, Attribute) and member.__module__ == found.__name__:
                    attributes[member.name] = member
    return Dialect(name, list(ops.values()), list(attributes.values()), interfaces_of(stock) if stock else [])
