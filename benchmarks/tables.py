"""Simulated tables for the benchmarks. The class is the last column, `y`."""

import numpy as np
import pandas as pd

import discrim


def simulated(rows, columns, classes, *, spread=0.25, seed=0):
    """Normal classes with correlated columns."""
    random = np.random.default_rng(seed)
    y = random.permutation(np.arange(rows) % classes)
    x = random.standard_normal((rows, columns)) + 0.5 * random.standard_normal((rows, 1))
    x += spread * random.standard_normal((classes, columns))[y]
    return pd.DataFrame(x, columns=[f"x{at}" for at in range(columns)]).assign(y=y)


def smartphone():
    """The simulated smartphone table: 529 rows and 11 predictors."""
    table = discrim.load_dataset("smartphone_simulated").drop(columns="Gender")
    table.columns = table.columns.str.replace("[- ]", ".", regex=True)
    return table.iloc[:, 1:].assign(y=table["Smartphone"])


def iris():
    return discrim.load_dataset("iris").rename(columns={"Species": "y"})


def split(table):
    return table.drop(columns="y"), table["y"]


def share(r, table):
    """Give R the table as `d`, and as the matrix `x` and factor `y`."""
    r.assign("d", table)
    r("d$y <- factor(d$y); y <- d$y; x <- data.matrix(d[names(d) != 'y']); 0")
