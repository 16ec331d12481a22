"""Grades predictions through seagent's gRPC API, with nothing but grpcio and the stubs.

usage: python grpc_client.py ADDRESS DATASET_FILE PREDICTIONS_FILE

Start a server first: `seagent serve all`. In another language, generate stubs from protos/.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import grpc

from seagent.v1 import evaluation_pb2 as pb
from seagent.v1.evaluation_pb2_grpc import EvaluationServiceStub
from seagent.v1.execution_pb2 import Outcome


def pieces(path: str) -> Iterator[bytes]:
    with Path(path).open("rb") as file:
        yield from iter(lambda: file.read(1024 * 1024), b"")


def main(address: str, dataset_file: str, predictions_file: str) -> None:
    with grpc.insecure_channel(address) as channel:
        evaluation = EvaluationServiceStub(channel)
        dataset = evaluation.UploadDataset(
            pb.UploadDatasetRequest(file_name=dataset_file, data=data)
            for data in pieces(dataset_file)
        )
        predictions = evaluation.UploadPredictions(
            pb.UploadPredictionsRequest(file_name=predictions_file, data=data)
            for data in pieces(predictions_file)
        )
        spec = pb.RunSpec(
            dataset=pb.DatasetSource(uri=dataset.name),
            predictions=pb.PredictionSource(uri=predictions.name),
        )
        run_id = evaluation.CreateRun(pb.CreateRunRequest(spec=spec)).run.run_id

        for change in evaluation.WatchRun(pb.WatchRunRequest(run_id=run_id)):
            print(f"{change.run.counts.done} of {change.run.counts.total} done", file=sys.stderr)

        request = pb.ListResultsRequest(run_id=run_id)
        while True:
            page = evaluation.ListResults(request)
            for result in page.results:
                print(result.instance_id, Outcome.Name(result.verdict.outcome))
            request.page_token = page.next_page_token
            if not request.page_token:
                break


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])
