"""Is logistic regression more accurate than a decision tree, and which tree is best? All over HTTP.

Start the service, install scikit-learn and pandas, and run `python examples/cross_validation.py [URL]`.
The data is the Wisconsin breast cancer set (Wolberg, Street and Mangasarian) that scikit-learn ships.
"""

import sys
from typing import Any

import httpx
import pandas as pd
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier


def ask(service: httpx.Client, route: str, **body: Any) -> dict[str, Any]:
    """Send JSON; or with `file`, a form to the route's upload twin."""
    if file := body.pop("file", None):
        response = service.post(f"/v1/{route}/upload", data=body, files={"file": file})
    else:
        response = service.post(f"/v1/{route}", json=body)
    if response.is_error:
        sys.exit(f"{route}: {response.text}")
    result = response.json()
    for warning in result["warnings"]:
        print(f"Warning from {route}: {warning['message']}")
    return result


def compare_learners(service: httpx.Client) -> None:
    features, labels = load_breast_cancer(return_X_y=True)

    # 1. Plan: how many test rows pin an accuracy near 95% down to 3 points either way?
    plan = ask(service, "plan/validation-size", proportion=0.95, half_width=0.03)
    print(f"One test set would take {plan['n']} of the {len(labels)} rows, so cross-validate instead.")

    # 2. Get folds. Both learners use the same ones.
    folds = ask(service, "resample/kfold", stratify=labels.tolist(), n_splits=10, n_repeats=3, seed=0)
    splits = [(split["train"], split["test"]) for split in folds["splits"]]

    # 3. Fit and score. Scaling is part of the learner, so it only ever sees training rows.
    logistic = make_pipeline(StandardScaler(), LogisticRegression())
    tree = DecisionTreeClassifier(random_state=0)
    a, b = (cross_val_score(learner, features, labels, cv=splits) for learner in (logistic, tree))
    print(f"Mean accuracy over {len(splits)} splits: a, logistic, {a.mean():.3f}; b, tree, {b.mean():.3f}.")

    # 4. Test, with the split sizes that came with the folds. A gap within one point wouldn't matter.
    test = ask(
        service,
        "tests/corrected-t",
        a=a.tolist(),
        b=b.tolist(),
        n_train=folds["n_train"],
        n_test=folds["n_test"],
        higher_is_better=True,
        rope=0.01,
    )
    print(test["summary"])
    print(f"Probability that logistic leads by over a point: {test['posterior']['a_greater']:.3f}.")

    # 5. Search on the same folds, and send the results back as they are. The best of many scores is partly
    # luck, which `selected_risk` takes out.
    grid = {"max_depth": [1, 2, 4, 8], "min_samples_leaf": [1, 10]}
    search = GridSearchCV(tree, grid, cv=splits, refit=False).fit(features, labels)
    choice = ask(
        service,
        "select",
        file=("search.csv", pd.DataFrame(search.cv_results_).to_csv()),
        source="cv_results",
        n_train=folds["n_train"],
        n_test=folds["n_test"],
    )
    print(choice["summary"])
    expected = choice["selected_risk"]["value"]
    print(f"The search chose {search.best_params_}, at {search.best_score_:.4f}. Expect {expected:.4f}.")


if __name__ == "__main__":
    with httpx.Client(base_url=sys.argv[1] if len(sys.argv) > 1 else "http://127.0.0.1:8000") as client:
        compare_learners(client)
