#!/bin/bash
# Runs in every sandbox: applies the patch, runs the eval script, and keeps its output.
# usage: run.sh FOLDER REPOSITORY SECONDS LOG_KIB
# FOLDER holds patch.diff, eval.sh and `restore`, and receives `log`.
# It needs bash, git and coreutils, and uses `patch` if there is one.
folder=$1 repository=$2 seconds=$3 log_kib=$4

# The exit status says how it ended; sandbox.py reads it. Any other status is a fault.
FINISHED=0 NO_APPLY=93 TIMED_OUT=94 LOG_FULL=95 KILLED=96 BROKEN=1

fault() {
  echo "$1" >&2
  exit $BROKEN
}

# The official harness's tries, in its order: verdicts agree only if we accept the same patches.
apply() {
  git apply --verbose "$1" && return
  local command
  for command in 'git apply --verbose --3way' 'git apply --verbose --reject' \
    'patch --batch --forward --fuzz=5 -p1 -i'; do
    git checkout -- .
    git clean -fd
    $command "$1" && return
  done
  git apply --check --reverse "$1"
}

# `restore` lists files whose changes must not count. They are copied aside and back, because
# git knows neither the ignored ones nor the image's uncommitted changes.
each_restored() {
  local number=0 path
  while IFS= read -r -d '' path; do
    "$1" "./$path" "$folder/kept.$((++number))" || exit $BROKEN
  done <"$folder/restore"
}
exists() { [[ -e $1 || -L $1 ]]; }
keep() { ! exists "$1" || cp -pPR "$1" "$2"; }
put_back() {
  ! exists "$1" || rm -rf "$1" || return
  ! exists "$2" || { mkdir -p "${1%/*}" && cp -pPR "$2" "$1"; }
}

# git quotes the patch, so what it says stays out of a log that will be graded.
patch_and_test() {
  each_restored keep
  if [[ -s $folder/patch.diff ]] && ! said=$(apply "$folder/patch.diff" 2>&1); then
    printf '%s\n' "$said"
    exit $NO_APPLY
  fi
  each_restored put_back
  bash "$folder/eval.sh"
  (($? != 137)) || exit $KILLED
  exit $FINISHED
}

cd "$repository" 2>/dev/null || fault "there is no $repository"
command -v git >/dev/null || fault "git is not installed"
mkfifo "$folder/pipe" || fault "cannot write to $folder"

# Job control gives each job a process group to kill, and leaves SIGINT working for the tests.
set -m
trap 'for job in $tests $timer $reader $grace; do kill -KILL -- "-$job"; done 2>/dev/null' EXIT
trap 'fault "the sandbox was told to stop"' TERM

# Through a pipe, because a test that opens /dev/stdout would truncate a file.
(trap '' XFSZ && ulimit -f "$log_kib" && exec cat) <"$folder/pipe" >"$folder/log" &
reader=$!
patch_and_test </dev/null >"$folder/pipe" 2>&1 &
tests=$!
(sleep "$seconds" && kill -KILL -- "-$tests") >/dev/null 2>&1 &
timer=$!
wait $tests 2>/dev/null
status=$? elapsed=$SECONDS

# A daemon that the tests left behind may hold the pipe open for ever.
(sleep 2 && kill -KILL $reader) >/dev/null 2>&1 &
grace=$!
wait $reader 2>/dev/null
written=$?

(($(wc -c <"$folder/log") < log_kib * 1024)) || exit $LOG_FULL
((written != 1)) || fault "the log could not be written: is the disk full?"
((status != BROKEN)) || fault "the files to restore could not be copied"
((status != NO_APPLY)) || exit $NO_APPLY
((status != FINISHED)) || exit $FINISHED
((elapsed < seconds)) || exit $TIMED_OUT
exit $KILLED
