"""What the title of a row or column says about its content."""

import re

import numpy as np
import pandas as pd
from numpy.typing import NDArray

_GAP = r"[ ._/:()\[\]#-]*+"
_UNIT = re.compile(r"(?<=\w)(?: ?[(\[][^()]*[)\]]|, \w+| in \w+s)$")
_LONGEST, _MOST_READ_WHOLE, _NEAR_AN_END = 100, 2000, 200


class Titles:
    """Matches whole titles in any case. A space in a pattern is any punctuation, or none."""

    def __init__(self, *patterns: str, has_units: bool = False) -> None:
        self._has_units = has_units
        words = "|".join(patterns).replace(" ", _GAP).replace(r"\w+", "[a-z]++")
        pattern = f"{_GAP}(?:{words}){_GAP}"
        self._pattern = re.compile(pattern, re.IGNORECASE)

    def __contains__(self, title: object) -> bool:
        text = _UNIT.sub("", str(title)) if self._has_units else str(title)
        return len(text) < _LONGEST and bool(self._pattern.fullmatch(text))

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
    "(?:r |sample |study |biological |clinical )?(?:class(?:es|ification| label| name)?|labels?"
    "|condition"
    "|group(?:s|ing| name| desc(?:ription)?| hmdb(?: id)?)?"
    "|case control|diagnosis|phenotype|outcome|(?:disease )?status"
    "|disease(?: state)?)"
)
_ID = "(?:ids?|names?|no|number|identifier|identification|(?:bar )?code)"
_SUBJECT = f"(?:bcr )?(?:patient|subject|participant|animal|mouse|donor)s? {_ID}?"
_SPECIMEN = f"(?:parent )?(?:sample|specimen)s? {_ID}?|client identifier"
_ASSAY = "olink id|seq id|(?:eg )?precursor id"
_FEATURE = (
    "(?:pg )?(?:genes?|probes?|probe set|features?|proteins?|metabolites?|compounds?|transcripts?"
    "|peptides?|analytes?|lipids?|mirnas?|markers?|cpgs?|otu|asv|entrez|ensembl|uniprot|assay"
    "|target|molecule|pathway|clade|tax(?:on|a)|biochemical|chemical|cytokine)"
    " (?:gene )?(?:ids?|names?"
    "|symbols?|title|groups?|accessions?|identification|description|(?:bio)?type|length)?"
    f"|id ref|symbol|ilmn id|{_ASSAY}"
)
_ANY_NAME = "id|(?-i:ids|IDs)|names?"  # IDS is a gene
_SUMMARY = "(?:grand )?total|sum|(?:base )?mean|average|median|s(?:t|td)? d(?:ev)?|std|sem|cv"
_COUNTER = "(?-i:[Nn]o)|nr|num(?:ber)?|row(?: id| number)?|index|idx|unnamed 0|alignment id"
_FOLLOW_UP = "os|pfs|dfs|rfs|dss|dmfs|efs|(?:overall )?survival|follow up"
_EVENT = (
    f"(?:(?:{_FOLLOW_UP}) )?(?:event|cens(?:or(?:ed)?)?)|(?:{_FOLLOW_UP}|vital) status"
    "|fustat|death|dead"
)
_TIME = (
    rf"(?:{_FOLLOW_UP}) (?:time|days|months|years)?"
    r"|(?:fu)?time(?: to \w+)? (?:days|months|years)?|days to(?: \w+)+"
)
_COVARIATE = (
    r"age(?: years?| yrs?| at(?: \w+)+)?|sex|gender|bmi|smok(?:er|ing)|race|ethnicity"
    rf"|(?:batch|plate|slide|well|site|cent(?:er|re)|cohort|study|lane|run|replicate) {_ID}?"
    "|(?:(?:run|injection|acquisition|analysis) )?order|injection"
)
_SAMPLE_TYPE = "(?:sample|file|well|injection|qc) type|type|task|content"
_SECOND_CLASS = "(?:sample )?(?:treatment|response|subtype|genotype)"

CLASS_TITLES = Titles(_CLASS)
SECOND_CLASS_TITLES = Titles(_SECOND_CLASS)  # They hold the class if nothing likelier does.
SUBJECT_TITLES = Titles(_SUBJECT)
SPECIMEN_TITLES = Titles(_SPECIMEN)
SAMPLE_TITLES = Titles(_SUBJECT, _SPECIMEN)
ASSAY_TITLES = Titles(_ASSAY)
FEATURE_TITLES = Titles(_FEATURE)
ANY_NAME_TITLES = Titles(_ANY_NAME)
NAME_TITLES = Titles(_SUBJECT, _SPECIMEN, _FEATURE, _ANY_NAME, "candidates?|accession")
COUNTER_TITLES = Titles(_COUNTER, "|x|no")  # NO may also be nitric oxide
SUMMARY_TITLES = Titles(_SUMMARY)
EVENT_TITLES = Titles(_EVENT, has_units=True)
TIME_TITLES = Titles(_TIME, has_units=True)
COVARIATE_TITLES = Titles(_COVARIATE, _SUBJECT, has_units=True)
SAMPLE_TYPE_TITLES = Titles(_SAMPLE_TYPE)
ABOUT_SAMPLES = Titles(
    *(_CLASS, _SECOND_CLASS, _SUBJECT, _SPECIMEN, _COVARIATE, _EVENT, _TIME, _COUNTER),
    "id|(?-i:ids|IDs)|stage|grade|relapse|tissue|time point|visit|(?:body )?weight(?: kg)?|pmi",
    "(?:sample|plate|file) (?:type|volume|amount|weight|description|date|position|matrix|notes?)",
    "mmse|moca|gleason|sofa|apache(?: ii)?|ecog|nihss|edss|[sd]bp",
    "date|file name|dilution(?: factor)?|(?:library|lib) size|rin",
    r"(?:total|mapped) (?:reads|counts|ion \w+)|(?:sequencing )?depth",
    "qc (?:warning|status|flag|deviation.*)",
    has_units=True,
)
ABOUT_FEATURES = Titles(
    *(_FEATURE, _SUMMARY, _COUNTER),
    r"description|names?|annotation|accession|ref seq|(?:entrez|hmdb|kegg|comp|chem) ids?|panel",
    "chr(?:om(?:osome)?)?|start|end|stop|strand|(?:effective )?length|width|pos(?:ition)?|map info",
    "gc(?: content)?|n sequences|n proteotypic sequences|(?:unique |razor )?peptides|psms|coverage",
    "(?:row |average )?(?:m z|rt|retention time)(?: min| s| sec)?|(?:mz|rt) (?:med|min|max)|npeaks",
    "(?:neutral )?mass(?: to charge)?|charge|adduct|mw(?: kda)?|mol weight(?: kda)?|formula|units?",
    "(?:adj )?[pq] val(?:ue)?|padj|fdr|log2? (?:fc|fold change)|fold change|taxonomy|code class",
    "peak|bin|bucket|ppm|fc|vip|t test",
    r"(?:plate |max )?[lu]?lo[dq](?:\W.*)?|missing data freq|normali[sz]ation",
)
_MOLECULE = re.compile(
    r"(?i)(?:acid|urea|[a-z]{3}(?:in[es]?|ate|ite|[oa]se|ol|ide|one|ium)"
    r"|^(?:alt|ast|alp|ggt|ldh|[hl]dl|[wr]bc|plt|platelet|esr|ck|bun|tg|na|cl|iron))s?(?: ?\(.*)?$"
)


def is_like_a_molecule(title: str) -> bool:
    """Whether it ends as chemical names do, or is a common laboratory test."""
    return bool(_MOLECULE.search(title))
