#!/usr/bin/env bash
# Grades predictions with the classic harness's flags, and prints the classic report's counts.
# usage: run_evaluation.sh PREDICTIONS MODEL [TASKS] [LOG_DIR]
set -euo pipefail
predictions=$1 model=$2 tasks=${3:-lite} logs=${4:-logs/classic}

python -m seagent.run_evaluation \
  --predictions_path "$predictions" \
  --swe_bench_tasks "$tasks" \
  --log_dir "$logs" \
  --testbed /tmp/testbed \
  --skip_existing \
  --timeout 900 \
  --num_processes 4 \
  --verbose

python - "$model" "$predictions" "$tasks" "$logs" <<'END'
import sys

import seagent

for key, instance_ids in seagent.get_model_report(*sys.argv[1:]).items():
    print(f"{key}: {len(instance_ids)}")
END
