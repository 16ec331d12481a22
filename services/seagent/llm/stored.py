"""A reply as a run keeps it: compressed JSON of its message, its ending and its seconds.

The message has the form of Chat Completions. One from another API also holds its `original`.
"""

import json
import zlib
from dataclasses import asdict, replace

from seagent.core.errors import InvalidInputError
from seagent.llm import Original, Reply
from seagent.llm.apis.chat import read_ending, read_message, write_message
from seagent.v1.usage_pb2 import Receipt

_MAX_BYTES = 2**26


def packed(reply: Reply) -> Receipt:
    message, original = reply.message, reply.message.original
    if original and original.api == "chat":
        said = write_message(message)
    else:
        said = write_message(replace(message, original=None))
        said |= {"reasoning": message.reasoning, "original": original and asdict(original)}
    data = json.dumps([said | {"content": message.text}, reply.ending, reply.seconds])
    return Receipt(usage=reply.usage, reply=zlib.compress(data.encode()), warnings=reply.warnings)


def unpacked(stored: Receipt) -> Reply:
    try:
        said, ending, seconds = json.loads(
            zlib.decompressobj().decompress(stored.reply, _MAX_BYTES)
        )
        message = read_message(said)
        if "original" in said:
            message = replace(message, original=said["original"] and Original(**said["original"]))
        return Reply(message, read_ending(ending), stored.usage, float(seconds))
    except (zlib.error, ValueError, TypeError, LookupError, AttributeError, RecursionError):
        raise InvalidInputError("receipts: one of them is not from this solver") from None
