"""How release 0.1.0 wrote the pickles in this folder. It is kept as a record, and not run again."""

import pickle
from functools import partial
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd
import xai_rs
import xgboost
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeRegressor

HERE = Path(__file__).parent


def store(name, *parts):
    with open(HERE / f"{name}.pickle", "xb") as file:
        pickle.dump(parts, file, protocol=4)


def explained(name, explainer, rows, chosen=None):
    result = explainer.explain(rows)
    result = result if chosen is None else result[chosen]
    store(name, explainer, result, result.to_json())


steps = np.arange(40)
numbers = pd.DataFrame({"income": steps * 7 % 40 * 2.5, "age": 20 + steps * 11 % 37})
jobs = np.array(["clerk", "nurse", "cook"])[steps % 3]
mixed = numbers.assign(job=pd.Categorical(jobs))
approved = (numbers["income"] + numbers["age"] + 30 * (jobs == "nurse") > 100).astype(int)

small = {"n_estimators": 2, "max_depth": 2, "n_jobs": 1}
xgb = xgboost.XGBClassifier(enable_categorical=True, **small).fit(mixed, approved)
lgb = lightgbm.LGBMClassifier(min_child_samples=3, verbose=-1, **small).fit(mixed, approved)
boosted = GradientBoostingClassifier(n_estimators=2, max_depth=2, random_state=0)
boosted.fit(numbers, approved)
tree = DecisionTreeRegressor(max_depth=2, random_state=0).fit(numbers.to_numpy(), steps)

explained("xgboost-estimator", xai_rs.Shap(xgb, mixed, classes=["no", "yes"]), mixed[:2])
explained("xgboost-booster", xai_rs.Shap(xgb.get_booster(), mixed, target=1), mixed[:2])
explained("lightgbm-estimator", xai_rs.Shap(lgb, mixed, output="probability"), mixed[:2])
explained("lightgbm-booster", xai_rs.Shap(lgb.booster_, mixed), mixed[:2])
explained("tree-path", xai_rs.Shap(tree, numbers.to_numpy(), method="tree-path"), [[5.0, 30.0]])
explained("indexed-exact", xai_rs.Shap(boosted, numbers), numbers[:4], chosen=[3, 1])
explained("indexed-lime", xai_rs.Lime(boosted, numbers, target=1), numbers[:3], chosen=slice(2, 3))
explained("anchors-estimator", xai_rs.Anchors(xgb, mixed), mixed[:1])

# The pickle must hold the model, so the file is gone before anything loads it.
lgb.booster_.save_model(path := HERE / "model.txt")
words = numbers.assign(job=jobs)
explained("file", xai_rs.Shap(path, mixed), mixed[:2])
path.unlink()

# This model takes any level, and pickles without a module of its own.
pay = partial(pd.DataFrame.eval, expr="income + 30.0 * (job == 'nurse')")
explained("look-alike", xai_rs.Shap(pay, words), words[:2].assign(job=["Nurse ", "nurse"]))

reviews = ["good film", "bad film", "good fun", "bad end"]
sentiment = make_pipeline(CountVectorizer(), MultinomialNB()).fit(reviews, ["up", "down"] * 2)
explained("text", xai_rs.Lime(sentiment, xai_rs.Text(mask_token="?")), "good film, bad end, fun")
photo = (np.arange(48).reshape(4, 4, 3) * 5).astype(np.uint8)
quarters = xai_rs.Image(segments=np.kron([[0, 1], [2, 3]], np.ones((2, 2), int)), colour=(0, 0, 0))
explained("image", xai_rs.Shap(partial(np.std, axis=(1, 2, 3)), quarters), photo)

result = xai_rs.Shap(boosted, numbers, method="tree-path").explain(numbers[:3])
metric = xai_rs.Faithfulness(boosted, numbers, seed=2)
pick = xai_rs.submodular_pick(result, 2, top_features=1)
store("scores", metric, result, metric.audit(result), metric.curves(result), pick)
