"""Each test is one agent's run, since a workspace takes longer to open than a call to make."""

import re

import pytest

from tests.support.servers import call

SHOP = """\
class Cart:
    def total(self):
        return sum(self.prices)


def checkout(cart):
    return cart.total()
"""
LONG = "".join(f"def filler_{n}():\n    return '{'x' * 99}'\n" for n in range(300))


@pytest.fixture
def results(suggest, model):
    async def of(*calls, **options):
        made = [each for reply in calls for each in reply["tool_calls"]]
        model.script = [{"content": None, "tool_calls": made}, call("submit", explanation="")]
        await suggest(strategy="STRATEGY_AGENT", **options)
        return [each["content"] for each in model.requests[-1]["messages"][3:]]

    return of


@pytest.mark.parametrize("in_place", [False, True], ids=["a repository", "no git and no index"])
async def test_search_shows_code_as_it_is_now(results, repo, in_place):
    repo.commit({"shop.py": SHOP, "docs/a.md": "The total's here.\n"})
    added = "def add_sales_tax(price):\n    return price\n\n\nclass Cart"
    queries = "Cart.total", "add_sales_tax", "sum prices", "sales tax", "l's h", "()", "-zz"
    _, _, name, new_name, words, new_words, text, code, nothing = await results(
        call("bash", command="rm -rf .git" if in_place else "true"),
        call("edit", path="shop.py", search="class Cart", replace=added),
        *(call("search", query=query) for query in queries),
        in_place=in_place,
    )
    total = "shop.py:6-7 Cart.total\n6\t    def total(self):\n7\t        return sum(self.prices)"
    assert name == (
        f"{total}\n\nIt is on 2 other lines:\nshop.py\n11\treturn cart.total()\n"
        "docs/a.md\n1\tThe total's here."
    )
    assert words == total
    for each in (new_name, new_words):
        assert each.startswith("shop.py:1-2 add_sales_tax\n1\tdef add_sales_tax(price):\n")
    assert text.endswith("docs/a.md\n1\tThe total's here.")
    assert "shop.py:3-11\n3\t\n" in code
    assert nothing == "Nothing matches."


async def test_search_shows_no_more_code_than_answers_it(results, repo):
    prose = "    Much is said here, and none of it is to the point.\n" * 300
    ship = f'def ship():\n    """\n{prose}    """\n    return parcel.weight\n'
    uses = "def list_cart_items(a):\n" + "    a.cart_items\n" * 4
    repo.commit({"shop.py": SHOP, "ship.py": ship, "items.py": uses})
    queries = "ParcelWeight", "weight parcel", "sum(self", "cart_items"
    absent, long, exact, undefined = await results(*(call("search", query=q) for q in queries))
    assert absent == "No line holds it. Similar: ship.py:1-304 ship"
    assert long.startswith("ship.py:1-304 ship\n[Lines 1-295 are left out.")
    assert long.endswith("304\t    return parcel.weight")
    assert exact.count("return sum(self.prices)") == 1
    assert undefined.startswith("items.py:1-5 list_cart_items\n1\tdef")


async def test_long_files_and_output_are_cut_at_line_ends(results, repo):
    repo.commit({"long.py": LONG})
    outline, some, many, output, missing, wide = await results(
        call("view", path="long.py"),
        call("view", path="long.py", start=599, end=900),
        call("view", path="long.py", start=1),
        call("bash", command="seq 100000"),
        call("bash", command="sed -n 50000p $TMPDIR/output-*"),
        call("bash", command="printf %020000d 1"),
    )
    assert outline.startswith("1\tdef filler_0")
    assert outline.endswith("\n599-600 filler_299")
    assert some == f"599\tdef filler_299():\n600\t    return '{'x' * 99}'"
    last, start = re.search(r"(\d+)\t.*[':]\n\[Lines (\d+)-600 are left out", many).groups()
    assert int(start) == int(last) + 1
    gap = r"(\d+)\n\[Lines (\d+)-(\d+) of 100000 are left out.*/output-\w+.txt\]\n(\d+)"
    above, first, last, below = map(int, re.search(gap, output).groups())
    assert (first, last, missing) == (above + 1, below - 1, "Exit status 0.\n50000")
    assert "19,000 more characters" in wide


async def test_the_shell_lasts_and_a_command_can_ask_for_time(results):
    _, slow, viewed = await results(
        call("bash", command="mkdir in; cd in; A=kept"),
        call("bash", command="sleep 1.1; echo $A ${PWD##*/}", timeout=60),
        call("view", path="greet.py", end=1),
        command_seconds=1,
    )
    assert (slow, viewed) == ("Exit status 0.\nkept in", "1\tdef greeting():")


async def test_an_edit_warns_only_of_a_syntax_error_that_it_made(results, repo, found):
    repo.commit({"a.go": "package a\r\n\r\nfunc A() int {\r\n\treturn 1\r\n}\r\n"})
    python, again, go, new = await results(
        call("edit", path="greet.py", search='"helo"', replace='("helo"'),
        call("edit", path="greet.py", search="helo", replace="hello"),
        call("edit", path="a.go", search="1", replace="1 ) 2"),
        call("edit", path="new/a.txt", search="", replace="("),
    )
    assert "syntax error, at line 2: '(' was never closed" in python
    assert ("Warning" in again, "syntax error, at line 4" in go) == (False, True)
    assert (new, b"+\treturn 1 ) 2\r\n" in found.patch) == ("Wrote new/a.txt.", True)
