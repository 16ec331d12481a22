name: opencode
version: 1.19.5
files: {npm: "opencode-linux-x64@{version}"}
api: chat
needs_isolation: true
env:
  OPENCODE_DISABLE_MODELS_FETCH: 1
  OPENCODE_DISABLE_AUTOUPDATE: 1
  OPENCODE_DISABLE_DEFAULT_PLUGINS: 1
  OPENCODE_DISABLE_LSP_DOWNLOAD: 1
  OPENCODE_CONFIG_CONTENT: >-
    {"model": "seagent/model", "small_model": "seagent/model", "permission": "allow",
    "snapshot": false, "provider": {"seagent": {"npm": "@ai-sdk/openai-compatible",
    "options": {"baseURL": "{env:OPENAI_BASE_URL}", "apiKey": "{env:OPENAI_API_KEY}"},
    "models": {"model": {"id": "{env:SEAGENT_MODEL}"}}}}}
command: |
  "$SEAGENT_AGENT_DIR/bin/opencode" run --title task <"$SEAGENT_INSTRUCTION"
