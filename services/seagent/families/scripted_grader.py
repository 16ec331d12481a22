"""Judges a converted task of scripted.py's families, in its image, on Python 3.6 or later.

usage: grader.py FOLDER STATUS. Beside it are task.json, and the code of statuses.py.
"""

import json
import runpy
import sys
from pathlib import Path

TESTED, NO_APPLY, KILLED = "0", "93", "killed"  # as verify.sh ends


def is_resolved(log: Path) -> bool:
    here = Path(__file__).parent
    task = json.loads((here / "task.json").read_text())
    rules = runpy.run_path(str(here / "statuses.py"))
    statuses = rules["statuses_in"](log.read_bytes().decode(errors="replace"), task["log_parser"])
    return bool(statuses) and not any(rules["shortfall"](statuses, task["required"]))


if __name__ == "__main__":
    folder, status = sys.argv[1:]
    if status not in (TESTED, NO_APPLY, KILLED):
        sys.exit(f"The tests did not run: their command ended with {status}.")
    print(int(status != NO_APPLY and is_resolved(Path(folder, "log"))))
