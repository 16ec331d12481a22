"""Turns the rows of a predictions file into patches, and back."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from seagent.core.limits import MAX_PATCH_BYTES, require_size
from seagent.core.words import abridged
from seagent.formats.rows import Row


@dataclass
class Predictions:
    model: str = ""
    patches: dict[str, bytes] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


def read_predictions(rows: Iterable[Row]) -> Predictions:
    found = Predictions()
    repeated: set[str] = set()
    for row in rows:
        instance_id = row.required("instance_id")
        column = _patch_column(row)
        patch = row.data(column)
        require_size(f"{row.place}: {column}", len(patch), MAX_PATCH_BYTES)
        model = row.text("model_name_or_path").strip() or row.text("prefix").strip()
        if model and found.model and model != found.model:
            raise row.error(
                f"this prediction is from {model!r}, and earlier ones from {found.model!r}. "
                "A run scores one model: split the file by model_name_or_path, or by prefix."
            )
        if instance_id in found.patches:
            repeated.add(instance_id)
        found.model = found.model or model
        found.patches[instance_id] = patch
    if repeated:
        found.warnings.append(
            f"Predicted more than once: {abridged(sorted(repeated))}. "
            "The last prediction counts, as in the official harness."
        )
    return found


def _patch_column(row: Row) -> str:
    if "model_patch" in row.fields:
        return "model_patch"
    # SWE-bench Pro's predictions say `patch`. So do datasets, whose gold patches must not pass.
    is_of_pro = "prefix" in row.fields or row.text("instance_id").startswith("instance_")
    if is_of_pro and "patch" in row.fields and "problem_statement" not in row.fields:
        return "patch"
    raise row.error("model_patch is missing. Write null where there is no patch.")


def prediction_row(instance_id: str, model: str, patch: bytes) -> dict[str, str]:
    text = patch.decode(errors="surrogateescape")
    return {"instance_id": instance_id, "model_name_or_path": model, "model_patch": text}
