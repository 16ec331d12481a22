# Runs a mined task's tests, once verify.sh has applied the patch. verifier.py is the other end.
# Beside it are setup.sh, test.sh, tests.diff, `base` with the commit, and the list `test_files`.
files=${0%/*}
results=$files/results
export JUNIT_XML=$files/junit.xml
# A bug in the order of a set would otherwise pass its test now and then.
export PYTHONHASHSEED=${PYTHONHASHSEED:-0}

# The results are XML, or else the name of the stage that failed.
stop() {
  echo "$1" >"$results"
  exit
}

reset_tests() {
  local path
  git apply --numstat -z "$files/tests.diff" >"$files/changed" || return
  while IFS=$'\t' read -r -d '' _ _ path; do
    rm -rf "./$path" || return
    if git cat-file -e "$(<"$files/base"):$path" 2>/dev/null; then
      git --literal-pathspecs checkout -q "$(<"$files/base")" -- "$path" || return
    fi
  done <"$files/changed"
  git apply --whitespace=nowarn "$files/tests.diff"
}

# Maven and Gradle write a folder of files.
collect() {
  [[ -d $JUNIT_XML ]] || { cat "$JUNIT_XML" 2>/dev/null; return; }
  echo '<testsuites>'
  find "$JUNIT_XML" -name '*.xml' -exec sed -s '1s/^[^<]*<?xml[^>]*>//' {} +
  echo '</testsuites>'
}

main() {
  local path status tests=()
  [[ ! -s $files/tests.diff ]] || reset_tests || stop reset_failed
  bash -e "$files/setup.sh"
  status=$?
  ((status != 137)) || exit 137
  ((status == 0)) || stop install_fail
  while IFS= read -r -d '' path; do
    [[ ! -e $path ]] || tests+=("$path")
  done <"$files/test_files"
  rm -rf "$JUNIT_XML"
  bash "$files/test.sh" "${tests[@]}"
  status=$?
  rm -rf "$results"
  collect >"$results"
  ((status != 137)) || exit 137 # verify.sh reports that as killed
}

main
