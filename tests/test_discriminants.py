"""lda and qda against R, and against their definitions."""

import tracemalloc

import numpy as np
import pandas as pd
import patsy
import pytest
from support import R, close, dataset, lines, refitted, shares, simulated, some
from threadpoolctl import threadpool_limits

import discrim
from discrim import DiscrimError, DiscrimWarning, coef, lda, predict, qda, update

RESPONSES = discrim.list_datasets()["response"]
CASES = [(model, name) for model in ("lda", "qda") for name in R[model]]


@pytest.fixture(params=CASES, ids="-".join)
def case(request):
    model, name = request.param
    table = dataset(name)
    return lambda **options: getattr(discrim, model)(f"{RESPONSES[name]} ~ .", table, **options), R[
        model
    ][name]


def test_printout_is_rs(case):
    fit, expected = case
    assert lines(fit(), "Prior") == expected["text"]


def test_coefficients_are_rs_with_their_signs(case):
    fit, expected = case[0](), case[1]
    is_linear = fit.name == "lda"
    close(fit.scaling if is_linear else fit.scaling[fit.lev[1]], expected["scaling"])
    close(fit.svd if is_linear else fit.ldet, expected["spread"])


def test_posteriors_are_rs(case):
    fit, expected = case
    prior = np.arange(1, len(fit().lev) + 1)
    prior = prior / prior.sum()
    found = {
        "plain": predict(fit()),
        "mle": predict(fit(method="mle")),
        "prior": predict(fit(prior=prior)),
        "new_prior": predict(fit(), prior=prior),
        "predictive": predict(fit(), method="predictive"),
        "debiased": predict(fit(), method="debiased"),
        "cv": fit(CV=True),
        "cv_mle": fit(CV=True, method="mle"),
    }
    if fit().name == "lda":
        found["dimen"] = predict(fit(), dimen=1)
    for name, prediction in found.items():
        close(some(prediction.posterior), expected[name])


def test_call_line_reads_as_the_users_python():
    flowers = dataset("iris")
    fit = lda("Species ~ .", data=flowers, prior=[0.2, 0.3, 0.5])
    assert lines(fit)[:2] == ["Call:", 'lda("Species ~ .", data=flowers, prior=[0.2, 0.3, 0.5])']
    assert update(fit, tol=0.01).call.endswith("0.5], tol=0.01)")


def test_all_call_forms_agree():
    iris = dataset("iris").rename(columns=lambda name: name.replace(".", "_"))
    x, expected = iris.iloc[:, :4], R["lda"]["iris"]["scaling"]
    coded, design = patsy.dmatrices("Species ~ " + " + ".join(x), iris)
    fits = [
        lda(formula="Species ~ .", data=iris),
        lda(x=x, grouping=iris.Species),
        lda(x.to_numpy(), iris.Species.tolist()),
        lda(x.to_numpy().tolist(), iris[["Species"]]),
        lda(design, iris.Species),
        lda(design, coded),
        lda("Species ~ .", iris.to_dict("list")),
    ]
    for fit in fits:
        close(coef(fit), expected)
    close(fits[4].predict(design).posterior, fits[0].predict().posterior)
    close(fits[1].predict(x.to_numpy()[0]).posterior, fits[2].predict(x.head(1)).posterior)


def test_every_kind_of_subset():
    table = simulated().set_axis(np.arange(60) * 2 + 100)
    mask = table.x0 > -1
    expected = lda("g ~ .", table[mask]).scaling
    limit = -1  # noqa: F841
    for subset in (mask, mask.to_numpy(), np.flatnonzero(mask), table.index[mask], "x0 > limit"):
        fit = lda("g ~ .", table, subset=subset)
        close(fit.scaling, expected)
        assert fit.predict().class_.index.equals(table.index[mask])
    for subset, cause in (
        ([-1, -2], "position -1"),
        (mask.astype(int), "mask"),
        ("x0", "true or false"),
        (mask.iloc[::-1], "index"),
    ):
        with pytest.raises(DiscrimError, match=cause):
            lda("g ~ .", table, subset=subset)


def test_update_changes_formula_rows_or_options():
    table = simulated().assign(x2=lambda t: t.x2.mask(t.index < 5))
    fit = lda("g ~ x0 + x2", table)
    changed = update(fit, ". ~ . - x2 + I(x1^2)")
    assert (changed.formula, changed.N) == ("g ~ x0 + I(x1^2)", 60)
    assert update(fit, "~ .^2").means.columns.tolist() == ["x0", "x2", "x0:x2"]
    assert update(fit, data=table.tail(30)).N == 30
    close(update(update(fit, CV=True), CV=False).scaling, fit.scaling)
    close(update(fit, CV=True).posterior, lda("g ~ x0 + x2", table, CV=True).posterior)


def test_weights_from_a_column_are_not_a_predictor():
    table = simulated().assign(n=np.arange(60) % 3)
    repeated = table.loc[table.index.repeat(table.n)].drop(columns="n")
    close(lda("g ~ .", table, weights="n").scaling, lda("g ~ .", repeated).scaling)
    with pytest.raises(DiscrimError, match="cannot be -1"):
        lda("g ~ .", table, weights=table.n - 1)


def by_definition(x, codes, amount=0):
    """lda's posteriors from the pseudo-inverse of the shrunk correlation matrix."""
    means = np.array([x[codes == k].mean(axis=0) for k in range(codes.max() + 1)])
    residuals = x - means[codes]
    sd = residuals.std(axis=0, ddof=len(means))
    inverse = np.linalg.pinv(
        (1 - amount) * np.corrcoef(residuals.T) + amount * np.eye(len(sd)), 1e-9
    )
    gaps = (x[:, None] - means) / sd
    scores = np.log(np.bincount(codes)) - ((gaps @ inverse) * gaps).sum(axis=2) / 2
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


@pytest.mark.parametrize(("rows", "columns"), [(40, 6), (24, 60)])
def test_shrinkage_is_schafer_and_strimmers(rows, columns):
    table = simulated(rows, columns, 3, spread=0.2)
    x, codes = table.iloc[:, :-1].to_numpy(), pd.factorize(table.g, sort=True)[0]
    x = (x + x[:, :1]) * np.geomspace(1e-3, 1e3, columns)
    residuals = x - pd.DataFrame(x).groupby(codes).transform("mean").to_numpy()
    z = residuals / residuals.std(axis=0)
    products, apart = z[:, :, None] * z[:, None], ~np.eye(columns, dtype=bool)
    amount = (products.var(axis=0, ddof=1) / rows)[apart].sum() / (
        products.mean(axis=0)[apart] ** 2
    ).sum()
    fit = lda(x, codes, shrinkage="auto")
    assert fit.shrinkage == pytest.approx(amount)
    close(fit.predict().posterior, by_definition(x, codes, amount))


def test_wide_shrinkage_never_forms_a_square_matrix():
    table = simulated(30, 6_000)
    assert peak_bytes(lambda: lda("g ~ .", table, shrinkage="auto").summary().structure) < 6_000**2


def test_wide_data():
    table = simulated(20, 50, spread=0.2)
    with pytest.warns(DiscrimWarning, match="shrinkage="):
        fit, held_out = lda("g ~ .", table), lda("g ~ .", table, CV=True)
        close(held_out.posterior, refitted(lda, "g ~ .", table, prior=shares(table.g)))
    close(
        fit.predict().posterior, by_definition(table.iloc[:, :-1].to_numpy(), fit.design.rows.codes)
    )


def peak_bytes(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.fixture(scope="module")
def tall():
    return simulated(120_000, 40, 3, spread=0.2).astype({"g": "category"})


LAYOUTS = {
    "one block": lambda t: t.copy(),
    "by column": lambda t: pd.concat([column.copy() for _, column in t.items()], axis=1),
    "mixed and far from zero": lambda t: t.astype({"x3": "float32"}).assign(
        x5=(t.x5 * 9).astype(int) + 2_000
    ),
    "with gaps": lambda t: t.assign(x1=t.x1.mask(t.x2 > 2)),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_blocks_and_threads_give_the_plain_answer(tall, layout):
    table = LAYOUTS[layout](tall)
    complete = table.dropna()
    x, codes = complete.iloc[:, :-1].to_numpy(float), complete.g.cat.codes.to_numpy()
    close(lda("g ~ .", table).predict().posterior, by_definition(x, codes))
    close(
        qda("g ~ .", table).ldet, [np.linalg.slogdet(np.cov(x[codes == k].T))[1] for k in range(3)]
    )
    with threadpool_limits(1):
        alone = qda("g ~ .", table, CV=True).posterior
    close(qda("g ~ .", table, CV=True).posterior, alone, 1e-9)


@pytest.mark.skipif(int(pd.__version__.split(".")[0]) < 3, reason="needs copy-on-write")
@pytest.mark.parametrize("layout", LAYOUTS)
def test_fitting_does_not_copy_the_frame(tall, layout):
    table = LAYOUTS[layout](tall)
    with threadpool_limits(2):
        assert peak_bytes(lambda: qda("g ~ .", table)) < table.memory_usage().sum() / 2


@pytest.mark.parametrize("layout", LAYOUTS)
def test_editing_a_tall_frame_leaves_the_fit_alone(tall, layout):
    table = LAYOUTS[layout](tall)
    fit = lda("g ~ .", table)
    before = fit.predict().posterior
    table.iloc[:, :6] = 0
    table.loc[3, "x9"] = 99
    close(fit.predict().posterior, before, 0, 0)


def test_many_classes():
    table = simulated(3_000, 4, 150)
    fit = lda("g ~ .", table)
    close(
        fit.predict().posterior, by_definition(table.iloc[:, :-1].to_numpy(), fit.design.rows.codes)
    )
    assert (
        fit.predict().class_.astype(str).tolist() == fit.predict().posterior.idxmax(axis=1).tolist()
    )
