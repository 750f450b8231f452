"""Which blocks of a region are reached, and through which others."""

from xdsl.ir import Block, Region

from vecdialect.ir.internals import successors_of


def _targets(block: Block) -> tuple[Block, ...]:
    return successors_of(block.last_op) if block.last_op is not None else ()


def reachable_blocks(region: Region) -> list[Block]:
    """The blocks that control can reach, each ahead of those that it dominates."""
    entry = region.first_block
    if entry is None:
        return []
    finished: list[Block] = []
    seen, path = {entry}, [(entry, iter(_targets(entry)))]
    while path:
        block, targets = path[-1]
        target = next((t for t in targets if t not in seen and t.parent is region), None)
        if target is None:
            finished.append(block)
            path.pop()
        else:
            seen.add(target)
            path.append((target, iter(_targets(target))))
    return finished[::-1]


def dominator_tree(region: Region) -> dict[Block, list[Block]]:
    """For each reachable block, those that it immediately dominates (Cooper, Harvey and Kennedy)."""
    blocks = reachable_blocks(region)
    number = {block: index for index, block in enumerate(blocks)}
    sources = [sorted((number[p] for p in b.predecessors() if p in number), reverse=True) for b in blocks]
    dominator = {0: 0}

    def common(a: int, b: int) -> int:
        while a != b:
            a, b = (dominator[a], b) if a > b else (a, dominator[b])
        return a

    changed = True
    while changed:
        changed = False
        for index in range(1, len(blocks)):
            best, *others = (source for source in sources[index] if source in dominator)
            for source in others:
                best = common(best, source)
            changed |= dominator.get(index) != best
            dominator[index] = best
    tree: dict[Block, list[Block]] = {block: [] for block in blocks}
    for index in range(1, len(blocks)):
        tree[blocks[dominator[index]]].append(blocks[index])
    return tree
