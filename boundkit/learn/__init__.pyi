from .dichotomizers import PLDClassifier as PLDClassifier
from .dichotomizers import PNDClassifier as PNDClassifier
from .output_code import OutputCodeClassifier as OutputCodeClassifier
from .pairwise_classifier import PairwiseClassifier as PairwiseClassifier
from .scorer_choice import make_scorer as make_scorer
from .scorer_choice import svc_scorer as svc_scorer
