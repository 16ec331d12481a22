from seagent.runs.records import RunRecords
from seagent.v1.evaluation_pb2 import RUN_STATE_COMPLETE, Run
from seagent.v1.records_pb2 import Plan


async def store_unlisted(store, seconds_by_id, owner=""):
    """Store finished runs as a release that keeps no listing does."""
    for run_id, seconds in seconds_by_id.items():
        run = Run(run_id=run_id, create_time={"seconds": seconds}, state=RUN_STATE_COMPLETE)
        run.owner.name = owner
        await RunRecords(store, run_id).add_plan(Plan(run=run))
        await RunRecords(store, run_id).add_state(run)
