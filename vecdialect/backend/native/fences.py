"""Steers LLVM 22 around a wrong lowering of float minima and maxima.

With AVX-512, a scalar one mishandles a NaN if LLVM knows that the other operand is not one, unless that is a
constant. And LLVM makes scalar ops of vector ones. `llvm.arithmetic.fence` hides what it knows, and takes no
instruction. The loop vectorizer would stop at one, so the fences go into the text after the optimiser.
"""

import re

_OPERAND = r"(%[^,)]+|<[^>]+>)"  # neither a scalar constant nor a splat
_CALL = r" = (?:tail )?call .* @llvm\.m(?:in|ax)imum[\w.]*"
_EXTREME = re.compile(rf"(?m)^ *%(\S+)({_CALL})\((\w+|<[^>]+>) {_OPERAND}, \3 {_OPERAND}\)")


def fence_extremes(text: str) -> str:
    return _EXTREME.sub(_fenced, text)


def _fenced(extreme: re.Match[str]) -> str:
    name, call, type, lhs, rhs = extreme.groups()
    return (
        f"  %lhs.{name} = call {type} @llvm.arithmetic.fence({type} {lhs})\n"
        f"  %rhs.{name} = call {type} @llvm.arithmetic.fence({type} {rhs})\n"
        f"  %{name}{call}({type} %lhs.{name}, {type} %rhs.{name})"
    )
