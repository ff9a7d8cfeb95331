"""Reading a CSV file of a million rows. Each reader has a process of its own."""

import os
import resource
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from .job import OURS, Job, main

# It prints its own time, without that of starting Python and importing the library.
WITH_PYARROW = """
import sys, time
from pyarrow import csv
start = time.process_time()
table = csv.read_csv(sys.argv[1], csv.ReadOptions(use_threads=False))
print(time.process_time() - start, table.num_rows, "rows")
"""


def with_xai(path: Path) -> tuple[float, int]:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    words = printed([os.environ["XAI_READ_TABLE"], str(path)])
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, int(words[-2])


def with_pyarrow(path: Path) -> tuple[float, int]:
    words = printed([os.environ["XAI_ARROW_PYTHON"], "-c", WITH_PYARROW, str(path)])
    return float(words[0]), int(words[1])


def printed(command: list[str]) -> list[str]:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.split()


def work(job: Job) -> None:
    count = job.size(1_000_000, 20_000)
    header, *people = Path(job.workload_arguments[1]).read_text().strip().splitlines()
    numbers = np.random.default_rng(0).normal(size=(10_000, 15)) * 100
    tables = {
        "Adult": (header, people),
        "decimals": (
            ",".join(f"x{column}" for column in range(15)),
            [",".join(f"{cell:.4f}" for cell in row) for row in numbers],
        ),
    }
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "rows.csv"
        for name, (first, lines) in tables.items():
            repeated = (lines * (count // len(lines) + 1))[:count]
            path.write_text("\n".join([first, *repeated, ""]))
            for tool, read in [(OURS, with_xai), ("pyarrow", with_pyarrow)]:
                seconds, rows = sorted(read(path) for _ in range(3))[1]
                job.record(f"reading CSV, {name}", tool, seconds=seconds, rows=count)
                job.check("CSV: rows lost or gained", tool, abs(rows - count), 0)


if __name__ == "__main__":
    main(work)
