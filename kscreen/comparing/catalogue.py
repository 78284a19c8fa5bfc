"""The methods that a comparison knows by name. Listing them imports no estimator."""

from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import Any

from kscreen.common.words import some_of
from kscreen.errors import SettingsError

FOLDS, REPEATS, MOST_FOLDS, USUAL_FEATURES = 10, 3, 100, 50
PANEL = "panel"
USUAL_METHODS = (PANEL, "ktsp", "sparse_logistic", "pam", "svm", "random_forest")


@dataclass(frozen=True)
class Entry:
    title: str
    family: str
    about: str
    home: str
    arguments: dict[str, Any] = field(default_factory=dict)


def _family(family: str, home: str, keyword: str, **members: tuple[str, str]) -> dict[str, Entry]:
    return {
        name: Entry(title, family, about, f"comparing.{home}", {keyword: name})
        for name, (title, about) in members.items()
    }


def _pairs(title: str, about: str, **arguments: Any) -> Entry:
    return Entry(title, "Rules of pairs", about, "comparing.ktsp:KTSP", arguments)


METHODS = {
    PANEL: Entry(
        "Panel screen",
        "Search of subsets",
        "The winner of the screen, with its settings",
        "comparing.panel_classifier:PanelClassifier",
    ),
    **_family(
        "Search of subsets",
        "wrappers:SubsetSearch",
        "search",
        forward=("Forward search", "Adds the best of 200 features, up to five, under LDA"),
        floating=("Floating search", "Forward search that may also drop a feature"),
        genetic=("Genetic algorithm", "Breeds subsets of five of 200 features, under LDA"),
    ),
    **_family(
        "Search of subsets",
        "linear:TunedLinear",
        "method",
        svm_rfe=("SVM-RFE", "Halves the features by their weight in a linear SVM"),
    ),
    "tsp": _pairs("TSP", "The top scoring pair", k=1),
    "m_tsp": _pairs("M-TSP", "The top scoring pair, with ties as a relation", k=1, modified=True),
    "ktsp": _pairs("k-TSP", "Up to nine pairs vote"),
    "m_ktsp": _pairs("M-k-TSP", "Up to nine pairs vote, with ties as a relation", modified=True),
    **_family(
        "All features at once",
        "linear:TunedLinear",
        "method",
        sparse_logistic=("Sparse logistic", "Logistic regression with the lasso"),
        pam=("Shrunken centroids", "PAM: the nearest of two shrunken class means"),
        pls=("PLS", "Partial least squares, with up to five components"),
    ),
    "network_forest": Entry(
        "Network forest",
        "All features at once",
        "Trees that each see a neighbourhood of the gene network",
        "comparing.forest.estimator:NetworkForest",
        {"network": "go"},
    ),
    **_family(
        "After a filter",
        "filtered:Filtered",
        "classifier",
        lda=("LDA", "With a shrunken covariance"),
        knn=("kNN", "Five neighbours"),
        tree=("Decision tree", "Fully grown"),
        svm=("Linear SVM", "With C = 1"),
        neural_network=("Neural network", "Ten hidden units"),
        weighted_voting=("Weighted voting", "Golub's votes, weighted by signal to noise"),
        random_forest=("Random forest", "100 trees"),
        bagging=("Bagging", "50 trees"),
        boosting=("Boosting", "AdaBoost with 50 stumps"),
    ),
}


def method_named(name: str) -> str:
    """Return the key of a method. Case and dashes do not count, and a title will do."""

    def bare(text: str) -> str:
        return "".join(filter(str.isalnum, text.lower()))

    for key, each in METHODS.items():
        if bare(name) in (bare(key), bare(each.title)):
            return key
    raise SettingsError(f"There is no method '{name}'. Choose from {some_of(METHODS, 99)}.")


def method(name: str, **parameters: Any) -> Any:
    """Return a method of `kscreen.compare` as a scikit-learn estimator.

    Example:
        >>> ks.method("svm", n_features="all")
        Filtered(classifier='svm', n_features='all')
    """
    found = METHODS[method_named(name)]
    estimator = resolve_name(f"kscreen.{found.home}")(**found.arguments)
    if unknown := [key for key in parameters if key not in estimator.get_params()]:
        known = some_of(estimator.get_params(), 99)
        raise SettingsError(f"{found.title} has no parameter {some_of(unknown)}. It has {known}.")
    return estimator.set_params(**parameters)
