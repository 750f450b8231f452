"""The driver tries a local rule again only when something upstream changes, so none may read more."""

from inspect import isfunction, unwrap
from types import CodeType

from vecdialect.rewriting.chains import last_write
from vecdialect.rules.canonical import all_rules

USES = {"uses", "first_use", "has_one_use", "has_more_than_one_use", "get_unique_use", "predecessors"}
NEIGHBOURS = {"parent", "parent_op", "parent_block", "parent_region", "owner", "next_op", "prev_op"}


def names_in(code):
    nested = (names_in(constant) for constant in code.co_consts if isinstance(constant, CodeType))
    return set(code.co_names).union(*nested)


def names_reached_from(function):
    """Every attribute and global that it names, or that one of our functions which it calls does."""
    names, seen, pending = set(), {last_write}, [function]  # `last_write` shares code with a search of uses
    while pending:
        function = unwrap(pending.pop())
        if isfunction(function) and function not in seen and function.__module__.startswith("vecdialect"):
            seen.add(function)
            names |= (own := names_in(function.__code__))
            pending += map(function.__globals__.get, own)
    return names


def test_a_rule_that_reads_uses_or_neighbours_says_so():
    reached = {rule.name: names_reached_from(rule.function) for rule in all_rules() if rule.local}
    assert [name for name, names in reached.items() if names & (USES | NEIGHBOURS)] == []
