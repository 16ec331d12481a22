
# A task's health check calls one of the first two, before the agent starts. Its collect hook calls
# the third. They use the functions of workspaces/workspace.sh.
OWN=/var/tmp/.seagent-repository

# open_only FOLDER: drops the later history, if there is any.
open_only() (
  set -e -o pipefail
  cd "$1"
  git config --global --add safe.directory "$PWD"
  stored=$(git cat-file --batch-all-objects --batch-check | grep -c ' commit ')
  [[ $stored != "$(git rev-list --count HEAD)" ]] || exit 0
  mkdir -p $OWN
  within $OWN forget_the_future
)

# open_and_record FOLDER PREPARE
open_and_record() (
  set -e -o pipefail
  [[ ! -e $OWN/environment ]] || exit 0
  cd "$1"
  mkdir -p $OWN
  within $OWN open_repository "" "$2"
  touch $OWN/environment
)

# save_changes FOLDER MOST_BYTES: test.sh reads what this leaves.
save_changes() {
  local saved=/logs/artifacts/changes
  rm -rf $saved $saved.status
  mkdir -p ${saved%/*}
  (
    cd "$1" || exit $DELETED
    [[ -d $OWN ]] || exit $DAMAGED
    within $OWN changes "$2"
  ) >$saved
  echo $? >$saved.status
}
