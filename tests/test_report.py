"""R's layout, and markup in which users' text stays text."""

import pickle
import re

import numpy as np
import pytest
from support import R, dataset, lines, simulated

import discrim
from discrim.report.numbers import format_numbers

HOSTILE = "<script>a|b 5% $x$ _{y}_ [z](u) &amp; \\end{tabular}"


@pytest.mark.parametrize("case", R["numbers"], ids=str)
def test_numbers_are_written_as_r_writes_them(case):
    assert format_numbers([float(value or "nan") for value in case["values"]]) == case["text"]


def every_result(table, response="g"):
    formula = f"`{response}` ~ ."
    fit, labels = discrim.lda(formula, table), table[response]
    held_out, quadratic = fit.update(CV=True), discrim.qda(formula, table)
    yield from (
        fit,
        fit.summary(),
        fit.predict(),
        held_out,
        quadratic.summary(),
        quadratic.boundary(),
    )
    yield from (discrim.confusion(fit), discrim.roc(fit), discrim.check_assumptions(fit))
    yield from (
        discrim.table(labels, held_out.class_),
        discrim.table(labels),
        discrim.ucpm(held_out, labels),
    )
    yield discrim.stepclass(
        formula, table, direction="backward", improvement=1, maxvar=3, output=False
    )
    yield discrim.manova(formula, table).univariate
    for name in ("glm", "multinom"):
        yield getattr(discrim, name)(formula, table).summary()
    for name in (
        "cv",
        "compare",
        "best_subset",
        "greedy_wilks",
        "manova",
        "box_m",
        "mardia_test",
        "naive_bayes",
        "plda",
        "rda",
        "knn",
    ):
        yield getattr(discrim, name)(formula, table)


def hostile_results():
    table = simulated(spread=0.5).rename(columns={"x0": HOSTILE + "1", "g": "<script>|"})
    return every_result(table.replace({"c1": "z" + HOSTILE}), "<script>|")


def test_html_holds_no_users_markup():
    allowed = {"div", "p", "pre", "strong", "small", "table", "thead", "tbody", "tr", "th", "td"}
    for result in hostile_results():
        assert set(re.findall(r"</?(\w+)", result._repr_html_())) <= allowed
    assert "&lt;script&gt;a|b 5% $x$ _{y}_ [z](u) &amp;amp;" in next(hostile_results()).to_html()


def test_markdown_tables_keep_their_columns():
    for result in hostile_results():
        text = re.sub(r"(?s)(`{3,})\n.*?\n\1", "", result.to_markdown())
        assert "<" not in text and not re.search(r"(?<!\\)[$\[]", text)
        for table in re.findall(r"(?m)(?:^\|.*\n?)+", text):
            assert len({len(re.findall(r"(?<!\\)\|", row)) for row in table.splitlines()}) == 1


def test_latex_holds_no_users_commands():
    for result in hostile_results():
        text = result.to_latex()
        assert text.count(r"\begin{tabular}") == text.count(r"\end{tabular}")
        assert not re.search(r"(?<!\\)[%$_#]|[<>|]", text)


def test_every_result_pickles():
    for result in every_result(simulated(spread=0.5)):
        assert str(pickle.loads(pickle.dumps(result))) == str(result)


def test_control_characters_are_spelt_out():
    text = str(discrim.lda("g ~ .", simulated().replace({"c1": "x\n\x1b[2J"})))
    assert "x\\n\\x1b[2J" in text and "\x1b" not in text


def test_row_tables_are_shortened_and_model_tables_are_not():
    fit = discrim.lda("g ~ .", simulated(400, 200))
    assert len(lines(fit, "Coefficients")) == 202
    assert len(lines(fit.predict())) == 13
    assert len(lines(discrim.lda("g ~ .", simulated(400, 201)))) < 40


def test_fields_answer_by_key():
    fit = discrim.lda("Species ~ .", dataset("iris"))
    assert (fit["N"], fit["lev"][0]) == (150, "setosa")
    assert np.round(fit["proportion.of.trace"], 4).tolist() == [0.9912, 0.0088]
    with pytest.raises(discrim.DiscrimError, match="Did you mean 'scaling'"):
        fit["scalling"]
