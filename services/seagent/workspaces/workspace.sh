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
    --literal-pathspecs -c core.quotePath=false "$@"
}

# open IDLE_SECONDS FOLDER SETUP IS_GIT COMMIT PREPARE IS_NATIVE INSTALL
# Its input is that commit's pack, if there is one.
open() (
  set -e -o pipefail
  [[ ! -e $own/environment ]] || exit 0
  echo "$1" >"$own/idle"
  mkdir -p "$2"
  cd "$2"
  printf '%s\0' "$PWD" >"$own/folder"
  if [[ $4$5 ]]; then open_repository "$5" "$6" "$8" "$3"; fi
  set +e
  setup=$3 native=$7
  set -- # a script that it sources would take our arguments for its own
  eval "$setup" >/dev/null 2>&1
  if [[ $native ]]; then guard_own_folder; else suit_solvers; fi
  unset OLDPWD
  export -p >"$own/environment"
)

# Not where the tests run in the same environment, and could tell.
suit_solvers() {
  export PAGER=cat GIT_PAGER=cat GIT_EDITOR=true TQDM_DISABLE=1
  # Python would miss an edit that keeps a file's size within the second of its cached bytecode.
  export PYTHONDONTWRITEBYTECODE=1
  [[ $LANG == *[Uu][Tt][Ff]*8 ]] || export LANG=C.UTF-8
}

# On Kubernetes it starts out open to all, and another user could make itself root through it.
guard_own_folder() {
  chmod 755 "$own" && chown 0 "$own/image-user" && echo >"$own/user" || exit
}

# open_repository COMMIT PREPARE INSTALL SETUP
open_repository() {
  command -v git >/dev/null || { echo "git is not installed in the image. Add it there." && exit 1; }
  git config --global --add safe.directory "$PWD"
  if [[ $1 ]]; then
    check_out "$1"
    [[ -z $3 ]] || bash -c "$4"$'\n''bash -e -c "$0"' "$3" </dev/null
  else
    [[ -z $2 ]] || bash -e -c "$2" </dev/null
    forget_the_future
  fi
  git init -q --bare --template= "$own/base"
  mkdir -p "$own/base/info"
  echo '* -text -ident -filter -working-tree-encoding !diff' >"$own/base/info/attributes"
  git rev-list --objects --no-walk HEAD | copy_objects "$own/base"
  record_start
}

record_start() (
  export LC_ALL=C
  # A submodule is recorded as its files, even those that it tracks against an ignore rule.
  git ls-tree -r HEAD | without_placeholders | base update-index --index-info
  list_files
  for folder in "${repositories[@]}"; do
    { git --git-dir="$folder.git" ls-files -z || true; } | while IFS= read -r -d '' path; do
      [[ ! -f $folder$path ]] || printf '%s\0' "$folder$path"
    done | base update-index --add -z --stdin
  done
  choose_files
  add_chosen
  # These must stay out even if the ignore rules change: a patch cannot create a file that exists.
  cp "$call.left_out" "$own/left_out"
  add_placeholders <"$own/left_out"
  base update-index --assume-unchanged -z --stdin <"$own/left_out"
  base write-tree >"$own/tree"
)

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
  # Twice, since the first obeys the image's own ignore files. Bytecode could be of a later commit.
  git clean -qfd
  git clean -qfd
  git clean -qfdx '*.pyc'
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

# changes MOST_BYTES: prints each path that is left out and a NUL, one more NUL, and the patch.
# __init__.py reads these statuses, which blame the solver. Any other failure is a fault.
DELETED=46 DAMAGED=47 TOO_LARGE=48
changes() {
  [[ -e $own/environment ]] || return $DAMAGED
  if [[ ! -e $own/base && ! -e $own/tree ]]; then
    echo "its folder was not opened as a git repository" && return 1
  fi
  export LC_ALL=C
  # These only read, so a full disk cannot fail them. 127 and 128 are git missing, and git dying.
  { base ls-files && base ls-tree -r "$(<"$own/tree")"; } >/dev/null 2>&1
  case $? in 127 | 128) return $DAMAGED ;; esac
  print_changes "$1" 2>"$call.said"
  local status=$?
  ((status == 0)) || cat "$call.said"
  return $status
}

print_changes() (
  set -e -o pipefail
  cp -p "$own/base/index" "$call.index"
  export GIT_INDEX_FILE=$call.index
  [[ -e .git ]] || has_survivor || exit $DELETED
  choose_files
  ((least_bytes <= $1)) || exit $TOO_LARGE # before git spends minutes on them
  add_chosen
  cat "$call.left_out"
  while IFS= read -r -d '' path; do
    [[ ! $path -nt $own/tree ]] || printf '%s\0' "$path"
  done <"$own/left_out"
  printf '\0'
  base diff --cached --binary --no-renames --ignore-submodules "$(<"$own/tree")"
)

# Succeeds if any recorded file is still there.
has_survivor() {
  local mode path
  base ls-files -z --stage >"$call.recorded" || exit
  while IFS=$'\t' read -r -d '' mode path; do
    [[ $mode == 160000* || ! -e $path ]] || return 0
  done <"$call.recorded"
  return 1
}

# Lists the tree in $call.status, with "A" for each recorded file, since the record has no commit.
# Git does not look into a repository inside this one, unless the index has a path in there.
# So each gets one, and is noted in `repositories`.
list_files() {
  local entry found earlier=
  while :; do
    base status --porcelain -z --untracked-files=all --ignored=matching --ignore-submodules \
      >"$call.status"
    found=()
    while IFS= read -r -d '' entry; do
      case $entry in
        '?? '*/) found+=("${entry:3}") ;;
        ?[DT]*) [[ ! -e ${entry:3}/.git ]] || found+=("${entry:3}/") ;; # in place of a file
      esac
    done <"$call.status"
    [[ ${found[*]} && ${found[*]} != "$earlier" ]] || return 0
    earlier=${found[*]} repositories+=("${found[@]}")
    printf '%s.seagent-placeholder\0' "${found[@]}" | add_placeholders
  done
}

# A placeholder has the mode of a submodule, so it needs no content and is in no diff.
add_placeholders() {
  local path
  while IFS= read -r -d '' path; do
    printf '160000 %040d\t%s\0' 1 "$path"
  done | base update-index -z --index-info
}

without_placeholders() { grep -v ^160000 || (($? == 1)); }

# Sorts the new paths into $call.kept and $call.left_out. `least_bytes` estimates the patch.
choose_files() {
  local entry path generated= start size
  list_files
  least_bytes=0
  while IFS= read -r -d '' entry; do
    path=${entry:3}
    case $entry in
      '??'* | '!!'*)
        if [[ $generated && $path == "$generated"/* ]]; then
          continue
        elif find_generated_folder "$path"; then
          printf '%s\0' "$generated" >&9
        elif [[ $entry == '??'* ]] && may_be_source "$path"; then
          printf '%s\0' "$path" >&8
          least_bytes=$((least_bytes + size))
        else
          printf '%s\0' "${path%/}" >&9
        fi
        ;;
      ?[MT]*)
        if [[ -L $path ]]; then
          continue
        elif [[ ! -f $path ]] || ! measure "$path"; then
          base update-index --assume-unchanged -- "$path"
          printf '%s\0' "$path" >&9
        elif ((size > least_bytes)); then # not summed: most edits are far smaller than their files
          least_bytes=$size
        fi
        ;;
    esac
  done <"$call.status" 8>"$call.kept" 9>"$call.left_out"
}

add_chosen() {
  base add --update
  base update-index --add --remove --replace -z --stdin <"$call.kept"
}
