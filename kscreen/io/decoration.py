"""What software writes around a sample's name: the measure, a folder, the raw file's ending."""

import re

from kscreen.data.names import file_stem

_GAP = r"[ ._:()\[\]+-]"
_NOUN = (
    "intensity|intensities|ibaq|abundances?|area|height|quantity|signal|avg_beta|(?:read)?counts?"
    "|tpm|fpkm|rpkm|ratio[ .](?:[hm][/.][lm]|to[ .]standard)|log2?[ .]ratio|bracken_num"
)
# A sample's name may hold any word that is not listed here, as 'CT_1' does.
_BEFORE = (
    r"(?:max)?lfq|reporter|normali[sz]ed|norm|unique|razor|spectral|peak|avg|[pef]g|pep|ms/?ms|ms[12]|log2"
    r"|read|expected|top3|(?<=[ .])total"
)
_AFTER = "corrected|normali[sz]ed|scaled|grouped|count|ratio|peptides|rpks?|variability|type"
_AFTER += "|settings|fragment|ms1"
_MEASURE = rf"(?:(?:{_BEFORE}){_GAP}*)*(?:{_NOUN})(?:{_GAP}+(?:{_AFTER})(?={_GAP}|$)\)?)*+"
_FIRST = re.compile(rf"(?i)(?P<measure>(?:raw[ _])?{_MEASURE})(?:{_GAP}+(?P<name>.+))?")
_LAST = re.compile(rf"(?i)(?P<name>.+?)[ ._:-]+(?P<measure>{_MEASURE})")
_HAS_A_NOUN = re.compile(f"(?i){_NOUN}")
_FILE_NUMBER = re.compile(r"^\[\d+\] |^datafile:| \(F\d+\)$")
_LONGEST = 400

_PREFERRED = [  # best first: what the software itself offers for comparing samples
    re.compile(f"(?i){pattern}")
    for pattern in (
        r"^npx$|quantified.?value",
        r"normali[sz]ed.?npx",
        r"npx",
        r"ratio.[hm].[lm].normali",
        r"lfq",
        r"reporter.*corrected",
        r"norm.*(?:abund|area)|(?:abund|area).*norm",
        r"avg_beta|avg_signal|reporter",
        r"^c[tqт]$",
        r"quantity|abund|area|intensit|\bconc|^value$|^expression$",
        r"ibaq|height|signal|ratio.(?:[hm]/|to)|log.*ratio",
        r"count|_num",
        r"[tc]pm",
        r"[fr]pkm",
        r"grouped",
    )
]
_DERIVED = re.compile(r"(?i)cv\b|abundances?.+(?:count|ratio)|intensity.count|peptides|variab|type")
_OF_A_SIGNAL = re.compile(r"(?i)^(?!.*log).*(?:intensit|ibaq|lfq|area|height|pg.*quantity)")


def may_be_decorated(title: str) -> bool:
    return len(title) < _LONGEST and bool(_HAS_A_NOUN.search(title))


def is_measure(title: str) -> bool:
    return bool((found := _FIRST.fullmatch(title)) and not found["name"])


def measure_and_name(title: str) -> tuple[str, str] | None:
    """Part 'LFQ intensity S1' or 'S1 Peak area'."""
    found = may_be_decorated(title) and (_FIRST.fullmatch(title) or _LAST.fullmatch(title))
    return (found["measure"], found["name"]) if found and found["name"] else None


def rank_of(measure: str) -> tuple[int, bool, int]:
    """Lower is better. Of two alike, the plainer wins."""
    ranks = (at for at, pattern in enumerate(_PREFERRED) if pattern.search(measure))
    rank = len(_PREFERRED) if _DERIVED.search(measure) else next(ranks, len(_PREFERRED))
    if "grouped" in measure.lower():  # They are samples only where each group has one.
        rank = max(rank, len(_PREFERRED) - 1)
    return rank, "log" in measure.lower(), len(measure)


def is_quantity(measure: str) -> bool:
    return rank_of(measure)[0] < len(_PREFERRED)


def is_from_software(measure: str) -> bool:
    """'Area' and 'count' alone may be part of a feature's own name."""
    return measure.casefold() not in ("area", "height", "count", "counts", "signal")


def means_undetected_by_zero(measure: str) -> bool:
    return bool(_OF_A_SIGNAL.match(measure))


def bare_names(names: list[str]) -> list[str]:
    """Strip folders and raw files' endings, if the names stay distinct."""
    if not any("." in name for name in names):
        return names
    bare = [file_stem(_FILE_NUMBER.sub("", name)) for name in names]
    if all(name.endswith(".d") for name in bare):  # One name alone may end so by chance.
        bare = [name.removesuffix(".d") for name in bare]
    return bare if len(set(bare)) == len(set(names)) else names
