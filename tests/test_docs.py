"""The examples in the manual, today's and each release's, run in order in a folder that holds the demo."""

import ast
import importlib
import inspect
import re
import shlex
import shutil
from pathlib import Path

import pytest

from leakcore.demo.files import write_demo

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
RELEASED = sorted((ROOT / "tests" / "released").glob("*/*.md"))
PACKAGES = {name: f"leakcore.{name}" for name in ("wells", "water", "campaign", "priority")}
PACKAGES["studies"] = "leakcore.wells.studies"
EXAMPLE = re.compile(r"^```(python|sh)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def examples(page):
    for language, code in EXAMPLE.findall(page.read_text()):
        if language == "python":
            yield code
        else:
            commands = (shlex.split(line, comments=True) for line in code.replace("\\\n", " ").splitlines())
            yield from (words[1:] for words in commands if words[:1] == ["leakcore"] and words[1] != "app")


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    write_demo(folder, tested=1000, untested=2000, samples=3000)
    return folder


@pytest.mark.slow
@pytest.mark.parametrize(
    "page",
    [page for page in [*PAGES, *RELEASED] if any(examples(page))],
    ids=lambda page: str(page.relative_to(ROOT)),
)
def test_examples_run(page, demo, leakcore, tmp_path, monkeypatch):
    shutil.copytree(demo, tmp_path / "demo")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    names = {}
    for example in examples(page):
        if isinstance(example, str):
            exec(compile(example, page.name, "exec"), names)
        else:
            outcome = leakcore(*example)
            assert outcome.status == 0, f"{example}: {outcome.err}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in headings]


def shown_names():
    """The package and name of each function and class of ours that the manual's examples use."""
    found = set()
    for code in (code for page in PAGES for code in examples(page) if isinstance(code, str)):
        for node in ast.walk(ast.parse(code)):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("leakcore."):
                found |= {(node.module, name.name) for name in node.names}
            elif isinstance(node, ast.Attribute) and getattr(node.value, "id", None) in PACKAGES:
                found.add((PACKAGES[node.value.id], node.attr))
    return sorted(found)


@pytest.mark.parametrize(("module", "name"), shown_names())
def test_a_name_in_the_manual_is_visible_and_documented(module, name):
    package = importlib.import_module(module)
    shown = getattr(package, name)
    assert name in dir(package)
    if not inspect.ismodule(shown):
        assert "Examples\n--------" in inspect.getdoc(shown)


@pytest.mark.parametrize(
    "page", [page for page in RELEASED if "from leakcore." in page.read_text()], ids=lambda page: page.name
)
def test_a_released_import_path_is_the_real_home_of_its_names(page):
    for module, names in re.findall(r"^from (leakcore\.\S+) import (.*)", page.read_text(), re.MULTILINE):
        for name in names.split(", "):
            shown = getattr(importlib.import_module(module), name)
            assert (getattr(shown, "__module__", None) or shown.__name__).startswith(module)
