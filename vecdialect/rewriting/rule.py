"""A rule is a function whose signature is its pattern and whose docstring is its law."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from types import NoneType
from typing import TYPE_CHECKING, Any, TypeAlias, overload

from xdsl.ir import Attribute, Operation, SSAValue

from vecdialect.definition.op_table import op_classes, parameters_of

if TYPE_CHECKING:
    from vecdialect.rewriting.rewriter import Rewriter

Result: TypeAlias = SSAValue | Attribute | Operation
"""An existing value, a constant, or a new op. New ops that feed it are inserted along with it."""

Edit: TypeAlias = Callable[["Rewriter"], None]
"""A change that is more than a replacement of the root, such as inlining a region."""

Rewritten: TypeAlias = Result | Sequence[Result] | Edit | None
"""What a rule returns: None if it does not apply, else what takes the place of the root's results."""

ERASE: Sequence[Result] = ()
"""Removes a root that has no results."""

Kinds = tuple[type, ...]

FASTMATH_FLAGS = ("contract", "reassoc", "nsz", "arcp", "afn", "flush")
"""MLIR's flags that let a result round differently, and `flush`, which lets denormals count as zero."""


def checked_flags(flags: Collection[str]) -> frozenset[str]:
    if not set(flags).issubset(FASTMATH_FLAGS):
        raise ValueError(f"expected a list of flags among {', '.join(FASTMATH_FLAGS)}, but got {flags!r}")
    return frozenset(flags)


@dataclass(eq=False, repr=False)
class Rule:
    function: Callable[..., Rewritten]
    roots: Kinds
    producers: tuple[tuple[str, Kinds], ...]
    """For each further parameter, the root's operand and what must produce it; `NoneType` if it may not."""
    priority: int = 0
    under_mask: bool = False
    needs_constant: bool = False
    needs_producer: bool = False
    local: bool = True
    fastmath: frozenset[str] = frozenset()
    """The flags that the rule takes every float op to have. The checker tolerates what they allow."""

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def law(self) -> str:
        """The first paragraph of the docstring, on one line."""
        return " ".join((inspect.getdoc(self.function) or "").partition("\n\n")[0].split())

    def match(self, root: Operation) -> list[Operation | None] | None:
        """The producers that the function takes after `root`, if they fit its signature."""
        found: list[Operation | None] = []
        for name, kinds in self.producers:
            source = getattr(getattr(root, name), "op", None)
            if isinstance(source, kinds):
                found.append(source)
            elif NoneType in kinds:
                found.append(None)
            else:
                return None
        return found

    def with_fastmath(self, *flags: str) -> Rule:
        """A copy that may round as if every float op had these of `FASTMATH_FLAGS`."""
        return replace(self, fastmath=checked_flags(flags))

    def __call__(self, *ops: Any) -> Rewritten:
        return self.function(*ops)

    def __repr__(self) -> str:
        return f"<rule {self.name}>"


@overload
def rule(function: Callable[..., Rewritten], /) -> Rule: ...
@overload
def rule(
    *,
    priority: int = 0,
    under_mask: bool = False,
    needs_constant: bool = False,
    needs_producer: bool = False,
    local: bool = True,
) -> Callable[[Callable[..., Rewritten]], Rule]: ...
def rule(
    function: Callable[..., Rewritten] | None = None, /, **options: Any
) -> Rule | Callable[[Callable[..., Rewritten]], Rule]:
    """Make a rule of `function`.

    The first parameter's type is the root op. Each further parameter is named after an operand of the
    root, and its type is the op that must produce that operand. Any of them may be a union.

    Args:
        priority: Rules of a higher priority are tried first; equal ones in the order of their file.
        under_mask: Whether the rule may see a root that stands inside a `vector.mask`.
        needs_constant: Try the rule only on a root that has a constant or poison among its operands.
        needs_producer: Try it only on a root that is fed by some op that the signature names, even if
            each may be None.
        local: Whether the rule reads only the root and the ops that feed it, however far up: no uses,
            neighbours, enclosing op or producer's body. Only a built-in rule is taken at its word.
    """
    if function is None:
        return lambda function: _from_signature(function, options)
    return _from_signature(function, options)


def _from_signature(function: Callable[..., Rewritten], options: dict[str, Any]) -> Rule:
    names = parameters_of(function)
    if not names:
        raise TypeError(f"rule '{function.__name__}' needs a parameter for its root op")
    kinds = [op_classes(function, name) for name in names]
    for root in kinds[0]:
        for name in names[1:]:
            # xDSL's accessors raise when they are read from the class.
            if not any(name in vars(base) for base in root.__mro__):
                raise TypeError(f"rule '{function.__name__}': {root.__name__} has no operand '{name}'")
    return Rule(function, kinds[0], tuple(zip(names[1:], kinds[1:])), **options)
