name: claude-code
version: 2.1.358
files: {npm: "@anthropic-ai/claude-code-linux-x64@{version}"}
api: messages
needs_isolation: true
env:
  IS_SANDBOX: 1 # or else root may not skip the prompts
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: 1
command: |
  export ANTHROPIC_DEFAULT_{HAIKU,SONNET,OPUS}_MODEL="$SEAGENT_MODEL"
  "$SEAGENT_AGENT_DIR/claude" --print --permission-mode bypassPermissions \
    --model "$SEAGENT_MODEL" <"$SEAGENT_INSTRUCTION"
