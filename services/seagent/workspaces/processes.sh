# Finds every process that a command has started, however it has detached itself.
#
# A process is marked by its soft limit on file locks. Linux no longer enforces that limit, shows it
# in /proc, and hands it down through fork, exec, setsid and `env -i` alike. A mark has 18 digits:
# nine for the workspace, and nine for the command.

# kill_marked START_OF_MARK [SPARED_PID]
kill_marked() {
  local file limits pid pids
  for _ in {1..100}; do # one may have forked meanwhile
    pids=()
    for file in /proc/[0-9]*/limits; do
      limits= pid=${file//[^0-9]/}
      read -r -d '' limits <"$file"
      [[ $limits == *"Max file locks            $1"* && $pid != "$2" ]] || continue
      read -r -d '' limits <"/proc/$pid/stat"
      [[ ${limits##*) } == Z* ]] || pids+=("$pid")
    done
    ((${#pids[@]})) || return 0
    kill -STOP "${pids[@]}" # or a script would go on to its next line when its child dies
    kill -KILL "${pids[@]}"
  done
} 2>/dev/null

