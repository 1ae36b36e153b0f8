"""How time and memory grow with ten times the rows: python benchmarks/scaling.py"""

import warnings
from functools import partial

from harness import best_time, peak_megabytes
from tables import simulated
from tabulate import tabulate

import discrim

ROWS = 50_000
JOBS = {
    "lda": discrim.lda,
    "lda, CV=True": partial(discrim.lda, CV=True),
    "lda, shrinkage": partial(discrim.lda, shrinkage="auto"),
    "qda, CV=True": partial(discrim.qda, CV=True),
    "rda, tuned": partial(discrim.rda, seed=1),
    "naive_bayes, CV=True": partial(discrim.naive_bayes, CV=True),
    "multinom": discrim.multinom,
    "plda": discrim.plda,
    "cv": partial(discrim.cv, seed=1),
    "stepclass": partial(discrim.stepclass, maxvar=3, direction="forward", seed=1, output=False),
    "greedy_wilks": discrim.greedy_wilks,
    "mardia_test": discrim.mardia_test,
    "summary, printed": lambda *data: str(discrim.lda(*data).summary()),
    "check_assumptions, printed": lambda *data: str(discrim.check_assumptions(discrim.lda(*data))),
}


def cost(job, table):
    work = partial(job, "y ~ .", table)
    return 1e3 * best_time(work)[0], peak_megabytes(work)


def main():
    warnings.simplefilter("ignore")
    tables, rows = [simulated(size, 20, 3) for size in (ROWS, 10 * ROWS)], []
    for name, job in JOBS.items():
        (few_ms, few_mb), (ms, mb) = (cost(job, table) for table in tables)
        rows.append((name, ms, ms / few_ms, mb, mb / few_mb))
    headers = [f"job, {10 * ROWS:,} x 20", "ms", "growth", "peak MB", "growth"]
    print(tabulate(rows, headers, "github", floatfmt=("", ",.0f", ".1f", ".0f", ".1f")))
    ms, mb = cost(JOBS["lda, shrinkage"], simulated(300, 20_000, 3))
    print(f'\nlda(shrinkage="auto") on 300 x 20,000: {ms:.0f} ms, peak {mb:.0f} MB')


if __name__ == "__main__":
    main()
