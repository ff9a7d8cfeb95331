"""What a job is asked to do, and what it reports."""

import argparse
import json
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from importlib import metadata
from pathlib import Path
from typing import Any

from . import workloads
from .timing import Stopwatch

# The tool that the peers are compared with.
OURS = "xai"

PACKAGES = (
    "xai-rs",
    "shap",
    "shapiq",
    "woodelf-explainer",
    "xgboost",
    "xgboost-cpu",
    "lime",
    "anchor-exp",
    "alibi",
    "catboost",
    "oceanpy",
    "nicex",
    "dice-ml",
    "scikit-learn",
    "numpy",
)


@dataclass
class Job:
    workload: workloads.Workload
    watch: Stopwatch
    quick: bool
    # Which share of the job this process does, where one process cannot do it all.
    part: str
    # The programs of the peers that do not run in this process.
    alibi_python: Path
    shap_rs: Path
    # What another process needs to load the same workload.
    workload_arguments: list[str]
    # The folder of adult.csv, which has the other real data too.
    data_folder: Path
    measurements: list[dict[str, Any]] = field(default_factory=list)
    checks: list[dict[str, Any]] = field(default_factory=list)
    figures: list[dict[str, Any]] = field(default_factory=list)
    versions: dict[str, str] = field(default_factory=dict)

    def size(self, full: int, quick: int) -> int:
        return quick if self.quick else full

    def record(self, case: str, tool: str, **figures: float | None) -> None:
        """Notes a tool's figures, under the names that `report.rs` reads."""
        self.measurements.append({"case": case, "tool": tool, **figures})
        shown = ", ".join(f"{name} {x:.4g}" for name, x in figures.items() if x is not None)
        print(f"  {case}, {tool}: {shown}", file=sys.stderr)

    def note(self, table: str, subject: str, figures: Mapping[str, Any]) -> None:
        """Notes one line of a table, under the names that `studies.rs` reads."""
        values = {name: float(figure) for name, figure in figures.items()}
        self.figures.append({"table": table, "subject": subject, "values": values})
        shown = ", ".join(f"{name} {x:.4g}" for name, x in values.items())
        print(f"  {subject}: {shown}", file=sys.stderr)

    def check(self, what: str, tool: str, found: float, limit: float) -> None:
        """Notes a figure that must be at most `limit`. The command judges it."""
        self.checks.append({"what": what, "tool": tool, "found": float(found), "limit": limit})


def main(work: Callable[[Job], None]) -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--workload", required=True)
    parser.add_argument("--part", default="")
    for path in ("--adult", "--models", "--alibi-python", "--shap-rs", "--out"):
        parser.add_argument(path, type=Path, required=True)
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--cpu-time", action="store_true")
    given = parser.parse_args()
    # A job that brings its own data may still be timed on adult.
    name = "adult" if given.workload == "own" else given.workload
    job = Job(
        workloads.load(name, given.adult, given.models),
        Stopwatch(given.quick, given.cpu_time),
        given.quick,
        given.part,
        given.alibi_python,
        given.shap_rs,
        [name, str(given.adult), str(given.models)],
        given.adult.parent,
    )
    work(job)
    installed = {p.name.lower().replace("_", "-"): p.version for p in metadata.distributions()}
    versions = {name: installed[name] for name in PACKAGES if name in installed}
    versions |= {"Python": sys.version.split()[0], **job.versions}
    report = {
        "measurements": job.measurements,
        "checks": job.checks,
        "figures": job.figures,
        "versions": versions,
    }
    # An answer that is not a number must stop the run, and not pass a check.
    given.out.write_text(json.dumps(report, allow_nan=False))
