"""Cases on their way into the store: both ends of UploadCases."""

from collections.abc import AsyncIterator, Iterator, Sequence
from dataclasses import dataclass

from seagent.core.errors import InvalidInputError
from seagent.core.limits import require_uploadable
from seagent.core.sanitize import without_secrets
from seagent.runs.uploads import add_upload
from seagent.store import Store
from seagent.v1.evaluation_pb2 import Provenance, UploadCasesRequest
from seagent.v1.evaluation_pb2_grpc import EvaluationServiceStub
from seagent.v1.questions_pb2 import Case
from seagent.v1.records_pb2 import Manifest

CASES = "cases"  # the kind of upload
MAX_LABEL = 256
MAX_ANSWER_BYTES = 64 * 1024  # so that a case of twenty turns fits in one message


@dataclass(frozen=True)
class CaseSet:
    provenance: Provenance
    cases: Sequence[Case]
    warnings: Sequence[str] = ()


async def upload_cases(stub: EvaluationServiceStub, given: CaseSet) -> str:
    def requests() -> Iterator[UploadCasesRequest]:
        yield UploadCasesRequest(provenance=given.provenance, warnings=given.warnings)
        for case in given.cases:
            yield UploadCasesRequest(case=Case(label=case.label, transcript=case.transcript))
            yield from (UploadCasesRequest(case=Case(answers=[each])) for each in case.answers)

    return (await stub.UploadCases(requests())).name


async def store_cases(store: Store, requests: AsyncIterator[UploadCasesRequest]) -> str:
    first, size = await anext(requests, UploadCasesRequest()), 0
    cases: list[Case] = []
    async for request in requests:
        require_uploadable("the upload of cases", size := size + request.ByteSize())
        if request.case.label or not cases:
            cases.append(request.case)
        else:
            cases[-1].answers.extend(request.case.answers)
    if not 0 < len({case.label for case in cases}) == len(cases):
        raise InvalidInputError("there must be cases, each with a label of its own")
    manifest = Manifest(provenance=first.provenance, warnings=first.warnings)
    for case in cases:
        if not (0 < len(case.label) <= MAX_LABEL and case.transcript.turns):
            raise InvalidInputError(f"a case needs turns, and a label of up to {MAX_LABEL} letters")
        case.transcript.snapshot.repo = without_secrets(case.transcript.snapshot.repo)
        manifest.entries.add(instance_id=case.label, instance=await store.add(case))
    return await add_upload(store, CASES, manifest)
