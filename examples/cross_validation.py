"""Is logistic regression more accurate than a decision tree? From a plan to a verdict, over HTTP.

Start the service, install scikit-learn, and run `python examples/cross_validation.py [URL]`.
The data is the Wisconsin breast cancer set (Wolberg, Street and Mangasarian) that scikit-learn ships.
"""

import sys
from typing import Any

import httpx
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier


def ask(service: httpx.Client, route: str, **body: Any) -> dict[str, Any]:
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


if __name__ == "__main__":
    with httpx.Client(base_url=sys.argv[1] if len(sys.argv) > 1 else "http://127.0.0.1:8000") as client:
        compare_learners(client)
