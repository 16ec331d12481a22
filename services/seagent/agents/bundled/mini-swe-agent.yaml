name: mini-swe-agent
version: 2.4.6
files: {pypi: "mini-swe-agent=={version}"}
api: chat
needs_isolation: true
env:
  MSWEA_CONFIGURED: 1
  MSWEA_COST_TRACKING: ignore_errors # the proxy keeps the limits
  LITELLM_LOCAL_MODEL_COST_MAP: "True"
command: |
  "$SEAGENT_PYTHON" -c '
  import os, pathlib, site
  site.addsitedir(os.environ["SEAGENT_AGENT_DIR"])
  from minisweagent.run.mini import app
  task = pathlib.Path(os.environ["SEAGENT_INSTRUCTION"]).read_text()
  model = "openai/" + os.environ["SEAGENT_MODEL"]
  app(["--agent-class=default", "--cost-limit=0", "--model", model, "--task", task])'
