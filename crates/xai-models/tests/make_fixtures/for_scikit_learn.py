"""Writes `fixtures/scikit-learn.json`: training data, and the probabilities that the classifiers of
scikit-learn 1.10 give other rows.
"""

# Not every library here ships type information.
# mypy: disable-error-code="import-untyped"

import numpy as np
from recording import FIXTURES, dump, rounded
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import BernoulliNB, GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier
from synthetic import TARGETS


def main() -> None:
    random = np.random.default_rng(3)
    # Multiples of 2^-14 are exact in the 32 bits that scikit-learn's trees use.
    cells = np.round(random.normal(0.5, [1, 2, 0.5, 1], (340, 4)) * 2**14) / 2**14
    score = cells[:, 0] + np.sin(cells[:, 1]) - cells[:, 2] + random.normal(size=340) * 0.5
    gappy = np.where((random.random(cells.shape) < 0.3) & (score[:, None] > 0.3), np.nan, cells)
    logistic = LogisticRegression(alpha=5, tol=1e-10, solver="newton-cholesky")
    tree = DecisionTreeClassifier(max_depth=3, min_samples_leaf=12, random_state=0)
    models = {
        "bernoulli": BernoulliNB(binarize=0.5),
        "gaussian": GaussianNB(),
        "logistic": make_pipeline(StandardScaler(), logistic),
        "neighbours": KNeighborsClassifier(5),
        "tree": tree,
        "tree with gaps": tree,
        "forest": RandomForestClassifier(4000, max_depth=4, random_state=0),
    }
    tasks = []
    for labels in (TARGETS["binary"](score)[:300], TARGETS["classes"](score)[:300]):
        answers = {}
        for name, model in models.items():
            rows = gappy if name.endswith("gaps") else cells
            answers[name] = rounded(model.fit(rows[:300], labels).predict_proba(rows[300:]))
        tasks.append({"labels": labels.tolist(), "probabilities": answers})
    with_nulls = [[None if np.isnan(cell) else cell for cell in row] for row in gappy]
    content = {"rows": cells.tolist(), "rows_with_gaps": with_nulls, "tasks": tasks}
    dump(FIXTURES / "scikit-learn.json", content)


if __name__ == "__main__":
    main()
