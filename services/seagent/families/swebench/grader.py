"""Judges a converted SWE-bench task. It runs in the task's image, on Python 3.6 or later.

usage: grader.py FOLDER STATUS. Beside it are task.json, and swebench's own code in official.py.
"""

import json
import runpy
import sys
from functools import partial
from pathlib import Path
from types import SimpleNamespace

TESTED, NO_APPLY, KILLED = "0", "93", "killed"  # as verify.sh ends


def is_resolved(log: Path) -> bool:
    here = Path(__file__).parent
    task = SimpleNamespace(**json.loads((here / "task.json").read_text()))
    # swebench reads the log in the default encoding, which in an image is often ASCII.
    in_utf8 = {"open": partial(open, encoding="utf-8", errors="replace")}
    official = runpy.run_path(str(here / "official.py"), in_utf8)
    prediction = {"instance_id": task.instance_id, "model_patch": ""}
    try:
        report = official["get_eval_report"](task, prediction, str(log), False)
    except (OSError, MemoryError):
        raise
    except Exception as error:  # some parsers choke on some logs; officially, not resolved
        print(f"{task.log_parser} cannot read the log: {error!r}", file=sys.stderr)
        return False
    return bool(report[task.instance_id]["resolved"])


if __name__ == "__main__":
    folder, status = sys.argv[1:]
    if status not in (TESTED, NO_APPLY, KILLED):
        sys.exit(f"The tests did not run: their command ended with {status}.")
    print(int(status != NO_APPLY and is_resolved(Path(folder, "log"))))
