"""`seagent validate`: which of a dataset's instances can tell a fix from no fix, here."""

from collections import defaultdict
from dataclasses import asdict, replace
from typing import Annotated

import typer

from seagent.cli import options
from seagent.console.following import follow
from seagent.console.session import GRADING, connect
from seagent.core.errors import SeagentError
from seagent.core.messages import chosen
from seagent.core.words import plural
from seagent.reports import scores
from seagent.reports.gates import listed
from seagent.reports.terminal import out, print_error, print_json, print_table
from seagent.sdk.paging import every_result
from seagent.v1 import evaluation_pb2 as pb
from seagent.v1 import execution_pb2 as execution

_PROBLEMS = ("broken", "trivial", "flaky", "infra_error")


async def validate(
    dataset: options.DatasetOptions,
    testing: options.SandboxOptions,
    complete_from: options.CompleteFrom = None,
    repeat: Annotated[
        int,
        options.number_option(
            "Run this many rounds. It takes at least two to find flaky instances."
        ),
    ] = 1,
    fail_on_invalid: Annotated[
        bool,
        typer.Option(
            "--fail-on-invalid",
            help="Exit with status 1 if any instance is broken, trivial or flaky.",
        ),
    ] = False,
    parallelism: options.Parallelism = None,
    remove_images: options.RemoveImages = None,
    server: options.Server = None,
    as_json: options.Json = False,
) -> bool:
    """List a dataset's broken, trivial and flaky instances.

    Each instance is graded with its gold patch and with no patch, without using the cache.
    """
    verdicts: dict[str, dict[str, list[execution.Verdict]]] = defaultdict(lambda: defaultdict(list))
    run_ids = []
    chosen(execution.Sandbox, "--sandbox", testing.sandbox)
    async with connect(server, GRADING, sandbox=testing.sandbox) as client:
        stub = (await client.stubs()).evaluation
        source = await dataset.source(stub, complete_from or ())  # once, so all rounds see the same
        uploaded = replace(dataset, dataset=source.uri, split=source.split, instance_file=None)
        uploaded = replace(uploaded, instance=list(source.instance_ids) or None)
        for patches in ("gold", "none") * repeat:
            started = await client.start(
                **asdict(uploaded),
                **asdict(testing),
                complete_from=source.complete_from,
                predictions=patches,
                cache=False,
                parallelism=parallelism,
                remove_images=remove_images,
            )
            run = await follow(client, started.message, bool(server))
            if run.state != pb.RUN_STATE_COMPLETE:
                raise SeagentError(run.error or f"the run {run.run_id} was stopped")
            run_ids.append(run.run_id)
            for result in await every_result(stub, run.run_id):
                verdicts[result.instance_id][patches].append(result.verdict)
    findings = {name: _finding(both["gold"], both["none"]) for name, both in verdicts.items()}
    _print(findings, repeat, run_ids, as_json)
    failing = _PROBLEMS if fail_on_invalid else ("infra_error",)
    failed = [
        f"{name} is {kind}: {why}" for name, (kind, why) in findings.items() if kind in failing
    ]
    if failed and fail_on_invalid:
        print_error(f"--fail-on-invalid: {plural(len(failed), 'instance')} failed{listed(failed)}")
    return not failed


def _finding(gold: list[execution.Verdict], none: list[execution.Verdict]) -> tuple[str, str]:
    """Return what is wrong with an instance, if anything, and the evidence."""
    for verdict in (*gold, *none):
        if verdict.outcome == execution.OUTCOME_INFRA_ERROR:
            return "infra_error", verdict.reason
    fixed, unfixed = (
        [v.outcome == execution.OUTCOME_RESOLVED for v in each] for each in (gold, none)
    )
    if len(set(fixed)) > 1 or len(set(unfixed)) > 1:
        rounds = f"of {len(gold)} rounds, gold resolved {sum(fixed)} and no patch {sum(unfixed)}"
        lost = [scores.detail(v) for v, resolved in zip(gold, fixed, strict=True) if not resolved]
        return "flaky", ". ".join(filter(None, [rounds, *lost[:1]]))
    if not any(fixed):
        return "broken", f"gold is {scores.outcome(gold[0])}. {scores.detail(gold[0])}".strip()
    return ("trivial", "it is resolved with no patch") if any(unfixed) else ("valid", "")


def _print(
    findings: dict[str, tuple[str, str]], repeat: int, run_ids: list[str], as_json: bool
) -> None:
    ids = {
        kind: [name for name, (found, _) in findings.items() if found == kind]
        for kind in ("valid", *_PROBLEMS)
    }
    if as_json:
        instances = [
            {"instance_id": n, "finding": kind, "reason": why or None}
            for n, (kind, why) in findings.items()
        ]
        print_json(
            {
                "total": len(findings),
                "repeat": repeat,
                "runs": run_ids,
                **ids,
                "instances": instances,
            }
        )
        return
    tally = ", ".join(f"{len(names):,} {kind}" for kind, names in ids.items())
    out.print(
        f"{plural(len(findings), 'instance')} in {plural(repeat, 'round')}: {tally}", style="bold"
    )
    if rows := [[name, *findings[name]] for kind in _PROBLEMS for name in ids[kind]]:
        print()
        print_table(["INSTANCE", "FINDING", "WHY"], rows)
