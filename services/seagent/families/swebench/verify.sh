# The command of SWE-bench's verifier: applies the patch, and runs the eval script.
# The folder $1 holds patch.diff, eval.sh and `restore`. It needs git, and uses `patch` if it is there.
# Other families add prepare.sh, which runs first, and apply.sh, which is their way to apply a patch.
files=$1

# verifier.py reads the exit status. With any other, the last line of the output is a fault.
TESTED=0 NO_APPLY=93 KILLED=137

fault() {
  echo "$1"
  exit 1
}

# The official harness's ways, in its order: verdicts agree only if we accept the same patches.
apply() {
  [[ ! -e $files/apply.sh ]] || { bash "$files/apply.sh" "$1"; return; }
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

# compare_line_ends WHAT_GIT_SAID: git does not say when they are why a hunk does not match.
compare_line_ends() {
  local failed=$'error: patch failed: ([^\n]*):[0-9]+' in_file=LF in_patch=LF
  [[ $1 =~ $failed && -f ${BASH_REMATCH[1]} ]] || return
  ! grep -q $'\r$' -- "${BASH_REMATCH[1]}" || in_file=CRLF
  ! grep -q $'^[ -].*\r$' "$files/patch.diff" || in_patch=CRLF
  [[ $in_file == "$in_patch" ]] ||
    echo "error: ${BASH_REMATCH[1]}: the file has $in_file line ends, and the patch has $in_patch"
}

# `restore` lists files whose changes must not count. They are copied aside and back, because
# git knows neither the ignored ones nor the image's uncommitted changes.
each_restored() {
  local number=0 path
  while IFS= read -r -d '' path; do
    "$1" "./$path" "$files/kept.$((++number))" || fault "the files to restore could not be copied"
  done <"$files/restore"
}
exists() { [[ -e $1 || -L $1 ]]; }
keep() { ! exists "$1" || cp -pPR "$1" "$2"; }
put_back() {
  ! exists "$1" || rm -rf "$1" || return
  ! exists "$2" || { mkdir -p "${1%/*}" && cp -pPR "$2" "$1"; }
}

# A function is read whole before it runs, so the tests cannot rewrite its end.
main() {
  command -v git >/dev/null || fault "git is not installed in the image. Add it there."
  [[ ! -e $files/prepare.sh ]] || bash -e "$files/prepare.sh" || exit 1
  each_restored keep
  # git quotes the patch, so what it says stays out of a log that will be graded.
  if [[ -s $files/patch.diff ]] && ! said=$(apply "$files/patch.diff" 2>&1); then
    compare_line_ends "$said"
    printf '%s\n' "$said"
    exit $NO_APPLY
  fi
  each_restored put_back
  bash "$files/eval.sh"
  (($? != KILLED)) || exit $KILLED
  exit $TESTED
}

main
