"""Writing rustdoc's types as Rust, without what makes no difference to a caller.

Parameters have no names, generic parameters are numbered, and every bound is in a `where` clause.
"""

from dataclasses import dataclass, field, replace
from typing import Any

from .exports import Crate, Exports, Json


def tagged(value: Any) -> tuple[str, Any]:
    """The variant and the content of one of rustdoc's enums."""
    return (value, None) if isinstance(value, str) else next(iter(value.items()))


@dataclass(frozen=True)
class Scope:
    """A place in a crate, with the generic parameters that are known there."""

    exports: Exports
    crate: Crate
    numbered: dict[str, str] = field(default_factory=dict)
    bounded: frozenset[str] = frozenset()
    self_type: str = "Self"

    def within(self, generics: Json) -> "Scope":
        numbered = dict(self.numbered)
        for name in (param["name"] for param in _declared(generics)):
            letter = "'l" if name.startswith("'") else "T"
            numbered[name] = letter + str(sum(n.startswith(letter) for n in numbered.values()))
        scope = replace(self, numbered=numbered)
        pairs = [
            (numbered[param["name"]], bound)
            for param in _declared(generics)
            for bound in scope._bounds_of(tagged(param["kind"])[1])
        ]
        for _, clause in map(tagged, generics["where_predicates"]):
            subject = scope.type(clause["type"]) if "type" in clause else clause["lifetime"]
            # Derived code puts bounds on concrete types, which hold for every caller.
            if "resolved_path" not in clause.get("type", {}) or "<" in subject:
                pairs += [(numbered.get(subject, subject), b) for b in scope._bounds_of(clause)]
        return replace(scope, bounded=self.bounded | {f"{name}: {bound}" for name, bound in pairs})

    def parameters(self, generics: Json) -> str:
        written = []
        for param in _declared(generics):
            kind, content = tagged(param["kind"])
            text = self.numbered[param["name"]]
            if kind == "const":
                text = f"const {text}: {self.type(content['type'])}"
            if default := content.get("default"):
                text += f" = {default if kind == 'const' else self.type(default)}"
            written.append(text)
        return f"<{', '.join(written)}>" if written else ""

    def where(self) -> str:
        return f" where {', '.join(sorted(self.bounded))}" if self.bounded else ""

    def function(self, name: str, function: Json) -> str:
        scope = self.within(function["generics"])
        qualifiers = "".join(f"{q} " for q in ("async", "unsafe") if function["header"][f"is_{q}"])
        head = f"{qualifiers}fn {name}{scope.parameters(function['generics'])}"
        return head + scope._signature(function["sig"]) + scope.where()

    def bounds(self, bounds: list[Json]) -> str:
        return " + ".join(sorted(map(self._bound, bounds)))

    def path(self, path: Json) -> str:
        definition = self.crate.definition(path["id"])
        name = self.exports.name(definition) if definition else f"private::{path['path']}"
        return name + self._arguments(path["args"])

    def type(self, type: Any) -> str:
        match tagged(type):
            case "resolved_path", path:
                return "Self" if (text := self.path(path)) == self.self_type else text
            case "generic" | "primitive" | "lifetime", name:
                return str(self.numbered.get(name, name))
            case "type", inner:
                return self.type(inner)
            case "const" | "constant", constant:
                return self.type({"generic": constant["expr"]})
            case "tuple", members:
                return f"({', '.join(map(self.type, members))})"
            case "slice", member:
                return f"[{self.type(member)}]"
            case "array", array:
                return f"[{self.type(array['type'])}; {self.type({'generic': array['len']})}]"
            case "borrowed_ref", reference:
                lifetime = "".join(f"{name} " for name in self._lifetime(reference["lifetime"]))
                return (
                    f"&{lifetime}{'mut ' * reference['is_mutable']}{self.type(reference['type'])}"
                )
            case "impl_trait", bounds:
                return f"impl {self.bounds(bounds)}"
            case "dyn_trait", dynamic:
                traits = sorted(self.path(each["trait"]) for each in dynamic["traits"])
                return f"dyn {' + '.join(traits + self._lifetime(dynamic['lifetime']))}"
            case "function_pointer", pointer:
                return f"fn{self._signature(pointer['sig'])}"
            case "qualified_path", path:
                return f"{self.type(path['self_type'])}::{path['name']}"
        raise NotImplementedError(f"{__name__} cannot write the type {type} yet")

    def _signature(self, signature: Json) -> str:
        inputs = ["self: " * (name == "self") + self.type(of) for name, of in signature["inputs"]]
        return self._call(inputs, signature["output"])

    def _call(self, inputs: list[str], output: Json | None) -> str:
        return f"({', '.join(inputs)})" + (f" -> {self.type(output)}" if output else "")

    def _lifetime(self, name: str | None) -> list[str]:
        return [] if name in (None, "'_") else [self.type({"lifetime": name})]

    def _bounds_of(self, subject: Json) -> list[str]:
        outlived = [{"outlives": name} for name in subject.get("outlives", ())]
        return list(map(self._bound, subject.get("bounds", outlived)))

    def _bound(self, bound: Json) -> str:
        kind, content = tagged(bound)
        if kind == "trait_bound":
            return "?" * (content["modifier"] == "maybe") + self.path(content["trait"])
        if kind == "use":
            return f"use<{', '.join(self.type({'generic': tagged(c)[1]}) for c in content)}>"
        return self.type({"lifetime": content})

    def _arguments(self, arguments: Json | None) -> str:
        if not arguments:
            return ""
        kind, content = tagged(arguments)
        if kind == "parenthesized":
            return self._call(list(map(self.type, content["inputs"])), content["output"])
        written = [self.type(each) for each in content["args"] if each != {"lifetime": "'_"}]
        for constraint in content["constraints"]:
            kind, value = tagged(constraint["binding"])
            told = f" = {self.type(value)}" if kind == "equality" else f": {self.bounds(value)}"
            written.append(constraint["name"] + told)
        return f"<{', '.join(written)}>" if written else ""


def _declared(generics: Json) -> list[Json]:
    """Rustdoc also lists each `impl Trait` argument as a parameter, which this leaves out."""
    return [p for p in generics["params"] if not tagged(p["kind"])[1].get("is_synthetic")]
