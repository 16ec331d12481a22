"""Runs mini-swe-agent on the instances of a run with the external strategy.

usage: python mini_swe_agent.py ADDRESS RUN MODEL    (docs/agents.md has the set-up)
"""

import sys

from minisweagent.agents.default import DefaultAgent
from minisweagent.config import get_config_from_spec
from minisweagent.environments.local import LocalEnvironment
from minisweagent.models import get_model

import seagent


class Workspace(LocalEnvironment):
    def __init__(self, assignment):
        super().__init__()
        self.assignment = assignment

    def execute(self, action, cwd=""):
        # Its prompts promise a new shell for each command.
        done = self.assignment.run(action["command"], session=None)
        output = {
            "output": done.output,
            "returncode": done.exit_code,
            "exception_info": "The command timed out." if done.timed_out else "",
        }
        self._check_finished(output)
        return output


address, run_id, model = sys.argv[1:]
config = get_config_from_spec("swebench.yaml")
with seagent.connect(address) as client:
    for assignment in client.assignments(run_id):
        workspace, fault = Workspace(assignment), ""
        agent = DefaultAgent(get_model(model, config["model"]), workspace, **config["agent"])
        try:
            agent.run(assignment.instruction)
        except Exception as error:
            fault = type(error).__name__  # its message may quote a key
        priced = agent.n_calls if agent.cost else 0
        usage = {"calls": agent.n_calls, "cost": agent.cost, "priced_calls": priced}
        assignment.submit(usage=usage, fault=fault)  # with no patch, the workspace's diff is taken
