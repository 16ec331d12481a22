from seagent.solvers.session import message
from seagent.v1.localization_pb2 import Locations


def hints(*scores):
    locations = Locations()
    for number, score in enumerate(scores):
        path = f"{number}.py"
        locations.files.add(path=path, score=score, reasons=["one", "two"])
        symbol = {"path": path, "name": "run" * number, "start_line": 1, "end_line": 9}
        locations.symbols.add(symbol=symbol, score=score / 2)
    return message("user", "hints", locations=locations).text


def test_hints_say_how_sure_they_are_and_weak_ones_are_left_out():
    assert [line for line in hints(0.7, 0.2, 0.04, 0.01).split("\n") if line[:1] == "-"] == [
        "- 0.py (70%): one; two",
        "- 1.py (20%): one; two",
        "- 2.py (4%): one; two",
        "- 0.py:1-9 (35%)",
        "- 1.py:1-9 run (10%)",
    ]
    assert "100%" not in hints(1)
    assert hints(*[0.02] * 50) == hints()
    assert ".py" not in hints(0.1, 0.1, 0.1)
