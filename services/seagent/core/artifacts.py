"""The names of the files that an instance produces."""

LOCATIONS = "locations.json"
EXPLANATION = "change_suggestions.md"
TRAJECTORY = "trajectory.json"
PATCH = "patch.diff"
LOG = "test_output.txt"
STRICT_LOG = "strict_test_output.txt"
NAMES = (LOCATIONS, EXPLANATION, TRAJECTORY, PATCH, LOG, STRICT_LOG)
