"""The formula language against R, and where it goes beyond R."""

import datetime

import numpy as np
import pandas as pd
import patsy
import pytest
from support import R, close, dataset, simulated

from discrim import DiscrimError, DiscrimWarning, lda
from discrim.report.numbers import label_text


def columns(formula, table, **options):
    return lda(formula, table, **options).means.columns.tolist()


@pytest.mark.filterwarnings("ignore:The variables .* are collinear")
@pytest.mark.parametrize("formula", R["formulas"])
def test_formula_is_rs(formula):
    penguins, expected = dataset("penguins"), R["formulas"][formula]
    fit = lda(formula, penguins)
    assert fit.means.columns.tolist() == expected["columns"]
    assert [label_text(label) for label in fit.lev] == expected["classes"]
    assert expected["N"] == fit.N
    close(fit.means, expected["means"])
    close(fit.predict(penguins.iloc[[0, 1, 159, 299], ::-1]).posterior, expected["posterior"], 1e-6)


def test_text_sorts_as_in_r():
    words = R["sorted"]["words"]
    table = simulated(len(words) * 4).assign(g=words * 4)
    assert lda("factor(g) ~ x0", table).lev == R["sorted"]["order"]


@pytest.mark.parametrize(
    "name",
    [
        "class",
        "in",
        "C",
        "I",
        "Q",
        "Intercept",
        "x.T",
        "a-b",
        0,
        "é t",
        " x ",
        "T",
        "TRUE",
        "a`b\\",
        "__import__('os')",
    ],
)
def test_any_name_is_just_a_column(name):
    table = simulated()
    renamed = table.rename(columns={"x0": name})
    fit, expected = lda("g ~ .", renamed), lda("g ~ .", table)
    assert fit.means.columns[0] == str(name)
    close(fit.predict(renamed).posterior, expected.predict().posterior)
    close(fit.update(". ~ . - x1").scaling, lda("g ~ x0 + x2", table).scaling)


def test_dotted_names_find_the_column_that_r_would_have_renamed():
    table = simulated().rename(columns={"x0": "a-b", "x1": "2 c", "g": "class"})
    assert columns("class ~ a.b + X2.c + log(abs(a.b))", table) == ["a-b", "2 c", "log(abs(a.b))"]
    with pytest.raises(DiscrimError, match="'a b' and 'a-b'"):
        lda("class ~ a.b", table.rename(columns={"x2": "a b"}))


def test_python_and_patsy_spellings():
    table = simulated().assign(k=np.arange(60) % 3, **{"a b": lambda t: t.x2})

    def cube(x, shift=0):
        return (x + shift) ** 3

    formula = (
        'np.exp(x0) + Q("a b") + I(x1**2) + cube(x0, shift=2) + center(x1) + C(k, Treatment(1))'
    )
    expected = patsy.dmatrix(formula, table, return_type="dataframe").groupby(table.g).mean()
    close(lda(f"g ~ {formula}", table).means, expected.iloc[:, [3, 4, 5, 6, 7, 1, 2]])
    for term in (
        "C(k)",
        "C(k, Sum)",
        "C(k, Helmert)",
        "C(k, levels=[2, 0, 1])",
        "standardize(x0)",
        "bs(x0, df=5)",
    ):
        expected = patsy.dmatrix(term, table, return_type="dataframe").groupby(table.g).mean()
        close(lda(f"g ~ {term}", table).means, expected.iloc[:, 1:])


def test_the_callers_variables_serve_at_fit_time_only():
    table, power = simulated(), 2
    extra, g, matrix = table.x1.to_numpy(), table.g, table[["x0", "x1"]].to_numpy()  # noqa: F841
    fit = lda("g ~ I(x0^power) + extra", table[["x0", "g"]])
    power = 3  # noqa: F841
    close(
        fit.predict(table.assign(extra=extra)).posterior,
        lda("g ~ I(x0^2) + x1", table).predict().posterior,
    )
    with pytest.raises(DiscrimError, match="no column 'extra'"):
        fit.predict(table)
    for formula in (
        "g ~ matrix",
        "table$g ~ table$x0 + table[, 2]",
        'table[["g"]] ~ table[, 1:2]',
        "g ~ table[, -c(3, 4)]",
    ):
        close(lda(formula).scaling, lda("g ~ x0 + x1", table).scaling)
    assert len(lda("table$g ~ table$x0").predict({"x0": [1, 2]}).class_) == 2


def test_what_was_learnt_is_frozen():
    table = simulated().assign(k=np.arange(60) % 3, f=list("uvw") * 20)
    for term in (
        "cut(x0, 3)",
        "I(x0 - mean(x0))",
        "I(x0 / np.std(x0))",
        "poly(x0, x1, degree=2)",
        "as.numeric(f)",
        'factor(k, labels=c("a", "b", "c"))',
        "cut(x0, quantile(x0), include.lowest=TRUE)",
    ):
        fit = lda(f"g ~ x2 + {term}", table)
        close(fit.predict(table.iloc[[4]]).posterior, fit.predict().posterior.iloc[4])


def test_natural_splines_go_on_straight():
    fit = lda("g ~ ns(x0, 3)", simulated())
    assert np.diff(fit.predict({"x0": [10, 20, 30]}).x.LD1, 2) == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("dtype", ["Float64", "object", "float64[pyarrow]"])
def test_numbers_of_any_dtype(dtype):
    table = simulated().assign(x0=lambda t: t.x0.mask(t.index == 3))
    converted = table.astype({"x0": dtype})
    close(
        lda("g ~ .", converted).predict(converted).posterior,
        lda("g ~ .", table).predict(table).posterior,
    )


@pytest.mark.parametrize("dtype", ["string", "object", "category", "string[pyarrow]"])
def test_text_of_any_dtype(dtype):
    table = simulated().assign(f=["v", "u", None] * 20)
    fit = lda("g ~ .", table.astype({"f": dtype, "g": dtype}))
    close(fit.means["fv"], (table.dropna().f == "v").groupby(table.g).mean())


def test_dates_count_in_days_and_truth_values_may_be_missing():
    days = np.arange(60) % 17
    table = simulated().assign(when=pd.Timestamp("1970-01-01") + pd.to_timedelta(days, "D"))
    expected = pd.Series(days).groupby(table.g).mean()
    close(lda("g ~ when", table).means, expected)
    table["when"] = [datetime.date(1970, 1, 1 + day) for day in days.tolist()]
    close(lda("g ~ when", table).means, expected)
    fit = lda("g ~ x0 + flag", table.assign(flag=[True, False, None] * 20))
    assert (fit.N, fit.means.columns[-1]) == (40, "flagTRUE")


def test_new_levels_match_by_label():
    table = simulated().assign(f=pd.Categorical(list("uvw") * 20, list("wxvu")))
    fit = lda("g ~ . - x1", table)
    assert fit.means.columns.tolist() == ["x0", "x2", "fv", "fu"]
    new = table.head(2).drop(columns="x1").assign(f=pd.Categorical(list("uv"), list("vzu")))
    close(fit.predict(new).posterior, fit.predict().posterior.head(2))
    with pytest.raises(DiscrimError, match="'f' has the level 'x'"):
        fit.predict(new.assign(f="x"))


def test_formula_warnings():
    with pytest.warns(DiscrimWarning, match="response also stands on the right"):
        assert columns("g ~ x0 + g", simulated()) == ["x0"]
    with pytest.warns(DiscrimWarning, match=r"log\(x0\) is undefined in \d+ rows"):
        assert (simulated().x0 > 0).sum() == lda("g ~ log(x0)", simulated()).N


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("g ~ x0 + 2", "2 cannot be a term"),
        ("g ~ (x0 + x1)^1", "from 2 up"),
        ("g ~ x0 - nope", "no column 'nope'"),
        ("g ~ . - c(x0, x1)", r"\. - a - b"),
        ("g ~ log(.)", "no function can take it"),
        ("g ~ lgo(x0)", "Did you mean 'log'"),
        ("g ~ x0 +", "end of the formula"),
        ("g ~ x0 x1", "back-ticks"),
        ("g ~ `x0", "never closed"),
        ("g x0", "~"),
        ("~ x0", "groups are missing"),
        ("g ~ log(g)", "holds text"),
        ("g ~ relevel(factor(x0 > 0), ref='no')", "not among"),
        ("g ~ I(0 < x0 < 1)", "do not chain"),
        ("g ~ I(x0 / max(x0, x1))", "It takes"),
        ("g ~ I(ns(x0, 2) > 0)", "not a matrix"),
        ("g ~ bs(cbind(x0))", "not a matrix"),
        ("g ~ eval('1')", "no function 'eval'"),
        ("g ~ np._core.sin(x0)", "no function"),
    ],
)
def test_formula_errors(formula, message):
    with pytest.raises(DiscrimError, match=message):
        lda(formula, simulated())


def test_a_function_of_the_whole_column_is_not_recomputed_on_new_rows():
    def z_score(x):
        return (x - x.mean()) / x.std()

    table = simulated()
    fit = lda("g ~ z_score(x0)", table)
    close(fit.predict().posterior, lda("g ~ x0", table).predict().posterior)
    with pytest.raises(DiscrimError, match="depends on the other rows"):
        fit.predict(table.head(9))


def test_dates_compare_with_their_text():
    table = simulated().assign(day=pd.date_range("2024-01-01", periods=60))
    sizes = {"day != '2024-01-05'": 59, "day < '2024-02-01'": 31, "!day %in% c('2024-01-05')": 59}
    assert {subset: lda("g ~ x0", table, subset=subset).N for subset in sizes} == sizes


def test_a_valid_factor_stays_one_when_its_word_is_dropped():
    table = simulated().assign(k=["4", "6", "rotary"] * 20)
    assert columns("g ~ x0 + k", table, subset="k != 'rotary'") == ["x0", "k6"]
