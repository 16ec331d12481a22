#!/bin/bash
if printf '200 3\n404 1\n500 2\n' | diff - /app/counts.txt; then
  echo 1 >/logs/verifier/reward.txt
else
  echo 0 >/logs/verifier/reward.txt
fi
