"""A client that knows nothing but what reflection tells it."""

import json
import subprocess

from tests.support.commands import served


def test_every_service_is_listed_and_answers(repo, model, engine):
    snapshot = {"snapshot": {"repo": "owner/name", "commit": repo.git("rev-parse", "HEAD")}}
    calls = {
        "SnapshotService/ListFiles": (snapshot, "greet.py"),
        "IndexService/BuildIndex": (snapshot, '"files": 1'),
        "LocalizationService/Localize": (snapshot | {"issue": "The greeting"}, "greet.py"),
        "SuggestionService/CheckSolver": ({}, "scripted"),
        "ExecutionService/CheckSandbox": ({}, "SANDBOX_DOCKER"),
        "EvaluationService/ListRuns": ({}, "{}"),
    }
    with served("all") as server:

        def grpcurl(target, *options):
            command = ["grpcurl", "-plaintext", *options, server.address, target]
            return subprocess.check_output(command, text=True)

        listed = grpcurl("list").split()
        for method, (request, expected) in calls.items():
            service = f"seagent.v1.{method.split('/')[0]}"
            assert service in listed
            assert expected in grpcurl(f"seagent.v1.{method}", "-d", json.dumps(request))
            health = grpcurl("grpc.health.v1.Health/Check", "-d", json.dumps({"service": service}))
            assert json.loads(health) == {"status": "SERVING"}
