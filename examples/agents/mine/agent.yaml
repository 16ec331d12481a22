name: mine
files: .
api: chat
command: '"$SEAGENT_PYTHON" "$SEAGENT_AGENT_DIR/solve.py"'
