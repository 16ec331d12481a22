"""A run's page and its downloads, from the store or from a file."""

import secrets

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse

from seagent.core.errors import InvalidInputError
from seagent.core.messages import content_hash
from seagent.reports import scores, summary
from seagent.reports.documents import report_document
from seagent.reports.spreadsheets import results_csv
from seagent.rpc.http import read_body
from seagent.web.kinds import kind_of
from seagent.web.pages import page
from seagent.web.reader import MAX_FILE_BYTES, Opened, Reading
from seagent.web.tables import View, Viewing

router = APIRouter()

_SECONDS_FOR_LOGS = 0.2  # the page's updates bring the rest
_THIS_PROCESS = secrets.token_hex()  # another release may draw the same run differently


@router.get("/runs/{name}")
async def run(request: Request, name: str, view: Viewing, reader: Reading) -> Response:
    opened = await reader.diagnosed(name, None if view.is_filtered else _SECONDS_FOR_LOGS)
    # Any run may be resumed, so its page keeps asking. A large one is slow to draw each time.
    progress = f"{opened.diagnoses.count(None)} {opened.unread_because}"
    version = {"ETag": f'"{content_hash(_THIS_PROCESS, opened.run, progress)}"'}
    if request.headers.get("If-None-Match") == version["ETag"]:
        return Response(status_code=304, headers=version)
    response = _run_page(request, opened, view, is_stored=True)
    response.headers.update(version)
    return response


@router.get("/runs/{name}/results.json")
async def as_json(name: str, reader: Reading) -> Response:
    document = report_document(*await reader.run(name))
    return JSONResponse(document, headers={"Content-Disposition": "attachment"})


@router.get("/runs/{name}/results.csv")
async def as_csv(name: str, view: Viewing, reader: Reading) -> Response:
    opened = await (reader.diagnosed(name, None) if view.is_filtered else reader.undiagnosed(name))
    rows = kind_of(opened.run).overview(opened, view)["table"].matching
    results = [result for row in rows for result in row["results"]]
    return Response(results_csv(results), media_type="text/csv")


@router.post("/files")
async def open_file(request: Request, name: str = "the file") -> Response:
    # Another site cannot send this type without a CORS preflight.
    if request.headers.get("Content-Type") != "application/json":
        raise InvalidInputError("send the file as application/json")
    location = request.app.state.files.add(await read_body(request, MAX_FILE_BYTES), name)
    return Response(status_code=201, headers={"Location": location})


@router.get("/files/{key}")
async def file(request: Request, key: str, view: Viewing) -> Response:
    return _run_page(request, request.app.state.files.get(key), view, is_stored=False)


def _run_page(request: Request, opened: Opened, view: View, is_stored: bool) -> Response:
    run, results, kind = opened.run, opened.results, kind_of(opened.run)
    return page(
        request,
        kind.template,
        run=run,
        view=view,
        is_stored=is_stored,
        repos=sorted({result.repo for result in results}),
        provenance={k: v for k, v in summary.provenance(run).items() if v and k != "Files"},
        notes=[text for text, style in scores.notes(run, results) if style],
        **kind.overview(opened, view),
    )
