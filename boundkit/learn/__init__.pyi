from .dichotomizers import PLDClassifier as PLDClassifier
from .dichotomizers import PNDClassifier as PNDClassifier
from .output_code import OutputCodeClassifier as OutputCodeClassifier
from .pairwise_classifier import PairwiseClassifier as PairwiseClassifier
from .scorers import make_scorer as make_scorer
from .scorers import svc_scorer as svc_scorer
