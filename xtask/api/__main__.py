"""Compares the library crates' API with that of every release, or records it as a new release."""

import argparse
import json
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from .exports import Crate, Exports, Json
from .facts import Facts, facts_of
from .listing import from_text, to_text

HERE = Path(__file__).resolve().parent
RELEASED = HERE.parent / "tests/released"
COMPATIBLE_CHANGES = HERE / "compatible-changes.txt"
# These are published only because the command line needs them, and may change in any release.
OUTSIDE_THE_PROMISE = ("xai-methods",)


def is_library(package: Json) -> bool:
    is_promised = package["publish"] != [] and package["name"] not in OUTSIDE_THE_PROMISE
    return is_promised and any("lib" in t["kind"] for t in package["targets"])


def documented(metadata: Json, cargo_flags: list[str]) -> dict[str, Crate]:
    """Runs rustdoc. By default every feature is on but `lapack`, which adds nothing to the API."""
    packages = metadata["packages"]
    features = [f"{p['name']}/{f}" for p in packages for f in p["features"] if f != "lapack"]
    flags = cargo_flags or ["--workspace", "--features", ",".join(features)]
    as_json = {
        "RUSTDOC": str(HERE / "rustdoc-json"),
        "RUSTDOCFLAGS": "-Z unstable-options --output-format json --cap-lints allow",
    }
    names = [package["name"].replace("-", "_") for package in filter(is_library, packages)]
    files = {name: Path(metadata["target_directory"], "doc", f"{name}.json") for name in names}
    # A file from an earlier run must not stand in for a crate that the flags leave out.
    for file in files.values():
        file.unlink(missing_ok=True)
    command = ["cargo", "doc", "--quiet", "--locked", "--no-deps", *flags]
    if subprocess.run(command, env=os.environ | as_json, check=False).returncode:
        sys.exit("rustdoc failed")
    return {name: Crate(json.loads(file.read_bytes())) for name, file in files.items()}


def breaks(then: Facts, now: Facts, excused: Facts) -> Iterator[str]:
    for name, facts in then.items():
        if name not in now:
            yield f"{name} is gone"
            continue
        lost = {f for f in facts - now[name] if not f.startswith("requires ")}
        demanded = {f for f in now[name] - facts if f.startswith("requires ")}
        for fact in sorted((lost | demanded) - excused.get(name, set())):
            yield f"{name}: {'no longer' if fact in lost else 'now'} `{fact}`"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--record", metavar="VERSION")
    arguments, cargo_flags = parser.parse_known_args()
    command = ["cargo", "metadata", "--format-version=1", "--no-deps"]
    metadata = json.loads(subprocess.check_output(command))
    libraries = list(filter(is_library, metadata["packages"]))
    crates = documented(metadata, cargo_flags)

    if arguments.record:
        (RELEASED / arguments.record).mkdir(exist_ok=True)
        with open(RELEASED / arguments.record / "rust-api.txt", "x") as file:
            file.write(to_text(facts_of(Exports(crates, ()), libraries)))
    listings = sorted(RELEASED.glob("*/rust-api.txt"))
    excused = from_text(COMPATIBLE_CHANGES.read_text())
    found = [] if listings else [f"{RELEASED} holds no listing"]
    for listing in listings:
        then = from_text(listing.read_text())
        now = facts_of(Exports(crates, then), libraries)
        found += [f"since {listing.parent.name}, {each}" for each in breaks(then, now, excused)]
        print(f"checked {sum(map(len, then.values()))} facts of release {listing.parent.name}")
    if found:
        sys.exit("\n".join(["The Rust API has changed in a way that can break programs:", *found]))


main()
