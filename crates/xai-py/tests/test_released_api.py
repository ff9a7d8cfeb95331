"""Every name, argument and default that a release had is still there.

With `XAI_RECORD` set to a version, the listing of that version is written if there is none.
"""

import dataclasses
import inspect
import json
import os
import typing
from functools import cached_property
from pathlib import Path

import xai_rs

RELEASED = Path(__file__).parent / "released"
PROTOCOLS = ("__getitem__", "__iter__", "__len__", "_repr_html_")
# Like the classes whose names end in "Result", these are only ever made by the package.
RETURNED = (xai_rs.Figure, xai_rs.Finding, xai_rs.Interactions, xai_rs.Reasons, xai_rs.RuleSet)


def public_api():
    """The facts that a program may rely on, by the name of what they are about."""
    facts = {}
    for name in xai_rs.__all__:
        value = getattr(xai_rs, name)
        if not inspect.isclass(value):
            facts[name] = of_member(value)
            continue
        ancestors = [base for base in value.__mro__[1:-1] if is_public(base)]
        facts[name] = [f"is a {base.__name__}" for base in ancestors]
        if issubclass(value, BaseException):
            continue
        # Results come from explainers, and their constructors are private.
        if not name.endswith("Result") and not issubclass(value, RETURNED):
            facts[name] += of_signature(value.__init__, skip=1)
        if value.__eq__ is not object.__eq__:
            facts[name].append("compares by value")
        if value.__hash__ is not None:
            facts[name].append("has a hash")
        for member in dir(value):
            if not member.startswith("_") or member in PROTOCOLS:
                facts[f"{name}.{member}"] = of_member(getattr(value, member), skip=1)
        if dataclasses.is_dataclass(value):
            facts[name].append("is a dataclass")
            facts |= {f"{name}.{f.name}": ["is an attribute"] for f in dataclasses.fields(value)}
    return facts


def is_public(base):
    return base.__module__ == "builtins" or base.__name__ in xai_rs.__all__


def of_member(value, skip=0):
    if isinstance(value, property | cached_property) or not callable(value):
        return ["is an attribute"]
    return ["is callable", *of_signature(value, skip)]


def of_signature(function, skip):
    facts = []
    parameters = list(inspect.signature(function).parameters.values())[skip:]
    for position, parameter in enumerate(parameters):
        name, kind = parameter.name, parameter.kind
        if kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            facts.append(f"takes {kind.description} arguments")
            continue
        if kind != parameter.KEYWORD_ONLY:
            facts.append(f"takes {name} at position {position}")
        if kind != parameter.POSITIONAL_ONLY:
            facts.append(f"takes {name}=")
        is_required = parameter.default is parameter.empty
        facts.append(f"requires {name}" if is_required else f"has {name}={parameter.default!r}")
        facts += [f"allows {name}={choice!r}" for choice in choices(parameter.annotation)]
    return facts


def choices(annotation):
    arguments = typing.get_args(annotation)
    if typing.get_origin(annotation) is typing.Literal:
        return list(arguments)
    return [choice for argument in arguments for choice in choices(argument)]


def breaks(then, now):
    for name, facts in then.items():
        if name not in now:
            yield f"{name} is gone"
            continue
        for fact in facts:
            if fact not in now[name] and not fact.startswith("requires"):
                yield f"{name} no longer {fact}"
        for fact in now[name]:
            if fact not in facts and fact.startswith("requires"):
                yield f"{name} now {fact}"


def test_the_package_has_all_that_each_release_had():
    now = public_api()
    version = os.environ.get("XAI_RECORD")
    if version and not (listing := RELEASED / version / "api.json").exists():
        listing.write_text(json.dumps(now, indent=1) + "\n")
    listings = sorted(RELEASED.glob("*/api.json"))
    assert listings
    for listing in listings:
        found = list(breaks(json.loads(listing.read_text()), now))
        assert not found, "\n".join([f"since {listing.parent.name}:", *found])
