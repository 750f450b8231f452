"""The two laws of fusion."""

from xdsl.ir import Operation, SSAValue

from vecdialect.codegen.multiply_add.policy import Form, Policy
from vecdialect.codegen.multiply_add.terms import Term, is_unfused, multiply_add, terms_of
from vecdialect.dialects import math
from vecdialect.dialects.arith import AddfOp, MulfOp, SubfOp
from vecdialect.dialects.arith.flags import fastmath_of
from vecdialect.dialects.llvm.intrinsics import CallIntrinsicOp, FMulAddOp, MultiplyAdd
from vecdialect.ir.internals import users_of
from vecdialect.ops.contract import FMAOp
from vecdialect.rewriting import Rewriter, Rewritten, producer, rule
from vecdialect.rules.arith.floating import is_negation

_LINKS = (MulfOp, math.FmaOp, FMAOp, MultiplyAdd, CallIntrinsicOp)


class Fuser:
    """The policy of one run, and what it has learnt about each product."""

    def __init__(self, _: Rewriter) -> None:
        self.policy = Policy()
        self._blockers: dict[MulfOp, Operation | None] = {}

    def pays(self, product: MulfOp) -> bool:
        """Whether every user can take the product in, so that the multiplication goes."""
        blocker = self._blockers.get(product)
        if product not in self._blockers or (blocker is not None and blocker.parent is None):
            blocker = self._blockers[product] = self._first_blocker(product)
        return blocker is None

    def _first_blocker(self, product: MulfOp) -> Operation | None:
        pending = users_of(product.result)
        for user in pending:
            if producer(next(iter(user.results), None), Operation) is not None and is_negation(user):
                pending += users_of(user.results[0])
                continue
            uses = sum(term.value is product.result for term, _ in terms_of(user))
            if uses != 1 or self.policy.form(product, user) is None:
                return user
        return None


def _only_feeds(value: SSAValue, sum: Operation) -> bool:
    """Whether `value` has no use but to reach `sum`, directly or through negations."""
    while (user := value.get_user_of_unique_use()) is not None and is_negation(user):
        value = user.results[0]
    return user is sum


@rule
def fuse_product(op: AddfOp | SubfOp) -> Rewritten:
    """±x*y ± z = fma(±x, y, ±z), if no user keeps the product alive"""
    fuser = Rewriter.current().service(Fuser)
    # Of two products, one that has no other user is sure to go.
    for term, other in sorted(terms_of(op), key=lambda terms: not _only_feeds(terms[0].value, op)):
        product = producer(term.value, MulfOp)
        if product is not None and (form := fuser.policy.form(product, op)) and fuser.pays(product):
            return multiply_add(form, product, term.negative, other.built(), fastmath_of(product, op))
    return None


def _computes(op: Operation, form: Form) -> bool:
    """Whether `form` rounds as the multiply-add `op` may."""
    if isinstance(op, CallIntrinsicOp):
        return form is Form.UNFUSED
    return form is Form.FUSED or isinstance(op, FMulAddOp)


def _chain(term: Term, sum: Operation) -> list[tuple[Operation, bool]]:
    """Multiply-adds that each feed only the addend of the last, then a product; each with its sign."""
    links: list[tuple[Operation, bool]] = []
    user = sum
    while (op := producer(term.value, _LINKS)) is not None and _only_feeds(term.value, user):
        links.append((op, term.negative))
        if isinstance(op, MulfOp):
            return links
        if isinstance(op, CallIntrinsicOp) and not is_unfused(op):
            break
        term, user = Term(op.operands[2], term.negative).bare(), op
    return []


@rule
def fuse_into_addend(op: AddfOp | SubfOp) -> Rewritten:
    """±fma(x, y, u*v) ± z = fma(±x, y, fma(±u, v, ±z)) at any depth, if reassociation is allowed"""
    policy = Rewriter.current().service(Fuser).policy
    for term, other in terms_of(op):
        if len(links := _chain(term, op)) < 2:
            continue
        *outer, product = (link for link, _ in links)
        form = policy.form(product, op)
        if form and all(
            _computes(link, form) and policy.may_reassociate(op, link, product) for link in outer
        ):
            total, flags = other.built(), fastmath_of(product, op)
            for link, negative in reversed(links):
                total = multiply_add(form, link, negative, total, flags)
            return total
    return None
