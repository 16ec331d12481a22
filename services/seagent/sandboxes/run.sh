#!/bin/bash
# Runs in every sandbox: starts command.sh within its limits, and keeps its output.
# usage: run.sh OWN_FOLDER FOLDER SECONDS LOG_KIB [OUTPUT...]
# OWN_FOLDER holds command.sh, and receives `log` and `status`. It needs bash and coreutils.
own=$1 folder=$2 seconds=$3 log_kib=$4
shift 4

# The exit status says how it ended; supervision.py reads it. Any other status is a fault.
SUCCEEDED=0 FAILED=93 TIMED_OUT=94 LOG_FULL=95 KILLED=96

fault() {
  echo "$1" >&2
  exit 1
}

cd "$folder" 2>/dev/null || fault "there is no $folder"
mkfifo "$own/pipe" || fault "cannot write to $own"

# Job control gives each job a process group to kill, and leaves SIGINT working for the command.
set -m
trap 'for job in $command $timer $reader $grace; do kill -KILL -- "-$job"; done 2>/dev/null' EXIT
trap 'fault "the sandbox was told to stop"' TERM

# Through a pipe, because a command that opens /dev/stdout would truncate a file.
(trap '' XFSZ && ulimit -f "$log_kib" && exec cat) <"$own/pipe" >"$own/log" &
reader=$!
bash "$own/command.sh" "$own" </dev/null >"$own/pipe" 2>&1 &
command=$!
(sleep "$seconds" && kill -KILL -- "-$command") >/dev/null 2>&1 &
timer=$!
wait $command 2>/dev/null
status=$? elapsed=$SECONDS

# A daemon that the command left behind may hold the pipe open for ever.
(sleep 2 && kill -KILL $reader) >/dev/null 2>&1 &
grace=$!
wait $reader 2>/dev/null
written=$?

size=0
for name in log "$@"; do
  [[ ! -f $own/$name ]] || ((size += $(wc -c <"$own/$name")))
done
((size < log_kib * 1024)) || exit $LOG_FULL
((written != 1)) || fault "the log could not be written: is the disk full?"
((status != 0)) || exit $SUCCEEDED
if ((status <= 128)); then
  echo $status >"$own/status" || fault "the exit status could not be written: is the disk full?"
  exit $FAILED
fi
((elapsed < seconds)) || exit $TIMED_OUT
exit $KILLED
