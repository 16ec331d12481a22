"""How soon the inspector's pages are on screen in Chromium, beside a page with nothing on it.

usage: python benchmarks/inspector.py DATASET LOG_DIR FAILING_LOG

It regrades the saved logs under new ids, over and over, until they make a run of 2,294 instances.
FAILING_LOG is regraded as it is, and again amid other logs' lines that bring it to 40 MB.
Each page is opened in a new server, with nothing cached.
"""

import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from itertools import cycle, islice
from pathlib import Path

from playwright.sync_api import sync_playwright

from seagent.families.swebench.layout import instance_of
from seagent.formats.rows import read_rows

INSTANCES, LOG_BYTES, TRIES = 2294, 40_000_000, 5
SEAGENT = [sys.executable, "-m", "seagent"]
LONGEST_TASK = """() => new Promise(done => {
  new PerformanceObserver(list => done(Math.max(...list.getEntries().map(e => e.duration))))
    .observe({type: "longtask", buffered: true});
  setTimeout(done, 300, 0);
})"""


def regrade(run_id, logs, folder):
    """Each log comes with its instance's row."""
    (folder / run_id).mkdir()
    with (folder / f"{run_id}.jsonl").open("w") as written:
        for number, (row, log) in enumerate(logs):
            print(json.dumps(row | {"instance_id": f"i-{number}"}), file=written)
            (folder / run_id / f"i-{number}.log").write_bytes(log)
    options = "--dataset", folder / f"{run_id}.jsonl", "--run-id", run_id, folder / run_id
    subprocess.run([*SEAGENT, "regrade", *options], check=True, stdout=subprocess.DEVNULL)


def build(dataset, logs, failing, folder):
    rows = {row.text("instance_id"): row.fields for row in read_rows(dataset, dataset.name)}
    files = sorted(logs.rglob("test_output.txt"))
    known = [(name, file) for file in files if (name := instance_of(str(file), rows))]
    many = ((rows[name], file.read_bytes()) for name, file in islice(cycle(known), INSTANCES))
    regrade("many", many, folder)
    chosen, small = instance_of(str(failing), rows), failing.read_bytes()
    # Without their markers, the other logs change no verdict.
    others = b"".join(file.read_bytes() for name, file in known if name != chosen)
    half = others.replace(b">>>>>", b"")[: (LOG_BYTES - len(small)) // 2] + b"\n"
    regrade("sizes", [(rows[chosen], log) for log in (small, half + small + half)], folder)
    print(f"The small log has {len(small):,} bytes, and the large {len(small) + 2 * len(half):,}.")


def opened(browser, path, link=None):
    """Return the milliseconds until the page has loaded, and its longest task.

    With the selector of a link, the time is that of following it.
    """
    command = [*SEAGENT, "ui", "--listen", "127.0.0.1:0"]
    with (
        subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as ui,
        browser.new_page() as page,
        ExitStack() as stack,
    ):
        stack.callback(ui.terminate)
        url = re.search(r"http://[\d.:]+", ui.stderr.readline())[0]
        page.goto(f"{url}/")
        began = time.perf_counter()
        page.goto(url + path)
        if link:
            target = page.locator(link).last.get_attribute("href")
            began = time.perf_counter()
            page.goto(url + target)
        return 1000 * (time.perf_counter() - began), page.evaluate(LONGEST_TASK)


if __name__ == "__main__":
    pages = {
        "an error page": ["/nothing"],
        f"a run of {INSTANCES:,}": ["/runs/many"],
        "that run, with all its logs read": ["/runs/many?cause=not_fixed"],
        "that run compared with itself": ["/compare?a=many&b=many"],
    }
    for number, size in enumerate(("small", "40 MB")):
        instance = f"/runs/sizes/instance?id=i-{number}"
        pages[f"an instance with a {size} log"] = [instance]
        pages[f"a test's traceback in a {size} log"] = [instance, "#failures a"]
        pages[f"a search of a {size} log"] = [f"{instance}&find=assertionerror"]
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        os.environ["SEAGENT_HOME"] = f"{scratch}/home"
        build(*map(Path, sys.argv[1:]), Path(scratch))
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for name, address in pages.items():
            times, tasks = zip(*(opened(chromium, *address) for _ in range(TRIES)), strict=True)
            print(f"{name}: {statistics.median(times):.0f} ms, longest task {max(tasks):.0f} ms")
