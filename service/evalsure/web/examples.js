// The files that "Load an example" offers, and the choices that go with each.

export const CANCER = {
  file: "breast_cancer.csv",
  credit:
    "An example: three models' predictions on the Breast Cancer Wisconsin (Diagnostic) data, by Wolberg, Street and Mangasarian (1995).",
  values: { holds: "classification", metric: "accuracy", baseline: "tree", models: ["logistic"], margin: "0.02" },
};

export const SUPPORT = {
  file: "made_up_tickets.csv",
  credit: "A made-up example: a model sends support tickets to a team.",
  values: {
    holds: "classification",
    metric: "accuracy",
    y_true: "team",
    y_pred: "predicted",
    slices: ["language", "channel"],
    max_gap: "0.05",
  },
};

export const VOTES = {
  file: "made_up_votes.csv",
  credit: "A made-up example: voters chose between two models' answers.",
  values: {
    evidence: "battles",
    a: "left",
    b: "right",
    outcome: "winner",
    "means left": "1",
    "means right": "0",
    "means tie": "0.5",
  },
};
