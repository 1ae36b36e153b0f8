import numpy as np
import pandas as pd
import polars
import pyarrow
import pytest
from sklearn.model_selection import GridSearchCV, PredefinedSplit, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks
from support import close, dataset

import discrim
from discrim.sklearn import LDA, QDA, RDA, StepclassSelector

IRIS = dataset("iris")
X, Y = IRIS.iloc[:, :4], IRIS.Species
ESTIMATORS = [LDA(), QDA(), RDA(), RDA(gamma=0.2), StepclassSelector()]


@pytest.mark.filterwarnings("ignore::discrim.DiscrimWarning")
@estimator_checks.parametrize_with_checks(ESTIMATORS)
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


def test_estimators_give_discrims_numbers():
    weights = np.arange(150) % 3
    repeated = IRIS.loc[IRIS.index.repeat(weights)]
    for estimator, fit in (
        (LDA(), discrim.lda),
        (QDA(), discrim.qda),
        (RDA(lambda_=1), discrim.lda),
    ):
        close(
            estimator.fit(X, Y, sample_weight=weights).predict_proba(X),
            fit("Species ~ .", repeated).predict(X).posterior,
        )
    folds = np.arange(150) % 5
    close(
        cross_val_score(QDA(), X, Y, cv=PredefinedSplit(folds)),
        discrim.cv(X, Y, method="qda", folds=folds).splits.accuracy,
    )


def test_pipelines_keep_feature_names():
    selector = StepclassSelector(improvement=0.001, maxvar=3, random_state=1)
    pipeline = make_pipeline(selector, LDA(n_components=1)).set_output(transform="pandas")
    search = discrim.stepclass(X, Y, maxvar=3, seed=1, output=False)
    pd.testing.assert_frame_equal(pipeline.fit_transform(X, Y), search.model.predict(dimen=1).x)
    assert selector.get_feature_names_out().tolist() == search.variables
    assert GridSearchCV(RDA(), {"gamma": [0, 1]}).fit(X, Y).best_params_ == {"gamma": 0}


def test_a_singular_table_is_fitted_with_a_warning_that_names_the_cause():
    x = X.assign(leak=(Y == "virginica") * 1.0)
    with pytest.warns(discrim.DiscrimWarning, match="'leak' alone separates"):
        assert LDA().fit(x, Y).score(x, Y) == 1


@pytest.mark.parametrize(
    "convert",
    [polars.from_pandas, lambda table: pyarrow.Table.from_pandas(table, preserve_index=False)],
)
def test_polars_and_arrow_tables(convert):
    penguins = dataset("penguins")
    table, expected = convert(penguins), discrim.lda("sex ~ .", penguins)
    fit = discrim.lda("sex ~ .", table)
    pd.testing.assert_frame_equal(fit.scaling, expected.scaling)
    close(fit.predict(table).posterior, expected.predict(penguins).posterior)
    close(
        discrim.lda(convert(penguins.drop(columns="sex")), table["sex"]).scaling, expected.scaling
    )
    assert discrim.confusion(table["sex"], fit.update(CV=True).class_).overall == pytest.approx(
        expected.update(CV=True).accuracy
    )


def test_polars_categoricals_and_saved_indexes():
    table = polars.read_csv(IRIS[::-1].to_csv().encode()).cast({"Species": polars.Categorical})
    with pytest.warns(discrim.DiscrimWarning, match="saved row index"):
        fit = discrim.lda("Species ~ .", table)
    pd.testing.assert_frame_equal(fit.means, discrim.lda("Species ~ .", IRIS).means)


def test_coefficients_and_relative_weights():
    fit = LDA().fit(X, Y, sample_weight=np.full(150, 1 / 150))
    odds = np.exp(X.to_numpy() @ fit.coef_.T + fit.intercept_)
    close(odds / odds.sum(axis=1, keepdims=True), discrim.lda(X, Y).predict().posterior)
