"""Tests of groups, metrics, random numbers, plots and the import."""

import compileall
import io
import subprocess
import sys

import numpy as np
from fitting_jobs import forms
from harness import Job, Run
from matplotlib import pyplot
from sklearn import metrics
from sklearn.feature_selection import f_classif
from sklearn.preprocessing import StandardScaler
from statsmodels.multivariate.manova import MANOVA
from statsmodels.stats.multivariate import test_cov_oneway
from tables import share, simulated, smartphone, split

import discrim


def inference(r):
    table = simulated(200_000, 50, 5)
    x, y = split(table)
    share(r, table)

    def in_statsmodels():
        exog = np.column_stack([np.ones(len(y)), np.eye(5)[y, 1:]])
        return MANOVA(x, exog).mv_test([("y", np.eye(5)[1:])])

    peers = {
        "R": Run("summary(manova(x ~ y))", "result$stats[1, 2]"),
        "statsmodels": Run(
            in_statsmodels,
            lambda test: test["y"]["stat"].iloc[1, 0],
        ),
    }
    ours = {form: lambda fit=fit: fit().table for form, fit in forms(discrim.manova, table).items()}
    yield Job("manova, 200,000 x 50", 3, ours, lambda row: row["statistic"], peers)
    peers = {"sklearn": Run(lambda: f_classif(x, y), lambda result: result[0])}
    yield Job(
        "disc_power, 200,000 x 50",
        2,
        forms(discrim.disc_power, table),
        lambda power: power["f"],
        peers,
    )

    def box():
        groups = [x[y == k] for k in range(5)]
        return test_cov_oneway([np.cov(group.T) for group in groups], list(map(len, groups)))

    peers = {"statsmodels": Run(box, lambda test: test.statistic_chi2)}
    yield Job("box_m, 200,000 x 50", 2, forms(discrim.box_m, table), lambda test: test.chi2, peers)
    peers = {"sklearn": Run(lambda: StandardScaler().fit_transform(x), lambda z: z[:50])}
    yield Job(
        "scale, 200,000 x 50", 2, {"": lambda: discrim.scale(x)}, lambda z: z.head(50), peers, 1e-4
    )
    table = simulated(3_000, 10, 2)
    share(r, table)
    peer = Run("z <- scale(x); mean((z %*% solve(crossprod(z) / nrow(z), t(z)))^3)", "result")
    yield Job(
        "mardia_test, 3,000 x 10",
        2,
        {"": lambda: discrim.mardia_test(table.iloc[:, :-1]).g1p},
        float,
        {"R by definition": peer},
    )


def scoring(r):
    table = simulated(1_000_000, 2, 2, spread=1)
    y, prediction = table["y"], discrim.lda("y ~ .", table).predict()
    guess, score = prediction.class_.astype(int), prediction.posterior[1]
    share(r, table.assign(guess=guess, score=score))
    r("guess <- factor(d$guess); shares <- cbind(`0` = 1 - d$score, `1` = d$score); 0")
    peers = {
        "sklearn": Run(lambda: metrics.confusion_matrix(y, guess), np.asarray),
        "R": Run("table(y, guess)", "unclass(result)"),
    }
    yield Job(
        "confusion, 1,000,000 rows",
        2,
        {"": lambda: discrim.confusion(y, guess).counts},
        np.asarray,
        peers,
    )
    yield Job("table, 1,000,000 rows", 2, {"": lambda: discrim.table(y, guess)}, np.asarray, peers)
    peers = {"klaR": Run("errormatrix(y, guess)", "result")}
    yield Job(
        "errormatrix, 1,000,000 rows",
        2,
        {"": lambda: discrim.errormatrix(y, guess)},
        np.asarray,
        peers,
    )
    peers = {"klaR": Run("ucpm(shares, y)", "c(result$AC, result$CF)")}
    yield Job(
        "ucpm, 1,000,000 rows",
        2,
        {"": lambda: discrim.ucpm(prediction, y)},
        lambda found: [found.AC, found.CF],
        peers,
    )
    peers = {
        "sklearn": Run(lambda: metrics.roc_curve(y, score), lambda curve: metrics.auc(*curve[:2]))
    }
    yield Job("roc, 1,000,000 rows", 2, {"": lambda: discrim.roc(y, score).auc}, float, peers)


def random_numbers(r):
    for name, shift in (("runif", 0), ("rnorm", 0), ("sample", 1)):

        def draw(name=name):
            discrim.set_seed(1)
            return getattr(discrim, name)(1_000_000)

        peer = Run(f"set.seed(1); {name}(1e6)", f"tail(result, 50) - {shift}")
        yield Job(f"{name}, 1,000,000 draws", 2, {"": draw}, lambda draws: draws[-50:], {"R": peer})


def pictures(r):
    table = smartphone()
    share(r, table)
    fit = discrim.lda("y ~ .", table)
    r("fit <- lda(x, y); 0")

    def job(name, draw, code, pixels):
        def save():
            figure = draw()
            figure.savefig(io.BytesIO(), format="png")
            pyplot.close(figure)

        peer = Run(f"png(tempfile(), {pixels}); {code}; dev.off()")
        return Job(f"{name}, to PNG", 2, {"": save}, None, {"R": peer})

    yield job(
        "partimat, 529 x 11",
        lambda: discrim.partimat("y ~ .", table),
        "partimat(x, y)",
        "1510, 1690",
    )
    yield job("plot of an lda fit", lambda: discrim.plot(fit), "plot(fit)", "720, 480")


def importing(r):
    compileall.compile_dir(discrim.__path__[0], quiet=1)  # as installing does

    def python(module):
        return lambda: subprocess.run([sys.executable, "-c", f"import {module}"], check=True)

    yield Job(
        "import discrim",
        1 / 1.3,
        {"": python("discrim")},
        None,
        {"import pandas": Run(python("pandas"))},
    )


GROUPS = [inference, scoring, random_numbers, pictures, importing]
