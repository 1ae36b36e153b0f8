"""Write smartphone_simulated.csv: simulated people with the study's summary figures.

Normal draws are alternately given the study's means and covariances and put back on each
question's scale, until they have both as nearly as rounding allows.
"""

import json
from pathlib import Path

import numpy as np
import pandas as pd

HERE = Path(__file__).parent
SEED = 2016
# The lowest value, the highest, and the decimals. Gender is 1 for male.
RATING = (1, 5, 1)
SCALES = {
    "Gender": (0, 1, 0),
    "Age": (16, 75, 0),
    "Social Economic Status": (1, 10, 0),
    "Time owned current phone": (0, 99, 0),
}


def with_moments(x, means, covariance):
    white = np.linalg.solve(np.linalg.cholesky(np.cov(x.T)), (x - x.mean(axis=0)).T)
    return (np.linalg.cholesky(covariance) @ white).T + means


def simulate_group(random, columns, size, means, covariance):
    low, high, decimals = np.transpose([SCALES.get(name, RATING) for name in columns])
    x = random.standard_normal((size, len(columns)))
    for _ in range(200):
        x = np.clip(with_moments(x, means, covariance), low, high)
        x[:, 0] = x[:, 0].argsort().argsort() >= round(size * (1 - means[0]))
    table = pd.DataFrame(x, columns=columns).round(dict(zip(columns, map(int, decimals))))
    return table.astype(dict.fromkeys(SCALES, int))


def simulate():
    study = json.loads((HERE / "smartphone_moments.json").read_text(encoding="utf-8"))
    random = np.random.RandomState(SEED)  # NumPy keeps this stream fixed across versions
    groups = {
        name: simulate_group(random, study["columns"], **moments)
        for name, moments in study["groups"].items()
    }
    table = pd.concat(groups, names=["Smartphone"]).reset_index(level=0)
    table["Gender"] = table["Gender"].map({0: "female", 1: "male"})
    return table.iloc[random.permutation(len(table))].reset_index(drop=True)


if __name__ == "__main__":
    simulate().to_csv(HERE / "smartphone_simulated.csv", index=False)
