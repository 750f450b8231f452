"""Tells a verifier which ops a rewrite may have made invalid, so that it can pass over the others."""

from xdsl.ir import Operation

from vecdialect.definition.verifier import Verifier
from vecdialect.ir.internals import parent_of, users_of
from vecdialect.rewriting.rewriter import Listener, Rewrite


class Invalidation(Listener):
    """An edit may change its root without a word. Nothing else that can make an op invalid may be silent."""

    def __init__(self, verifier: Verifier) -> None:
        self._known = verifier.known

    def before(self, rewrite: Rewrite) -> None:
        if rewrite.edit is not None:
            self.changed(rewrite.root)

    def changed(self, op: Operation) -> None:
        self._known.discard(op)
        while (parent := parent_of(op)) is not None and parent in self._known:
            self._known.remove(op := parent)

    def erasing(self, op: Operation) -> None:
        self.changed(op)
        for result in op.results:
            if result.first_use is not None:
                for user in users_of(result):
                    self.changed(user)

    inserted = erasing  # an op that has moved may no longer dominate its users
