"""Fit lda on Parquet files through Dask: python benchmarks/out_of_core.py

Each fit runs in a process of its own, whose peak resident memory is reported. It writes 3.5 GB
to a temporary folder, and needs a Unix.
"""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROWS_IN_A_FILE = 250_000
SIZES = (2_000_000, 20_000_000)


def write(folder, rows):
    from tables import simulated

    for number in range(rows // ROWS_IN_A_FILE):
        simulated(ROWS_IN_A_FILE, 20, 5, seed=number).to_parquet(Path(folder) / f"{number}.parquet")


def fit(folder):
    import dask.dataframe

    import discrim

    started = time.perf_counter()
    model = discrim.lda("y ~ .", dask.dataframe.read_parquet(folder))
    seconds = time.perf_counter() - started
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        1e6 if sys.platform == "darwin" else 1e6 / 1024
    )
    print(f"{model.N:>12,} rows x 20: {seconds:5.2f} s, peak {peak:,.0f} MB")


if __name__ == "__main__":
    if sys.argv[1:]:
        fit(sys.argv[1])
    else:
        for size in SIZES:
            with tempfile.TemporaryDirectory() as scratch:
                write(scratch, size)
                subprocess.run([sys.executable, __file__, scratch], check=True)
