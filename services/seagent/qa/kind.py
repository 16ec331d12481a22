"""The `Kind` of run whose instances are cases of questions."""

from seagent.core.errors import InvalidInputError
from seagent.core.messages import chosen_name, content_hash
from seagent.core.settings import Settings
from seagent.llm.prices import require_price
from seagent.qa.attempt import QuestionsWorkflow, blank_result
from seagent.qa.models import Models
from seagent.qa.uploads import CASES, CaseSet
from seagent.rpc.channels import Stubs
from seagent.runs.kinds import Outcomes
from seagent.runs.records import RunRecords
from seagent.runs.scheduler import Scheduler
from seagent.runs.specs import completed_spec
from seagent.runs.uploads import find_upload
from seagent.stats.answers import is_settled
from seagent.store import Store
from seagent.v1 import evaluation_pb2 as pb
from seagent.v1 import questions_pb2 as questions
from seagent.v1.index_pb2 import SEARCH_MODE_SEMANTIC, CheckSearchRequest
from seagent.v1.model_pb2 import ModelApi
from seagent.v1.records_pb2 import Plan

FINGERPRINT_PREFIX = "questions-"
_RULES = 2  # raise this when the scores of the same answers can change
_EMBEDDED = (questions.RETRIEVAL_EMBEDDINGS, questions.RETRIEVAL_UNIFIED)


class QuestionsKind:
    def __init__(self, settings: Settings, store: Store, stubs: Stubs) -> None:
        self._store = store
        self._stubs = stubs
        self.models = Models(settings, stubs.suggestion)

    async def plan(self, asked: pb.RunSpec) -> Plan:
        manifest = await find_upload(self._store, CASES, asked.dataset.uri)
        if not manifest or asked.dataset != pb.DatasetSource(uri=asked.dataset.uri):
            raise InvalidInputError("dataset: for questions, give only the uri from UploadCases")
        cases = [await self._store.fetch(e.instance, questions.Case) for e in manifest.entries]
        given = CaseSet(manifest.provenance, cases, manifest.warnings)
        run, fingerprint = await planned(self._stubs, self.models, asked, given)
        digest = await self._store.add(manifest)
        return Plan(run=run, manifest=digest, fingerprint=FINGERPRINT_PREFIX + fingerprint)

    def is_retried(self, result: pb.Result, retry: Outcomes) -> bool:
        """An unanswered question or a failed judgement is always tried again."""
        return not is_settled(result)

    def workflow(self, scheduler: Scheduler, records: RunRecords) -> QuestionsWorkflow:
        return QuestionsWorkflow(
            scheduler,
            self._stubs,
            self.models,
            lambda entry: self._store.fetch(entry.instance, questions.Case),
            records,
        )


async def planned(
    stubs: Stubs, models: Models, asked: pb.RunSpec, given: CaseSet
) -> tuple[pb.Run, str]:
    """Check that the models answer. Return the run, and a hash of all that can change a score."""
    spec = completed_spec(
        pb.RunSpec(
            dataset=asked.dataset,
            questions=asked.questions,
            solver=asked.solver,
            attempts=asked.attempts,
            parallelism=asked.parallelism,
            retries=asked.retries if asked.HasField("retries") else None,
            max_cost=asked.max_cost,
        )
    )
    attempts = range(spec.attempts or 1)
    assistant, judge = models.assistant(spec), models.judge(spec)
    is_recorded = spec.questions.assistant == questions.ASSISTANT_RECORDED
    for case in given.cases if is_recorded else ():
        if len(case.answers) < len(attempts) * len(case.transcript.turns):
            raise InvalidInputError(f"{case.label} lacks an answer for some turn or attempt")
    checked = await assistant.check(budgeted=bool(spec.max_cost))
    spec.questions.model = checked.model
    if judge:
        probe = await judge.model.check(always_call=bool(spec.max_cost))
        if spec.max_cost:
            require_price(judge.model, probe.usage)
    source = given.provenance
    provenance = pb.Provenance(
        dataset=source.dataset,
        dataset_size=source.dataset_size,
        dataset_revision=source.dataset_revision,
        context=source.context,
        assistant=(is_recorded and source.assistant) or assistant.name,
        predictions_revision=source.predictions_revision,
        model=spec.questions.model,
        judge=judge.model.name if judge else "",
        grader_version=f"qa rules {_RULES}",
    )
    if any(case.transcript.context in _EMBEDDED for case in given.cases):
        search = await stubs.index.CheckSearch(CheckSearchRequest(mode=SEARCH_MODE_SEMANTIC))
        provenance.embedding_model = search.embedding_model
    blanks = [blank_result(case, attempt) for attempt in attempts for case in given.cases]
    run = pb.Run(
        kind=pb.RUN_KIND_QUESTIONS,
        spec=spec,
        provenance=provenance,
        warnings=given.warnings,
        counts=pb.Counts(total=len(blanks)),
    )
    # The catalog compares the API, since older runs have none.
    run.provenance.api = chosen_name(ModelApi, checked.api)
    run.provenance.judge_api = judge.model.api if judge else ""
    terms = pb.RunSpec(solver=spec.solver, attempts=spec.attempts)
    terms.solver.ClearField("api")
    return run, content_hash(provenance, terms, *blanks)
