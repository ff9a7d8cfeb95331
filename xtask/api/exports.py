"""Finding every path by which a program can name an item of the library crates."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]
# The path at which an item is defined, private modules included.
Definition = tuple[str, ...]

# The standard library has several items with each of these names.
AMBIGUOUS = ("Error", "Result", "Write")


@dataclass(frozen=True, eq=False)
class Crate:
    """What rustdoc says about one crate. It leaves out what is private or `#[doc(hidden)]`."""

    json: Json

    def item(self, id: int) -> Json:
        return self.json["index"][str(id)]

    def definition(self, id: int) -> Definition:
        return tuple(self.json["paths"].get(str(id), {}).get("path", ()))


class Exports:
    """Gives each public item one name, which stays the same when the item is moved.

    The name is a path among `released_names` if the item still has one. Otherwise it is the
    item's shortest public path in the crate that defines it.
    """

    def __init__(self, crates: dict[str, Crate], released_names: Collection[str]) -> None:
        self.crates = crates
        self.items: dict[Definition, tuple[Crate, Json]] = {
            crate.definition(item["id"]): (crate, item)
            for crate in crates.values()
            for item in crate.json["index"].values()
            if item["crate_id"] == 0 and crate.definition(item["id"])
        }
        self.paths: dict[Definition, set[str]] = {}
        self.behind_features: set[str] = set()
        for name, crate in crates.items():
            for path, definition in self._walk(crate, crate.item(crate.json["root"]), name):
                self.paths.setdefault(definition, set()).add(path)
        self._released_names = released_names

    def name(self, definition: Definition) -> str:
        home, last = definition[0], definition[-1]
        if home in ("std", "core", "alloc"):
            return f"{definition[1]}::{last}" if last in AMBIGUOUS else last
        if home not in self.crates:
            return home if len(definition) == 1 else f"{home.removesuffix('_core')}::{last}"

        def rank(path: str) -> tuple[bool, bool, int, str]:
            return path not in self._released_names, not path.startswith(home), len(path), path

        return min(self.paths.get(definition, [f"private::{last}"]), key=rank)

    def _walk(self, crate: Crate, module: Json, prefix: str) -> Iterator[tuple[str, Definition]]:
        for item in map(crate.item, module["inner"]["module"]["items"]):
            use = item["inner"].get("use")
            definition = crate.definition(use["id"] if use else item["id"])
            if use and use["is_glob"]:
                is_local = str(use["id"]) in crate.json["index"]
                owner, source = (
                    (crate, crate.item(use["id"])) if is_local else self.items[definition]
                )
                yield from self._walk(owner, source, prefix)
            elif definition:
                path = f"{prefix}::{(use or item)['name']}"
                yield path, definition
                if any("CfgTrace" in str(attribute) for attribute in item["attrs"]):
                    self.behind_features.add(path)
                home, target = self.items.get(definition, (None, item))
                if home is crate and "module" in target["inner"]:
                    yield from self._walk(crate, target, path)
