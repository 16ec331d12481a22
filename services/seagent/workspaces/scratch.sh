# Which new files are provably not source. When in doubt a file is kept: a stray one seldom changes
# a verdict, and a missing one does. workspace.sh calls these.

MAX_NEW_FILE_BYTES=$((8 * 1024 * 1024))
# Tools leave these in the folders that they own. https://bford.info/cachedir has the last.
MARKERS=(pyvenv.cfg conda-meta/history .package-lock.json .yarn-integrity .modules.yaml CACHEDIR.TAG)

# find_generated_folder PATH: sets `generated` to the outermost such folder that the path is in.
find_generated_folder() {
  local rest=$1 folder=
  while [[ $rest == */* ]]; do
    folder=$folder${rest%%/*} rest=${rest#*/}
    # One that held files at the start is the project's, whatever a tool has put in it since.
    if is_generated "$folder" && [[ -z $(base ls-files -s -- "$folder" | without_placeholders) ]]; then
      generated=$folder
      return 0
    fi
    folder=$folder/
  done
  return 1
}

is_generated() {
  local name
  case /$1 in
    */__pycache__ | */.hypothesis) return 0 ;;
    *.egg-info) [[ ! -e $1/PKG-INFO ]] || return 0 ;;
    */build/lib | */build/lib.*) ! copies_packages "$1" || return 0 ;;
  esac
  for name in "${MARKERS[@]}"; do
    [[ ! -e $1/$name ]] || return 0
  done
  return 1
}

# As setuptools' build/lib does, and a project's own build scripts do not.
copies_packages() {
  local copy
  for copy in "$1"/*; do
    [[ -e $1/../../${copy##*/} || -e $1/../../src/${copy##*/} ]] || return 1
  done
}

# Compiled code is not, and an old copy of it could keep a build from compiling the fix.
may_be_source() {
  size=0
  [[ ! -L $1 ]] || return 0
  [[ -f $1 && $1 != *.pyc ]] && measure "$1" && ((size <= MAX_NEW_FILE_BYTES)) || return 1
  case $start in # ELF, Mach-O, a Java class and a static library
    $'\x7fELF'* | $'\xcf\xfa\xed\xfe'* | $'\xca\xfe\xba\xbe'* | $'!<arch>\n'*) return 1 ;;
  esac
}

# measure FILE: sets `size` and `start`, or fails if it cannot be read. Short text needs no process.
measure() {
  { if IFS= read -r -d '' -n 65536 start; then size=$(wc -c <"$1"); else size=${#start}; fi; } <"$1"
}
