# The sandbox's end of a channel. channel.py is the other end.
#
# A request is one line of bash. Its reply is what it prints, and then the line "BOUNDARY=$answer".
# Replies come in order. The line "BOUNDARY!ID" can come at any point, to say that a command is over.
# A workspace's state is all in files and in its sessions, so a channel can be dropped and opened
# again at any time, and several can be open at once.

# serve OWN_FOLDER MARK BOUNDARY
serve() {
  local request
  exec 9>&2 2>/dev/null # containerd ends our input once nothing holds its stderr
  first_folder=$PWD workspace_mark=$2 boundary=$3
  export -n LC_ALL
  LC_ALL=C # lengths are in bytes
  ulimit -Sx "${2}000000000"
  mkdir -p "$1/commands" "$1/sessions" && cd "$1" || return
  own=$PWD events=events.$RANDOM-$$
  mkfifo "$events" "soon.$events" && exec 8<>"soon.$events" || return
  while read -r id; do printf '%s!%s\n' "$boundary" "$id"; done <>"$events" &
  trap "kill $!; rm -f $events soon.$events" EXIT
  # A line that a dropped stream has cut short makes `read` fail, and is never run.
  while printf '%s=%s\n' "$boundary" "$answer" && IFS= read -r request; do
    [[ -d commands ]] || return # our folder was deleted; the next channel makes it anew
    answer=
    eval "$request" || answer=failed
  done
}

renew() {
  local idle=3600
  read -r idle <idle
  echo $((${EPOCHSECONDS:-$(date +%s)} + ${idle:-3600})) 1<>deadline
}

# put FILE SIZE, followed by that many bytes. What cannot be stored must still be read.
put() {
  head -c "$2" | { cat >"$1" || { cat >/dev/null && false; }; } && (($(wc -c <"$1") == $2))
}

# submit ID SESSION STEM SECONDS MARK LOG_KIB FENCE KEEP_BACKGROUND
# Has a command run, unless one with its id has been. STEM.sh holds it, STEM.in any input,
# and STEM.as any user of its own.
# It waits a moment, so that a quick command needs no second request.
submit() {
  local state=commands/$1 keeper=$$ status over
  renew
  if [[ ! -e $state ]]; then
    [[ -z $2 ]] || find_keeper "$2" || return
    if claim "$state" "queued $keeper"; then
      if [[ $2 ]]; then
        echo "$1 ${*:3} $events" 1<>"keeper.$keeper.requests"
      else
        detach keep_one "$1" "${@:3}" "$events"
      fi
      while read -r -t 0.02 over <&8 && [[ $over != "$1" ]]; do :; done
      [[ $over == "$1" ]] || : >"$state.awaited"
      return 0
    fi
  fi
  read -r status _ <"$state" || [[ -e $state ]] || return
  [[ $status != over || -e $state.log ]] || answer=forgotten
}

# claim FILE TEXT: fails if the file exists, even if another channel has just made it.
claim() {
  local status
  set -C
  echo "$2" >"$1"
  status=$?
  set +C
  return $status
}

# Runs a function in a process group of its own, which outlives this channel.
detach() {
  set -m
  { exec </dev/null >/dev/null 8<&- 9>&- && "$@"; } &
  set +m
  disown $!
}

# Sets `keeper` to the process that keeps the session. Each that a session has had leaves a file.
find_keeper() {
  local number=0 tries=0 file
  while ((tries++ < 10000)); do
    file=sessions/$1.$number keeper=
    if [[ ! -e $file ]]; then
      detach keep_session "$file" "$number"
      until [[ -e $file ]]; do kill -0 $! || [[ -e $file ]] || return; done
    elif read -r keeper <"$file"; then
      kill -0 "$keeper" && return
      ((++number))
    fi
  done
  return 1
}

# peek ID OFFSET: answers with the command's state, and prints up to 1 MiB of its log.
peek() {
  local state keeper text log=commands/$1.log
  [[ -z $answer ]] || return 0 # `submit` has answered
  renew
  if ! read -r state keeper <"commands/$1" && [[ ! -e commands/$1 ]]; then
    answer="over 137 restarted"
  elif [[ $state != queued && $state != running ]] || kill -0 "$keeper"; then
    answer="$state $keeper"
  else
    read -r answer <"commands/$1" # it may have finished just before
    [[ $answer == over* ]] || answer="over 137 restarted"
  fi
  [[ -s $log ]] || return 0
  if IFS= read -r -d '' -n 16384 text <"$log"; then # it is long, or holds a NUL
    tail -c "+$(($2 + 1))" "$log" | head -c 1048576
  else
    printf %s "${text:$2}" # starts no process
  fi
}

# forget ID...: frees their files. Their states stay, so that none is ever run again.
forget() {
  local file files=() ids=" $* "
  for file in commands/*.*; do [[ $ids != *" ${file:9:${#1}} "* ]] || files+=("$file"); done
  rm -f "${files[@]}"
}
