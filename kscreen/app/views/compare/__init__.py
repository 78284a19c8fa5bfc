"""The Compare tab."""

from kscreen.app.session import COMPARE_TAB
from kscreen.app.views.context import Context
from kscreen.app.views.sections import Sections

_SECTIONS = {
    "Methods": "compare.methods:Methods",
    "Top scoring pairs": "compare.pairs:Pairs",
    "Network forest": "compare.forest:Forest",
    "Rankers": "compare.rankers:Rankers",
    "Plan a study": "compare.planning:Planning",
}


def compare_tab(context: Context) -> Sections:
    return Sections(context, COMPARE_TAB, _SECTIONS)
