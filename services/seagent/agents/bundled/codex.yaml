name: codex
version: 0.177.3
files: {npm: "@openai/codex@{version}-linux-x64"}
api: responses
needs_isolation: true
command: |
  files=$SEAGENT_AGENT_DIR/vendor/x86_64-unknown-linux-musl
  export PATH=$PATH:$files/codex-path
  provider="name='seagent', base_url='$OPENAI_BASE_URL', env_key='OPENAI_API_KEY', wire_api='responses'"
  # A login shell would leave the task's environment.
  "$files/bin/codex" exec --dangerously-bypass-approvals-and-sandbox --skip-git-repo-check \
    --model "$SEAGENT_MODEL" -c allow_login_shell=false \
    -c model_provider=seagent -c "model_providers.seagent={$provider}" - <"$SEAGENT_INSTRUCTION"
