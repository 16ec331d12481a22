"""Fills the templates in prompts/. An undefined variable is an error."""

import jinja2

_templates = jinja2.Environment(
    loader=jinja2.PackageLoader("seagent.suggestion", "prompts"),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
)


def message(role: str, template: str, **values: object) -> dict[str, str]:
    return {"role": role, "content": _templates.get_template(f"{template}.j2").render(values)}
