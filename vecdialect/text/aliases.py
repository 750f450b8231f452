"""The names that one printed file gives to its maps, sets and locations, and the resources that it uses."""

from collections.abc import Mapping
from itertools import count

Resources = dict[tuple[str, str, str], str]
"""Each value in a file's `{-# ... #-}`, by its section, owner and key. All are as they are printed."""

BLOBS = ("dialect_resources", "builtin")
"""The section and owner of the data of `dense_resource` attributes."""


class Aliases:
    def __init__(self) -> None:
        self.uses = 0
        """Rises with each use. Text that left it unchanged is the same in every file."""
        self.refused: dict[str, str] = {}
        """The user's aliases that could not be kept."""
        self._names: dict[str, dict[str, str]] = {"loc": {}, "map": {}, "set": {}}
        self._kept: dict[str, str] = {}
        self._taken: dict[str, str] = {}
        self._blobs: dict[str, str] = {}

    def name(self, stem: str, text: str) -> str:
        """What to print for the attribute that is written `text`: `#map`, then `#map1`, and so on."""
        self.uses += 1
        names = self._names[stem]
        if text not in names:
            candidates = (f"#{stem}{number or ''}" for number in count(len(names)))
            names[text] = next(name for name in candidates if self._taken.setdefault(name, text) == text)
        return names[text]

    def keep(self, definitions: Mapping[str, str]) -> bool:
        """Define the user's aliases under their own names, unless one already means something else."""
        self.uses += 1
        if any(self._taken.get(name, text) != text for name, text in definitions.items()):
            self.refused |= definitions
            return False
        self._kept |= definitions
        self._taken |= definitions
        return True

    def with_users_first(self) -> "Aliases":
        """For printing the file again, so that no name of ours stands in the way of the user's."""
        again = Aliases()
        again.keep(self.refused | self._kept)
        return again

    def use_resource(self, key: str, blob: str | None) -> None:
        self.uses += 1
        if blob is not None:
            self._blobs[key] = blob

    def definitions(self) -> str:
        """The lines that go before the module."""
        ours = {name: text for names in self._names.values() for text, name in names.items()}
        return "".join(f"{name} = {text}\n" for name, text in (ours | self._kept).items())

    def trailer(self, others: Resources) -> str:
        """The lines that go after the module."""
        sections: dict[str, dict[str, list[str]]] = {}
        blobs = {(*BLOBS, key): f'"{blob}"' for key, blob in self._blobs.items()}
        for (section, owner, key), text in (blobs | others).items():
            sections.setdefault(section, {}).setdefault(owner, []).append(f"      {key}: {text}")
        groups = (
            _braced(section, [_braced(owner, entries, "    ") for owner, entries in owners.items()], "  ")
            for section, owners in sections.items()
        )
        return "\n{-#\n" + ",\n".join(groups) + "\n#-}\n" if sections else ""


def _braced(name: str, members: list[str], indent: str) -> str:
    return f"{indent}{name}: {{\n" + ",\n".join(members) + f"\n{indent}}}"


class NoAliases(Aliases):
    """Writes every attribute out where it is used."""

    def name(self, stem: str, text: str) -> str:
        self.uses += 1
        return text

    def use_resource(self, key: str, blob: str | None) -> None:
        self.uses += 1

    def keep(self, definitions: Mapping[str, str]) -> bool:
        self.uses += 1
        return False
