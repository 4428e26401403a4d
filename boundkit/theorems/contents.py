"""The results that come with boundkit: the papers' in their order, and then the classical bounds."""

from boundkit import proofs

# A few words for each, short enough for one line of a table. A file in proofs/ that is not listed comes last.
SUBJECTS = {
    "max-win": "Max-Win's error",
    "condorcet": "Unbeaten classes",
    "ddag": "DDAG's error",
    "adag": "ADAG's error",
    "randomized-ddag": "A shuffled DDAG",
    "path-errors": "Errors on a path",
    "perceptron-ddag": "A margin bound",
    "ecoc": "Output codes",
    "ternary-ecoc": "Codes with zeros",
    "learnability": "Learning by pairs",
    "vote-gap": "A lead in votes",
    "reordering-adag": "A reordered ADAG",
    "loss-decoding": "Decoding by a loss",
    "klautau": "Half-cost zeros",
    "one-vs-all": "One-vs-All's error",
    "game-reduction": "Errors as a game",
    "pairing-lower": "The game's floor",
    "pairing-upper": "The game's ceiling",
    "fact-1": "Ratio by weights",
    "fact-2": "Ratio by log n",
    "fact-3": "The mean ceiling",
    "fact-4": "Light nodes met",
    "fact-5": "Few light nodes",
    "uniform-gap": "Uniform weights",
    "normal-gap": "Normal weights",
    "cantelli": "A one-sided tail",
    "chernoff": "Tails of a count",
    "hoeffding": "Tails of a mean",
    "bernstein": "Tails by variance",
    "occam": "Occam's razor",
    "binomial-test-set": "Exact test bound",
    "pac-bayes-kl": "PAC-Bayes bound",
    "massart": "A finite class",
    "perceptron": "Mistake bound",
    "online-gradient-descent": "Regret bound",
    "plurality-vote": "A many-class vote",
}


def result_ids() -> list[str]:
    """List the ids of the results that come with boundkit, in the papers' order.

    Examples
    --------
    >>> from boundkit.theorems import result_ids
    >>> result_ids()[:3]
    ['max-win', 'condorcet', 'ddag']
    """
    found = {path.stem.replace("_", "-") for path in proofs.FOLDER.glob("[a-z]*.py")}
    return [id for id in SUBJECTS if id in found] + sorted(found.difference(SUBJECTS))
