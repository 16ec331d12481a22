"""What a file is for, judged by its path alone."""

import re

from seagent.v1.index_pb2 import FileRole

_CODE = re.compile(
    r"\.(py|pyx|pxd|[cm]?[jt]sx?|vue|svelte|go|java|kt|scala|rs|[ch](pp|xx|c|h)?|cs|rb|php"
    r"|swift|lua|jl|r|exs?|erl|hs|ml|sh|f90)$",
    re.IGNORECASE,
)
# A singular "test" below the top is often a project's own testing library, which is source.
_TEST = re.compile(
    r"(^|/)(tests|__tests__|testdata)/|^(test|testing|spec)/|(^|/)src/test/"
    r"|(^|/)(test_[^/]*|conftest\.py|[^/]*(_test|\.test|\.spec)\.\w+|[^/]*_spec\.(rb|js|ts|lua))$"
)
_NOT_SOURCE = re.compile(r"^(docs?|examples?|benchmarks?)/|(^|/)(node_modules|third_party|vendor)/")
_GENERATED = re.compile(
    r"(\.(po|pot|mo|svg|eps|pdf|png|jpe?g|gif|ico|ttf|woff2?|gz|zip|jar|lock|map|min\.js|min\.css)"
    r"|-lock\.json)$",
    re.IGNORECASE,
)


def role_of(path: str) -> FileRole.ValueType:
    if _TEST.search(path):
        return FileRole.FILE_ROLE_TEST
    if _CODE.search(path) and not _NOT_SOURCE.search(path):
        return FileRole.FILE_ROLE_SOURCE
    return FileRole.FILE_ROLE_OTHER


def is_generated(path: str) -> bool:
    """Tell whether no fix would edit a file by hand: a picture, translation, bundle or lock."""
    return bool(_GENERATED.search(path))


def is_code(path: str) -> bool:
    return bool(_CODE.search(path))
