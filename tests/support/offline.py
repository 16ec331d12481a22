"""Runs an outside agent with no network and none of our environment, beside a scripted model."""

import json
import os
import subprocess
import sys

from tests.support.commands import ROOT
from tests.support.servers import ScriptedModel


def run_offline(command, script, environment, home):
    inside = "sh", "-c", 'ip link set lo up && exec "$@"', "-", sys.executable, "-m", __name__
    subprocess.run(
        ["unshare", "--map-root-user", "--net", *inside, json.dumps(script), *command],
        env=environment | {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "HOME": str(home)},
        cwd=ROOT,
        check=True,
        timeout=300,
    )


if __name__ == "__main__":
    with ScriptedModel() as model:
        model.script = json.loads(sys.argv[1])
        os.environ["OPENAI_BASE_URL"] = model.base_url
        sys.exit(subprocess.run(sys.argv[2:], cwd=os.environ["HOME"]).returncode)
