"""Branches whose target is known, and blocks that need not stand alone."""

from xdsl.ir import Block, Operation, SSAValue

from vecdialect.definition.branching import Branch, Edge
from vecdialect.dialects import arith
from vecdialect.dialects.cf import AssertOp, BranchOp, ConditionalBranchOp, SwitchOp
from vecdialect.ir.internals import ops_in, users_of
from vecdialect.rewriting import ERASE, Rewriter, Rewritten, integer_of, rule
from vecdialect.rewriting.regions import BlockOrder


def _is_forward(branch: Branch, target: Block) -> bool:
    return branch.parent is not None and Rewriter.current().service(BlockOrder).is_forward(
        branch.parent, target
    )


def _jump(edge: Edge) -> BranchOp:
    return BranchOp(edge.block, *edge.arguments)


@rule
def true_assertion(op: AssertOp) -> Rewritten:
    """assert(true) does nothing"""
    return ERASE if integer_of(op.arg) else None


@rule
def constant_branch(op: ConditionalBranchOp) -> Rewritten:
    """cond_br(true, a, b) = br(a), and cond_br(false, a, b) = br(b)"""
    cond = integer_of(op.cond)
    return None if cond is None else _jump(op.edges[0 if cond else 1])


@rule
def constant_switch(op: SwitchOp) -> Rewritten:
    """switch(constant) = br(that case, or else the default)"""
    flag, cases = integer_of(op.flag), op.cases
    return None if flag is None else _jump(op.edges[cases.index(flag) + 1 if flag in cases else 0])


@rule
def branch_without_choice(op: ConditionalBranchOp | SwitchOp) -> Rewritten:
    """cond_br(c, a, a) = switch(n, a, a, …) = br(a)"""
    first, *others = op.edges
    same = all(block is first.block and list(values) == list(first.arguments) for block, values in others)
    return _jump(first) if same else None


@rule(local=False)
def branch_as_select(op: ConditionalBranchOp) -> Rewritten:
    """cond_br(c, a(x), a(y)) = br(a(select(c, x, y))), if nothing else leads to a"""
    if op.then_block is not op.else_block or any(use.operation is not op for use in op.then_block.uses):
        return None
    pairs = zip(op.then_arguments, op.else_arguments)
    return BranchOp(op.then_block, *(x if x is y else arith.SelectOp(op.cond, x, y) for x, y in pairs))


def _is_only_way_in(op: Operation | None) -> bool:
    return isinstance(op, BranchOp) and op.successor.has_one_use() and _is_forward(op, op.successor)


@rule(local=False)
def join_blocks(op: BranchOp) -> Rewritten:
    """br(a) = the ops of a, if nothing else leads to a"""
    source, target = op.parent, op.successor
    if source is None or not _is_only_way_in(op):
        return None
    # A run of blocks is joined from its head, so that each op moves once.
    if source.first_use is not None and _is_only_way_in(source.first_use.operation):
        return None

    def edit(rewriter: Rewriter) -> None:
        for argument, value in zip(target.args, op.arguments):
            rewriter.replace_uses(argument, value)
        for moved in ops_in(target):
            rewriter.move(moved, op)
        rewriter.erase(op)
        assert target.parent is not None
        target.parent.detach_block(target)

    return edit


def _hop_in(block: Block) -> BranchOp | None:
    """The branch of a block that does nothing but pass control forward."""
    hop = block.first_op
    if not isinstance(hop, BranchOp) or hop.attributes or not _is_forward(hop, hop.successor):
        return None
    return hop if all(user is hop for argument in block.args for user in users_of(argument)) else None


def _past_hop(edge: Edge) -> Edge:
    if (hop := _hop_in(edge.block)) is None:
        return edge
    given = dict[SSAValue, SSAValue](zip(edge.block.args, edge.arguments))
    return Edge(hop.successor, [given.get(value, value) for value in hop.arguments])


def _only_spins(block: Block) -> bool:
    """Whether `block` leads into a loop of nothing but branches, which has no end to skip to."""
    seen: set[Block] = set()
    while block not in seen and isinstance(hop := block.first_op, BranchOp):
        seen.add(block)
        block = hop.successor
    return block in seen


@rule(local=False)
def branch_to_branch(op: Branch) -> Rewritten:
    """br(a) = br(b), if a does nothing but go to b"""
    hop = next(filter(None, map(_hop_in, op.successors)), None)
    if hop is None or any(map(_only_spins, op.successors)):
        return None
    path: list[Branch] = [op]
    while hop is not None:
        path.append(hop)
        hop = _hop_in(hop.successor)

    def edit(rewriter: Rewriter) -> None:
        # The whole path is shortened, from its end, so that no other branch has to walk it again.
        for branch in reversed(path[:-1]):
            rewriter.replace(branch, branch.with_edges(list(map(_past_hop, branch.edges))))

    return edit
