"""Reads ops, blocks and regions."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NoReturn

from xdsl.context import Context
from xdsl.dialects.builtin import FileLineColLoc, IntAttr, LocationAttr, ModuleOp, StringAttr, UnregisteredOp
from xdsl.ir import Attribute, Block, BlockArgument, Operation, Region, SSAValue
from xdsl.irdl import IRDLOperation

from vecdialect.ir.diagnostics import Origin, Source, inherit_location
from vecdialect.ir.hints import did_you_mean
from vecdialect.ir.internals import (
    add_arguments,
    discard,
    link,
    new_block,
    region_with,
    replace_uses,
    unlink,
)
from vecdialect.ir.limits import MAX_REGION_DEPTH, MAX_SCRIPT_RESULTS
from vecdialect.text.newer_properties import with_newer_properties
from vecdialect.text.parse_cache import AFTER_BODY, HEAD, LINE, NAMES, Body, ParseCache, Repeats, template_of
from vecdialect.text.reader import Reader
from vecdialect.text.scanner import GAP, SUFFIX, token
from vecdialect.text.scope import Argument, Reference, Scope
from vecdialect.text.scripts import SCRIPT_PREFIX, ScriptOp, bind_aliases, read_script
from vecdialect.text.syntax import CustomSyntaxOp, OutdatedOp
from vecdialect.text.xdsl_bridge import read_xdsl_op

_ONLY_RESULT = token(f"(%{SUFFIX}){GAP}=")
_LABEL = token(rf"(\^{SUFFIX})")


class ModuleReader(Reader):
    def __init__(self, context: Context, source: Source, pos: int = 0) -> None:
        super().__init__(context, source, pos)
        self.scope = Scope(source)
        self.repeats: dict[Operation, Repeats] = {}
        """By the first op. The operands of each other one are defined above it."""
        self._dialect = "builtin"
        self._kinds: dict[tuple[str, str], type[Operation]] = {}
        self._caches = defaultdict[str, ParseCache](ParseCache)
        self._resolved: list[Reference] = []
        self._body: Body | None = None
        """The last that has ended."""
        self._end_of_op = 0
        """Where the last op ended, and its location would start."""
        self._late_locations: list[tuple[Operation | BlockArgument, Reference]] = []
        self._outdated: list[OutdatedOp] = []
        self._scripts: list[ScriptOp] = []

    def module(self) -> ModuleOp:
        """The whole text. Its ops are wrapped in a module unless they are one."""
        block = Block()
        while not self.at_end():
            if self.at("{-#"):
                self.file_metadata()
            elif self.at("#") or self.at("!"):
                self.alias_definition()
            else:
                link(self._operation(), block)
        self.scope.leave()
        for holder, alias in self._late_locations:
            location = self.aliases.get(alias.name)
            if not isinstance(location, LocationAttr):
                self.error("operation location alias was never defined", alias.at)
            holder.location = location
        for script in self._scripts:
            bind_aliases(script, lambda name: self._alias_value(name) if name in self.aliases else None)
        for op in self._outdated:
            upgrade(op)
        module = self._as_module(block)
        vars(module)["resources"] = self.resources
        return module

    def _as_module(self, block: Block) -> ModuleOp:
        if isinstance(only := block.first_op, ModuleOp) and only is block.last_op:
            unlink(only)
            return only
        module = self.context.get_op("builtin.module").create(regions=[Region(block)])
        assert isinstance(module, ModuleOp)
        module.location = FileLineColLoc(StringAttr(self.source.name), IntAttr(0), IntAttr(0))
        return module

    # What an op's syntax calls.

    def resolve(self, reference: Reference, type: Attribute) -> SSAValue:
        self._resolved.append(reference)
        return self.scope.use(reference, type)

    def successor(self) -> Block:
        found = self.match(_LABEL) or self.expected("block name")
        return self.scope.use_block(Reference(found[1], found.start()))

    def region(self, arguments: Sequence[Argument] = ()) -> Region:
        if len(self.scope.regions) > MAX_REGION_DEPTH:
            self.error(f"regions are nested more than {MAX_REGION_DEPTH} deep")
        self.expect("{")
        self.scope.enter()
        blocks: list[Block] = []
        if arguments and self.at("^"):
            self.error("invalid block name in region with named arguments")
        if arguments or not self.at(("}", "^")):
            blocks.append(self._block(new_block(), arguments))
        while not self.accept("}"):
            label = self.match(_LABEL) or self.expected("'}' to end the region")
            block = self.scope.define_block(Reference(label[1], label.start()))
            listed = self.bracketed("()", self.argument) if self.at("(") else []
            self.expect(":")
            blocks.append(self._block(block, listed))
        self.scope.leave()
        return region_with(blocks)

    def body(self, arguments: Sequence[Argument], terminator: Callable[[], Operation]) -> Region:
        """A body is read once, even if the line that opens it is read twice."""
        if self._body is None or self._body.start != self.pos:
            start, so_far = self.pos, (self.cacheable, self._resolved)
            self._body = Body(super().body(arguments, terminator), arguments, terminator, start, self.pos)
            self.cacheable, self._resolved = so_far
        self.pos = self._body.end
        return self._body.region

    # Blocks and ops.

    def _block(self, block: Block, arguments: Sequence[Argument]) -> Block:
        for argument, value in zip(arguments, add_arguments(block, [a.type for a in arguments])):
            self.scope.define(argument.reference, [value])
            if argument.location is None:
                value.origin = Origin(self.source, argument.reference.at)  # pyright: ignore[reportAttributeAccessIssue]
            else:
                self._locate(value, argument.location)
        text, scope, cache = self.text, self.scope, self._caches[self._dialect]
        line_at, split = LINE.match, NAMES.split
        while True:
            line = line_at(text, start := self.pos)
            if line is None:
                if text[start : start + 1] in "}^":
                    return block
                link(self._with_body(cache), block)
                continue
            (body, follower), end = line.groups(), line.end()
            if located := " loc(" in body:
                body = body[: body.index(" loc(")]
                follower, end = "(", start + len(body) + 1
            parts = split(body)
            key = follower + "\n".join(parts[::2])
            template = cache.by_key.get(key) or cache.with_other_numbers(key)
            if template is not None and (op := template.instantiate(parts, scope, start)) is not None:
                self.pos = end
                if located:
                    self._locate(op, self.trailing_location())
            else:
                op = self._operation()
                learns = template is None and self.cacheable and self._end_of_op == end
                if learns and (template := template_of(op, parts, self._resolved)) is not None:
                    cache.add(key, template)
                    self.repeats[op] = template.repeats
            link(op, block)

    def _with_body(self, cache: ParseCache) -> Operation:
        """An op that takes more than a line. If it is a loop, the first may be in the cache."""
        head = HEAD.match(self.text, start := self.pos)
        if head is None:
            return self._operation()
        parts, brace = NAMES.split(head[0]), head.end() - 1
        template = cache.by_key.get(key := "{" + "\n".join(parts[::2]))
        if (
            template
            and template.terminator
            and (arguments := template.arguments_in(parts, start)) is not None
        ):
            self.pos = brace
            region = self.body(arguments, template.terminator)
            if AFTER_BODY.match(self.text, self.pos) and (
                op := template.instantiate(parts, self.scope, start)
            ):
                op.add_region(region)
                self._locate(op, self.trailing_location())
                return op
            self.pos = start  # it is read again, but for its body
        op, body = self._operation(), self._body
        learns = body and self.cacheable and (body.start, body.end) == (brace, self._end_of_op)
        if learns and (template := template_of(op, parts, self._resolved, body)) is not None:
            cache.add(key, template)
        return op

    def _operation(self) -> Operation:
        names = self._result_names()
        start = self.pos
        self.cacheable, self._resolved = True, []
        custom = self.optional_identifier()
        name = custom or self.optional_string() or self._not_an_op()
        kind = self._kinds.get((self._dialect, name)) if custom else None
        if kind is None:
            kind = self._kind(name, start, custom=custom is not None)
        outer = self._dialect
        if kind is ScriptOp:
            op = read_script(self, self.scope, start, self._count(names))
            self._scripts.append(op)
            self.cacheable = False
        elif issubclass(kind, CustomSyntaxOp):
            self._dialect = kind.default_dialect or outer
            op = kind.read(self) if custom else self._generic(kind)
        elif custom:
            op = read_xdsl_op(self, self.scope, kind)
        else:
            op = self._generic(kind)
        self._dialect = outer
        origin = op.origin = Origin(self.source, start)  # pyright: ignore[reportAttributeAccessIssue]
        if not isinstance(op, CustomSyntaxOp):
            op.location = origin.location()
        elif isinstance(op, OutdatedOp):
            self._outdated.append(op)
            self.cacheable = False
        self._end_of_op = self.pos
        self._locate(op, self.trailing_location())
        if names:
            self._bind(names, op)
        return op

    def _not_an_op(self) -> NoReturn:
        if "\0" in self.text[:4]:
            self.error("the file is not UTF-8 text: it looks like UTF-16, or MLIR bytecode", self.pos)
        self.error("expected operation name")

    def _result_names(self) -> list[tuple[Reference, int]]:
        if (only := self.match(_ONLY_RESULT)) is not None:
            return [(Reference(only[1], only.start()), 1)]
        if not self.at("%"):
            return []
        names = self.separated(lambda: (self.new_name(), self.integer() if self.accept(":") else 1))
        if any(count < 1 for _, count in names):
            self.error("expected named operation to have at least 1 result", names[0][0].at)
        self.expect("=")
        return names

    def _count(self, names: list[tuple[Reference, int]]) -> int:
        """Of results that no type has to be written for."""
        if (total := sum(count for _, count in names)) > MAX_SCRIPT_RESULTS:
            self.error(f"a transform op may have at most {MAX_SCRIPT_RESULTS} results", names[0][0].at)
        return total

    def _bind(self, names: list[tuple[Reference, int]], op: Operation) -> None:
        results, wanted = tuple(op.results), sum([count for _, count in names])
        if not results:
            self.error("cannot name an operation with no results", names[0][0].at)
        if wanted != len(results):
            message = f"operation defines {len(results)} results but was provided {wanted} to bind"
            self.error(message, names[0][0].at)
        first = 0
        for name, count in names:
            self.scope.define(name, results[first : first + count])
            first += count

    def _locate(self, holder: Operation | BlockArgument, location: LocationAttr | Reference | None) -> None:
        if isinstance(location, Reference):
            self._late_locations.append((holder, location))
        elif location is not None:
            holder.location = location

    def _kind(self, name: str, at: int, *, custom: bool) -> type[Operation]:
        if name.startswith(SCRIPT_PREFIX):
            return ScriptOp
        prefixes = [""] if "." in name or not custom else [f"{self._dialect}.", "builtin.", "func."]
        for prefix in prefixes:
            kind = self.context.get_optional_op(prefix + name)
            if kind is not None and not issubclass(kind, UnregisteredOp):
                if custom:
                    self._kinds[self._dialect, name] = kind
                return kind
        if not custom and (kind := self.context.get_optional_op(name)) is not None:
            return kind
        known = [op.name for op in self.context.loaded_ops if not issubclass(op, UnregisteredOp)]
        hint = did_you_mean(name, known, cutoff=0.8)
        if custom:
            advice = "print an op of another dialect or release with --mlir-print-op-generic"
            self.error(f"custom op '{name}' is unknown{f'{hint} If not,' if hint else ';'} {advice}", at)
        self.error(f"unregistered operation {name!r}{hint or '; use --allow-unregistered-dialect'}", at)

    def _generic(self, kind: type[Operation]) -> Operation:
        references = self.bracketed("()", self.operand)
        successors = self.bracketed("[]", self.successor) if self.at("[") else []
        properties: dict[str, Attribute] = {}
        if self.accept("<"):
            properties = self.dictionary()
            self.expect(">")
        regions = self.bracketed("()", self.region) if self.at("(") else []
        attributes = self.optional_dictionary()
        self.expect(":")
        signature = self.function_type()
        operands, result_types = self.resolve_all(references, signature.inputs.data), signature.outputs.data
        if issubclass(kind, CustomSyntaxOp):
            op = kind.from_parts(operands, result_types, properties, attributes)
            known = op.property_names()
        else:
            known = properties.keys()
            if issubclass(kind, IRDLOperation):
                known = kind.get_irdl_definition().properties.keys()
                properties |= {name: attributes.pop(name) for name in attributes.keys() & known}
            op = kind.create(
                operands=operands, result_types=result_types, properties=properties, attributes=attributes
            )
        if not op.properties.keys() <= known:
            op = with_newer_properties(op, op.properties.keys() - known)
        if successors:
            op.successors = successors
        for region in regions:
            op.add_region(region)
        return op


def upgrade(op: OutdatedOp) -> None:
    """Replace an op that MLIR has dropped by the ops that stand for it."""
    assert op.parent is not None
    replacement = op.replacement()
    for new in replacement:
        link(new, op.parent, op)
        inherit_location(new, op)
    replacement[-1].attributes |= op.attributes
    for old, new in zip(op.results, replacement[-1].results):
        replace_uses(old, new)
    discard(op)
