"""Tries each limit in docs/limits.md just past its value, as a user would.

usage: python -m benchmarks.limits [--image IMAGE [--namespace NAMESPACE]] [WORD...]

Each trial has a process and a folder of its own. Its seconds and memory include making the input
and starting seagent, and the memory is that of its largest process.
"""

import argparse
import os
import re
import resource
import signal
import subprocess
import sys
import tempfile
import threading
import time

from benchmarks.limits.inputs import GREET, KIB, MIB, model, snapshot
from benchmarks.limits.trials import NEEDS, TRIALS
from seagent.core.logs import configure_logging
from tests.support import github, servers
from tests.support.commands import ROOT

CAP_BYTES, CAP_SECONDS = 2048 * MIB, 300
_HEADER = re.compile(r"^\|.+\n\|[-:| ]+$", re.M)  # with the line of dashes below it


def documented():
    """Return each row's limit and what happens past it."""
    text = _HEADER.sub("", (ROOT / "docs/limits.md").read_text())
    rows = re.findall(r"^\| (.+) \| (.+) \| (.+) \|$", text, re.M)
    return {what: (limit, past) for what, limit, past in rows}


def is_as_documented(said, past, evidence):
    promised = ["Refused"] if past == "Refused" else re.findall("`(.+?)`", past)
    shown = all(word in said for word in promised) and re.search(evidence, said)
    return bool(shown) and "Traceback" not in said


def try_here(what):
    resource.setrlimit(resource.RLIMIT_DATA, (CAP_BYTES, CAP_BYTES))
    configure_logging("warning")
    snapshot({"greet.py": GREET})
    model("There is nothing to say.")
    print(TRIALS[what][0]())


def try_apart(what, options):
    """Return what happened, the seconds and the peak MiB."""
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+") as output:
        nowhere = f"http://127.0.0.1:{servers.free_port()}"
        theirs = "SEAGENT_", "OPENAI_", "HF_", "AWS_", "GITHUB_", "PROJECTS_STORE"
        environment = {k: v for k, v in os.environ.items() if not k.startswith(theirs)} | {
            "PYTHONPATH": os.pathsep.join(filter(None, [os.getenv("PYTHONPATH"), str(ROOT)])),
            "SEAGENT_HOME": f"{folder}/home",
            "SEAGENT_GIT_URL": f"file://{folder}/remote/{{owner}}/{{name}}",
            "SEAGENT_SANDBOX": "local",
            "SEAGENT_MODEL": "scripted",
            "SEAGENT_NAMESPACE": options.namespace,
            "TRIAL_IMAGE": options.image,
            "GITHUB_TOKEN": github.TOKEN,
            "GITHUB_WEBHOOK_SECRET": github.SECRET,
            "GITHUB_API_URL": nowhere,
            "HF_ENDPOINT": nowhere,
        }
        started = time.monotonic()
        process = subprocess.Popen(
            [sys.executable, "-m", "benchmarks.limits", "--here", what],
            cwd=folder,
            env=environment,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
        timer = threading.Timer(CAP_SECONDS, os.killpg, [process.pid, signal.SIGKILL])
        timer.start()
        _, process.returncode, usage = os.wait4(process.pid, 0)
        timer.cancel()
        output.seek(0)
        said = " ".join(output.read().split()) or "It passed the cap on time or memory"
    return said, time.monotonic() - started, usage.ru_maxrss / KIB


def brief(said, evidence):
    """Keep the start and the words up to the evidence. Of JSON, keep the evidence alone."""
    said = re.sub(r"\berror: |[│╭╮╰╯─|]+ ?|Usage: .*? Error ", "", said).strip()
    found = re.search(evidence, said)
    if len(said) <= 120 or not found:
        return said[-400:]
    if said.startswith("{"):
        return found[0]
    outcome, _, rest = re.match(rf".{{{found.end()}}}[^.,]{{0,40}}", said)[0].partition(" ")
    return f"{outcome} {rest}" if len(rest) <= 90 else f"{outcome} …{rest[-90:].partition(' ')[2]}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="try only the rows that have one of these")
    parser.add_argument("--image", default="", help="an instance's image, for Docker and Jobs")
    parser.add_argument("--namespace", default="", help="where Jobs may run")
    parser.add_argument("--here", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.here:
        return try_here(options.here)
    failures = 0
    print("| What | Limit | What happened | Seconds | Peak MiB |\n| --- | --- | --- | --- | --- |")
    for what, (limit, past) in documented().items():
        if options.words and not any(word in what for word in options.words):
            continue
        if what in NEEDS and not (options.image and getattr(options, NEEDS[what])):
            print(f"| {what} | {limit} | Not tried: it needs `--{NEEDS[what]}` | | |")
            continue
        said, seconds, mib = try_apart(what, options)
        evidence = TRIALS[what][1]
        mark = "" if is_as_documented(said, past, evidence) else "**Not as documented.** "
        failures += bool(mark)
        happened = mark + brief(said, evidence)
        print(f"| {what} | {limit} | {happened} | {seconds:.1f} | {mib:.0f} |", flush=True)
    return 1 if failures else 0
