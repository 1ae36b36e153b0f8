import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from support import R, close, dataset, lines, simulated, some

from discrim import DiscrimError, confusion, errormatrix, lda, roc, scale, table, ucpm

IRIS = dataset("iris")
HELD_OUT = lda("Species ~ .", IRIS, CV=True)


def test_confusion_agrees_with_scikit_learn():
    data = simulated(200, classes=3)
    actual, predicted = data.g, lda("g ~ .", data).predict().class_
    found = confusion(actual, predicted)
    close(found.counts, metrics.confusion_matrix(actual, predicted))
    close(found.confusion, metrics.confusion_matrix(actual, predicted, normalize="true"))
    close(
        [found.overall, found.kappa],
        [metrics.accuracy_score(actual, predicted), metrics.cohen_kappa_score(actual, predicted)],
    )
    precision, recall, *_ = metrics.precision_recall_fscore_support(actual, predicted)
    specificity = [(predicted[actual != k] != k).mean() for k in found.classes]
    close(found.by_class, np.transpose([recall, specificity, precision]))
    assert found.baseline == 67 / 200
    close(confusion(actual, predicted, prior=[1 / 3] * 3).overall, recall.mean())


def test_confusion_printout():
    assert lines(confusion(list("aabb"), list("abbb")))[:7] == [
        "Overall accuracy = 0.75",
        "",
        "Confusion matrix",
        "      Predicted",
        "Actual   a   b",
        "     a 0.5 0.5",
        "     b 0.0 1.0",
    ]
    assert "Predicted (cv)" in str(HELD_OUT)


def test_confusion_matches_labels_not_levels():
    turned = HELD_OUT.class_.cat.reorder_categories(["virginica", "setosa", "versicolor"])
    assert confusion(IRIS.Species.astype("category"), turned).overall == pytest.approx(0.98)
    assert confusion(list("abc"), list("abb")).counts.c.tolist() == [0, 0, 0]
    with pytest.raises(DiscrimError, match="no labels in common"):
        confusion([0, 1], ["no", "yes"])


def test_rows_pair_by_index_or_position_but_never_by_guess():
    shuffled = IRIS.sample(frac=1, random_state=0)
    fit = lda(IRIS.iloc[:, :4], IRIS.Species)
    assert confusion(IRIS.Species, fit.predict(shuffled).class_).overall == pytest.approx(0.98)
    with pytest.raises(DiscrimError, match="cannot be paired"):
        confusion(shuffled.Species, fit.predict(shuffled.reset_index(drop=True)).class_)
    relabelled = fit.predict(shuffled.iloc[:, :4].to_numpy()).class_.set_axis(shuffled.index)
    assert confusion(shuffled.Species, relabelled).overall == pytest.approx(0.98)
    assert confusion(
        shuffled.Species, fit.predict(shuffled.iloc[:, :4].to_numpy()).class_
    ).overall == pytest.approx(0.98)
    x = IRIS.iloc[:, :4].mask(IRIS.Species == "setosa").to_numpy()
    assert (
        confusion(IRIS.Species.to_numpy(), lda(x, IRIS.Species.to_numpy(), CV=True).class_)
        .counts.sum()
        .sum()
        == 100
    )
    with pytest.raises(DiscrimError, match="cannot be paired"):
        confusion(IRIS.Species[50:], fit.predict().class_[:100])


def test_table_is_rs():
    penguins = dataset("penguins")
    found = table(penguins.species, penguins.sex)
    assert lines(found) == R["table"]
    assert np.diag(table(IRIS.Species, HELD_OUT.class_)).tolist() == [50, 48, 49]
    assert found.sum() == np.sum(found) == len(penguins.dropna())
    close(found.proportions(1), pd.crosstab(penguins.species, penguins.sex, normalize="index"))


def test_errormatrix_and_ucpm_are_klars():
    assert lines(errormatrix(IRIS.Species, HELD_OUT.class_)) == R["errormatrix"]["text"]
    close(errormatrix(IRIS.Species, HELD_OUT.class_, relative=True), R["errormatrix"]["relative"])
    for posterior in (HELD_OUT.posterior, HELD_OUT.posterior.to_numpy()):
        found = ucpm(posterior, IRIS.Species)
        close([found.CR, found.AC, found.AS, found.CF, *found.CFvec], R["ucpm"])


def test_roc_agrees_with_scikit_learn():
    data = simulated(300)
    fit = lda("g ~ .", data)
    score = fit.predict().posterior.c1
    for values in (score, score.round(1)):
        false, true, _ = metrics.roc_curve(data.g == "c1", values, drop_intermediate=False)
        curve = roc(data.g, values)
        close(curve.table[["sensitivity", "specificity"]].T, [true, 1 - false])
        assert curve.auc == pytest.approx(metrics.auc(false, true))
    curve = roc(fit)
    rates = confusion(data.g, fit.predict(threshold=curve.best_threshold)).by_class.loc["c1"]
    close(rates[:2], curve.best[1:])
    assert roc(data.g, fit.predict(), positive="c0").auc == pytest.approx(curve.auc)
    with pytest.raises(DiscrimError, match="positive="):
        roc(HELD_OUT)


def test_scale_is_rs():
    numbers = dataset("penguins").iloc[:, 2:6]
    close(some(scale(numbers)), R["scale"])
    close(
        scale(numbers.head(3), center=numbers.mean()[::-1], scale=numbers.std()),
        scale(numbers).head(3),
    )
    assert scale([0.1, 0.1, 0.1]).tolist() == [0, 0, 0]
    with pytest.raises(DiscrimError, match="'Species' holds text"):
        scale(IRIS)


def test_a_reset_index_of_another_length_is_never_paired():
    fit = lda("Species ~ .", IRIS, subset=range(120))
    assert confusion(IRIS.Species, fit.predict().class_).counts.sum().sum() == 120
    with pytest.raises(DiscrimError, match="150 rows and predicted has 30"):
        confusion(IRIS.Species, fit.predict(IRIS[120:].reset_index()).class_)


def test_a_prediction_compares_as_its_classes():
    for labels in (IRIS.Species, IRIS.Species.to_numpy(), IRIS.Species.tolist()):
        assert np.mean(HELD_OUT == labels) == np.mean(labels == HELD_OUT) == 0.98  # noqa: SIM300
        assert np.sum(labels != HELD_OUT) == 3


def test_roc_knows_whose_posterior_a_column_is():
    data = simulated()
    posterior = lda("g ~ .", data).predict().posterior
    assert roc(data.g, posterior.c0).auc == pytest.approx(roc(data.g, posterior.c1).auc)
