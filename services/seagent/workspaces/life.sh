# A workspace's first process. It ends once the deadline has passed, which each request moves on.

# life OWN_FOLDER MARK
life() {
  local now deadline last
  mkdir -p "$1" && own=$(cd "$1" && pwd) mark=$2
  # A container takes its processes with it. In the local sandbox, we must.
  (($$ == 1)) || trap 'kill $(cat "$own"/sessions/*) $! 2>/dev/null; kill_marked "$mark"' EXIT
  while now=${EPOCHSECONDS:-$(date +%s)}; do
    read -r deadline 2>/dev/null <"$own/deadline"
    last=${deadline:-${last:-$((now + 300))}}
    ((now <= last)) || return 0
    sleep 2 &
    wait $!
  done
}

