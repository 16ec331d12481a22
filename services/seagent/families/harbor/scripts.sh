# What root does around a Harbor task's own scripts. It needs bash, coreutils and tar.
set -e -o pipefail
PATH=$PATH:/usr/bin:/bin
REWARDS=/logs/verifier PIECES=/seagent/pieces

# Any user may write there, as in the folders that Harbor mounts.
open_folders() {
  mkdir -p "$@" && chmod 777 "$@"
}

furnish() {
  type tar >/dev/null
  open_folders /logs/agent /logs/artifacts $REWARDS
}

keep_piece() { cat >>$PIECES; }

# unpack FOLDER, with the archive's last piece as input
unpack() {
  keep_piece
  mkdir -p "$1"
  tar -x -f $PIECES -C "$1"
  rm -f $PIECES
}

# make_runnable FILE: one that was saved on Windows could not start.
make_runnable() {
  local first text
  IFS= read -r first <"$1" || true
  if [[ $first == *$'\r' || $first == $'\xef\xbb\xbf'* ]]; then
    text=$(<"$1") text=${text#$'\xef\xbb\xbf'}
    [[ $first != *$'\r' ]] || text=${text//$'\r\n'/$'\n'} text=${text%$'\r'}
    printf '%s\n' "$text" >"$1"
  fi
  chmod +x "$1"
}

has_rewards() { [[ -e $REWARDS/reward.txt || -e $REWARDS/reward.json ]]; }

# Prints "forged" if reward files come back, which only a process of the solver's can do.
clear_rewards() {
  local were_left=
  ! has_rewards || were_left=yes
  rm -rf $REWARDS || true # such a process may be filling it
  open_folders $REWARDS
  [[ -z $were_left ]] || sleep 2
  ! has_rewards || echo forged
}

# What one step's solver must not find of the step before.
clear_step() {
  rm -rf /tests /solution $REWARDS
  open_folders $REWARDS
}

# Prints the name of the reward file on a line, and then its start.
print_rewards() {
  local name
  for name in reward.json reward.txt; do
    [[ ! -f $REWARDS/$name ]] || { echo $name && exec head -c 1048576 $REWARDS/$name; }
  done
}

# pack_artifact PATH [EXCLUDED...]: prints it as a tar archive from the root, if it exists.
pack_artifact() {
  local path=$1 excluded=("${@:2}")
  [[ $path == /* ]] || path=$PWD/$path
  [[ -e $path ]] || return 0
  # Not through the output, which is cut off at 64 MiB. Status 1 means that a file changed.
  tar -c -f $PIECES.out "${excluded[@]/#/--exclude=}" -C / "./${path#/}" 2>/dev/null || (($? == 1))
  printf '%s\n%s' "$(wc -c <$PIECES.out)" "$path"
}

# print_piece NUMBER: of the artifact that was last packed, in pieces of 32 MiB
print_piece() { dd if=$PIECES.out bs=1048576 skip=$(($1 * 32)) count=32 2>/dev/null; }

# make_room PATH: an artifact replaces what the verifier's image has there.
make_room() {
  [[ ! -d $1 ]] || { shopt -s dotglob && rm -rf "${1:?}"/*; }
}
