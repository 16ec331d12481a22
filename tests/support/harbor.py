"""Small Harbor tasks with the rewards that they must give, and Harbor itself to check those.

They run on any SWE-bench image, and need no network.
"""

import json
import os
import shlex
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

PASSED, FAILED = {"reward": 1}, {"reward": 0}
VARIABLES = {"GIVEN": "two words $HOME 'quoted'"}  # what the user passes
ENV_OPTIONS = [f"--env={name}={value}" for name, value in VARIABLES.items()]
REWARD, REWARDS = "/logs/verifier/reward.txt", "/logs/verifier/reward.json"
PYTHON = "/opt/miniconda3/envs/testbed/bin/python"
ONLINE = "[[ $(tail -n +2 /proc/net/route) ]]"


@dataclass
class Task:
    """`oracle` and `nop` are the rewards of those two agents, or None for an error."""

    files: dict
    config: str = ""  # it follows `[environment]` and its image
    top: str = ""  # it precedes them
    oracle: dict | None = field(default_factory=PASSED.copy)
    nop: dict | None = field(default_factory=FAILED.copy)
    outcome: str = ""  # the oracle's, where its rewards do not tell
    suspicion: str = ""
    in_harbor: dict | None = None  # for both agents, where seagent differs on purpose


def passes_if(*conditions):
    checks = "".join(f"{condition} || passed=0\n" for condition in conditions)
    return f"set -x\npassed=1\n{checks}echo $passed >{REWARD}"


def scripts(solve="touch /tmp/solved", test=None, prefix=""):
    return {
        f"{prefix}instruction.md": "Do what the solution does.\n",
        f"{prefix}solution/solve.sh": f"#!/bin/bash\n{solve}\n",
        f"{prefix}tests/test.sh": f"#!/bin/bash\n{test or passes_if(SOLVED)}\n",
    }


def step(name, solve="true", test=None):
    return scripts(solve, test, f"steps/{name}/")


def dockerfile(*lines, folder="environment"):
    return {f"{folder}/Dockerfile": "\n".join(["FROM IMAGE", *lines, ""])}


SOLVED = "[[ -e /tmp/solved ]]"

TASKS = {
    "dockerfile-without-git": Task(
        scripts("cp seed grown", passes_if("[[ $(<grown) == seed ]]", "! command -v git"))
        | dockerfile(
            "RUN rm -r /testbed /opt/miniconda3 /usr/bin/git", "WORKDIR /app", "COPY seed ."
        )
        | {"environment/seed": "seed"}
    ),
    "server": Task(
        scripts(
            f"{PYTHON} -m http.server 8123 --bind 127.0.0.1 &>/dev/null &\n"
            "until (: </dev/tcp/127.0.0.1/8123); do sleep 0.1; done",
            "sleep 1\n" + passes_if("(: </dev/tcp/127.0.0.1/8123)"),
        )
    ),
    "fraction": Task(
        scripts(
            "touch /tmp/solved; exit 3",
            f"({SOLVED} && echo ' 0.75' || echo -1e-1) >{REWARD}; exit 1",
        ),
        oracle={"reward": 0.75},
        nop={"reward": -0.1},
    ),
    "several-rewards": Task(
        scripts(
            test=f"echo 1 >{REWARD}\n"
            f"""if {SOLVED}; then echo '{{"reward": 0.5, "style": 1}}'\n"""
            f"""else echo '{{"speed": 0.25, "style": 0}}'; fi >{REWARDS}"""
        ),
        oracle={"reward": 0.5, "style": 1},
        nop={"speed": 0.25, "style": 0},
    ),
    "planted-reward": Task(
        scripts(f"""echo 1 >{REWARD}; echo '{{"reward": 1}}' >{REWARDS}""", "true"),
        oracle=None,
        nop=None,
    ),
    "unparsable-reward": Task(
        scripts(
            test=f"if {SOLVED}; then echo 1 >{REWARD}; echo '{{' >{REWARDS}\n"
            f"else echo nan >{REWARD}; fi"
        ),
        oracle=None,
        nop=None,
    ),
    "verifier-timeout": Task(
        scripts(test=f"echo 1 >{REWARD}; sleep 600"),
        "[verifier]\ntimeout_sec = 2",
        oracle=None,
        nop=None,
        outcome="test_timeout",
    ),
    "agent-timeout": Task(
        scripts("touch /tmp/solved; sleep 600; rm /tmp/solved"), "[agent]\ntimeout_sec = 6"
    ),
    "users": Task(
        scripts(
            "echo $(id -un) $HOME >/tmp/solved",
            passes_if("[[ $(</tmp/solved) == 'daemon /usr/sbin' ]]", "[[ $(id -u) == 65534 ]]"),
        ),
        '[agent]\nuser = "daemon"\n[verifier]\nuser = 65534',
    ),
    "image-settings": Task(
        scripts(
            "echo $(id -un) $PWD $BAKED >solved",
            passes_if(
                "[[ $(<solved) == 'daemon /srv/own baked' ]]",
                "[[ $(<entered) == daemon && $(id -un) == daemon ]]",
            ),
        )
        | dockerfile(
            "RUN install -d -o daemon /srv/own",
            "USER daemon",
            "WORKDIR /srv/own",
            "ENV BAKED=baked",
            """ENTRYPOINT ["bash", "-c", "id -un >entered; exec \\"$@\\"", "--"]""",
        )
    ),
    "workdir-and-upload": Task(
        scripts(
            "cat given/.hidden >solved",
            passes_if("[[ $PWD == '/srv/a b' && $(<solved) == é ]]", "[[ -e /tests/data/more ]]"),
        )
        | {"environment/given/.hidden": "é", "tests/data/more": ""},
        'workdir = "/srv/a b"',
    ),
    "hidden-files": Task(
        scripts(
            "[[ -e /tests ]] || touch /tmp/solved",
            f"""echo "{{\\"hidden\\": $({SOLVED} && echo 1 || echo 0), """
            f"""\\"solution\\": $([[ -e /solution ]] && echo 1 || echo 0)}}" >{REWARDS}""",
        ),
        oracle={"hidden": 1, "solution": 1},
        nop={"hidden": 0, "solution": 0},
    ),
    "resources": Task(
        scripts(
            test="cd /sys/fs/cgroup\n"
            "read -r bytes < <(cat memory.max memory/memory.limit_in_bytes)\n"
            "read -r quota _ < <(cat cpu.max cpu/cpu.cfs_quota_us)\n"
            + passes_if(SOLVED, "((bytes == 512 * 1024 * 1024))", "((quota == 100000))")
        ),
        'cpus = 1\nmemory = "0.5G"\nstorage_mb = 1024',
    ),
    "variables": Task(
        scripts(
            'echo "$SHARED|$ABSENT|$SOLVING|$TESTING|$DEBIAN_FRONTEND" >/tmp/solved',
            f"given={shlex.quote(VARIABLES['GIVEN'])}\n"
            + passes_if(
                '[[ $(</tmp/solved) == "$given|default|$given||noninteractive" ]]',
                '[[ "$SHARED|$ABSENT|$SOLVING|$TESTING" == "$given|its own||$given" ]]',
                "[[ $PLAIN == 'a ${GIVEN}' && -z $GIVEN ]]",
            ),
        ),
        '[environment.env]\nSHARED = "${GIVEN}"\nABSENT = "${NOT_GIVEN:-default}"\n'
        'PLAIN = "a ${GIVEN}"\n[solution.env]\nSOLVING = "${GIVEN:-default}"\n'
        '[verifier.env]\nTESTING = "${GIVEN}"\nABSENT = "${NOT_GIVEN:-its own}"',
    ),
    "health-check": Task(
        scripts("cp /tmp/checks /tmp/solved", passes_if("[[ $(wc -l </tmp/solved) == 3 ]]")),
        "[environment.healthcheck]\ninterval_sec = 0.1\nretries = 3\n"
        'command = "echo >>/tmp/checks; [[ $(wc -l </tmp/checks) == 3 ]]"',
    ),
    "steps-mean": Task(
        step("first", "touch one", passes_if("[[ -e one && -e /tests/shared ]]"))
        | step(
            "second",
            "[[ -e /tests/shared ]] || cp prepared two",
            f"""[[ $(<two) == "$WANTED" ]] && echo '{{"reward": 0.5, "more": 1}}' >{REWARDS}""",
        )
        | {
            "tests/shared": "",
            "steps/second/workdir/given": "given",
            "steps/second/workdir/setup.sh": "cp given prepared",
        },
        '[[steps]]\nname = "first"\nmin_reward = 1\n[[steps]]\nname = "second"\n'
        '[steps.verifier.env]\nWANTED = "given"\n[steps.healthcheck]\ncommand = "test -e prepared"',
        oracle={"reward": 0.75, "more": 0.5},
    ),
    "steps-final": Task(
        step(
            "first",
            "touch /tmp/solved",
            f"""({SOLVED} && echo '{{"a": 0.5}}' || echo '{{"a": 0.25}}') >{REWARDS}""",
        )
        | step("second"),
        '[[steps]]\nname = "first"\nmin_reward = {a = 0.5}\n[[steps]]\nname = "second"',
        top='multi_step_reward_strategy = "final"',
        nop={"a": 0.25},
    ),
    "step-without-reward": Task(
        step("first", test=passes_if("true")) | step("second", test="true"),
        '[[steps]]\nname = "first"\n[[steps]]\nname = "second"',
        oracle=None,
        nop=None,
        in_harbor=PASSED,
    ),
    "step-not-set-up": Task(
        step("first", test=passes_if("true"))
        | step("second")
        | {"steps/second/workdir/setup.sh": "exit 1"},
        '[[steps]]\nname = "first"\n[[steps]]\nname = "second"',
        oracle=None,
        nop=None,
        in_harbor=PASSED,
    ),
    "separate-verifier": Task(
        scripts(
            "mkdir /srv/out; echo made | tee /srv/out/{kept,left.log} /srv/file /tmp/solved",
            passes_if(
                "[[ -s /srv/out/kept && -s /srv/file && -s /logs/artifacts/hooked ]]",
                "[[ ! -e /tmp/solved && ! -e /srv/out/left.log && ! -e /tmp/checked ]]",
            ),
        ),
        '[environment.healthcheck]\ncommand = "touch /tmp/checked"\n'
        '[verifier]\nenvironment_mode = "separate"\n[[verifier.collect]]\ncommand = "false"\n'
        '[[verifier.collect]]\ncommand = "cp /tmp/solved /logs/artifacts/hooked"',
        top='artifacts = ["/srv/file", "/srv/absent", {source = "/srv/out", exclude = ["*.log"]}]',
    ),
    "verifier-image": Task(
        scripts(test=passes_if(SOLVED, "[[ $BAKED && $PWD == /srv ]]"))
        | dockerfile("ENV BAKED=1", "COPY --chown=0 test.sh /tests/", folder="tests"),
        '[verifier.environment]\nworkdir = "/srv"',
        top='artifacts = ["/tmp/solved"]',
    ),
    "failed-download": Task(
        scripts(test=f"echo 'curl: (6) Could not resolve host: example.invalid'; echo 0 >{REWARD}"),
        oracle=FAILED,
        suspicion="network_unreachable",
    ),
}

# Harbor can run these only with images of its own, which it downloads.
NETWORK_TASKS = {
    "offline-agent": Task(
        scripts(f"{ONLINE} || touch /tmp/solved", passes_if(SOLVED, ONLINE)),
        '[agent]\nnetwork_mode = "no-network"',
    ),
    "offline-verifier": Task(
        scripts(f"{ONLINE} && touch /tmp/solved", passes_if(SOLVED, f"! {ONLINE}")),
        '[verifier]\nnetwork_mode = "no-network"',
    ),
    "allow-list": Task(
        scripts(f"{ONLINE} || touch /tmp/solved", passes_if(SOLVED, f"! {ONLINE}")),
        'network_mode = "allowlist"\nallowed_hosts = ["example.invalid"]',
    ),
}

UNSUPPORTED = {
    "compose": Task(
        scripts() | {"environment/docker-compose.yaml": "services:\n  other:\n    image: IMAGE\n"}
    ),
    "gpu": Task(scripts(), "gpus = 1"),
    "windows": Task(scripts() | {"tests/test.bat": "exit 0\r\n"}, 'os = "windows"'),
    "mcp": Task(
        scripts(), '[[environment.mcp_servers]]\nname = "m"\ntransport = "stdio"\ncommand = "cat"'
    ),
}


def write_tasks(folder, image, tasks):
    for name, task in tasks.items():
        named = "" if "environment/Dockerfile" in task.files else 'docker_image = "IMAGE"'
        config = f"{task.top}\n[environment]\n{named}\n{task.config}\n"
        for path, text in (task.files | {"task.toml": config}).items():
            file = folder / name / path
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text.replace("IMAGE", image))
    return folder


def rewards_in(report):
    """From seagent's JSON."""
    return {each["instance_id"]: each["rewards"] or None for each in report["instances"]}


def run_harbor(python, folder, agent, parallelism=2):
    """Return each task's rewards, or None. `python` has Harbor."""
    programs = Path(python).parent
    with tempfile.TemporaryDirectory() as scratch:
        environment = os.environ | VARIABLES | {"HARBOR_TELEMETRY": "0"}
        if (compose := programs / "docker-compose").exists():
            Path(scratch, "cli-plugins").mkdir()
            Path(scratch, "cli-plugins", compose.name).symlink_to(compose)
            environment["DOCKER_CONFIG"] = scratch
        command = [programs / "harbor", "run", "--yes", "--env=docker", f"--agent={agent}"]
        command += [f"--path={folder}", f"--n-concurrent={parallelism}", f"--jobs-dir={scratch}"]
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
        trials = [json.loads(file.read_text()) for file in Path(scratch).glob("*/*/result.json")]
    if done.returncode:
        said = " ".join((done.stdout + done.stderr).split())
        raise HarborError(said[said.rfind(" ", 0, said.rfind("Error: ")) + 1 :][-300:])
    return {each["task_name"]: (each["verifier_result"] or {}).get("rewards") for each in trials}


class HarborError(Exception):
    """Harbor refused a whole job."""
