"""Short names for the three things that can be known of a name."""

from typing import TypeAlias

from seagent.v1 import index_pb2 as pb

Status: TypeAlias = pb.NameStatus.ValueType

VERIFIED = pb.NAME_STATUS_VERIFIED
INVENTED = pb.NAME_STATUS_HALLUCINATED
UNCHECKED = pb.NAME_STATUS_UNCHECKED
