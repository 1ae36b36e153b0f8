"""What a release pickled opens, whole, in every later one.

At a release, run `python tests/test_stored.py` with the oldest supported libraries, whose pickles
all newer ones read. Never rewrite an earlier release's file.
"""

import gzip
import pickle
from importlib.metadata import version

import pytest
from support import MODELS, ROOT, close, simulated
from test_report import every_result

import discrim

FOLDER = ROOT / "tests/stored"
FORMULA = "g ~ scale(x0) + poly(x1, 2) + ns(x2, 2) + cut(x0, 2) + log(abs(x1) + 1) + I(x2 > 0)"


def store():
    table = simulated(spread=0.5)
    fits = [model("g ~ .", table) for model in MODELS.values()] + [discrim.lda(FORMULA, table)]
    stored = {
        "table": table,
        "fits": [(fit, fit.predict(table).posterior.to_numpy()) for fit in fits],
        "results": [(result, type(result).__name__) for result in every_result(table)],
    }
    with gzip.open(FOLDER / f"{version('discrim')}.pickle.gz", "xb") as file:
        pickle.dump(stored, file, protocol=4)


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.gz")), ids=lambda path: path.name)
def test_stored_results_still_work(path):
    stored = pickle.loads(gzip.decompress(path.read_bytes()))
    for fit, posterior in stored["fits"]:
        close(fit.predict(stored["table"]).posterior, posterior)
        close(fit.predict().posterior, posterior)
    for result, kind in stored["results"]:
        assert type(result).__name__ == kind and result.to_html()


if __name__ == "__main__":
    store()
