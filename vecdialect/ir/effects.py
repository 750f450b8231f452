"""What an op does to memory."""

from enum import Flag, auto
from functools import cache

from xdsl.ir import Operation
from xdsl.traits import (
    MemoryAllocEffect,
    MemoryEffect,
    MemoryEffectKind,
    MemoryFreeEffect,
    MemoryReadEffect,
    MemoryWriteEffect,
    NoMemoryEffect,
    RecursiveMemoryEffect,
)

from vecdialect.ir.internals import children_backwards, children_of
from vecdialect.ir.structure import structure_of


class Effect(Flag):
    NONE = 0
    READ = auto()
    WRITE = auto()
    ALLOC = auto()
    FREE = auto()
    UNKNOWN = READ | WRITE | ALLOC | FREE
    STOP = auto()


class MayStop(NoMemoryEffect):
    """Leaves memory alone, but may end the run with an error, and so is never dead."""


_OF_TRAIT: dict[type[MemoryEffect], Effect] = {
    MayStop: Effect.STOP,
    NoMemoryEffect: Effect.NONE,
    MemoryReadEffect: Effect.READ,
    MemoryWriteEffect: Effect.WRITE,
    MemoryAllocEffect: Effect.ALLOC,
    MemoryFreeEffect: Effect.FREE,
}
_OF_KIND = {kind: Effect[kind.name] for kind in MemoryEffectKind}
_NONE = Effect.NONE  # a member is slow to look up, and a union slower to build
_HARMLESS = (Effect.NONE, Effect.READ, Effect.ALLOC, Effect.READ | Effect.ALLOC)


@cache
def _declared(kind: type[Operation]) -> tuple[Effect, list[MemoryEffect], bool]:
    """The effects of every op of a class, the traits that must see the op, and whether its body counts."""
    traits = [] if structure_of(kind).opaque else kind.get_traits_of_type(MemoryEffect)
    fixed, asked, recursive = Effect.NONE if traits else Effect.UNKNOWN, list[MemoryEffect](), False
    for trait in traits:
        known = [effect for base, effect in _OF_TRAIT.items() if isinstance(trait, base)]
        if known:
            fixed |= known[0]
        elif isinstance(trait, RecursiveMemoryEffect):
            recursive = True
        else:
            asked.append(trait)
    return fixed, asked, recursive


def _own_effects(op: Operation) -> tuple[Effect, bool]:
    effects, asked, recursive = _declared(type(op))
    for trait in asked:
        instances = trait.get_effects(op)
        if instances is None:
            return Effect.UNKNOWN, False
        for instance in instances:
            effects |= _OF_KIND[instance.kind]
    return effects, recursive


def effects_of(op: Operation, known: dict[Operation, Effect] | None = None) -> Effect:
    """Everything that running `op`, its regions included, may do.

    `known` keeps the answers for ops with a body, for a caller that asks at each level of a nest.
    """
    effects, recursive = _own_effects(op)
    if not recursive:
        return effects
    known = {} if known is None else known
    if op not in known:
        for child in children_of(op):
            if (more := effects_of(child, known)) is not _NONE:
                effects |= more
        known[op] = effects
    return known[op]


def _is_harmless(op: Operation, needed: set[Operation]) -> bool:
    """A body that is kept for its effect mostly ends with one, so the search starts there."""
    effects, recursive = _own_effects(op)
    if effects not in _HARMLESS or op in needed:
        return False
    for child in children_backwards(op) if recursive else ():
        if not _is_harmless(child, needed):
            needed.add(op)
            return False
    return True


def is_removable(op: Operation, needed: set[Operation] | None = None) -> bool:
    """Whether `op` may go once nothing uses its results.

    `needed` keeps the ops that stay for an effect in their body, as `known` does for `effects_of`.
    """
    verdict = _removable_by_class(type(op))
    return _is_harmless(op, set() if needed is None else needed) if verdict is None else verdict


@cache
def _removable_by_class(kind: type[Operation]) -> bool | None:
    """None if it depends on the op."""
    structure, (effects, asked, recursive) = structure_of(kind), _declared(kind)
    if structure.terminator or structure.symbol or effects not in _HARMLESS:
        return False
    return None if asked or recursive else True
