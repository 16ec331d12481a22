#!/usr/bin/env bash
# Downloads the bundled agents into a folder, for a stand-in registry to serve. Needs npm.
# usage: tests/e2e/packages.sh FOLDER
set -euo pipefail
python=$(dirname "$0")/../../.venv/bin/python
mkdir -p "$1"
source_of() {
  "$python" -c 'import sys
from seagent.agents.definitions import Agent, completed_agent
files = completed_agent(Agent(name=sys.argv[1])).files
print(files.npm or files.pypi)' "$1"
}
for agent in codex claude-code opencode; do
  npm pack --silent --pack-destination "$1" "$(source_of $agent)"
done
"$python" -m pip download --quiet --only-binary=:all: --dest "$1" "$(source_of mini-swe-agent)"
