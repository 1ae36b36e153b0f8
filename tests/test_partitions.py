"""Data larger than memory gives the in-memory numbers."""

import io
import itertools
import pickle
from functools import partial

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from dask import delayed
from dask.distributed import Client, LocalCluster
from support import close, simulated

from discrim import (
    DiscrimError,
    DiscrimWarning,
    box_m,
    glm,
    group_statistics,
    knn,
    lda,
    manova,
    qda,
    rda,
    svm,
)

FORMULA = "g ~ . + x0:f + log(x1 - 900) - k + factor(k)"
NUMBERS = {
    "lda": (lda, lambda fit: fit.scaling),
    "qda": (qda, lambda fit: fit.predict(TABLE.head(9)).posterior),
    "rda": (partial(rda, gamma=0.1, lambda_=0.2), lambda fit: fit.predict(TABLE.head(9)).posterior),
    "manova": (manova, lambda fit: fit.table),
}


def awkward_table():
    """The first class and the reference level come late, and a stretch lacks a column."""
    random = np.random.default_rng(1)
    table = simulated(600, 3, 3).assign(
        f=random.choice(list("uvw"), 600), k=random.integers(8, 12, 600)
    )
    table = table.sort_values(["g", "f"], ascending=False, ignore_index=True)
    return table.assign(
        x1=np.exp(table.x1) * 30 + 1_000, x2=table.x2.mask((table.index >= 40) & (table.index < 60))
    )


TABLE = awkward_table()
CUTS = [0, 0, 40, 60, 200, 200, 201, 430, 600]


def chunks(table=TABLE):
    return (table.iloc[start:stop] for start, stop in itertools.pairwise(CUTS))


def lazy(table=TABLE):
    return dd.from_delayed([delayed(chunk) for chunk in chunks(table)], meta=table.head(0))


SOURCES = {
    "iterator": chunks,
    "csv": lambda: pd.read_csv(io.StringIO(TABLE.to_csv(index=False)), chunksize=20),
    "dask": lazy,
}


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("name", NUMBERS)
def test_partitions_give_the_in_memory_numbers(name, source):
    function, numbers = NUMBERS[name]
    found = function(FORMULA, SOURCES[source]())
    close(numbers(found), numbers(function(FORMULA, TABLE)), 1e-9, 1e-9)
    assert "20 rows with missing values dropped" in str(found)


@pytest.mark.parametrize(
    "term",
    [
        "ordered(k)",
        "relevel(f, ref='u')",
        "cut(x0, c(-Inf, 0, 1, Inf))",
        "poly(x0, 2, raw=TRUE)",
        "np.tanh(x0 - limit)",
        "C(f, Sum) * I(x0 > 0)",
    ],
)
def test_row_wise_terms(term):
    options, limit = {"subset": "x0 > -2 * limit", "weights": "k"}, 1  # noqa: F841
    found, expected = (lda(f"g ~ x1 + {term}", data, **options) for data in (lazy(), TABLE))
    pd.testing.assert_frame_equal(found.means, expected.means, rtol=1e-9)
    close(found.svd, expected.svd, 1e-9)


@pytest.mark.parametrize(
    "term",
    [
        "poly(x0, 2)",
        "scale(x0)",
        "cut(x0, 3)",
        "ns(x0, 2)",
        "mean(x0)",
        "as.numeric(f)",
        "np.cumsum(x0)",
    ],
)
def test_terms_that_need_the_whole_column_are_refused_by_name(term):
    with pytest.raises(
        DiscrimError, match=rf"{term.split('(')[0]}\(\) (needs|may need) the whole column"
    ):
        lda(f"g ~ I(x1 + 0 * {term})", chunks())


def test_empty_and_constant_columns_are_judged_on_the_whole():
    with (
        pytest.warns(DiscrimWarning, match="wholly empty: 'blank'"),
        pytest.warns(DiscrimWarning, match="constant.*'same'"),
    ):
        found = lda("g ~ .", chunks(TABLE.assign(blank=np.nan, same=0.1)))
    close(found.scaling, lda("g ~ .", TABLE).scaling, 1e-9)


def test_what_partitions_cannot_do():
    mixed = iter([TABLE.head(300), TABLE.tail(300).assign(k=["4", "rotary"] * 150)])
    for call, message in (
        (lambda: lda("g ~ .", chunks(), CV=True), "second time"),
        (lambda: knn("g ~ .", chunks()), "rows in memory"),
        (lambda: rda("g ~ .", chunks()), "Give both"),
        (lambda: lda("g ~ .", iter([])), "no rows"),
        (lambda: lda("g ~ .", mixed), "'k' is numeric in some partitions"),
    ):
        with pytest.raises(DiscrimError, match=message):
            call()


@pytest.mark.parametrize("model", [lda, qda])
def test_predictions_and_leave_one_out_are_lazy_frames(model):
    table = TABLE.assign(x0=TABLE.x0.mask(TABLE.index == 7, 1e5))
    found = model("g ~ .", lazy(table)).predict(lazy(table)), model("g ~ .", lazy(table), CV=True)
    expected = model("g ~ .", table).predict(table), model("g ~ .", table, CV=True)
    for frame, prediction in zip(found, expected):
        assert isinstance(frame, dd.DataFrame)
        pd.testing.assert_frame_equal(
            frame.compute(),
            prediction.to_frame(),
            rtol=1e-6,
            atol=1e-9,
            check_index_type=False,
            check_categorical=False,
        )


def test_training_rows_on_dask_are_all_rows_or_refused():
    close(lda("g ~ x0", lazy()).predict().compute()["x.LD1"], lda("g ~ x0", TABLE).predict().x)
    with pytest.raises(DiscrimError, match="Pass newdata"):
        lda("g ~ x0", lazy(), subset="x1 > 1020").predict()


def test_any_model_predicts_on_dask():
    machine = svm("g ~ x0", TABLE)
    close(machine.predict(lazy())["posterior.c0"].compute(), machine.predict().posterior.c0)
    fit = glm("g == 'c0' ~ x0", TABLE)
    close(fit.predict(lazy(), type="link").compute(), fit.predict(type="link"))
    close(knn("g ~ x0", TABLE).predict(lazy())["posterior.c0"].compute(), TABLE.g == "c0")


@pytest.fixture(scope="module")
def client():
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
    }
    with LocalCluster(**options) as cluster, Client(cluster) as connected:
        yield connected


@pytest.mark.parametrize("name", NUMBERS)
def test_on_a_cluster(client, name):
    function, numbers = NUMBERS[name]
    close(numbers(function(FORMULA, lazy())), numbers(function(FORMULA, TABLE)), 1e-9, 1e-9)


def test_a_fit_survives_the_loss_of_a_worker(client, tmp_path):
    marker = tmp_path / "died"

    def die_once(chunk):
        import os

        if 300 in chunk.index and not marker.exists():
            marker.touch()
            os._exit(1)
        return chunk

    found = lda(FORMULA, lazy().map_partitions(die_once, meta=TABLE.head(0)))
    assert marker.exists()
    close(found.scaling, lda(FORMULA, TABLE).scaling, 1e-9)
    close(pickle.loads(pickle.dumps(found)).scaling, found.scaling)


def test_published_statistics_give_the_fit_of_the_rows():
    table = simulated(90, 3, 3)
    groups = table.groupby("g")
    covariances = {label: rows.iloc[:, 2::-1].cov() for label, rows in groups}
    published = group_statistics(groups.size(), groups.mean().iloc[::-1], covariances)
    for model in (lda, qda):
        close(model(published).predict(table).posterior, model("g ~ .", table).predict().posterior)
    assert box_m(published).m == pytest.approx(box_m("g ~ .", table).m)
    pooled = group_statistics([30] * 3, groups.mean(), sum(covariances.values()) / 3)
    close(lda(pooled).summary().canonical, lda("g ~ .", table).summary().canonical)
    with pytest.raises(DiscrimError, match="own covariance"):
        qda(pooled)
    with pytest.raises(DiscrimError, match="symmetric 3 x 3"):
        group_statistics([30] * 3, groups.mean(), np.triu(np.ones((3, 3))))


def test_partitions_must_be_alike():
    first, second = TABLE.head(300), TABLE.tail(300)
    with pytest.raises(DiscrimError, match="Some partitions have the column 'x0'"):
        lda("g ~ .", iter([first, second.drop(columns="x0")]))
    with pytest.raises(DiscrimError, match="'g' is numeric in some"):
        lda("g ~ .", iter([first.assign(g=[1, 2] * 150), second]))


def test_published_statistics_in_other_shapes():
    groups = simulated().groupby("g")
    stacked = group_statistics(groups.size(), groups.mean(), groups.cov())
    close(qda(stacked).ldet, qda("g ~ .", simulated()).ldet)
    close(lda(group_statistics([10, 10], [1, 2], 4)).boundary(1, 0).linear, [1 / 4])
