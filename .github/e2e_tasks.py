"""Takes a few small instances of SWE-bench Lite for the end-to-end tests.

    python .github/e2e_tasks.py FOLDER [DATASET_FILE]

writes FOLDER/tasks.jsonl, and clones their repositories from SEAGENT_GIT_URL into FOLDER/repos.
"""

import json
import subprocess
import sys
from pathlib import Path

from seagent.core.settings import load_settings
from seagent.formats.downloads import ALIASES, published_rows
from seagent.formats.rows import read_rows

# The tests need Django, Flask and a repository whose name comes after theirs.
INSTANCES = ("django__django-16046", "pallets__flask-4045", "sympy__sympy-21614")


def main(folder, file=None):
    rows = read_rows(Path(file), file) if file else published_rows(ALIASES["lite"])[0]
    by_id = {row.text("instance_id"): row.fields for row in rows}
    tasks = [by_id[name] for name in INSTANCES]
    for task in tasks:
        owner, name = task["repo"].split("/")
        url = load_settings().git_url.format(owner=owner, name=name)
        clone = Path(folder, "repos", owner, name)
        subprocess.run(["git", "clone", "--quiet", "--no-checkout", url, clone], check=True)
    Path(folder, "tasks.jsonl").write_text("".join(f"{json.dumps(task)}\n" for task in tasks))


if __name__ == "__main__":
    main(*sys.argv[1:])
