"""Histories to mine. Their source and tests are shell, so that a test run takes milliseconds."""

from tests.support.repos import Repo

# A test is a line of a file in tests/. None runs if tests/setup.sh fails.
TEST_COMMAND = r"""for file in lib/*.sh; do . "$file" || exit; done
. tests/setup.sh || exit
{
  echo '<testsuite>'
  for file in tests/*.txt; do
    while IFS=: read -r name check; do
      eval "$check" </dev/null >&2 && result= || result='<failure/>'
      echo "<testcase classname='$file' name='$name'>$result</testcase>"
    done <"$file"
  done
  echo '</testsuite>'
} >"$JUNIT_XML"
"""
START = {
    "lib/old.sh": "old() {\n  true\n}\n",
    "tests/setup.sh": ":\n",
    "tests/old.txt": "still works: old\n",
}


def feature(name):
    """Return the source of a function, and its test."""
    return {f"lib/{name}.sh": f"{name}() {{ true; }}\n", f"tests/{name}.txt": f"it works: {name}\n"}


class History(Repo):
    """Each commit is a day later than the last, from 1 January 2025 on."""

    def __init__(self, path, files=START):
        super().__init__(path)
        self._seconds = 1_735_689_600 - 86_400
        self.start = self.change("Start", files)

    def change(self, message, files, written=None, later=86_400):
        self.commit(files)
        return self._dated(message, written, later)

    def merge(self, branch, message):
        self.git("merge", "--quiet", "--no-ff", "--message=merge", branch)
        return self._dated(message, None, 86_400)

    def branch(self, name, *changes):
        """Make these changes on a new branch, and come back. Return their commits."""
        back = self.git("branch", "--show-current")
        self.git("checkout", "--quiet", "-b", name)
        commits = [self.change(*each) for each in changes]
        self.git("checkout", "--quiet", back)
        return commits

    def _dated(self, message, written, later):
        self._seconds += later
        amend = (
            f"commit -q --amend --allow-empty -F - --date='{written or f'@{self._seconds} +0000'}'"
        )
        alias = f"alias.redo=!GIT_COMMITTER_DATE='@{self._seconds} +0000' git {amend}"
        self.git("-c", alias, "redo", input=message.encode())
        return self.git("rev-parse", "HEAD")
