"""What older scripts call: `Project`, its vector store, `evaluate` and the classic harness."""
