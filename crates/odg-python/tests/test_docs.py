"""The examples in the docstrings and the manual run as they are written."""

import doctest
import importlib
import pkgutil
from pathlib import Path

import pytest

import odg

DOCS = Path(__file__).parents[3] / "docs"


def test_docstrings():
    names = [module.name for module in pkgutil.iter_modules(odg.__path__, "odg.")]
    results = [doctest.testmod(importlib.import_module(name)) for name in ["odg", *names]]
    assert sum(result.failed for result in results) == 0
    assert sum(result.attempted for result in results) > 50


@pytest.mark.parametrize("page", ["python.md", "coming-from-imbalanced-learn.md"])
def test_manual(page):
    blocks = [
        text.partition("```")[0] for text in (DOCS / page).read_text("utf-8").split("```python\n")
    ]
    assert len(blocks) > 1
    exec("\n".join(blocks[1:]), {})
