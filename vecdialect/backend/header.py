"""The declarations of linkable code, for C and C++."""

import re
from collections.abc import Sequence

from xdsl.dialects.builtin import Signedness
from xdsl.ir import Attribute

from vecdialect.backend.llvm.exports import Export
from vecdialect.backend.llvm.types import is_unranked, size_in_memory
from vecdialect.definition.shaped import is_ranked
from vecdialect.ir.storage import part_of, signedness_of
from vecdialect.ir.types import bit_width, element_of, is_float, is_vector, rank_of, shape_of, vector_type
from vecdialect.text.attribute_printer import printed

_START = """/* Written by vec-opt --emit=header. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
"""
_END = "\n#ifdef __cplusplus\n}\n#endif\n"
_LABEL = r"""#define VECDIALECT_STRING(x) #x
#define VECDIALECT_PREFIX(x) VECDIALECT_STRING(x)
#ifdef __clang__
#define VECDIALECT_symbol(name) __asm__(VECDIALECT_PREFIX(__USER_LABEL_PREFIX__) name)
#else
#define VECDIALECT_symbol(name) __asm__("\"" VECDIALECT_PREFIX(__USER_LABEL_PREFIX__) name "\"")
#endif"""

_IDENTIFIER = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_RESERVED = re.compile(
    r"""_[A-Z_]\w*|\w+_t|[A-Z\d_]+_(MIN|MAX|WIDTH|C)|vd_\w+|VECDIALECT_\w+|NULL|linux|unix|main|std
    |alignas|alignof|and|and_eq|asm|auto|bitand|bitor|bool|break|case|catch|char|class|co_await|co_return
    |co_yield|compl|concept|const|const_cast|consteval|constexpr|constinit|continue|decltype|default|delete|do
    |double|dynamic_cast|else|enum|explicit|export|extern|false|float|for|friend|goto|if|inline|int|long|mutable
    |namespace|new|noexcept|not|not_eq|nullptr|operator|or|or_eq|private|protected|public|register
    |reinterpret_cast|requires|restrict|return|short|signed|sizeof|static|static_assert|static_cast|struct
    |switch|template|this|thread_local|throw|true|try|typedef|typeid|typename|typeof|typeof_unqual|union
    |unsigned|using|virtual|void|volatile|while|xor|xor_eq""",
    re.VERBOSE,
)
_FLOATS = {"f32": "float", "f64": "double"}
# A C compiler passes a vector of these bytes in a register only if the macro is defined.
_EXTENSIONS = {32: "__AVX__", 64: "__AVX512F__"}


class _NotInC(Exception):
    """C would pass the type in another way."""


def header(exports: Sequence[Export], register_bytes: int) -> str:
    """For code that passes vectors of up to `register_bytes` in one register."""
    writer = _Header(register_bytes, {export.symbol for export in exports})
    declarations = "".join(map(writer.declaration, exports))
    # Each is guarded, since the header of another module may have it too.
    types = "".join(f"\n#ifndef VECDIALECT_{name}\n{text}\n#endif\n" for name, text in writer.types.items())
    return f"{_START}{types}\n{declarations}{_END}"


class _Header:
    def __init__(self, register_bytes: int, symbols: set[str]) -> None:
        self.types: dict[str, str] = {}
        self._register_bytes, self._taken = register_bytes, symbols

    def declaration(self, export: Export) -> str:
        abi, is_identifier = export.abi, bool(_IDENTIFIER.fullmatch(export.symbol))
        is_callable = is_identifier and not _RESERVED.fullmatch(export.symbol) and not abi.returns_struct
        if not (export.is_c_interface or is_callable):
            return ""
        name, label = export.symbol, ""
        if not is_identifier:
            name, self.types["symbol"] = self._identifier_for(name), _LABEL
            literal = _escaped(export.symbol, "[^0-9A-Za-z_.]", "\\{:03o}")
            label = f' VECDIALECT_symbol("{literal}")'
        try:
            parameters = [self._parameter(type, export.is_c_interface) for type in abi.inputs]
            if abi.returns_struct:
                parameters.insert(0, f"{self._results(abi.outputs)} *")
            returned = "void" if abi.returned == "void" else self._by_value(abi.outputs[0])
        except _NotInC as type:
            return f"/* {name} is left out: C cannot pass {type} as LLVM does. */\n"
        text = f"{returned} {name}({', '.join(parameters) or 'void'}){label};\n"
        passed = [*abi.inputs, *(() if abi.returns_struct else abi.outputs)]
        extension = _EXTENSIONS.get(
            max((size_in_memory(type) for type in passed if is_vector(type)), default=0)
        )
        return f"#ifdef {extension}\n{text}#endif\n" if extension else text

    def _identifier_for(self, symbol: str) -> str:
        name = _escaped(symbol, "[^0-9A-Za-z_]", "_{:02X}")
        while name in self._taken:
            name += "_"
        self._taken.add(name)
        return name

    def _parameter(self, type: Attribute, is_c_interface: bool) -> str:
        if is_c_interface and (is_ranked(type) or is_unranked(type)):
            return f"const {self._in_memory(type)} *"
        if is_unranked(type):
            return "int64_t, void *"
        if is_ranked(type):
            pointer = f"{self._in_memory(element_of(type))} *"
            return ", ".join([pointer, pointer, *["int64_t"] * (1 + 2 * rank_of(type))])
        return self._by_value(type)

    def _by_value(self, type: Attribute) -> str:
        if is_vector(type):
            fits = rank_of(type) == 1 and 16 <= size_in_memory(type) <= self._register_bytes
        else:
            fits = part_of(type) is type and type.name not in ("f16", "bf16")
        if not fits:
            raise _NotInC(printed(type))
        return self._in_memory(type)

    def _results(self, types: Sequence[Attribute]) -> str:
        members = list(map(self._in_memory, types))
        if len(members) == 1:
            return members[0]
        fields = " ".join(f"{member} r{number};" for number, member in enumerate(members))
        return self._define("results_" + "_".join(map(_short_name, types)), f"struct {{ {fields} }} {{name}}")

    def _in_memory(self, type: Attribute) -> str:
        name, element = _short_name(type), element_of(type)
        if type.name == "llvm.ptr":
            return "void *"
        if is_unranked(type):
            return self._define(name, "struct { int64_t rank; void *descriptor; } {name}")
        if is_ranked(type):
            lists = f", sizes[{rank_of(type)}], strides[{rank_of(type)}]" if rank_of(type) else ""
            fields = f"{self._in_memory(element)} *allocated, *aligned; int64_t offset{lists};"
            return self._define(name, f"struct {{ {fields} }} {{name}}")
        if is_vector(type):
            if bit_width(element) == 1:
                raise _NotInC(printed(type))
            if rank_of(type) > 1:
                count, *inner = shape_of(type)
                return self._define(name, f"{self._in_memory(vector_type(element, inner))} {{name}}[{count}]")
            layout = f"vector_size({size_in_memory(type)}), aligned({size_in_memory(type)})"
            return self._define(name, f"{self._in_memory(element)} {{name}} __attribute__(({layout}))")
        if part_of(type) is not type:
            return self._define(name, f"struct {{ {self._in_memory(part_of(type))} re, im; }} {{name}}")
        is_unsigned = is_float(type) or signedness_of(type) is Signedness.UNSIGNED
        integer = "bool" if bit_width(type) == 1 else f"{'u' * is_unsigned}int{bit_width(type)}_t"
        return _FLOATS.get(type.name, integer)

    def _define(self, name: str, declaration: str) -> str:
        typedef = declaration.replace("{name}", f"vd_{name}")
        self.types[name] = f"#define VECDIALECT_{name}\ntypedef {typedef};"
        return f"vd_{name}"


def _short_name(type: Attribute) -> str:
    if is_ranked(type):
        return f"memref_{rank_of(type)}d_{_short_name(element_of(type))}"
    if is_unranked(type):
        return "memref_unranked"
    return "ptr" if type.name == "llvm.ptr" else printed(type).replace("<", "_").rstrip(">")


def _escaped(name: str, unusual: str, form: str) -> str:
    return re.sub(unusual, lambda found: "".join(map(form.format, found[0].encode())), name)
