"""A trial for each row of docs/limits.md."""

import base64
import json
import os
import tarfile
import time
from pathlib import Path

import seagent
from benchmarks.limits.calls import (
    about,
    calling,
    check,
    command,
    graded,
    in_place,
    in_workspace,
    lint,
    marked,
    mine,
    read_from_workspace,
    rpc,
    run,
    start_sandbox,
    told,
)
from benchmarks.limits.inputs import (
    DAY,
    KIB,
    MIB,
    REPO,
    TURN,
    dataset,
    harbor_task,
    model,
    silent_address,
    snapshot,
    suite,
    written,
    zeros,
)
from seagent.github.inbox import Event, Inbox
from seagent.snapshot import fetching
from tests.support import github, harbor, servers, tasks
from tests.support.commands import served, until
from tests.support.repos import new_file_patch


def large_archive():
    """Only the header: the size is refused before the contents are read."""
    (member := tarfile.TarInfo("a/task.toml")).size = 4096 * MIB + 1
    Path("tasks.tar").write_bytes(member.tobuf().ljust(MIB, b"\0"))
    return command("run", "--dataset=tasks.tar", "--predictions=gold")


def large_tests():
    folder = harbor_task()
    zeros(folder / "a/tests/data", 1024 * MIB + 1)
    return in_place(folder)


def many_rewards():
    rewards = json.dumps(dict.fromkeys(range(1001), 1))
    return in_place(harbor_task(test=f"echo '{rewards}' >{harbor.REWARDS}"))


def large_artifacts():
    solve = f"mkdir -p /logs/artifacts; truncate -s {1024 * MIB} /logs/artifacts/big"
    separate = f"[verifier.environment]\ndocker_image = '{os.environ['TRIAL_IMAGE']}'"
    return in_place(harbor_task(separate, files={"solution/solve.sh": solve}))


def redirects():
    def respond(method, path, *_):
        left = int(path[1:])
        return (302, b"", {"Location": f"/{left - 1}"}) if left else (200, tasks.row("a"))

    return rpc("ListImages", dataset={"uri": f"{servers.Server(respond).url}/21"})


def endless_fetch():
    fetching.FETCH_SECONDS = 3
    said = rpc("ResolveSnapshot", repo=f"git://{silent_address()}/a")
    return f"{said.partition('. ')[0]} (limit set to 3 s)"


def saved_log():
    return command(
        "regrade", Path(zeros("logs/a.log", 256 * MIB + 1)).parent, "--dataset", dataset()
    )


def processes():
    """Reads the kernel's limit: so many processes could starve the machine of ids."""
    most = "$(cat /sys/fs/cgroup/pids.max /sys/fs/cgroup/pids/pids.max 2>/dev/null)"
    script = tasks.script(tests=f"[ {most} = 16384 ] && echo 'PASSED test_fix'")
    said = graded("docker", eval_script=script)
    return "pids.max is 16384 (read, not reached)" if said.startswith("resolved") else said


async def indexed_files(call):
    at = snapshot({"fits.py": "x = 1".ljust(MIB, "\n"), "big.py": "x = 1".ljust(MIB + 1, "\n")})
    found = await call("FindFiles", snapshot=at, paths=["fits.py", "big.py"])
    return f"Of fits.py and big.py, the index has: {' '.join(file.path for file in found.files)}"


async def slow_to_parse(call):
    at = snapshot({"slow.c": "int first() {}\n" + "/* " * 300_000})
    found = await call("FindFiles", snapshot=at, paths=["slow.c"])
    symbols = await call("FindSymbols", snapshot=at, names=["first"])
    return f"{len(found.files)} file is indexed, with {len(symbols.symbols)} symbols"


async def ranked_symbols(call):
    at = snapshot({"many.py": "".join(f"def word_{n}(): pass\n" for n in range(2001))})
    query = {"aspect": "ASPECT_WORDS", "phrases": [{"text": "word", "weight": 1}]}
    (batch,) = await call("ScoreFiles", snapshot=at, queries=[query], limit=1)
    return f"{len(batch.files[0].names):,} symbols"


def edited_by_pipeline():
    model(servers.edit("big.txt", "first", "second"))
    return about("suggest", files={"big.txt": "first\n".ljust(8 * MIB + 1, "\n")})


def aliases():
    levels = [f"k{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 10)}]" for n in range(1, 7)]
    return lint(written("suite.yaml", "\n".join(["k0: &a0 x", *levels])))


async def long_page(call):
    results = [{"instance_id": f"{n}", "transcript": {"turns": [TURN]}} for n in range(1001)]
    plan = {"run_id": "a", "counts": {"total": len(results)}}
    await call("RecordRun", *({"result": each} for each in results), run=plan, fingerprint="a")
    page = await call("ListResults", run_id="a", page_size=len(results))
    rest = await call("ListResults", run_id="a", page_token=page.next_page_token)
    return f"{len(page.results):,} results, then {len(rest.results)}"


def webhook():
    with served("github") as agent:
        status, text = github.deliver(agent.address, ("issues", {}), body=bytes(25 * MIB + 1))
    return f"{status}: {text}"


def hourly_answers():
    inbox = Inbox(Path("home/github/inbox.sqlite"))
    for number in range(399):
        inbox.add(earlier := Event(f"earlier-{number}", "owner/name"))
        inbox.finish(earlier)
    hub = github.GitHub(Path("remote").absolute())
    os.environ |= {"GITHUB_API_URL": hub.api_url, "SEAGENT_MODEL": ""}
    command("project", "add", "owner/name", "--no-clone")
    with served("github") as agent:
        for _ in range(2):
            github.deliver(agent.address, hub.open_issue("The greeting is wrong"))
        until(lambda: hub.answers(1))
        time.sleep(10)
    return f"after 399 answers, {len(hub.answers(1) + hub.answers(2))} of 2 more was posted"


def comment():
    project = seagent.Project(None, "projects", seagent.ProjectInfo("owner/name"))
    try:
        return project.post_issue_comment(1, "x" * 65_537)
    except seagent.SeagentError as error:
        return f"Refused: {error}"


def noise(size):
    """Return a patch that compresses to a little more than this size."""
    return new_file_patch("noise", *base64.encodebytes(os.urandom(size)).decode().split())


def option(before, name, most):
    return f"`{name}`", (lambda: before(name.split()[-1], most + 1), f"{most:,}|{most}")


def field(call, name, most, item=None):
    value = most + 1 if item is None else [item] * (most + 1)
    return f"`{call}` {name}", (
        lambda: rpc(call, snapshot=snapshot(), **{name: value}),
        f"{most:,}",
    )


RUN_OPTIONS = {
    "timeout": 7 * DAY,
    "cpus": 1024,
    "memory-mib": 2**24,
    "disk-mib": 2**24,
    "parallelism": 10_000,
    "solver-parallelism": 10_000,
    "retries": 10,
    "attempts": 100,
    "samples": 100,
    "max-steps": 1000,
    "max-seconds": 12 * 3600,
    "command-seconds": 3600,
    "context-tokens": 10**7,
    "reply-tokens": 10**7,
}
# For each row of the table: its trial, and a pattern for the evidence in what that gives.
TRIALS = {
    "A dataset or predictions file": (
        lambda: command("run", "--dataset", zeros("big.jsonl", 2048 * MIB + 1)),
        "over 2,048 MiB",
    ),
    "Nesting in a dataset's or predictions' JSON": (
        lambda: command("run", "--dataset", written("deep.json", "[" * 20_000 + "]" * 20_000)),
        "nested too deeply",
    ),
    "An instance's script and test lists": (lambda: run(eval_script="x" * 3 * MIB), "over 3 MiB"),
    "An archive, unpacked": (large_archive, "4 GiB in 200,000 files"),
    "An `--instance-file`": (lambda: run("--instance-file", zeros("ids", 3 * MIB + 1)), "3 MiB"),
    "Patterns that select instances": (
        lambda: run(f"--instance={','.join(f'{n}*' for n in range(1001))}"),
        "1,?000",
    ),
    "An instance id": (lambda: run(instance_id="x" * 257), "256 characters"),
    "A run id": (lambda: run("--run-id", "x" * 129), "128"),
    "A patch": (
        lambda: run(
            "--predictions",
            written("p.json", f'{{"instance_id": "a", "model_patch": "{"x" * 64 * MIB}x"}}'),
        ),
        "64 MiB",
    ),
    "An issue": (lambda: about("localize", issue="x" * (MIB + 1)), "1 MiB"),
    "A repository's URL or path": (lambda: rpc("ResolveSnapshot", repo="/" * 4097), "4,096"),
    "A branch, tag or commit": (lambda: about("localize", "--commit", "x" * 257), "256"),
    "A download's redirects": (redirects, "redirects"),
    "A download's silence": (
        lambda: rpc("ListImages", dataset={"uri": f"http://{silent_address()}/a"}),
        "Timeout",
    ),
    "A git server's silence": (
        lambda: rpc("ResolveSnapshot", repo=f"git://{silent_address()}/a"),
        "stalled",
    ),
    "A git fetch": (endless_fetch, "too slow"),
    "A test log": (
        lambda: graded("local", eval_script=tasks.script(f"yes | head -c {256 * MIB}")),
        "256 MiB",
    ),
    "A saved log to regrade": (saved_log, "256 MiB"),
    "A sandbox's input files": (lambda: start_sandbox(mib=81), "over 80 MiB"),
    "Input files in one sandbox": (
        lambda: start_sandbox([f"{n}" for n in range(101)]),
        "at most 100 ",
    ),
    "The name of a sandbox's file": (lambda: start_sandbox(["x" * 129]), "up to 128 letters"),
    "Output files of one sandbox": (
        lambda: rpc("WaitSandbox", spec={"key": {"run_uid": "a"}, "outputs": ["a"] * 101}),
        "outputs: at most 100 ",
    ),
    "A patch for a Job, compressed": (
        lambda: graded("kubernetes", patch=noise(16 * MIB)),
        "16 MiB",
    ),
    "A Job's log, compressed": (
        lambda: graded(
            "kubernetes", eval_script=tasks.script(f"head -c {6 * MIB} /dev/urandom | base64")
        ),
        "6 MiB",
    ),
    "Processes in a container": (processes, "is 16384"),
    "A file to index": (lambda: calling(indexed_files), "has: fits.py$"),
    "Parsing a file with tree-sitter": (lambda: calling(slow_to_parse), "^1 file.* 0 symbols"),
    "Symbols ranked in one file": (lambda: calling(ranked_symbols), "^2,000 symbols"),
    "A file for the pipeline to edit": (
        edited_by_pipeline,
        "big.txt: it is not a text file that can be edited",
    ),
    "A file for the agent's view and edit tools": (
        lambda: told("edit", {"big": "x" * (2 * MIB + 1)}, path="big", search="x", replace="y"),
        "too large",
    ),
    "An argument of an agent's tool": (lambda: told("bash", command=":" * 250_001), "250,000"),
    "A `RunCommand`'s time": (lambda: in_workspace(":", timeout_seconds=3601), "3,600"),
    "A workspace command's output": (lambda: in_workspace("yes"), f"141, after {64 * MIB:,}"),
    "Output returned from a workspace command": (
        lambda: in_workspace(":", max_output_bytes=3 * MIB + 1),
        f"{3 * MIB:,}",
    ),
    "A file read from or written to a workspace": (
        lambda: read_from_workspace("big", f"head -c {64 * MIB + 1} /dev/zero >big"),
        "64 MiB",
    ),
    "A path in a workspace": (lambda: read_from_workspace("x" * 4097), "4,096"),
    "An episode's `idle_seconds`": (
        lambda: calling(lambda call: call("OpenEpisode", spec={"idle_seconds": 86_401})),
        "86,400",
    ),
    "Episodes prepared in one call": (
        lambda: calling(lambda call: call("PrepareEpisodes", count=1001)),
        "1,000",
    ),
    "A Harbor task's `task.toml`, or an instruction": (
        lambda: in_place(harbor_task(files={"instruction.md": "x" * (MIB + 1)})),
        "1 MiB",
    ),
    "A Harbor task's environment, tests or solution": (large_tests, "1,024 MiB"),
    "A Harbor task's steps": (
        lambda: in_place(harbor_task("".join(f"[[steps]]\nname = 's{n}'\n" for n in range(1001)))),
        "1000",
    ),
    "A Harbor task's time-out": (
        lambda: in_place(harbor_task(f"[verifier]\ntimeout_sec = {DAY + 1}")),
        f"{DAY}",
    ),
    "A Harbor task's rewards": (many_rewards, "1,000"),
    "A Harbor task's artifacts for a separate verifier": (large_artifacts, "1 GiB"),
    "Variables passed with `--env`": (
        lambda: in_place(harbor_task(), *(f"--env=V{n}=" for n in range(101))),
        "at most 100 ",
    ),
    "A variable passed with `--env`": (
        lambda: in_place(harbor_task(), f"--env=V={'x' * 32_768}"),
        "32,768",
    ),
    "Files in a change to mine": (
        lambda: mine(files={f"tests/{number}": "" for number in range(99)}),
        "100",
    ),
    "The fix or the tests of a change to mine": (
        lambda: mine(files={"tests/data": "x" * MIB}),
        "1 MiB",
    ),
    "A Dockerfile for mining, with what it copies": (
        lambda: mine("--dockerfile", written("Dockerfile", f"COPY {zeros('big', MIB)} /")),
        "1 MiB",
    ),
    "A new file in a workspace": (
        lambda: in_workspace(f"yes | head -c {8 * MIB + 1} >big.py", diff=True),
        "Left out: big.py",
    ),
    "A workspace's changes": (
        lambda: in_workspace(f"yes {'x' * 99} | head -c {8 * MIB} | tee {{1..8}}.py", diff=True),
        "64 MiB",
    ),
    "A suite's file": (lambda: lint(zeros("suite.yaml", 16 * MIB + 1)), "16 MiB"),
    "A suite's values, with aliases written out": (aliases, "too large"),
    "Nesting in a suite": (lambda: lint(written("suite.yaml", "[" * 22 + "]" * 22)), "too deeply"),
    "A suite's cases": (lambda: lint(suite(10_001)), "at most 10000"),
    "A case's label": (lambda: lint(suite(label="x" * 201)), "at most 200 "),
    "A case's turns": (lambda: lint(suite(transcript=[TURN] * 21)), "at most 20 "),
    "A turn's question or summary": (lambda: marked("", question="x" * 20_001), "at most 20000"),
    "A turn's facts": (lambda: marked("", facts=["x"] * 101), "at most 100 "),
    "A fact": (lambda: marked("", facts=["x" * 1001]), "at most 1000 "),
    "A search for a fact's regex": (
        lambda: marked("a" * 99, facts=[{"regex": "(a+)+b"}]),
        '"timed_out": true',
    ),
    "A file with a selection": (
        lambda: lint(
            suite(
                files={"big.py": "\n" * (512 * KIB + 1)},
                selection={"path": "big.py", "start_line": 1, "end_line": 1},
            )
        ),
        "error.*over 512 KiB",
    ),
    "A file of recorded answers": (
        lambda: command("qa", "run", suite(), "--answers", zeros("big.jsonl", 256 * MIB + 1)),
        "256 MiB",
    ),
    "An installed agent's command and variables": (
        lambda: command(
            "run",
            "--dataset=lite",
            "--agent",
            written("a.yaml", f"name: a\ncommand: {'x' * 64 * KIB}"),
        ),
        "64 KiB",
    ),
    "A model's reply": (lambda: told("bash", {}, command="x" * MIB), "cut off"),
    "An answer in a run": (
        lambda: marked("x " * 32 * KIB + "x"),
        "answer 1 is cut at 65,536 bytes",
    ),
    "An answer to `qa check`": (lambda: check(zeros("answer.md", MIB + 1)), "1 MiB"),
    "Different names in an answer to `qa check`": (
        lambda: check(written("answer.md", " ".join(f"`name_{n}()`" for n in range(10_001)))),
        "10,000",
    ),
    "A file of results for the inspector": (
        lambda: command("ui", zeros("big.json", 128 * MIB + 1), "--listen", "127.0.0.1:0"),
        "128 MiB",
    ),
    "Runs on a leaderboard": (lambda: command("diff", *map(str, range(51))), "50"),
    "A webhook's body": (webhook, "25 MiB"),
    "Answers on GitHub": (hourly_answers, "after 399 answers, 1 of 2 more was posted"),
    "A comment posted from Python": (comment, "65,536"),
    "A wait to schedule or pull a Job": (
        lambda: rpc("CreateRun", spec={"scheduling": {"pull_seconds": 7 * DAY + 1}}),
        f"{7 * DAY:,}",
    ),
    "A gRPC message": (lambda: rpc("CheckNames", text="x" * 4 * MIB), f"{4 * MIB}"),
    "A page of runs or results": (lambda: calling(long_page), "1,000 results, then 1$"),
} | dict(
    [
        *(option(run, f"run --{name}", most) for name, most in RUN_OPTIONS.items()),
        option(lambda *given: about("localize", *given), "localize --top", 1000),
        option(
            lambda *given: command("ask", "Why?", *REPO, *given), "ask --context-tokens", 250_000
        ),
        option(lambda *given: command("qa", "run", suite(), *given), "qa run --repeat", 100),
        option(lambda *given: command("qa", "run", suite(), *given), "qa run --parallelism", 1000),
        field("ListFiles", "paths", 10_000, "a"),
        field("ReadBlobs", "blob_ids", 10_000, "a" * 40),
        option(mine, "mine --repeat", 20),
        option(mine, "mine --max-lines", 100_000),
        field("ListChanges", "commits", 10_000, "a" * 40),
        field("ListCommits", "limit", 100_000),
        field("SearchIndex", "limit", 1000),
        field("ScoreFiles", "limit", 1000),
        field("ScoreFiles", "paths", 1000, "a"),
        field("ScoreFiles", "queries", 20, {}),
        field("FindFiles", "paths", 1000, "a"),
        field("FindSymbols", "names", 1000, "a"),
    ]
)
NEEDS = {
    "A patch for a Job, compressed": "namespace",
    "A Job's log, compressed": "namespace",
    "Processes in a container": "image",
    "A Harbor task's rewards": "image",
    "A Harbor task's artifacts for a separate verifier": "image",
}
