"""Rules of the form "A > B means T", which vote."""

from dataclasses import dataclass

import numpy as np

from kscreen.common.arrays import Floats
from kscreen.engine.classifiers.model import Model

RELATIONS = ("<", "=", ">")


@dataclass(frozen=True, eq=False)
class PairVotes(Model):
    """The decision is the net number of votes. A pair with a gap abstains."""

    kind = "PairVotes"
    takes_raw_values = True

    pairs: Floats  # rules x 2 members
    votes: Floats  # rules x RELATIONS: 1 for the positive class, -1 for the negative, or 0
    on_a_tie: float  # 0.5 or -0.5: the larger class wins

    def cast(self, values: Floats) -> Floats:
        """Return samples x rules."""
        first, second = (values[..., side] for side in self.pairs.astype(np.intp).T)
        less, equal, greater = self.votes.T
        return np.asarray(
            (first < second) * less + (first == second) * equal + (first > second) * greater
        )

    def decision(self, net_votes: Floats) -> Floats:
        return np.where(net_votes == 0, self.on_a_tie, net_votes)

    def decide_one(self, sample: Floats) -> float:
        return float(self.decision(self.cast(sample).sum()))

    def in_words(self, members: list[str], negative: str, positive: str) -> list[str]:
        return [
            _in_words(members[int(first)], members[int(second)], votes, negative, positive)
            for (first, second), votes in zip(self.pairs, self.votes.tolist(), strict=True)
        ]


def _in_words(first: str, second: str, votes: list[float], negative: str, positive: str) -> str:
    if votes[0] > votes[2]:  # Turn it so that the positive class comes with "greater".
        first, second, votes = second, first, votes[::-1]
    signs = {"<=": "≤", "=>": "≥", "<>": "≠"}
    clauses = []
    for vote, name in ((1, positive), (-1, negative)):
        sign = "".join(sign for sign, own in zip(RELATIONS, votes, strict=True) if own == vote)
        clauses.append((f"{first} {signs.get(sign, sign)} {second}", name))
    (condition, _), (opposite, _) = clauses
    otherwise = "otherwise" if all(votes) else f"{opposite} means"
    return f"{condition} means {positive}; {otherwise} {negative}"
