# Runs inputs/command.sh as seagent's sandboxes do, and lets grader.py judge what it leaves.
rewards=/logs/verifier changes=/logs/artifacts/changes

# finish REWARD MESSAGE. A fault is never a reward, so then the first is empty.
finish() {
  rm -rf $rewards/reward.txt $rewards/reward.json # the code under test could have written them
  [[ -z $1 ]] || echo "$1" >$rewards/reward.txt
  echo "$2" >&2
  exit
}
fault() { finish "" "There is no reward: $1"; }

find_python() {
  local name
  for name in /usr/bin/python3 python3 python; do
    "$name" -ISc 'import sys; assert sys.version_info >= (3, 6)' && command -v "$name" && return
  done 2>/dev/null
}

# Prints the patch, which follows a list of paths that ends with an empty one.
collected_patch() {
  while IFS= read -r -d '' path && [[ $path ]]; do :; done
  cat
}

cd "$folder" || finish 0 "$folder is gone."
python=$(find_python || { eval "$setup" &>/dev/null; find_python; }) ||
  fault "the grader needs Python 3.6 or later, and the image has none."
own=$(mktemp -d) && cp -R /tests/inputs/. "$own" || fault "the tests' files could not be copied."

if [[ $is_separate ]]; then
  case $(cat $changes.status) in # those of `changes`, in task.toml
    0) collected_patch <$changes >"$own/patch.diff" || fault "the patch could not be copied." ;;
    46 | 47 | 48) finish 0 "The agent destroyed the checkout, or its changes are too large." ;;
    *) fault "the agent's changes were not collected. $(tail -c 1000 $changes)" ;;
  esac
fi

bash "$own/run.sh" "$own" "$folder" "$seconds" "$log_kib"
ended=$?
cat "$own/log"
case $ended in
  0) status=0 ;;
  93) status=$(<"$own/status") ;;
  94) finish 0 "The tests were stopped after $seconds s." ;;
  95) finish 0 "The tests' output passed the limit of $log_kib KiB." ;;
  96) status=killed ;;
  *) fault "the tests could not be run." ;;
esac

reward=$("$python" -IS /tests/grader.py "$own" "$status") && [[ $reward == [01] ]] ||
  fault "the grader could not judge the tests."
finish "$reward" "The reward is $reward."
