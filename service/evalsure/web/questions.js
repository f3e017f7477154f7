// The five questions. From the choices so far, `ask` gives the route and the form's sections.
// A section is [title, ...controls]; one with a title starts closed. A control is a field's name, or an object
// with `name` and whatever differs from its words and schema. A field that the route lacks is left out.

import { CANCER, SUPPORT, VOTES } from "./examples.js";
import { measure } from "./metrics.js";

const when = (condition, ...controls) => (condition ? controls : []);
const required = (name, more = {}) => ({ name, isRequired: true, ...more });
const own = (name, more = {}) => ({ name, isOwn: true, ...more });
const allowed = ({ catalog }) => ({ name: "allow", options: catalog.holds, isMany: true });
const SURE = ["Confidence and other options", "alpha", "confidence", "looks"];

export const QUESTIONS = {
  ship: {
    title: "Can I ship it?",
    about: "A new model against the current one, or against a limit",
    wants: "A row for each test example and a column for each model; or a file for each model.",
    takesModels: () => true,
    example: CANCER,
    ask(work) {
      const { value } = work;
      const metric = measure(work, "compare");
      const { before, names, models } = modelsOf(work, metric);
      const baseline = names && !names.includes(value("baseline")) ? "" : value("baseline");
      const candidates = models.map((control) => ({
        ...control,
        label: "New models",
        ...(control.isRequired && { hint: "Tick the column of each model that you want to ship." }),
        options: names.filter((name) => name !== baseline),
        send: (ticked) => [...ticked, ...when(baseline, baseline)].map((name) => ["models", name]),
      }));
      const isSliced = value("slices").length || value("tasks");
      const lacking = !value("worst_acceptable") && "Choose the current model, or fill in “Worst acceptable value”.";
      return {
        route: "compare",
        sections: [
          ["", ...metric.controls],
          [
            "",
            ...before,
            ...when(
              metric.kind,
              { name: "baseline", options: names, blank: "None", isRequired: lacking },
              ...candidates,
            ),
          ],
          ["", ...when(metric.kind, ...when(baseline, "require", "margin"), "worst_acceptable")],
          [
            "Check subgroups too",
            "slices",
            ...when(isSliced, "slice_rule", ...when(baseline, "slice_margin"), "slice_worst_acceptable"),
          ],
          collected(work, metric, ["resampling", "datasets", "sequential"]),
          [...SURE, ...when(baseline, "relative_margin"), ...metric.more, allowed(work)],
          rowsToUse(work),
        ],
      };
    },
  },

  one: {
    title: "How good is one model?",
    about: "Its metrics with intervals, confusion matrix and curves",
    wants: "A row for each test example, with the model's prediction or score.",
    example: {
      ...CANCER,
      values: { holds: "classification", y_pred: "logistic", y_score: "logistic_p", pos_label: "malignant" },
    },
    ask(work) {
      const metric = measure(work, "metrics");
      return {
        route: `metrics/${(metric.kind ?? work.catalog.kinds[0]).route}`,
        sections: [
          ["", ...metric.controls],
          ["Show subgroups too", "slices"],
          collected(work, metric, ["resampling"], { isOwn: true, blank: "A test example" }),
          [...SURE, ...metric.more],
          rowsToUse(work),
        ],
      };
    },
  },

  everyone: {
    title: "Does it work for everyone?",
    about: "Gaps between regions, languages or other subgroups",
    wants: "A row for each test example, with the model's result and a column such as region or language.",
    example: SUPPORT,
    ask(work) {
      const metric = measure(work, "gaps");
      const results = required(metric.kind?.truth ? "y_pred" : "values", { isRequired: !work.value("source") });
      const slices = work.value("slices");
      const among =
        slices.length > 1
          ? ["cross"]
          : when(slices.length, { name: "reference", suggestions: work.valuesOf(slices[0]) });
      return {
        route: "gaps",
        sections: [
          ["", ...metric.controls, ...when(metric.kind, results)],
          ["", ...when(metric.kind, required("slices"), "max_gap", ...among)],
          collected(work, metric),
          [...SURE, ...metric.more, ...when(work.value("max_gap"), allowed(work))],
          rowsToUse(work),
        ],
      };
    },
  },

  leader: {
    title: "Who leads?",
    about: "Several models ranked, by their results or by votes",
    wants: "A column or a file for each model; or a row for each vote between two models.",
    takesModels: (work) => !work.value("evidence"),
    example: VOTES,
    ask(work) {
      if (work.value("evidence")) {
        const votes = ["", required("a"), required("b"), ...outcomes(work)];
        return {
          route: "leaderboard",
          sections: [["", own("evidence")], votes, collected(work, {}), [...SURE, "position_bias"], rowsToUse(work)],
        };
      }
      const metric = measure(work, "compare");
      const { before, models } = modelsOf(work, metric);
      return {
        route: "compare",
        sections: [
          ["", own("evidence")],
          ["", ...metric.controls],
          ["", ...before, ...when(metric.kind, ...models)],
          ["Compare within subgroups too", "slices"],
          collected(work, metric, ["resampling", "datasets"]),
          [SURE[0], "alpha", ...metric.more],
          rowsToUse(work),
        ],
      };
    },
  },

  rows: {
    title: "How many test rows do I need?",
    about: "Plan a test before you collect it",
    ask({ value }) {
      const [goal, isNumber, hasRows] = ["goal", "scored", "find"].map(value);
      const about = ["", own("goal"), own("scored"), own("find")];
      if (!goal) {
        const guesses = [isNumber ? "std" : "proportion", hasRows ? "n" : "half_width"].map((name) => required(name));
        return { route: "plan/validation-size", sections: [about, ["", ...guesses], [...SURE, "design_effect"]] };
      }
      const asGood = required("difference", {
        id: "lead",
        hint: "0 if the two are as good as each other.",
        placeholder: "",
        initial: "0",
      });
      const aim =
        goal === "apart"
          ? [required(hasRows ? "n" : "difference"), required("power")]
          : [required("margin", { placeholder: "e.g. 0.02" }), asGood, required(hasRows ? "n" : "power")];
      return {
        route: "plan/power",
        fixed: [["test", isNumber ? "paired_t" : "mcnemar"]],
        sections: [about, ["", required(isNumber ? "std" : "discordance"), ...aim], SURE],
      };
    },
  },
};

/** Models are columns, files, or the values of a long table's column. `names` is null where only the server knows them. */
function modelsOf(work, metric) {
  const { value, named, used, modelFiles } = work;
  if (modelFiles.length < 2 && !value("model") && !value("source")) {
    const names = work.columns.filter((name) => !(metric.kind?.truth && name === metric.truth));
    return {
      before: when(metric.kind && used.length > 1, required("id")),
      names,
      models: [required("models", { options: names })],
    };
  }
  const pairing = ["id", "value"].map((name) => ({ name, isRequired: !value("source") }));
  const names = value("model") ? work.valuesOf(value("model")) : (work.loggedModels ?? named);
  const some = { name: "models", options: names, hint: "With none ticked, all of them." };
  const models = when(names.length > 2 && (value("model") || work.loggedModels), some);
  return { before: when(metric.kind, ...pairing), names: names.length ? names : null, models };
}

/** The column of winners, and what each word in it means. */
function outcomes(work) {
  const column = work.value("outcome");
  const said = work.kindOf(column) === "text" ? work.valuesOf(column) : [];
  // A model's name stands for one side in some rows, and for the other in the rest.
  const isOnBothSides = (word) => ["a", "b"].every((side) => work.valuesOf(work.value(side)).includes(word));
  if (said.some(isOnBothSides)) {
    return [
      required("outcome", {
        hint: "This column names the winning model. Add one to your file that says which side won.",
      }),
    ];
  }
  const words = { 1: "The first model won", 0: "The second model won", 0.5: "A tie" };
  const send = (word) => (share) => [
    ["value_map", /[,"[]/.test(word) ? JSON.stringify([`${word}=${share}`]) : `${word}=${share}`],
  ];
  const meaning = (word) =>
    own(`means ${word}`, { label: `“${word}” means`, words, isRequired: true, send: send(word) });
  return [required("outcome"), ...(said.length > 8 ? [] : said.map(meaning))];
}

/** `designs` are what a row may be besides a test example. Only per-row scores can be of splits or data sets. */
function collected({ value }, { kind }, designs = [], chooser = {}) {
  const others = designs.filter((design) => design === "sequential" || !kind?.truth);
  const design = others.includes(value("design")) ? value("design") : "";
  const dependence = ["groups", "times", "tasks", ...when(value("tasks"), "task_weights"), "weights", "counts"];
  const shown = design ? when(design === "resampling", required("n_train"), required("n_test")) : dependence;
  return [
    "Rows are related, or weighted",
    ...when(others.length, { name: "design", options: others, ...chooser }),
    ...shown,
  ];
}

/** These are about one file, so a new file clears them. */
export const FILTERS = ["where", "missing", "fill_value", "value_map", "model", "id", "repeats", "unmatched"];

function rowsToUse({ value }) {
  const tries = when(value("repeats").endsWith("_at_k"), {
    name: "at",
    id: "tries",
    label: "Number of tries",
    hint: "",
    placeholder: "1",
  });
  return [
    "Filters, blanks and long tables",
    ...FILTERS.filter((name) => name !== "fill_value" || value("missing") === "fill"),
    ...tries,
  ];
}
