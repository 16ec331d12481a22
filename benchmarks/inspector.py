"""How soon the inspector's pages are on screen in Chromium, beside a page with nothing on it.

usage: python benchmarks/inspector.py DATASET LOG_DIR

It regrades the saved logs under new ids, over and over, until they make a run of 2,294 instances.
The first log is padded to 29 MB. Each page is opened in a new server, with nothing cached.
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
from itertools import cycle, islice
from pathlib import Path

from playwright.sync_api import sync_playwright

from seagent.families.swebench.layout import instance_of
from seagent.formats.rows import read_rows

INSTANCES, LOG_BYTES, TRIES = 2294, 29_000_000, 5
SEAGENT = [sys.executable, "-m", "seagent"]
LONGEST_TASK = """() => new Promise(done => {
  new PerformanceObserver(list => done(Math.max(...list.getEntries().map(e => e.duration))))
    .observe({type: "longtask", buffered: true});
  setTimeout(done, 300, 0);
})"""


def build(dataset, logs, folder):
    rows = {row.text("instance_id"): row.fields for row in read_rows(dataset, dataset.name)}
    files = (file for file in sorted(logs.rglob("*")) if file.is_file())
    known = [(name, file) for file in files if (name := instance_of(str(file), rows))]
    (folder / "logs").mkdir()
    with (folder / "rows.jsonl").open("w") as written:
        for number, (name, file) in enumerate(islice(cycle(known), INSTANCES)):
            print(json.dumps(rows[name] | {"instance_id": f"i-{number}"}), file=written)
            log = file.read_bytes()
            padded = log if number else (log * (LOG_BYTES // len(log) + 1))[-LOG_BYTES:]
            (folder / "logs" / f"i-{number}.log").write_bytes(padded)
    options = "--dataset", folder / "rows.jsonl", "--run-id", "big", folder / "logs"
    subprocess.run([*SEAGENT, "regrade", *options], check=True, stdout=subprocess.DEVNULL)


def opened(browser, path):
    """Return the milliseconds until the page has loaded, and its longest task."""
    command = [*SEAGENT, "ui", "--listen", "127.0.0.1:0"]
    with (
        subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as ui,
        browser.new_page() as page,
    ):
        url = re.search(r"http://[\d.:]+", ui.stderr.readline())[0]
        page.goto(f"{url}/")
        began = time.perf_counter()
        page.goto(url + path)
        taken = 1000 * (time.perf_counter() - began), page.evaluate(LONGEST_TASK)
        ui.terminate()
    return taken


if __name__ == "__main__":
    pages = {
        "an error page": "/nothing",
        f"a run of {INSTANCES:,}": "/runs/big",
        "an instance with a 29 MB log": "/runs/big/instance?id=i-0",
        "that run compared with itself": "/compare?a=big&b=big",
    }
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        os.environ["SEAGENT_HOME"] = f"{scratch}/home"
        build(Path(sys.argv[1]), Path(sys.argv[2]), Path(scratch))
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for name, address in pages.items():
            times, tasks = zip(*(opened(chromium, address) for _ in range(TRIES)), strict=True)
            print(f"{name}: {statistics.median(times):.0f} ms, longest task {max(tasks):.0f} ms")
