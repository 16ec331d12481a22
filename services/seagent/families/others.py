"""Families that we know by their rows and do not run."""

from seagent.formats.rows import Row

# A row is of a family if it has all the columns of any one set.
_COLUMNS = {
    "R2E-Gym": [{"expected_output_json"}, {"parsed_commit_content"}],
    "Multi-SWE-bench": [{"fix_patch", "org"}],
    "SWE-rebench V2": [{"install_config", "language", "pr_description"}],
    "SWE-bench-Live": [{"test_cmds"}, {"pull_number", "commit_urls", "all_hints_text"}],
}


def refusal(row: Row) -> str:
    """Return what to tell the user of such a row. One with SWE-bench's eval script is not such."""
    columns = row.fields.keys()
    names = (name for name, sets in _COLUMNS.items() if any(each <= columns for each in sets))
    is_v2 = "swerebenchv2/" in str(row.fields.get("image_name"))
    name = next(names, "SWE-rebench V2" if is_v2 else "")
    if not name or row.fields.get("eval_script"):
        return ""
    return (
        f"it is a row of {name}, which seagent does not grade from rows. Convert the dataset to "
        "Harbor tasks, with an adapter of Harbor's or your own, and pass their folder to --dataset"
    )
