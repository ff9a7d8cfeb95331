"""The facts about each public item that a program may rely on.

An addition that breaks programs must end a fact too. So an exhaustive enum has a fact that names
all its variants, and a struct that programs can build has one that names all its fields.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from .exports import Exports, Json
from .signatures import Scope, tagged

# Each item's facts, by the item's name.
Facts = dict[str, set[str]]

# The compiler implements these, and no stable program can name them.
UNSTABLE_TRAITS = ("Freeze", "StructuralPartialEq", "TrivialClone", "UnsafeUnpin")


def facts_of(exports: Exports, packages: list[Json]) -> Facts:
    facts: Facts = defaultdict(set)
    for definition, paths in exports.paths.items():
        name = exports.name(definition)
        facts[name] |= {f"at {path}" for path in paths - {name}}
        if name in exports.behind_features:
            facts[name].add("requires a feature")
        if definition in exports.items:
            crate, item = exports.items[definition]
            facts[name] |= set(_of_item(Scope(exports, crate), item))
    for crate in exports.crates.values():
        for item in crate.json["index"].values():
            if item["crate_id"] == 0 and "impl" in item["inner"]:
                for name, fact in _of_impl(Scope(exports, crate), item["inner"]["impl"], facts):
                    facts[name].add(fact)
    for package in packages:
        facts[package["name"]] = set(_of_features(package["features"]))
        # A program's own copy of a re-exported crate only fits ours if their versions agree.
        for dependency in package["dependencies"]:
            if (dependency["name"],) in exports.paths:
                facts[dependency["name"]].add(f"version {_compatible_versions(dependency['req'])}")
    return dict(facts)


def _of_features(features: dict[str, list[str]]) -> Iterator[str]:
    def enabled_by(feature: str) -> set[str]:
        return {feature}.union(*(enabled_by(f) for f in features[feature] if f in features))

    for feature in features:
        yield f"feature {feature}"
        yield from (f"feature {feature} enables {f}" for f in enabled_by(feature) - {feature})


def _compatible_versions(requirement: str) -> str:
    major, *rest = requirement.lstrip("^=~").split(".")
    return f"0.{rest[0]}" if major == "0" else major


def _of_item(scope: Scope, item: Json) -> Iterator[str]:
    kind, content = tagged(item["inner"])
    yield from (f"{attribute}" for attribute in item["attrs"] if tagged(attribute)[0] == "repr")
    if kind in ("struct", "enum", "trait"):
        scope = scope.within(content["generics"])
        yield kind + scope.parameters(content["generics"]) + scope.where()
        scope = replace(scope, bounded=frozenset())
    if kind == "struct":
        yield from _of_fields(scope, item, "")
    elif kind == "enum":
        yield from _of_enum(scope, item)
    elif kind == "trait":
        yield from _of_trait(scope, content)
    elif kind in ("module", "macro"):
        yield kind
    else:
        yield from _of_member(scope, item, name="")


def _of_member(scope: Scope, item: Json, name: str) -> Iterator[str]:
    match tagged(item["inner"]):
        case "function", function:
            yield scope.function(name, function)
            if function["header"]["is_const"]:
                yield f"const fn {name}".strip()
        case "constant" | "assoc_const" | "static" as kind, constant:
            yield f"{kind} {name}: {scope.type(constant['type'])}"
        case "type_alias" | "assoc_type", alias:
            scope = scope.within(alias["generics"])
            bounds = f": {scope.bounds(alias['bounds'])}" if alias.get("bounds") else ""
            meaning = f" = {scope.type(alias['type'])}" if alias["type"] else ""
            yield f"type {name}{scope.parameters(alias['generics'])}{bounds}{meaning}"
        case kind, _:
            raise NotImplementedError(f"{__name__} cannot describe the {kind} {item['name']} yet")


def _of_fields(scope: Scope, owner: Json, prefix: str) -> Iterator[str]:
    shape, content = tagged(tagged(owner["inner"])[1]["kind"])
    if isinstance(content, dict):
        ids, has_private = content["fields"], content["has_stripped_fields"]
    else:
        ids, has_private = content or [], None in (content or [])
    fields = [scope.crate.item(id) for id in ids if id is not None]
    for field in fields:
        yield f"field {prefix}{field['name']}: {scope.type(field['inner']['struct_field'])}"
    if not has_private and "non_exhaustive" not in owner["attrs"]:
        names = ", ".join(sorted(field["name"] for field in fields))
        written = "" if content is None else f"({names})" if shape == "tuple" else f"{{{names}}}"
        yield f"built as {prefix.rstrip('.') or 'Self'}{written}"
    elif prefix:
        yield f"variant {prefix.rstrip('.')}"


def _of_enum(scope: Scope, item: Json) -> Iterator[str]:
    enum = item["inner"]["enum"]
    variants = list(map(scope.crate.item, enum["variants"]))
    if "non_exhaustive" not in item["attrs"] and not enum["has_stripped_variants"]:
        yield f"has no variants but {', '.join(sorted(variant['name'] for variant in variants))}"
    # Programs see the order of variants through a cast to an integer, or through comparisons.
    traits = [scope.crate.item(id)["inner"]["impl"]["trait"] for id in enum["impls"]]
    is_ordered = any(trait and trait["path"] == "PartialOrd" for trait in traits)
    can_be_cast = all(variant["inner"]["variant"]["kind"] == "plain" for variant in variants)
    number = -1
    for variant in variants:
        yield from _of_fields(scope, variant, f"{variant['name']}.")
        stated = variant["inner"]["variant"]["discriminant"]
        number = int(stated["value"]) if stated else number + 1
        if is_ordered or can_be_cast:
            yield f"numbers {variant['name']}={number}"


def _of_trait(scope: Scope, trait: Json) -> Iterator[str]:
    supertraits = scope.bounds(trait["bounds"])
    yield f"{'unsafe, ' * trait['is_unsafe']}extends {supertraits or 'nothing'}"
    if trait["is_dyn_compatible"]:
        yield "usable as dyn"
    for member in map(scope.crate.item, trait["items"]):
        yield from _of_member(scope, member, member["name"])
        kind, content = tagged(member["inner"])
        default = {"function": "has_body", "assoc_const": "value", "assoc_type": "type"}[kind]
        # Only this workspace can implement a trait that extends a private one.
        if not content[default] and "private::" not in supertraits:
            yield f"requires {member['name']}"


def _of_impl(scope: Scope, impl: Json, public: Facts) -> Iterator[tuple[str, str]]:
    """Facts about the implementing type if it is ours, and otherwise about the trait."""
    if impl["blanket_impl"] or impl["is_negative"]:
        return
    scope = scope.within(impl["generics"])
    target = scope.type(impl["for"])
    trait = scope.path(impl["trait"]) if impl["trait"] else ""
    if trait in UNSTABLE_TRAITS or "private::" in target + trait:
        return
    owners = [
        name for name in (target.partition("<")[0], trait.partition("<")[0]) if name in public
    ]
    owner = owners[0] if owners else "other types"
    scope = replace(scope, self_type=target)
    members = list(map(scope.crate.item, impl["items"]))
    written = target.replace(owner, "Self", 1) if target.startswith(owner) else target
    if not trait:
        prefix = "" if written == "Self" else f"{written}: "
        for member in members:
            yield from (
                (owner, prefix + fact) for fact in _of_member(scope, member, member["name"])
            )
        return
    # The trait fixes the signatures of the methods, so only associated types are listed.
    types = [m for m in members if "assoc_type" in m["inner"]]
    details = sorted(f"; {fact}" for m in types for fact in _of_member(scope, m, m["name"]))
    condition = scope.where() + "".join(details)
    if written == "Self" and " " not in trait + condition:
        yield owner, f"is {trait}"
    else:
        yield owner, f"impl {trait} for {written}{condition}"
