"""The methods paragraph, from the settings that were used."""

import platform
from importlib.metadata import version

from kscreen.common.words import counted, listed
from kscreen.comparing.catalogue import METHODS
from kscreen.data.symbols import brief
from kscreen.engine.classifiers import classifier_for
from kscreen.preprocess.normalization import TITLES
from kscreen.ranking.methods import RANKERS
from kscreen.ranking.order import names_of
from kscreen.report.content import Content
from kscreen.screening.procedure import prepare
from kscreen.screening.result import Result
from kscreen.validation.nuisances import OF_THE_VALUES
from kscreen.validation.outer import OUTER_FOLDS
from kscreen.validation.permutation import TOP_FEATURES, is_tested_by_auc
from kscreen.validation.verdict import has_list
from kscreen.validation.wording import gaps_of

SOURCES = {
    "screen": (
        "Feng X et al. Selecting multiple biomarker subsets with similarly effective binary "
        "classification performances. J Vis Exp 2018;(140):e57738. doi:10.3791/57738"
    ),
    "nested": (
        "Varma S, Simon R. Bias in error estimation when using cross-validation for model "
        "selection. BMC Bioinformatics 2006;7:91."
    ),
    "elm": (
        "Huang GB, Zhu QY, Siew CK. Extreme learning machine: theory and applications. "
        "Neurocomputing 2006;70:489-501."
    ),
    "go": (
        "Ashburner M et al. Gene Ontology: tool for the unification of biology. Nat Genet "
        "2000;25:25-29."
    ),
    "fdr": (
        "Benjamini Y, Hochberg Y. Controlling the false discovery rate. J R Stat Soc B "
        "1995;57:289-300."
    ),
    "paired": (
        "Nadeau C, Bengio Y. Inference for the generalization error. Mach Learn 2003;52:239-281."
    ),
    "cox": "Cox DR. Regression models and life-tables. J R Stat Soc B 1972;34:187-220.",
}
_FILLS = {
    "twice-max": "one cycle more than the feature's largest value, or twice that value",
    "median-or-low": "the feature's median or, below the detection limit, half its least value",
    "median": "the feature's median",
    "half-min": "half the feature's least value",
}
_LIBRARIES = ("numpy", "pandas", "numba", "scipy", "scikit-learn")


class _Citations(dict[str, str]):
    """Numbers each source when it is first cited."""

    def __missing__(self, key: str) -> str:
        return self.setdefault(key, f"[{len(self) + 1}]")


def methods_text(content: Content) -> tuple[str, list[str]]:
    """Return the paragraph and its references."""
    result, cited = content.result, _Citations()
    libraries = ", ".join(f"{name} {version(name)}" for name in _LIBRARIES)
    sentences = [
        *_preparation(result),
        *_screen(result, cited),
        *_verdict(result, cited),
        *_afterwards(content, cited),
        f"The analysis used kscreen {version('kscreen')} (Python {platform.python_version()}, "
        f"{libraries}) with seed {result.settings.seed}.",
        f"The SHA-256 hash of the data is {result.origin.hash}.",
    ]
    return " ".join(sentences), [SOURCES[key] for key in cited]


def _preparation(result: Result) -> list[str]:
    outcome, settings, data = result.outcome, result.settings, result.data
    n_negative, n_positive = outcome.sizes
    filters = {
        f"missing in over {100 * settings.max_missing:g}% of the samples": settings.max_missing < 1,
        f"present in under {100 * settings.min_present:g}% of the samples": settings.min_present,
        f"counted under {settings.min_count:g} times at the depth of the shallowest samples": (
            settings.min_count
        ),
        f"of a standard deviation under {settings.min_sd:g}": settings.min_sd,
    }
    dropped = [text for text, is_set in filters.items() if is_set]
    design = result.design
    prepared = prepare(design, design.samples)
    scaled = prepared.normalization and TITLES[prepared.normalization.method]
    logarithm, shifted = prepared.logarithm, ""
    if logarithm and logarithm.offset:
        raised = "setting negative values to 0 and " if logarithm.n_negative else ""
        shifted = f" after {raised}adding {logarithm.offset:.3g}"
    elif prepared.limit:
        shifted = f", and those under {prepared.limit:.3g} counted as not detected in features "
        shifted += "whose gaps followed the samples' depth"
    steps = {
        f"each sample was scaled to {scaled}": scaled,
        f"values were log2-transformed{shifted}": logarithm,
        f"features were dropped if {' or '.join(dropped)}": dropped,
        f"gaps were filled with {_FILLS[settings.impute]}": data.n_missing,
        "each feature was standardised": True,
    }
    done = "; ".join(text for text, is_done in steps.items() if is_done)
    n_features = data.matrix.shape[1]
    kept = (
        f", of which preprocessing kept {len(prepared.kept):,}"
        if len(prepared.kept) < n_features
        else ""
    )
    sentences = [
        f"We compared {n_positive:,} samples of {outcome.positive} with "
        f"{n_negative:,} of {outcome.negative} on "
        f"{counted(n_features, 'feature')}{kept}."
    ]
    if data.n_outside_subset:
        sentences.append(f"We had left out {counted(data.n_outside_subset, 'other sample')}.")
    if holdout := settings.holdout:
        how = "at random" if isinstance(holdout, float) else f"by {' = '.join(holdout[:2])}"
        if not isinstance(holdout, float) and len(holdout) > 2:  # The values may name people.
            how = f"by {holdout[0]}"
        sentences.append(
            f"Another {len(result.holdout.samples):,} were set aside {how} before every step."
        )
    sentences.append(f"{done[0].upper()}{done[1:]}.")
    sentences += [
        f"{name} was missing for {counted(sum(counts), 'sample')}, which were given its median."
        for name, counts in gaps_of(design).items()
    ]
    return sentences


def _screen(result: Result, cited: _Citations) -> list[str]:
    settings, sizes = result.settings, result.settings.sizes
    n_ranked = len(result.candidates) - len(settings.include)
    titles = [RANKERS[name].title for name in names_of(settings.ranker)]
    ranker = titles[0] if len(titles) == 1 else f"their mean rank under {', '.join(titles)}"
    pool = (
        f"a list of {n_ranked:,} features"
        if settings.candidates
        else f"the {n_ranked:,} features ranked best by {ranker}"
    )
    if settings.min_fold_change > 1:
        pool += f" among those with a fold change of at least {settings.min_fold_change:g}"
    size = f"{sizes[0]}" + (f" to {sizes[-1]}" if len(sizes) > 1 else "")
    panels = f"all {result.n_screened:,}" if result.exhaustive else f"{result.n_screened:,}"
    how = (
        f" by a beam search of width {settings.beam_width}, which is not exhaustive"
        if settings.search == "beam"
        else ""
    )
    first = (
        f"Following Feng et al. {cited['screen']}, we scored {panels} panels of {size} from "
        f"{pool}{how}."
    )
    model = classifier_for(settings.classifier).description.format_map(cited)
    folds = (
        "leave-one-out" if settings.folds == "loo" else f"stratified {result.ranked.n_folds}-fold"
    )
    folds += " cross-validation" + (
        f" repeated {settings.repeats} times" if settings.repeats > 1 else ""
    )
    measure = result.metric.title
    measure += f" of {settings.specificity:g}" if result.metric.takes_specificity else ""
    where = "in the verdict" if settings.folds == "loo" else "throughout"
    alike = f"the same {settings.group_title}"
    if not settings.group_column:
        alike += ", going by their labels or by nearly equal values,"
    rules = {
        f"Every panel held {' and '.join(map(brief, settings.include))}.": settings.include,
        f"{counted(len(settings.exclude), 'feature')} could not be in any panel.": settings.exclude,
        "A panel held at most one feature of each group.": settings.one_per,
        f"Samples with {alike} stayed together {where}.": settings.groups,
        "The screen was stopped before its end.": result.partial,
        "Redundant members were then removed by mRMR.": result.reduced_from,
    }
    scored = (
        f"The score was the {measure} of {model} in {folds}, with a cutoff of {settings.cutoff:g}."
    )
    return [first, scored, *(text for text, holds in rules.items() if holds)]


def _verdict(result: Result, cited: _Citations) -> list[str]:
    verdict, settings = result.screen_verdict, result.settings
    optimistic = "These scores are optimistic, since the same samples chose the panels"
    if not verdict or not verdict.winner:
        return [f"{optimistic}, and no unbiased estimate or test was made."]
    strata = [*map(brief, settings.include), *([settings.batch] if settings.batch else [])]
    within = f", within strata of {' and '.join(strata)}," if strata else ""
    stopped = (
        f" Shuffling was to go on to {settings.shuffles:,}, and stopped once p was clearly large."
        if verdict.n_shuffles < settings.shuffles
        else ""
    )
    design = result.design
    stated = (
        " The listed features were stated to have been chosen without these labels."
        if settings.prior_list and has_list(design)
        else ""
    )
    unit = settings.group_title if settings.groups else "sample"
    by_auc = is_tested_by_auc(design)
    tested = "the best and the mean AUC" if by_auc else "the best score and the mean score"
    of_values = set(verdict.confounders) & set(OF_THE_VALUES)
    ways = ["on samples that were made alike in that"] if of_values else []
    if set(verdict.confounders) - of_values:
        ways.append("with labels shuffled within batches")
    beyond = (
        f"The classes also differed in {listed(verdict.confounders)}. Signal counted only if it "
        f"held again {' and '.join(ways)}."
    )
    pool = "the order of the list" if settings.candidates else "the ranking"
    return [
        f"{optimistic}. So preprocessing, {pool}, the screen and the choice of the best panel "
        f"were repeated within nested cross-validation {cited['nested']} "
        f"({counted(settings.outer_repeats, 'repeat')} of up to {OUTER_FOLDS} outer folds), whose "
        f"95% interval counts each {unit} once, at half weight.",
        f"The same steps were also repeated on {verdict.n_shuffles:,} shuffles of the "
        f"labels{within} to test {tested} among the {TOP_FEATURES} best "
        f"features together.{stopped}{stated}",
        *([beyond] if verdict.confounders else []),
        *(
            ["This estimate and test are of the panels before they were reduced."]
            if result.reduced_from
            else []
        ),
    ]


def _afterwards(content: Content, cited: _Citations) -> list[str]:
    sentences = []
    if content.panel:
        swaps = "".join(
            f", with {brief(new)} in place of {brief(old)}" for old, new in content.panel.replaced
        )
        sentences.append(
            f"The panel in row {content.row + 1:,} of the table{swaps}{',' if swaps else ''} was "
            "fitted on all analysed samples and locked."
        )
        if content.result.settings.normalize and not content.panel.fitted.steps.normalization:
            sentences.append(
                "For that fit the samples were not normalised, so that it needs only its markers."
            )
        if content.panel.fitted.threshold:
            sentences.append(
                "Its threshold was set for a chosen specificity, from out-of-fold scores."
            )
    if content.validation:
        sentences.append(
            f"It was then tested unchanged on {len(content.validation.calls):,} other samples."
        )
    if content.enrichment:
        sentences.append(
            "The genes of the best panels were tested for over-representation in Gene Ontology "
            f"processes {cited['go']} (release 2022-07-01) against all measured genes, by "
            f"hypergeometric tests with the false discovery rate controlled {cited['fdr']}."
        )
    if content.comparison and content.comparison.methods:
        folds = content.comparison.folds
        sentences.append(
            f"We compared {'; '.join(map(_described, content.comparison.methods))} on the same "
            f"{folds.shape[1]} x {folds[0].max() + 1} folds, with every step fitted within each, "
            f"by the corrected resampled t-test {cited['paired']} of balanced accuracy, with "
            "Holm's adjustment."
        )
    if content.survival:
        sentences.append(
            "Risk groups from calls on samples that the model had not seen were compared by the "
            f"log-rank test and Cox regression {cited['cox']}."
            + (
                " The p-value is given as no smaller than the permutation test's."
                if content.survival.source_key != (content.panel and content.panel.key)
                else ""
            )
        )
    return sentences


def _described(title: str) -> str:
    about = next((each.about for each in METHODS.values() if each.title == title), "")
    return (
        f"{title} ({about[0].lower() + about[1:] if about[1].islower() else about})"
        if about
        else title
    )
