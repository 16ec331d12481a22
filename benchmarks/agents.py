"""seagent's own agent against mini-swe-agent, by rate, cost and paired test. It needs a key.

usage: python -m benchmarks.agents NAME --dataset D --model M [--against AGENT] [OPTIONS]

The options are those of `seagent run`, and both agents get them, so they have the same tasks, model
and limits. The runs are NAME-other and NAME-seagent, and the same command resumes them.
"""

import argparse
import subprocess
import sys

_INCOMPLETE = 1  # a run's exit status. The comparison says what is missing.


def seagent(*arguments: str) -> int:
    with subprocess.Popen([sys.executable, "-m", "seagent", *arguments]) as process:
        try:
            return process.wait()
        except KeyboardInterrupt:  # it has the Ctrl-C too, and needs time to remove its sandboxes
            sys.exit(process.wait())


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(usage=__doc__.partition("usage: ")[2], allow_abbrev=False)
    parser.add_argument("--against", default="mini-swe-agent")
    parser.add_argument("--server")
    parser.add_argument("name")
    asked, options = parser.parse_known_args(arguments)
    server = [f"--server={asked.server}"] if asked.server else []
    runs = {
        f"{asked.name}-other": f"--agent={asked.against}",  # first, as it has more to go wrong
        f"{asked.name}-seagent": "--strategy=agent",
    }
    worst = 0
    for run, solver in runs.items():
        # mini-swe-agent speaks only Chat Completions, and a model may do better over another API.
        status = seagent("run", "--api=chat", *options, *server, solver, f"--run-id={run}")
        if status not in (0, _INCOMPLETE):
            return status
        worst = max(worst, status)
    return seagent("diff", *runs, *server) or worst


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
