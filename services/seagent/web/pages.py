"""Fills the templates. Everything that they are given is escaped."""

from urllib.parse import quote, urlencode

import jinja2
from fastapi import Request
from fastapi.responses import HTMLResponse

from seagent.core.messages import enum_name
from seagent.core.solvers import solver_name
from seagent.core.usage import cost_summary
from seagent.core.words import plural
from seagent.reports import scores
from seagent.reports.funnel import fate
from seagent.stats.answers import is_lost
from seagent.v1 import evaluation_pb2, index_pb2, questions_pb2
from seagent.web.answers import marked


def link(*steps: str, **query: object) -> str:
    """Return a page's address. What is empty or zero is left out of its query."""
    given = urlencode({name: value for name, value in query.items() if value}, doseq=True)
    return "/" + "/".join(quote(step, safe="") for step in steps) + f"?{given}" * bool(given)


def _duration(seconds: float) -> str:
    for unit, size in (("h", 3600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:,.1f} {unit}"
    return f"{seconds:.1f} s"


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("seagent.web"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals |= {"link": link, "enum_name": enum_name, "scores": scores, "plural": plural}
_TEMPLATES.globals |= {"pb": evaluation_pb2, "questions": questions_pb2, "marked": marked}
_TEMPLATES.globals |= {"fate": fate, "is_lost": is_lost, "solver_name": solver_name}
_TEMPLATES.globals["NAME_STATUS_HALLUCINATED"] = index_pb2.NAME_STATUS_HALLUCINATED
_TEMPLATES.filters |= {
    "number": "{:,}".format,
    "percent": "{:.1%}".format,
    "place": "{:.2%}".format,
    "duration": _duration,
    "cost": cost_summary,
}


def page(request: Request, template: str, status: int = 200, **values: object) -> HTMLResponse:
    def here(**changes: object) -> str:
        """Return this page's address with other parameters, so that all its state is in the URL."""
        return link(*request.url.path[1:].split("/"), **{**request.query_params, **changes})

    filled = _TEMPLATES.get_template(f"{template}.html").render(
        values, here=here, query=request.query_params
    )
    return HTMLResponse(filled.encode(errors="replace"), status)
