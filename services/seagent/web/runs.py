"""The list of runs, and a run's own page."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse

from seagent.core.errors import InvalidInputError
from seagent.reports import scores, summary
from seagent.reports.documents import report_document
from seagent.reports.spreadsheets import results_csv
from seagent.rpc.http import read_body
from seagent.sdk.paging import some_runs
from seagent.stats import rate
from seagent.v1 import evaluation_pb2 as pb
from seagent.web.kinds import kind_of
from seagent.web.pages import page
from seagent.web.reader import MAX_FILE_BYTES, Reading, RunAndResults
from seagent.web.tables import View, Viewing

router = APIRouter()


@router.get("/")
async def runs(request: Request, reader: Reading, page_token: str = "") -> Response:
    found, older = await some_runs(reader.stub, token=page_token)
    shown = [(run, _headline(run)) for run in found]
    return page(request, "runs", runs=shown, older=older, is_first=not page_token)


@router.get("/runs/{name}")
async def run(request: Request, name: str, view: Viewing, reader: Reading) -> Response:
    return _run_page(request, await reader.run(name), view, is_stored=True)


@router.get("/runs/{name}/results.json")
async def as_json(name: str, reader: Reading) -> Response:
    document = report_document(*await reader.run(name))
    return JSONResponse(document, headers={"Content-Disposition": "attachment"})


@router.get("/runs/{name}/results.csv")
async def as_csv(name: str, reader: Reading) -> Response:
    _, results = await reader.run(name)
    return Response(results_csv(results), media_type="text/csv")


@router.post("/files")
async def open_file(request: Request, reader: Reading, name: str = "the file") -> Response:
    # Another site cannot send this type without a CORS preflight.
    if request.headers.get("Content-Type") != "application/json":
        raise InvalidInputError("send the file as application/json")
    location = reader.add_file(await read_body(request, MAX_FILE_BYTES), name)
    return Response(status_code=201, headers={"Location": location})


@router.get("/files/{key}")
async def file(request: Request, key: str, view: Viewing, reader: Reading) -> Response:
    return _run_page(request, reader.file(key), view, is_stored=False)


def _run_page(request: Request, found: RunAndResults, view: View, is_stored: bool) -> Response:
    run, results = found
    kind = kind_of(run)
    return page(
        request,
        kind.template,
        run=run,
        is_stored=is_stored,
        repos=sorted({result.repo for result in results}),
        provenance={k: v for k, v in summary.provenance(run).items() if v and k != "Files"},
        notes=[text for text, style in scores.notes(run, results) if style],
        **kind.overview(run, results, view),
    )


def _headline(run: pb.Run) -> dict[str, object] | None:
    if run.state != pb.RUN_STATE_COMPLETE:
        return None
    counts, attempts = run.counts, run.spec.attempts
    if scores.is_graded(run):
        what = "pass@1" if attempts else "resolved"
        return rate(scores.resolved(run), counts.total, attempts) | {"what": what}
    if judged := sum(counts.judgements.values()):
        return rate(counts.judgements.get("correct", 0), judged, attempts) | {"what": "correct"}
    return None
