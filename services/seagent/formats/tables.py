"""Reads parquet, Arrow and CSV."""

import csv
import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from seagent.core.errors import InvalidInputError
from seagent.formats.json_rows import Values

_ARROW_STREAM, _ARROW_FILE = b"\xff\xff\xff\xff", b"ARRO"
COLUMNAR = (b"PAR1", _ARROW_STREAM, _ARROW_FILE)  # how such files start
_HEADER = re.compile(r'(?![{\[])(.*[,;\t])?"? *instance_id *"?([,;\t]|$)', re.IGNORECASE)

csv.field_size_limit(2**31 - 1)


def read_columnar(path: Path, name: str, start: bytes, wants: Callable[[Any], bool]) -> Values:
    """Only the wanted rows are made into Python's objects, which is most of the cost."""
    import pyarrow.ipc
    import pyarrow.parquet

    kind, number = "parquet" if start == b"PAR1" else "Arrow", 0
    try:
        with pyarrow.memory_map(str(path)) as file:
            if start == b"PAR1":
                batches = pyarrow.parquet.ParquetFile(file).iter_batches(256)
            elif start == _ARROW_FILE:
                batches = pyarrow.ipc.open_file(file).read_all().to_batches(256)
            else:
                batches = pyarrow.ipc.open_stream(file)
            for batch in batches:
                column = next((c for c in batch.column_names if c.lower() == "instance_id"), None)
                ids = batch[column].to_pylist() if column else [None] * len(batch)
                taken = [at for at, instance_id in enumerate(ids) if wants(instance_id)]
                rows = batch.take(taken).to_pylist() if taken else []
                for at, row in zip(taken, rows, strict=True):
                    yield f"{name}, row {number + at + 1}", row
                number += len(batch)
    except (pyarrow.ArrowException, OSError) as error:
        raise InvalidInputError(f"{name}: broken {kind} file, perhaps cut off: {error}") from None


def is_csv(path: Path, start: bytes) -> bool:
    """Tell whether the first line that is not blank names a column of ids."""
    with path.open(encoding=json.detect_encoding(start), errors="replace") as file:
        return bool(_HEADER.match(file.read(65_536).lstrip().partition("\n")[0]))


def read_csv(path: Path, name: str, start: bytes) -> Values:
    """Line ends inside a cell stay as they are, since it may hold a patch."""
    line = 1
    with path.open(encoding=json.detect_encoding(start), newline="") as file:
        try:
            delimiter = max(",;\t", key=next(filter(str.strip, file)).count)
            file.seek(0)
            reader, names = csv.reader(file, delimiter=delimiter, strict=True), list[str]()
            for cells in reader:
                if not names:
                    names = [cell.strip() for cell in cells if any(map(str.strip, cells))]
                elif any(map(str.strip, cells)):
                    if len(cells) != len(names):
                        raise csv.Error(f"it has {len(cells)} cells, and the header {len(names)}")
                    row = {name: cell or None for name, cell in zip(names, cells, strict=True)}
                    yield f"{name}, line {line}", row
                line = reader.line_num + 1
        except csv.Error as error:
            raise InvalidInputError(f"{name}, line {line}: not valid CSV: {error}") from None
        except UnicodeError:
            raise InvalidInputError(f"{name}: not UTF-8. Save it as UTF-8.") from None
