"""Names for values and blocks, chosen as MLIR chooses them, so that users' CHECK lines hold."""

from dataclasses import dataclass
from functools import cache

from xdsl.ir import Block, Operation, Region, SSAValue

from vecdialect.ir.internals import blocks_in, ops_in
from vecdialect.text.syntax import CustomSyntaxOp


@dataclass(eq=False, repr=False, slots=True)
class _Counters:
    value: int = 0
    argument: int = 0
    conflict: int = 0


@cache
def _suggests_names(kind: type[Operation]) -> bool:
    return issubclass(kind, CustomSyntaxOp) and kind.result_names is not CustomSyntaxOp.result_names


class Names(dict[SSAValue | Block, str]):
    """How each value and block inside `root` is referred to: `%0#1`, `^bb2`.

    A region is named as a whole, then each region inside it goes on from there. In the custom form
    sibling regions reuse each other's numbers; in the generic form every number is unique.
    """

    def __init__(self, root: Operation, *, generic: bool, lazy: bool = False) -> None:
        """With `lazy`, call `enter` for each op. A function is then named just before it is printed."""
        self.definitions: dict[Operation, str] = {}
        """What stands before the `=` of an op that has several results: `%0:2`."""
        self._generic = generic
        self._taken: set[str] = set()
        self._counters = _Counters()
        if root.results:
            self._name_results(root, [])
        regions = list(root.regions)
        self._unnamed: set[Operation | None] = set()
        if lazy and not generic and len(regions) == 1:
            self._unnamed = {inner.parent for inner in self._name_region(regions[0], [])}
        else:
            self._name_regions(regions)

    def __missing__(self, named: SSAValue | Block) -> str:
        return "^INVALIDBLOCK" if isinstance(named, Block) else "<<UNKNOWN SSA VALUE>>"

    def enter(self, op: Operation) -> None:
        if op in self._unnamed:
            self._unnamed.remove(op)
            self._name_regions(list(op.regions))

    def _name_regions(self, regions: list[Region]) -> None:
        start = self._counters
        for region in reversed(regions):
            if not self._generic:
                self._counters = _Counters(start.value, start.argument, start.conflict)
            added: list[str] = []
            if inner := self._name_region(region, added):
                self._name_regions(inner)
            self._taken.difference_update(added)
        self._counters = start

    def _name_region(self, region: Region, added: list[str]) -> list[Region]:
        counters, owner = self._counters, region.parent
        inner: list[Region] = []
        given = (
            owner.argument_names(region) if isinstance(owner, CustomSyntaxOp) and not self._generic else None
        )
        for number, block in enumerate(blocks_in(region)):
            self[block] = f"^bb{number}"
            for argument in block.args:
                if number > 0:
                    self[argument] = self._unique("", added)
                elif given is not None and argument.index < len(given):
                    self[argument] = self._unique(given[argument.index], added)
                else:
                    self[argument] = self._unique(f"arg{counters.argument}", added)
                    counters.argument += 1
            for op in ops_in(block):
                if len(results := op.results) == 1 and not _suggests_names(type(op)):
                    (result,) = results
                    self[result] = f"%{counters.value}"
                    counters.value += 1
                elif results:
                    self._name_results(op, added)
                if op.regions:
                    inner += op.regions
        return inner

    def _name_results(self, op: Operation, added: list[str]) -> None:
        results = tuple(op.results)
        suggested = op.result_names() if isinstance(op, CustomSyntaxOp) and not self._generic else None
        if len(results) == 1:
            self[results[0]] = self._unique(suggested.get(0, "") if suggested else "", added)
            return
        groups = {0: "", **(suggested or {})}
        starts = sorted(start for start in groups if start < len(results))
        defined: list[str] = []
        for start, end in zip(starts, [*starts[1:], len(results)]):
            name, several = self._unique(groups[start], added), end - start > 1
            defined.append(f"{name}:{end - start}" if several else name)
            for index, result in enumerate(results[start:end]):
                self[result] = f"{name}#{index}" if several else name
        self.definitions[op] = ", ".join(defined)

    def _unique(self, wanted: str, added: list[str]) -> str:
        counters = self._counters
        if not wanted:
            counters.value += 1
            return f"%{counters.value - 1}"
        name = wanted
        while name in self._taken:
            name = f"{wanted}_{counters.conflict}"
            counters.conflict += 1
        self._taken.add(name)
        added.append(name)
        return f"%{name}"
