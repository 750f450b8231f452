"""Turns a product and the sum that it feeds into one op."""

from collections.abc import Iterable

from xdsl.ir import Operation

from vecdialect.codegen.multiply_add.policy import Policy
from vecdialect.codegen.multiply_add.rules import Fuser, fuse_into_addend, fuse_product
from vecdialect.rewriting.driver import rewrite
from vecdialect.rewriting.rewriter import Listener
from vecdialect.rewriting.rule_set import RuleSet
from vecdialect.rules.canonical import new_rewriter

__all__ = ["Policy", "fuse_multiply_adds"]


def fuse_multiply_adds(
    root: Operation, policy: Policy, *, fold_0d: bool = False, listeners: Iterable[Listener] = ()
) -> None:
    rewriter = new_rewriter(fold_0d=fold_0d, listeners=listeners)
    rewriter.service(Fuser).policy = policy
    rules = [rule.with_fastmath(*policy.fastmath) for rule in (fuse_product, fuse_into_addend)]
    rewrite(root, RuleSet(rules), rewriter)
