"""What an op needs from the layers above it. `vecdialect/__init__.py` supplies it, so keep this light."""

from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from xdsl.pattern_rewriter import RewritePattern

CANONICALIZATION_PATTERNS: list[Callable[[], "RewritePattern"]] = []
"""Each makes a pattern for xDSL's own `canonicalize` to run on our ops."""
