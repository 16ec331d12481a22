"""The names of the files that an instance produces."""

LOCATIONS = "locations.json"
EXPLANATION = "change_suggestions.md"
TRAJECTORY = "trajectory.json"
AGENT_OUTPUT = "agent_output.txt"
PATCH = "patch.diff"
LOG = "test_output.txt"
STRICT_LOG = "strict_test_output.txt"
CONTROL_LOG = "control_test_output.txt"
ROW = "task.json"
NAMES = (LOCATIONS, EXPLANATION, TRAJECTORY, AGENT_OUTPUT, PATCH, LOG, STRICT_LOG, CONTROL_LOG, ROW)
# The field of a Result that holds each log's verdict.
VERDICTS = {LOG: "verdict", STRICT_LOG: "strict_verdict", CONTROL_LOG: "control_verdict"}
