"""The product as pip installs it, run outside the checkout. Its libraries come from this environment."""

import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from leakcore.demo import synthetic_wells
from tests.browser.driving import find_point, serving, tab, visit

ROOT = Path(__file__).parents[2]
PIP = (sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check")
OFFLINE = ("--no-deps", "--no-build-isolation", "--no-index", "--no-cache-dir")


def run(*command, **options):
    return subprocess.check_output(list(map(str, command)), text=True, **options)


@pytest.fixture(scope="module")
def sites(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    source = folder / "source"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".venv", ".git", "__pycache__", ".*_cache"))
    for step in (
        ["init"],
        ["add", "."],
        ["-c", "user.name=test", "-c", "user.email=", "commit", "-m", "Test"],
    ):
        run("git", *step, "--quiet" if step[0] != "add" else "--", cwd=source)
    run(*PIP, "wheel", *OFFLINE, "--wheel-dir", folder, source)
    for name, package in {"wheel": next(folder.glob("*.whl")), "git": f"git+{source.as_uri()}"}.items():
        run(*PIP, "install", *OFFLINE, "--no-compile", "--target", folder / name, package)
    shutil.rmtree(source)
    return folder / "wheel", folder / "git"


def test_a_git_url_installs_the_same_files_as_the_wheel(sites):
    wheel, git = (
        {path.relative_to(site): path.read_bytes() for path in site.glob("leakcore/**/*.*") if path.is_file()}
        for site in sites
    )
    assert git.items() <= wheel.items() and {p for p in wheel if "__pycache__" not in p.parts} <= set(git)
    assert Path("leakcore/dashboard/.streamlit/config.toml") in git


def test_the_wheel_holds_the_stubs_templates_and_models(sites):
    """`lazy_loader` reads the stubs on import, so a package without them does not even start."""
    for pattern in ("*.pyi", "py.typed", "*.html", "*.model"):
        ours, shipped = (
            {path.relative_to(root) for path in root.glob(f"leakcore/**/{pattern}")}
            for root in (ROOT, sites[0])
        )
        assert ours and ours == shipped, pattern


def test_the_installed_command_scores_and_shows_its_map(sites, browser, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(sites[0]))
    monkeypatch.chdir(tmp_path)
    assert run(sys.executable, "-c", "import leakcore; print(leakcore.__file__)").startswith(str(sites[0]))
    synthetic_wells(50, tested=False).table.to_csv("wells.csv", index=False)
    run(sites[0] / "bin" / "leakcore", "wells", "score", "wells.csv", "-o", "ranked.csv")
    assert pd.read_csv("ranked.csv")["balanced_probability"].count() == 50
    with serving(tmp_path / "workspace") as dashboard, tab(browser, dashboard) as page:
        visit(page, dashboard)
        assert find_point(page)
