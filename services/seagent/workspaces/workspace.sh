# Opens a workspace, and reads its changes. Each is run as a command, which ends with the line
#   within OWN_FOLDER FUNCTION [ARGUMENT...]

within() {
  own=$(cd "$1" && pwd) && call=$own/call.$$ || return
  trap 'rm -f "$call".*' EXIT
  "${@:2}"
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
  [[ $LANG == *[Uu][Tt][Ff]*8 ]] || export LANG=C.UTF-8
  unset OLDPWD
  export -p >"$own/environment"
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

changes() {
  [[ -e $own/base ]] || { echo "its folder was not opened as a git repository" && return 1; }
  cp -p "$own/base/index" "$call.index"
  export GIT_INDEX_FILE=$call.index
  # With 1 it has left something out, such as a new repository inside this one. With more it died.
  said=$(base add --all --ignore-errors 2>&1) || (($? == 1)) || { echo "$said" && return 1; }
  base diff --cached --no-renames --ignore-submodules "$(<"$own/tree")" 2>"$call.said" ||
    { cat "$call.said" && return 1; }
}

