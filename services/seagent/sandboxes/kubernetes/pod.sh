#!/bin/bash
# A Job's command: unpacks the inputs, calls run.sh, and prints its log so that it arrives whole.
# usage: pod.sh MOST_BYTES NAME=HASH... -- ARGUMENTS_OF_BASH
# Files travel both ways as git objects: compressed and checksummed, with no need for gzip or tar.
# transfer.py is the other end.

fault() {
  echo "$1" >/dev/termination-log
  exit 1
}

# The tests may leave any git configuration behind.
store() { HOME=/nonexistent GIT_CONFIG_NOSYSTEM=1 GIT_DIR=/seagent/store git "$@"; }
object_file() { echo "/seagent/store/objects/${1:0:2}/${1:2}"; }

# For `kubectl logs`. It is kept short, or the kubelet would rotate the real log away.
preview() {
  local lines=0 line
  while ((lines++ < 4000)) && IFS= read -r -n 200 line; do printf '| %s\n' "$line"; done
}

main() {
  local most_bytes=$1 hash object status
  shift
  command -v git >/dev/null || fault "git is not installed"
  store init --quiet --bare --template= 2>/dev/null || fault "cannot write to /seagent"
  while [[ $1 != -- ]]; do
    hash=${1#*=} object=$(object_file "${1#*=}")
    mkdir -p "${object%/*}"
    cat "/seagent-inputs/$hash".* >"$object"
    store cat-file blob "$hash" >"/seagent/${1%%=*}"
    [[ $(store hash-object --no-filters "/seagent/${1%%=*}") == "$hash" ]] ||
      fault "${1%%=*} did not arrive whole"
    shift
  done
  shift

  : >/seagent/log
  preview < <(tail -c +1 -s 0.2 -f /seagent/log 2>/dev/null) &
  bash "$@" 2>/dev/termination-log
  status=$?
  kill $! 2>/dev/null
  wait $! 2>/dev/null

  hash=$(store -c core.compression=6 hash-object -w --no-filters /seagent/log) ||
    fault "the log could not be packed"
  object=$(object_file "$hash")
  (($(wc -c <"$object") <= most_bytes)) ||
    fault "compressed, the log is over the $((most_bytes / 1048576)) MiB that a pod can hand back"
  printf '\nseagent-log %s\n' "$hash"
  base64 -w 16000 "$object"
  exit $status
}

main "$@"
