from pathlib import Path

import pytest

from seagent.core.errors import NotReadyError, UnavailableError
from seagent.core.settings import load_settings
from seagent.store import Store
from seagent.v1.records_pb2 import Entry, Prediction


@pytest.fixture
def store():
    return Store(load_settings())


async def test_a_record_comes_back_and_states_its_format(store):
    record = Prediction(instance_id="a", patch=b"\xff\r\n")
    await store.put("runs/r/a", record)
    assert await store.get("runs/r/a", Prediction) == record
    assert await store.get("runs/r/b", Prediction) is None
    assert Path(store.location("runs/r/a")).read_bytes().startswith(b"seagent-record 1 ")


async def test_another_version_or_type_is_refused(store):
    await store.write("new", b"seagent-record 2 seagent.v1.Prediction\n")
    await store.put("other", Entry(instance_id="a"))
    for key in ("new", "other"):
        with pytest.raises(NotReadyError, match="format version 1"):
            await store.get(key, Prediction)


async def test_deleting_a_folder_spares_one_whose_name_starts_alike(store):
    for key in ("runs/a/1", "runs/a/deep/2", "runs/ab/1"):
        await store.write(key, b"x")
    await store.delete_folder("runs/a")
    assert await store.children("runs") == ["ab"]


def test_an_unusable_folder_is_explained(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(UnavailableError, match="the store at"):
        Store(load_settings(store_url=str(tmp_path / "file" / "store")))
