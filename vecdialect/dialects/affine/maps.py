"""A map together with its operands, in the two ways that the dialect writes it."""

from collections.abc import Sequence

from xdsl.dialects.builtin import AffineMapAttr
from xdsl.ir import SSAValue
from xdsl.ir.affine import AffineDimExpr, AffineExpr, AffineMap, AffineSet, AffineSymExpr

from vecdialect.ir.constants import unchecked
from vecdialect.text.affine_printer import printed_affine_expr
from vecdialect.text.printer import Printer
from vecdialect.text.reader import Reader
from vecdialect.text.scope import Reference

Map = AffineMap | AffineMapAttr


def map_attr(map: Map) -> AffineMapAttr:
    return unchecked(AffineMapAttr, data=map) if isinstance(map, AffineMap) else map


def input_count(map: AffineMap | AffineSet) -> int:
    return map.num_dims + map.num_symbols


def read_map(reader: Reader) -> AffineMapAttr:
    start, map = reader.pos, reader.attribute()
    return map if isinstance(map, AffineMapAttr) else reader.error("expected an affine map", start)


def read_inputs(reader: Reader, map: AffineMap | AffineSet | None = None) -> list[Reference]:
    """`(%d0, %d1)[%s0]`, which must fit `map` if that is given."""
    start, dims = reader.pos, reader.bracketed("()", reader.operand)
    symbols = reader.bracketed("[]", reader.operand) if reader.at("[") else []
    if map is not None and (len(dims), len(symbols)) != (map.num_dims, map.num_symbols):
        reader.error(f"expected {map.num_dims} dimension and {map.num_symbols} symbol operands", start)
    return dims + symbols


def write_inputs(printer: Printer, map: AffineMap | AffineSet, operands: Sequence[SSAValue]) -> str:
    dims, symbols = operands[: map.num_dims], operands[map.num_dims :]
    return f"({printer.values(dims)})" + (f"[{printer.values(symbols)}]" if symbols else "")


class InlineMap:
    """Gathers the map that expressions such as `%i + symbol(%n)` make. Equal names share one input."""

    def __init__(self, reader: Reader) -> None:
        reader.cacheable = False
        self.results: list[AffineExpr] = []
        self._reader = reader
        self._is_symbol: dict[str, bool] = {}
        self._inputs: dict[tuple[str, bool], AffineExpr] = {}
        self._dims: list[Reference] = []
        self._symbols: list[Reference] = []

    def read_result(self) -> None:
        self.results.append(self._reader.affine_expr(self._read_input))

    def forget_roles(self) -> None:
        """Until this is called, a name stays the dimension or symbol that it first was."""
        self._is_symbol.clear()

    def _read_input(self) -> AffineExpr | None:
        reader = self._reader
        if marked := reader.accept_keyword("symbol"):
            reader.expect("(")
            reference = reader.operand()
            reader.expect(")")
        elif (reference := reader.optional_operand()) is None:
            return None
        key = reference.name, self._is_symbol.setdefault(reference.name, marked)
        if key not in self._inputs:
            listed, kind = (self._symbols, AffineSymExpr) if key[1] else (self._dims, AffineDimExpr)
            self._inputs[key] = kind(len(listed))
            listed.append(reference)
        return self._inputs[key]

    def finish(self) -> tuple[AffineMapAttr, list[Reference]]:
        map = AffineMap(len(self._dims), len(self._symbols), tuple(self.results))
        return map_attr(map), self._dims + self._symbols


def read_subscripts(reader: Reader) -> tuple[AffineMapAttr, list[Reference]]:
    """`%i + 1, symbol(%n)`, up to a closing bracket."""
    inline = InlineMap(reader)
    if not reader.at("]"):
        reader.separated(inline.read_result)
    return inline.finish()


def write_results(printer: Printer, map: AffineMap, operands: Sequence[SSAValue]) -> list[str]:
    """Each result of `map`, with operands in place of dimensions and symbols."""
    names = [printer.value(operand) for operand in operands]
    symbols = [f"symbol({name})" for name in names[map.num_dims :]]
    return [printed_affine_expr(result, names, symbols) for result in map.results]


def write_subscripts(printer: Printer, map: AffineMap, operands: Sequence[SSAValue]) -> str:
    return ", ".join(write_results(printer, map, operands))
