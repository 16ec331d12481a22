#!/bin/bash
# A Job's command: unpacks the inputs, calls run.sh, and prints its files so that they arrive whole.
# usage: pod.sh MOST_BYTES ARGUMENTS_OF_BASH
# transfer.py is the other end.

fault() {
  echo "$1" >/dev/termination-log
  exit 1
}

# For `kubectl logs`. It is kept short, or the kubelet would rotate the real log away.
preview() {
  local lines=0 line
  while ((lines++ < 4000)) && IFS= read -r -n 200 line; do printf '| %s\n' "$line"; done
}

framed() {
  local name
  for name; do
    [[ -f /seagent/$name ]] || continue
    printf '%s %d\0' "$name" "$(wc -c <"/seagent/$name")" && cat "/seagent/$name" || return
  done
}

main() {
  local most_bytes=$1 outputs=("${@:7}") first name status
  shift
  set -o pipefail
  command -v gzip >/dev/null || fault "gzip is not installed"
  : >/seagent/log || fault "cannot write to /seagent"
  for first in /seagent-inputs/*.000; do
    name=${first##*/} name=${name%.000}
    cat "${first%.000}".[0-9][0-9][0-9] | gzip -d >"/seagent/$name" ||
      fault "$name did not arrive whole"
  done
  while [[ -e /seagent/seagent-awaited && ! -e /seagent/seagent-commit.pack ]]; do
    ((SECONDS < 100)) || fault "the commit did not arrive"
    sleep 0.1
  done

  preview < <(tail -c +1 -s 0.2 -f /seagent/log 2>/dev/null) &
  bash "$@" 2>/dev/termination-log
  status=$?
  kill $! 2>/dev/null
  wait $! 2>/dev/null

  ((status != 95)) || outputs=() # they are over the limit
  framed log status "${outputs[@]}" | gzip >/seagent/packed || fault "the log could not be packed"
  (($(wc -c </seagent/packed) <= most_bytes)) ||
    fault "compressed, the log is over the $((most_bytes / 1048576)) MiB that a pod can hand back"
  printf '\nseagent-log\n'
  base64 -w 16000 /seagent/packed
  exit $status
}

main "$@"
