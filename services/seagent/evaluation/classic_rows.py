"""Completes classic rows, which have no image or eval script, from the published datasets."""

from collections.abc import Sequence

from seagent.core.errors import InvalidInputError, SeagentError
from seagent.core.words import abridged
from seagent.evaluation.inputs import Inputs, replace_instance
from seagent.families.swebench.family import SweBench
from seagent.store import Store
from seagent.v1.evaluation_pb2 import DatasetSource
from seagent.v1.records_pb2 import Entry, Instance

_NO_MATCH = "none has them at the same commit and with the same test patch"


class Completion:
    def __init__(self, store: Store, inputs: Inputs, uris: Sequence[str]) -> None:
        self._store = store
        self._inputs = inputs
        self._uris = list(uris or SweBench.published)
        self._other_tests: list[str] = []
        self._problem = ""
        self.used: list[str] = []

    @property
    def warnings(self) -> list[str]:
        if not self._other_tests:
            return []
        ids = abridged(self._other_tests)
        return [f"The published test lists differ for {ids}. Your dataset's own are used."]

    async def complete(self, entries: Sequence[Entry], dataset: str) -> None:
        """Complete the entries that need it, in place."""
        classic = [entry for entry in entries if "eval_script" in entry.lacks]
        for uri in self._uris:
            if classic:
                classic = await self._complete_from(uri, classic)
        if classic:
            ids = abridged([entry.instance_id for entry in classic])
            raise InvalidInputError(
                f"{dataset} has classic rows, without image and eval_script: {ids}. They are "
                f"completed from the published dataset, but {self._problem or _NO_MATCH}. "
                "Name a current copy with --complete-from, or use that as the dataset."
            )

    async def _complete_from(self, uri: str, entries: list[Entry]) -> list[Entry]:
        """Return the entries that are still incomplete."""
        try:
            ids = [entry.instance_id for entry in entries]
            published = await self._inputs.dataset(DatasetSource(uri=uri, instance_ids=ids))
        except SeagentError as error:
            self._problem = self._problem or str(error).rstrip(".")
            return entries
        current = {e.instance_id: e for e in published.entries if "eval_script" not in e.lacks}
        left = [e for e in entries if not await self._fill(e, current.get(e.instance_id))]
        if len(left) < len(entries):
            self.used.append(f"{published.source} at {published.revision}")
        return left

    async def _fill(self, entry: Entry, match: Entry | None) -> bool:
        if match is None:
            return False
        ours, theirs = [await self._store.fetch(e.instance, Instance) for e in (entry, match)]
        task, published = ours.task, theirs.task
        # The image is built at one commit, and the script holds one test patch.
        if task.base_commit != published.base_commit or ours.test_patch != theirs.test_patch:
            return False
        lists = [(sorted(t.fail_to_pass), sorted(t.pass_to_pass)) for t in (task, published)]
        if not task.fail_to_pass:
            task.fail_to_pass[:], task.pass_to_pass[:] = lists[1]
        elif lists[0] != lists[1]:
            self._other_tests.append(task.instance_id)
        task.image = task.image or published.image
        task.eval_script, task.eval_type = published.eval_script, published.eval_type
        task.log_parser = published.log_parser
        await replace_instance(self._store, entry, ours)
        return True
