"""The manual's examples and the notebooks run, and show what they say."""

import doctest
import re
import runpy

import nbclient
import nbformat
import pytest
from matplotlib import pyplot
from support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TEXTBOOK_TABLES = ["9644 252 Yes 23 81", "9432 138 Yes 235 195", "35 35 Up 76 106"]


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "pycon")], ids=lambda page: page.name
)
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    source = re.sub(r"\n\n(?!>>> )", "\n<BLANKLINE>\n", "".join(blocks(page, "pycon")))
    test = doctest.DocTestParser().get_doctest(source, {"__name__": "manual"}, page.name, None, 0)
    failed, attempted = doctest.DocTestRunner(
        optionflags=doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS
    ).run(test)
    pyplot.close("all")
    assert attempted and not failed


def test_readme_shows_the_example_and_its_real_output(capsys):
    runpy.run_path(str(ROOT / "docs/example.py"))
    assert blocks(PAGES[0], "python")[0] in (ROOT / "docs/example.py").read_text(encoding="utf-8")
    assert blocks(PAGES[0], "text")[0].split() == capsys.readouterr().out.split()


def test_links_lead_somewhere():
    for page in PAGES:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


def pictures(cell):
    return sum("image/png" in output.get("data", {}) for output in cell.get("outputs", []))


@pytest.mark.parametrize(
    "path", sorted((ROOT / "notebooks").glob("*.ipynb")), ids=lambda path: path.stem
)
def test_notebooks(path):
    stored = nbformat.read(path, 4)
    fresh = nbclient.NotebookClient(nbformat.read(path, 4), timeout=600).execute()
    draws = [
        cell.cell_type == "code"
        and bool(re.search(r"(?m)^(plot|ldahist|partimat|side_by)", cell.source))
        for cell in stored.cells
    ]
    assert (
        [pictures(cell) for cell in fresh.cells]
        == [pictures(cell) for cell in stored.cells]
        == draws
    )
    if "default" in path.stem:
        outputs = [output for cell in fresh.cells for output in cell.get("outputs", [])]
        text = " ".join(
            " ".join(output.get("data", {}).get("text/plain", "") for output in outputs).split()
        )
        assert [table for table in TEXTBOOK_TABLES if table in text] == TEXTBOOK_TABLES
