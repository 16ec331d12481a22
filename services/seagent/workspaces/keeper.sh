# A keeper runs commands for a channel, times them, and records how they ended.
#
# commands/ID holds "queued PID", "running PID" or "over STATUS [late] [stopped] [restarted]" on its first line.
# Such files are overwritten in place, as ext4 goes to the disk for one that is truncated.
# commands/ID.log holds the output, and then the fence, which says that nothing is still on its way.
# A shell reports through a file, and wakes its keeper with a byte on descriptor 5.

# open_keeper [ID]
open_keeper() {
  me=${BASHPID:-$(exec sh -c 'echo $PPID')}
  files=$own/keeper.$me shell= reader= pipes=0
  [[ -z $1 ]] || echo "running $me" 1<>"commands/$1"
  trap : PIPE
  trap 'kill -KILL -- "-$shell"; rm -f "$files".*' EXIT
  rm -f "$files".*
  mkfifo "$files".{requests,wake,pipe.0} || exit
  exec 4<>"$files.requests" 5<>"$files.wake"
}

# keep_session FILE EARLIER_KEEPERS
keep_session() {
  local request restarted=
  open_keeper
  claim "$1" "$me" || exit
  (($2 == 0)) || restarted=restarted
  while read -r -a request <&4; do
    perform in_session "${request[@]}"
    restarted=
  done
}

# keep_one ID..., as for `perform`
keep_one() {
  open_keeper "$1"
  perform in_new_shell "$@"
}

# perform HOW ID STEM SECONDS MARK LOG_KIB FENCE KEEP_BACKGROUND EVENTS
perform() {
  local state=commands/$2 stem=$own/commands/$3 seconds=$4 mark=$workspace_mark$5 keeps=$8
  local input=/dev/null pipe status late= ids= home=
  [[ ! -e $stem.in ]] || input=$stem.in
  echo "running $me" 1<>"$state"
  # Through a pipe, because a command that opens /dev/stdout would truncate a file.
  # What an earlier command left in the background still holds the pipe that it had.
  ! kill -0 "$reader" || mkfifo "$files.pipe.$((++pipes))"
  pipe=$files.pipe.$pipes
  [[ ! -e image-user ]] || find_user
  [[ -z $ids ]] || { : >"$stem.status" && chown "$ids" "$pipe" "$files.wake" "$stem.status"; }
  (trap '' XFSZ && ulimit -f "$6" && exec cat) <"$pipe" >"$state.log" 4<&- 5<&- 6>&- &
  reader=$!
  exec 7>"$pipe"
  "$1"
  echo "$7" >&7
  exec 7>&-
  [[ ! -e $state.stopped ]] || late+=" stopped"
  echo "over $status $late $restarted" 1<>"$state"
  if [[ -e $state.awaited ]]; then echo "$2" 1<>"$9"; else echo "$2" 1<>"soon.$9"; fi
}

# Sets `ids` and `home` as Docker would for the command's user, unless that is root.
find_user() {
  local wanted name uid gid folder
  read -r wanted <"$stem.as" || read -r wanted <user
  [[ $wanted ]] || read -r wanted <image-user
  ids=${wanted%%:*}:0 home=/
  while IFS=: read -r name _ uid gid _ folder _; do
    [[ ${wanted%%:*} != "$name" && ${wanted%%:*} != "$uid" ]] || { ids=$uid:$gid home=$folder && break; }
  done </etc/passwd
  [[ $wanted != *:* ]] || ids=${ids%:*}:${wanted#*:}
  [[ $ids != 0:0 ]] || ids=
}

in_new_shell() {
  : >"$files.ended"
  (launch_mark=$mark; launch bash "$stem.sh" <"$input" >&7 2>&7) &
  learn_shell
  [[ $keeps == 0 ]] || echo "$shell" >"$state.group"
  if ! await "$seconds"; then
    late=late
    kill_marked "$mark"
    end_shell
  fi
  read -r status <"$files.ended"
  [[ $keeps == 1 ]] || kill -KILL -- "-$shell"
  shell=
}

in_session() {
  [[ ! -s $files.ended ]] || shell= restarted=restarted
  [[ $shell ]] || start_session_shell
  # The trap acts once the command's foreground process is dead, and then is as Ctrl-C at a
  # terminal: it drops the rest of that line, and keeps the shell. So the report has its own line.
  printf '%s\n' \
    "\\builtin trap '\\builtin kill -INT \$\$' USR2; \\builtin ulimit -Sx $mark || \\builtin :" >&6
  printf '\\builtin . %q <%q >%q 2>&1\n' "$stem.sh" "$input" "$pipe" >&6
  printf '\\builtin echo $? >|%q; \\builtin trap : USR2; \\builtin echo >%q\n' \
    "$stem.status" "$files.wake" >&6
  if ! await "$seconds"; then
    late=late
    kill -USR2 "$shell"
    kill_marked "$mark" "$shell"
    await 2 || end_shell
    kill_marked "$mark" "$shell"
  fi
  if [[ -s $files.ended ]]; then
    read -r status <"$files.ended"
    kill -KILL "$shell" # it may only be stopped
    : >"$files.ended"
    shell= restarted=restarted
  else
    read -r status <"$stem.status"
  fi
}

# Interactive, since only such a shell lives through an interrupt, or an unset variable.
start_session_shell() {
  : >"$files.ended"
  exec 6> >(launch bash --norc --noprofile --noediting +m +H -i)
  learn_shell
  echo 'set +o history; unset HISTFILE' >&6
}

# launch COMMAND...: runs it in the task's folder and environment, in a process group of its own.
launch() {
  set -m
  { exec 4<&- 5<&- 6>&- 7>&- && enter "$@"; } <&0 &
  exec >/dev/null 2>&1 7>&-
  echo "shell $!" >&5
  wait $!
  echo $? >"$files.ended"
  echo >&5
}

learn_shell() {
  local word
  while read -r word shell <&5 && [[ $word != shell ]]; do :; done
}

enter() {
  local folder=$first_folder
  # Only here, so that what reports the end of a command is not killed with it.
  [[ -z $launch_mark ]] || ulimit -Sx "$launch_mark"
  [[ ! -e folder ]] || IFS= read -r -d '' folder <folder
  [[ -d $folder ]] || mkdir -p "$folder"
  cd "$folder" || return 45 # reading the diff tells this from a fault
  unset OLDPWD
  source "$own/environment" 2>/dev/null
  [[ $ids ]] || exec "$@"
  [[ $HOME != /root ]] || HOME=$home
  # Of the programs that change the user, this is the one that coreutils has.
  exec "$(PATH=$PATH:/usr/sbin:/sbin type -P chroot)" --userspec="$ids" --skip-chdir / "$@"
}

# await SECONDS: fails unless the command or its shell has ended by then.
await() {
  until [[ -s $stem.status || -s $files.ended ]]; do
    read -r -t "$1" <&5 || [[ -s $stem.status || -s $files.ended ]] || return
  done
}

end_shell() {
  kill -KILL -- "-$shell"
  until [[ -s $files.ended ]]; do read -r -t 5 <&5 || echo 137 >"$files.ended"; done
}

