"""The manual quotes the Java examples as they are, and each example gives what it promises."""

import re
from datetime import date
from decimal import Decimal

import pyarrow as pa
import pytest

import ferry

LINES = pa.list_(pa.struct({"quantity": pa.int32(), "price": pa.decimal128(10, 2)}))


def squeezed(text):
    return " ".join(text.split())


@pytest.mark.parametrize("page", ["functions", "aggregates", "table-functions"])
def test_every_java_block_is_from_an_example(root, page):
    sources = [squeezed(path.read_text()) for path in root.glob("examples/java/src/**/*.java")]
    blocks = re.findall(r"```java\n(.*?)```", (root / f"docs/{page}.md").read_text(), re.S)
    assert blocks
    assert [block for block in blocks if not any(squeezed(block) in s for s in sources)] == []


def test_order_total(examples_jar):
    total = ferry.Scalar("dev.ferry.examples.OrderTotal", examples_jar)
    order = [{"quantity": 3, "price": Decimal("1.10")}, {"quantity": None, "price": None}, None]
    results = pa.array(total(pa.array([order, [], None], LINES)))
    assert results.to_pylist() == [Decimal("3.30"), Decimal("0.00"), None]


def test_days(examples_jar):
    days = ferry.TableFunction("dev.ferry.examples.Days", examples_jar)
    spans = pa.table({"first": [date(2024, 2, 28)], "last": [date(2024, 3, 1)]})
    rows = pa.table(days.apply(spans, "first", "last"))
    assert rows["day"].to_pylist() == [date(2024, 2, 28), date(2024, 2, 29)]


def test_every_link_in_the_manual_leads_somewhere(root):
    broken = []
    for page in [root / "README.md", *root.glob("docs/*.md")]:
        for target, anchor in re.findall(
            r"\]\((?!http)([^)#\s]*)(?:#([^)]+))?\)", page.read_text()
        ):
            path = page.parent / target if target else page
            headings = (
                re.findall(r"^#+ (.*)", path.read_text(), re.M) if anchor and path.exists() else []
            )
            anchors = [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]
            if not path.exists() or (anchor and anchor not in anchors):
                broken.append(f"{page.name}: {target}#{anchor}")
    assert broken == []
