"""The program that was written against each release still runs and gives the same results.

With `XAI_RECORD` set, a program's results are written beside it if there are none.
"""

import json
import os
import runpy
from pathlib import Path

import pytest
from agreement import assert_agrees

PROGRAMS = sorted(Path(__file__).parent.glob("released/*/program.py"))


# A later release may warn of more than the program's release did.
@pytest.mark.filterwarnings("ignore::xai_rs.XaiWarning")
@pytest.mark.parametrize("program", PROGRAMS, ids=lambda program: program.parent.name)
def test_a_program_gives_what_its_release_gave(program):
    results = runpy.run_path(str(program))["run"]()
    lines = [json.dumps(result, allow_nan=False) for result in results]
    recorded = program.with_suffix(".jsonl")
    if "XAI_RECORD" in os.environ and not recorded.exists():
        recorded.write_text("\n".join(lines) + "\n")
    for now, then in zip(lines, recorded.read_text().splitlines(), strict=True):
        (_, now), (name, then) = json.loads(now), json.loads(then)
        assert_agrees(now, then, name)
