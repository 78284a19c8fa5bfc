"""What the title of a row or column says about its content."""

import re

import numpy as np
import pandas as pd
from numpy.typing import NDArray

_GAP = r"[ ._/:()\[\]#-]*"
_LONGEST, _MOST_READ_WHOLE, _NEAR_AN_END = 100, 2000, 200


class Titles:
    """Matches whole titles in any case. A space in a pattern is any punctuation, or none."""

    def __init__(self, *patterns: str) -> None:
        pattern = f"{_GAP}(?:{'|'.join(patterns).replace(' ', _GAP)}){_GAP}"
        self._pattern = re.compile(pattern, re.IGNORECASE)

    def __contains__(self, title: object) -> bool:
        return len(text := str(title)) < _LONGEST and bool(self._pattern.fullmatch(text))

    def among(self, titles: pd.Index) -> NDArray[np.bool_]:
        """Mark the titles that match. Of very many, only those near an end or named Class can."""
        places = np.arange(len(titles))
        if len(titles) > _MOST_READ_WHOLE:
            is_near_an_end = np.minimum(places, places[::-1]) < _NEAR_AN_END
            places = places[is_near_an_end | titles.isin(["Class", "class", "CLASS"])]
        marked = np.zeros(len(titles), bool)
        marked[places] = [title in self for title in titles[places].tolist()]
        return marked


_CLASS = (
    "class(?:es| label| name)?|labels?|(?:sample )?groups?|condition|diagnosis|phenotype"
    "|outcome|(?:disease )?status|disease(?: state)?"
)
_SAMPLE = (
    "(?:samples?|patients?|subjects?|participants?|specimens?|animals?|mouse|donors?) "
    "(?:ids?|names?|no|number)?"
)
_FEATURE = (
    "(?:genes?|probes?|probe set|features?|proteins?|metabolites?|compounds?|transcripts?|peptides?"
    "|analytes?|lipids?|mirnas?|markers?|cpgs?|otu|entrez|ensembl|uniprot) (?:gene )?"
    "(?:ids?|names?|symbols?|title|group|accession|description|(?:bio)?type|length)?"
    "|id ref|symbol|ilmn id"
)
CLASS_TITLES = Titles(_CLASS)
SAMPLE_TITLES = Titles(_SAMPLE)
FEATURE_TITLES = Titles(_FEATURE)
NAME_TITLES = Titles(_SAMPLE, _FEATURE, "ids?|names?|candidates?")
COUNTER_TITLES = Titles("|no|nr|num(?:ber)?|row|index|x|unnamed 0")
ABOUT_SAMPLES = Titles(
    _CLASS,
    _SAMPLE,
    r"age(?: years?| yrs?| at \w+)?|sex|gender|bmi|batch|plate|well|(?:run|injection) order",
    "ids?|stage|grade|treatment|response|relapse|smok(?:er|ing)|cohort|time point|visit|replicate",
    "(?:os|pfs|dfs|rfs|survival) (?:time|days|months|years|event|status)|survival|event",
)
ABOUT_FEATURES = Titles(
    _FEATURE,
    r"description|names?|annotation|accession|ref seq|(?:row|alignment|entrez|hmdb|kegg) ids?",
    "chr(?:om(?:osome)?)?|start|end|stop|strand|(?:effective )?length|width|pos(?:ition)?|map info",
    "gc(?: content)?|n sequences|n proteotypic sequences|(?:unique |razor )?peptides|psms|coverage",
    "(?:row |average )?(?:m z|rt|retention time)(?: min| s| sec)?|(?:mz|rt) "
    "(?:med|min|max)|npeaks|mass|charge|adduct",
    "mw(?: kda)?|mol weight(?: kda)?|formula|(?:base )?mean|average|median|total|sum|st dev",
    "(?:adj )?[pq] val(?:ue)?|padj|fdr|log2? (?:fc|fold change)|fold change",
    r".* detection p ?val(?:ue)?",
)
