"""Every family, and the choice among them."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.metadata import entry_points

from seagent.core.errors import InvalidInputError, NotReadyError
from seagent.core.limits import MAX_TASK_BYTES, MIB
from seagent.families import Family, Published, Verifier
from seagent.families.gym import SweGym
from seagent.families.harbor.family import Harbor
from seagent.families.live import LiveVerifier
from seagent.families.mined.family import Mined
from seagent.families.pro import SweBenchPro
from seagent.families.rebench import SweRebench
from seagent.families.smith import SweSmith
from seagent.families.swebench.family import SweBench
from seagent.formats.downloads import is_hub_id
from seagent.formats.rows import Row
from seagent.v1.records_pb2 import Instance

ENTRY_POINTS = "seagent.families"
DEFAULT = SweBench.name  # that of a task which names none
MAX_ID_LENGTH = 256
_LOGIN = re.compile(r"https?://[^/]*@", re.IGNORECASE)


@cache
def families() -> dict[str, Family]:
    """In the order in which they are asked about a row. SWE-bench takes any."""
    ours: list[Family] = [Harbor(), SweBenchPro(), SweSmith(), SweRebench(), SweGym()]
    ours += [Mined(), SweBench()]
    return {family.name: family for family in (*_installed(), *ours)}


def family_named(name: str) -> Family:
    if family := families().get(name.strip().lower() or DEFAULT):
        return family
    raise InvalidInputError(
        f"there is no family {name[:100]!r}. The families are {', '.join(sorted(families()))}."
    )


def is_live(family: str) -> bool:
    return isinstance(family_named(family).verifier, LiveVerifier)


def patch_verifier(family: str) -> Verifier:
    verifier = family_named(family).verifier
    if isinstance(verifier, LiveVerifier):
        raise InvalidInputError(f"{family} tasks are graded in place, from no patch and no log")
    return verifier


def aliases() -> dict[str, Published]:
    return {name: each for family in families().values() for name, each in family.published.items()}


def published_as(uri: str) -> Published | None:
    """Return the Hugging Face dataset that an alias or an id names."""
    known = aliases() | {each.hub_id.lower(): each for each in aliases().values()}
    return known.get(uri.lower()) or (Published(uri) if is_hub_id(uri) else None)


def read_instances(rows: Iterable[Row], named: str = "") -> Iterator[Instance]:
    """Read a dataset as the named family, or else as the one that its rows are of."""
    family = family_named(named) if named else None
    places: dict[str, str] = {}
    for row in rows:
        if not named:
            family = _family_of(row, family)
        assert family
        instance = _checked(row, family.instance(row))
        if family.name != DEFAULT:  # or released verdicts would miss the cache
            instance.task.family = family.name
        instance_id = instance.task.instance_id
        if instance_id in places:
            raise row.error(f"{instance_id} is there twice; see {places[instance_id]}")
        places[instance_id] = row.place
        yield instance


def _family_of(row: Row, earlier: Family | None) -> Family:
    family = next(each for each in families().values() if each.recognizes(row))
    if earlier and earlier is not family:
        raise row.error(
            f"it is of the family {family.name}, and the rows before it of {earlier.name}. "
            "Split the dataset, or name its family with --family."
        )
    return family


def _checked(row: Row, instance: Instance) -> Instance:
    task = instance.task
    if len(task.instance_id) > MAX_ID_LENGTH:
        raise row.error(f"instance_id is over the limit of {MAX_ID_LENGTH} characters")
    if _LOGIN.match(task.repo):
        raise row.error("repo holds a login, which would be stored. Use SEAGENT_GIT_TOKEN instead.")
    if task.ByteSize() > MAX_TASK_BYTES:
        raise row.error(f"the script and test lists are over {MAX_TASK_BYTES // MIB} MiB")
    return instance


def _installed() -> Iterator[Family]:
    for point in entry_points(group=ENTRY_POINTS):
        try:
            yield point.load()()
        except Exception as error:  # another package's code can raise anything
            raise NotReadyError(f"the family {point.value} cannot be loaded: {error}") from None
