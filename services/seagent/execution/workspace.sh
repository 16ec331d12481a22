# What happens inside a workspace. workspaces.py sends this with every call, followed by one line:
#   respond OWN_FOLDER INPUT_BYTES FUNCTION [ARGUMENT...]
# The answer is the function's output and then a line with its status, its size and the whole size.
# It needs bash and coreutils, and git for a repository.

respond() {
  local bytes=$2 folder=. status size
  [[ ! -e $1/folder ]] || IFS= read -r -d '' folder <"$1/folder"
  [[ -d $1 && -d $folder ]] || mkdir -p "$1" "$folder"
  cd "$1" && own=$PWD && cd "$OLDPWD" && cd "$folder" || return
  call=$own/call.$$ whole=
  trap 'rm -f "$call".*' EXIT
  head -c "$bytes" >"$call.in"
  shift 2
  "$@" <"$call.in" >"$call.out" 2>&1
  status=$?
  size=$(wc -c <"$call.out")
  cat "$call.out"
  printf '\nseagent %s %d %d\n' "${timed_out:-$status}" "$size" "${whole:-$size}"
}

# The workspace's first process ends once this time has passed.
keep_for() {
  local idle
  read -r idle <"$own/idle"
  echo $((${EPOCHSECONDS:-$(date +%s)} + $1 + idle)) >"$own/deadline"
}

# Our own record of the tree. It holds each file's very bytes, and is safe from the solver's git.
base() {
  HOME=/nonexistent GIT_CONFIG_NOSYSTEM=1 git --git-dir="$own/base" --work-tree=. \
    -c core.quotePath=false -c core.bigFileThreshold=8m "$@"
}

# open IDLE_SECONDS FOLDER SETUP IS_GIT COMMIT, with that commit's pack as input, if there is one
open() (
  set -e -o pipefail
  [[ ! -e $own/environment ]] || exit 0
  echo "$1" >"$own/idle"
  keep_for 3600
  mkdir -p "$2"
  cd "$2"
  printf '%s\0' "$PWD" >"$own/folder"
  if [[ $4$5 ]]; then open_repository "$5"; fi
  set +e
  setup=$3
  set -- # a script that it sources would take our arguments for its own
  eval "$setup" >/dev/null 2>&1
  export PAGER=cat GIT_PAGER=cat GIT_EDITOR=true TQDM_DISABLE=1
  # Python would miss an edit that keeps a file's size within the second of its cached bytecode.
  export PYTHONDONTWRITEBYTECODE=1
  unset OLDPWD
  export -p >"$own/environment"
  keep_for 0
)

open_repository() {
  command -v git >/dev/null || { echo "git is not installed" && exit 1; }
  git config --global --add safe.directory "$PWD"
  if [[ $1 ]]; then check_out "$1"; else forget_the_future; fi
  git init -q --bare --template= "$own/base"
  mkdir -p "$own/base/info"
  echo '* -text -ident -filter -working-tree-encoding !diff' >"$own/base/info/attributes"
  git rev-list --objects --no-walk HEAD | copy_objects "$own/base"
  base read-tree "$(git rev-parse 'HEAD^{tree}')"
  base add --all
  base write-tree >"$own/tree"
}

copy_objects() {
  GIT_NO_REPLACE_OBJECTS=1 git pack-objects -q --stdout --window=0 "${@:2}" |
    git --git-dir="$1" index-pack --stdin >/dev/null
}

check_out() {
  rm -rf .git
  git init -q
  git index-pack --stdin >/dev/null
  echo "$1" >.git/shallow
  git checkout -q --force --detach "$1"
  git clean -qfd
}

# Images can hold the fix, in later commits, tags, reflogs or loose objects. Deleting all of those
# is easy to get wrong, so a new .git is made of what may stay.
forget_the_future() {
  local new=$own/git head tags name
  head=$(git rev-parse --verify -q HEAD) || { echo "there is no git repository in $PWD" && exit 1; }
  tags=$(git for-each-ref --merged HEAD --format='create %(refname) %(objectname)' refs/tags)
  rm -rf "$new"
  git init -q --bare --template= "$new"
  { echo "$head" && cut -d' ' -f3 <<<"$tags"; } | grep . |
    copy_objects "$new" --revs
  for name in config shallow info modules; do
    [[ ! -e .git/$name ]] || cp -R ".git/$name" "$new/"
  done
  rm -rf "$new/info/refs" "$(git rev-parse --git-common-dir)" .git
  mv "$new" .git
  echo "$head" >.git/HEAD
  git config core.bare false
  [[ -z $tags ]] || git update-ref --stdin <<<"$tags"
  git reset -q
}

# run SECONDS MOST_BYTES COMMAND_BYTES, with the command and then its input as input
run() {
  local command reader timer grace status
  keep_for "$1"
  head -c "$3" >"$call.sh"
  mkfifo "$call.pipe"
  # As in run.sh: each job has a process group to kill, and a daemon may hold the pipe for ever.
  set -m
  trap 'kill -KILL -- "-$command" "-$timer" 2>/dev/null; exit' TERM
  (trap '' XFSZ && ulimit -f 65536 && exec cat) <"$call.pipe" >"$call.log" 2>/dev/null &
  reader=$!
  (source "$own/environment" 2>/dev/null; exec bash "$call.sh") >"$call.pipe" 2>&1 &
  command=$!
  (sleep "$1" && : >"$call.late" && kill -KILL -- "-$command") >/dev/null 2>&1 &
  timer=$!
  {
    wait $command
    status=$?
    kill -KILL -- "-$command" "-$timer"
    (sleep 1 && kill -KILL $reader) >/dev/null &
    grace=$!
    wait $reader
    kill -KILL -- "-$grace"
    wait
  } 2>/dev/null
  set +m
  [[ ! -e $call.late ]] || timed_out=late
  whole=$(wc -c <"$call.log")
  if ((whole <= $2)); then cat "$call.log"; else
    head -c $(($2 / 2)) "$call.log"
    tail -c $(($2 - $2 / 2)) "$call.log"
  fi
  keep_for 0
  return $status
} 2>/dev/null # bash reports on its jobs there

# changes MOST_BYTES
changes() {
  [[ -e $own/base ]] || { echo "its folder was not opened as a git repository" && return 1; }
  keep_for 600
  cp -p "$own/base/index" "$call.index"
  export GIT_INDEX_FILE=$call.index
  # With 1 it has left something out, such as a new repository inside this one. With more it died.
  said=$(base add --all --ignore-errors 2>&1) || (($? == 1)) || { echo "$said" && return 1; }
  base diff --cached --no-renames --ignore-submodules "$(<"$own/tree")" >"$call.diff" || return
  whole=$(wc -c <"$call.diff")
  head -c "$1" "$call.diff"
  keep_for 0
}
