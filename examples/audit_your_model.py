"""Hold a fitted scikit-learn pipeline against its bounds, and read the report from code."""

from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import boundkit as bk

X, y = load_digits(return_X_y=True)
X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.5, stratify=y, random_state=0)
model = make_pipeline(StandardScaler(), SVC(kernel="linear")).fit(X_train, y_train)

# The training rows are optional. They show that X_test is held out, and give margins and a pairing.
report = bk.audit(model, X_test, y_test, train=(X_train, y_train))
print(report)

in_use = report.schemes[report.in_use]
assert report.why_no_limits is None  # else the rows were not held out, and error_upper is None
print(f"\n{in_use.title} errs {in_use.error:.2%}; its upper limit on new rows is {in_use.error_upper}.")
for scheme in report.schemes.values():
    for violation in scheme.evidence:
        opponents = [pair.opponent for pair in violation.pairs]
        print(f"Under {scheme.title}, class {violation.label} is above {scheme.theorem}: see {opponents}.")
