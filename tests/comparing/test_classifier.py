import numpy as np
from sklearn.utils.estimator_checks import parametrize_with_checks

import kscreen as ks
from kscreen.data.samples import Samples

from helpers import synthetic


@parametrize_with_checks(
    [ks.PanelClassifier(), ks.PanelClassifier(classifier="logistic", size=(1, 2))]
)
def test_the_estimator_keeps_scikit_learns_contract(estimator, check):
    check(estimator)


def test_the_estimator_is_the_screen_and_its_locked_winner():
    data, cohort = synthetic(n_features=30), synthetic(seed=1, n_features=30)
    order = Samples.of_two_classes(data, "control").names
    model = ks.PanelClassifier(metric="sens").fit(
        data.values.loc[order], data.samples["Class"][order]
    )
    panel = ks.lock(ks.screen(data, "control", metric="sens", cutoff=0))
    assert model.panel_ == panel.members
    np.testing.assert_allclose(
        model.decision_function(cohort.values), panel.predict(cohort)["score"]
    )
