#!/bin/bash
# Each of the two bugs is worth half of the reward.
cd "$(mktemp -d)" && mkdir from && touch from/plain "from/two words" from/.hidden
bash /app/backup.sh from to

fixed=0
for name in "two words" .hidden; do
  if [[ -e to/plain && -e to/$name ]]; then
    echo "copied: $name"
    fixed=$((fixed + 1))
  else
    echo "lost: $name"
  fi
done
rewards=(0 0.5 1)
echo "${rewards[fixed]}" >/logs/verifier/reward.txt
