import pytest
from hypothesis import given
from hypothesis import strategies as st

from seagent.languages.grammars import language_of
from seagent.names.checking import check_names
from seagent.names.glossary import Glossary
from seagent.names.outlines import outline_of
from seagent.v1.index_pb2 import NAME_STATUS_HALLUCINATED, NAME_STATUS_VERIFIED

FILES = {
    "src/shop/__init__.py": "from .carts import Cart\nfrom .errors import *\n",
    "src/shop/base.py": """
class Store(dict):
    def flush(self): ...

class Base:
    def save(self):
        '''Was once called persist_all.'''
        self.saved_at = 0
""",
    "src/shop/carts.py": """
import requests
from .base import Base, Store

MAX_ITEMS = os.environ.get("SHOP_MAX_ITEMS")

class Cart(Base):
    def __init__(self):
        self.store = self.make_store()
    def make_store(self) -> Store: ...
    def add_item(self, item): ...

class Gateway(requests.Session): ...

def empty_cart(): ...
""",
    "src/shop/errors.py": "class CartError(Exception):\n    def explain(self): ...\n",
    "src/shop/loop.py": "from .loop import A\nfrom .loop import *\nclass B(B): ...\nC = C.x()\n",
    "src/shop/old.py": "class Legacy:\n    def show(self):\n        print 'hello'\n",
    "docs/guide.md": "Runs on PostgreSQL. See old_checkout.",
    "server/engine.go": """package engine
type Group struct { Prefix string }
type Engine struct {
    Group
}
func (g *Group) Handle() {}
func Abort() {}
""",
    "java/Reader.java": "class Top {\n void close() {}\n}\nclass Reader extends Top {\n}",
}
GLOSSARY = Glossary(
    "owner/shop",
    list(FILES),
    {path: outline_of(language_of(path), text.encode()) for path, text in FILES.items()},
)


def names(text, status=NAME_STATUS_HALLUCINATED):
    return [n.text for n in check_names(GLOSSARY, text, range(len(text))) if n.status == status]


def python(*lines):
    return "\n".join(["```python", *lines, "```"])


@pytest.mark.parametrize(
    ("text", "invented"),
    [
        ("`Cart.explain` says why.", "Cart.explain"),  # both words exist
        ("Then Cart.empty_cart() runs.", "Cart.empty_cart"),
        ("It calls `persist_all`.", "persist_all"),  # only in a docstring
        ("It calls old_checkout next.", "old_checkout"),  # only in the docs
        ("It raises a PaymentError then.", "PaymentError"),
        ("Set **SHOP_TIMEOUT** for that.", "SHOP_TIMEOUT"),
        ("Use `shop.errors.Cart`.", "shop.errors.Cart"),
        ("See src/shop/orders.py:12-20.", "src/shop/orders.py"),
        ("See [this](src/carts.py#L3).", "src/carts.py"),
        ("It is in `orders.py`.", "orders.py"),
        ("Call `Cart().total(1)`.", "Cart().total"),
        ("It creates a `LineItem` instance.", "LineItem"),
        ("`Engine.Abort` stops it.", "Engine.Abort"),
        ("`Reader#skip` skips.", "Reader#skip"),
        (python("from shop import Cart, Order"), "Order"),
        (python("from shop.base import (", "    Base,", "    Cart,", ")"), "Cart"),
        (python("import shop", "c = shop.Cart()", "c.flush()"), "c.flush"),
        (python(">>> c = Cart()", ">>> c.store.reload()", "no_such_output()"), "c.store.reload"),
        (python("class Mine(Cart):", "    def go(self):", "        self.pay()"), "self.pay"),
        (python("total = compute_total(cart)"), "compute_total"),
        (python("plan = DeliveryPlan()"), "DeliveryPlan"),
        ("```sh\nSHOP_DEBUG=1 python run.py\n```", "SHOP_DEBUG"),
        ("Then _Cart.explain_ says why.", "Cart.explain"),
        ("It takes `Cart.lock` first.", "Cart.lock"),
        ("Add a call to `Cart.explain`.", "Cart.explain"),
        ("It calls `errors.report_all()`.", "errors.report_all"),
        ("You can find it in `lib/orders.py`.", "lib/orders.py"),
        ("It is in `mysql.py`.", "mysql.py"),
        ("It is set in `config/limits.yaml`.", "config/limits.yaml"),
        ("```text\nCart.explain()\n```", "Cart.explain"),
        (python('print(f"{Cart.explain()}")'), "Cart.explain"),
        (python("def f():", '    """', "    >>> f()", '    """', "    Cart.pay()"), "Cart.pay"),
        (python("from\xa0shop\xa0import\xa0Order"), "Order"),
        ("```go\ne := engine.Start()\n```", "engine.Start"),
    ],
)
def test_invented(text, invented):
    assert names(text) == names(f"\r\n{text}".replace("\n", "\r\n")) == [invented]
    assert names(text.replace("\n", "\r")) == [invented]


@pytest.mark.parametrize(
    "name",
    [
        *("Cart.save", "Cart.saved_at", "Store.update", "CartError.args", "shop.CartError"),
        *("shop.carts.Cart.add_item", "SHOP_MAX_ITEMS", "shop/carts.py", "carts.py", "src/shop/"),
        *("Legacy.show", "Engine.Handle", "Engine.Prefix", "Reader.close", "carts.empty_cart"),
    ],
)
def test_verified(name):
    assert names(f"See `{name}`.", NAME_STATUS_VERIFIED) == [name]


@pytest.mark.parametrize(
    "text",
    [
        "It uses `functools.lru_cache`, `os.path.join`, `len` and `KeyError`.",
        "`Gateway.mount` comes from `requests.Session`, as does Requests's `HTTPAdapter`.",
        "It runs on PostgreSQL, Node.js and GitHub, and/or e.g. in CI/CD.",
        "See https://example.com/src/shop/missing.py or example.org/a_b, or write to a_b@c.io.",
        "Add a new `Cart.remove_item` method, and call `remove_item` from the view.",
        "I would create `src/shop/orders.py`.\n"
        + python("from shop.orders import Order", "Order()"),
        "There is no `Cart.checkout`, and `pay_now` does not exist.",
        "It uses `lru_cache`, an `OrderedDict`, `Path.read_text`, `startswith()` and `setUp`.",
        "_Note that_ it runs on ASP.NET in the U.S. and at localhost:8000/api/run.py.",
        "It renders `pages/checkout.html` for `api/orders.json`.",
        "Create the file `src/shop/orders.py`.",
        "Create a new file `src/shop/orders.py` with a function `place_order`.",
        "Create these files:\n\n- `src/shop/a.py`, for one\n- `src/shop/b.py`",
        "Create a new file:\n" + python("# src/shop/orders.py", "class Order: ..."),
        "Put it in `src/shop/orders.py` (a new file). Add tests in `src/shop/test_it.py`.",
        "Add a method `remove_item` to `Cart`.",
        "Consider adding `Cart.pay`. I propose `Cart.undo`. You could implement `Cart.redo`.",
        "Extract this into `sum_items()`.",
        "`Cart.pay` is not implemented yet, and `Cart.undo` would need to be added.",
        "Put it in your `billing/views.py`.",
        "Call `Cart.add_item(line_item, max_count=3)`.",
        "Follow `shop.loop.A.b`, `shop.loop.B.c` and `shop.loop.C.d` round in circles.",
        python("import numpy as np", "from rich import print_json", "print_json(np.made_up())"),
        python(
            "def total_of(cart, on_done):",
            "    for line in cart:",
            "        on_done(line.sum_up())",
        ),
        python("c = Cart()", "c.note = 'no_such(1)'  # other_thing()", "print(c.note)"),
        python("class Mine(Cart):", "    def go(self):", "        self.save(); self.go()"),
    ],
)
def test_not_flagged(text):
    assert names(text) == []


PIECES = [
    *("`", "```", "```python\n", "~~~js\n", "\n", "\r", " ", ".", "(", ")", "'", '"""', "/", "#"),
    *("Cart", "shop", "self", "x = ", "import ", "from ", "class ", "def ", ">>> ", "a.py", "::"),
    *("é", "😀", "*", ",", "super()", 'File "', '", line 1, in ', "no ", "use ", "{", "="),
]


@given(st.lists(st.sampled_from(PIECES), max_size=60).map("".join))
def test_each_span_holds_its_name(text):
    for name in check_names(GLOSSARY, text, range(len(text))):
        for span in name.spans:
            written = text[span.start : span.end]
            assert written == name.text or "()" in name.text


@pytest.mark.parametrize(
    "piece", [*PIECES, "a", "a.", "a/", "a(", "`a` ", "a, ", "for ", "@", '\\"']
)
@pytest.mark.parametrize("fence", ["", "```python\n", "```js\n"])
def test_a_long_monotonous_answer_is_got_through(fence, piece):
    assert len(names(fence + piece * 5000)) <= 2
