"""Real estimators, wrappers and objectives, each with the data and the labels to fit it to."""

from dataclasses import dataclass
from itertools import cycle, product

import numpy as np
import pandas as pd
from catboost import CatBoostClassifier, CatBoostRegressor
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn import (
    calibration,
    compose,
    discriminant_analysis,
    ensemble,
    linear_model,
    model_selection,
    multiclass,
    naive_bayes,
    neighbors,
    neural_network,
    pipeline,
    preprocessing,
    svm,
    tree,
)
from xgboost import XGBClassifier, XGBRegressor, XGBRFClassifier

TWO = {"01": [0, 1], "signs": [1, -1], "words": ["yes", "no"], "bools": [False, True]}
THREE = {"012": [0, 1, 2], "123": [1, 2, 3], "words": ["lo", "mid", "hi"], "gaps": [10, 2, -5]}
NUMBERS = ["float64", "float32", "integers", "array"]


def table(kind):
    """Three columns that matter and one of noise, with a score that has an interaction."""
    random = np.random.default_rng(0)
    x = pd.DataFrame(random.normal(size=(240, 4)), columns=["income", "debt", "job", "noise"])
    x["job"] = np.digitize(x["job"], [-0.6, 0, 0.6]).astype(float)
    score = (x["income"] + x["debt"] * (x["job"] == 1) + (x["job"] == 2)).to_numpy(copy=True)
    if kind in ("missing", "marker"):
        score[::5] += 2
        x.loc[::5, "income"] = np.nan if kind == "missing" else -999
    if kind in ("category", "strings"):
        jobs = np.array(["nurse", "clerk", "pilot", "cook"])[x["job"].astype(int)]
        x["job"] = pd.Categorical(jobs, pd.unique(jobs)) if kind == "category" else jobs
    forms = {"float32": lambda: x.astype("f4"), "integers": lambda: (x * 4).round().astype("i8")}
    return {**forms, "array": x.to_numpy}.get(kind, lambda: x)(), score


@dataclass(frozen=True)
class Case:
    name: str
    make: object
    data: str
    # None for a regression.
    classes: list | None

    def fit(self):
        x, score = table(self.data)
        if self.classes is None:
            return self.make().fit(x, np.exp(score / 3)), x
        edges = np.quantile(score, np.linspace(0, 1, len(self.classes) + 1)[1:-1])
        return self.make().fit(x, np.array(self.classes)[np.digitize(score, edges)]), x


def xgb(kind=XGBClassifier, **settings):
    return lambda: kind(**{"n_estimators": 6, "max_depth": 3, "n_jobs": 1, **settings})


def lgb(kind=LGBMClassifier, **settings):
    small = {
        "n_estimators": 6,
        "min_child_samples": 5,
        "min_data_per_group": 5,
        "learning_rate": 0.3,
    }
    return lambda: kind(**small, n_jobs=1, verbose=-1, random_state=0, **settings)


def cat(kind=CatBoostClassifier, **settings):
    quiet = {"verbose": 0, "allow_writing_files": False, "thread_count": 1}
    return lambda: kind(iterations=6, depth=3, **quiet, **settings)


def encoded(model):
    encoder = preprocessing.OneHotEncoder(handle_unknown="ignore")
    columns = compose.make_column_transformer((encoder, ["job"]), remainder="passthrough")
    return lambda: pipeline.make_pipeline(columns, model())


SMALL = {"n_estimators": 5, "max_depth": 3, "random_state": 0}
CLASSIFIERS = {
    "logistic": linear_model.LogisticRegression,
    "ridge": linear_model.RidgeClassifier,
    "sgd": lambda: linear_model.SGDClassifier(loss="modified_huber", random_state=0),
    "linear-svc": svm.LinearSVC,
    "svc": svm.SVC,
    "svc-ovo": lambda: svm.SVC(decision_function_shape="ovo"),
    "svc-platt": lambda: svm.SVC(probability=True, random_state=0),
    "lda": discriminant_analysis.LinearDiscriminantAnalysis,
    "bayes": naive_bayes.GaussianNB,
    "neighbours": neighbors.KNeighborsClassifier,
    "network": lambda: neural_network.MLPClassifier(
        [4], solver="lbfgs", max_iter=30, random_state=0
    ),
    "tree": lambda: tree.DecisionTreeClassifier(max_depth=4, random_state=0),
    "forest": lambda: ensemble.RandomForestClassifier(**SMALL, class_weight="balanced"),
    "extra": lambda: ensemble.ExtraTreesClassifier(**SMALL),
    "boosting": lambda: ensemble.GradientBoostingClassifier(**SMALL),
    "histogram": lambda: ensemble.HistGradientBoostingClassifier(max_iter=5),
    "ada": lambda: ensemble.AdaBoostClassifier(n_estimators=5, random_state=0),
    "bagging": lambda: ensemble.BaggingClassifier(n_estimators=3, max_features=3, random_state=0),
    "lightgbm": lgb(),
}
REGRESSORS = {
    "line": linear_model.LinearRegression,
    "poisson": linear_model.PoissonRegressor,
    "svr": svm.SVR,
    "forest": lambda: ensemble.RandomForestRegressor(**SMALL),
    "boosting-quantile": lambda: ensemble.GradientBoostingRegressor(**SMALL, loss="quantile"),
    "histogram-gamma": lambda: ensemble.HistGradientBoostingRegressor(loss="gamma", max_iter=5),
    "log-target": lambda: compose.TransformedTargetRegressor(
        cat(CatBoostRegressor)(), func=np.log, inverse_func=np.exp
    ),
    "xgboost-quantile": xgb(XGBRegressor, objective="reg:quantileerror", quantile_alpha=0.7),
    "lightgbm-sqrt": lgb(LGBMRegressor, reg_sqrt=True),
    "lightgbm-linear": lgb(LGBMRegressor, linear_tree=True),
    **{
        f"xgboost-{objective}": xgb(XGBRegressor, objective=objective)
        for objective in [
            "reg:squarederror",
            "reg:squaredlogerror",
            "reg:absoluteerror",
            "reg:pseudohubererror",
            "reg:gamma",
            "reg:tweedie",
            "count:poisson",
            "survival:cox",
        ]
    },
    **{
        f"lightgbm-{objective}": lgb(LGBMRegressor, objective=objective)
        for objective in [
            "l2",
            "l1",
            "huber",
            "fair",
            "poisson",
            "quantile",
            "mape",
            "gamma",
            "tweedie",
        ]
    },
}
FOREST = {"boosting_type": "rf", "subsample": 0.5, "subsample_freq": 1}
# By the number of classes. XGBoost takes only classes that are numbered from 0.
OBJECTIVES = {
    2: {
        "xgboost": xgb(),
        "xgboost-logitraw": xgb(objective="binary:logitraw"),
        "xgboost-softmax": xgb(objective="multi:softmax", num_class=2),
        "xgboost-hinge": xgb(objective="binary:hinge"),
        "xgboost-dart": xgb(booster="dart", rate_drop=0.3),
        "xgboost-forest": xgb(XGBRFClassifier),
        "lightgbm-sigmoid": lgb(sigmoid=2.5),
        "lightgbm-entropy": lgb(objective="cross_entropy"),
        "lightgbm-forest": lgb(**FOREST),
        "lightgbm-dart": lgb(boosting_type="dart"),
        "lightgbm-zero": lgb(zero_as_missing=True),
        "boosting-exponential": lambda: ensemble.GradientBoostingClassifier(
            **SMALL, loss="exponential"
        ),
    },
    3: {
        "xgboost": xgb(),
        "xgboost-softmax": xgb(objective="multi:softmax"),
        "xgboost-vectors": xgb(multi_strategy="multi_output_tree"),
        "lightgbm-ova": lgb(objective="multiclassova"),
        "lightgbm-forest": lgb(**FOREST),
    },
}
WRAPPERS = {
    "calibrated": lambda model: calibration.CalibratedClassifierCV(model, cv=2),
    "isotonic": lambda model: calibration.CalibratedClassifierCV(model, cv=2, method="isotonic"),
    "search": lambda model: model_selection.GridSearchCV(model, {"learning_rate": [0.3]}, cv=2),
    "voting": lambda model: ensemble.VotingClassifier([("a", model), ("b", model)], voting="soft"),
    "hard-voting": lambda model: ensemble.VotingClassifier([("a", model)]),
    "stacking": lambda model: ensemble.StackingClassifier([("a", model)], cv=2),
    "one-against-rest": multiclass.OneVsRestClassifier,
    "tuned": lambda model: model_selection.TunedThresholdClassifierCV(model, cv=2, thresholds=5),
    "fixed": lambda model: model_selection.FixedThresholdClassifier(model, threshold=0.8),
    "pipeline": pipeline.make_pipeline,
}
WRAPPED = {
    "catboost": (cat(), "float64"),
    "lightgbm": (lgb(), "category"),
    "xgboost": (xgb(enable_categorical=True), "category"),
}


def all_cases():
    numbers, cases = cycle(NUMBERS), []

    def add(name, make, data, classes):
        labels = "regression" if classes is None else ",".join(map(str, classes))
        cases.append(Case(f"{name}/{data}/{labels}", make, data, classes))

    for name, make in CLASSIFIERS.items():
        for classes in (*TWO.values(), *THREE.values()):
            add(name, make, next(numbers), classes)
        # Otherwise each set of classes would always meet the same dtype.
        next(numbers)
    for (name, make), data in product(REGRESSORS.items(), ("float64", "array")):
        add(name, make, data, None)
    for count, models in OBJECTIVES.items():
        for (name, make), data in product(models.items(), ("float32", "integers")):
            add(name, make, data, list(range(count)))
    for (wrapper, wrap), (name, (make, data)) in product(WRAPPERS.items(), WRAPPED.items()):
        add(f"{wrapper}-{name}", lambda wrap=wrap, make=make: wrap(make()), data, [0, 1])
    for classes in ([0, 1], [0, 1, 2]):
        add("xgboost-marker", xgb(missing=-999), "marker", classes)
        add("xgboost-zero-marker", xgb(missing=0), "integers", classes)
        add("encoded-logistic", encoded(linear_model.LogisticRegression), "strings", classes)
        for data in ("missing", "category"):
            add("xgboost", xgb(enable_categorical=True), data, classes)
            add("lightgbm", lgb(), data, classes)
            add("histogram", CLASSIFIERS["histogram"], data, classes)
    return cases
