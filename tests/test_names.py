"""What holds for the source as a whole."""

import ast
from collections import Counter

from helpers import ROOT

NODES = [
    node
    for path in (ROOT / "kscreen").rglob("*.py")
    for node in ast.walk(ast.parse(path.read_text("utf-8")))
]


def test_a_name_stands_for_one_class():
    names = Counter(node.name for node in NODES if isinstance(node, ast.ClassDef))
    assert len(names) > 100
    assert [name for name, count in names.items() if count > 1 and name[0] != "_"] == []
