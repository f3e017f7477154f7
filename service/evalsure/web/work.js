// The user's files and choices.

import { FILTERS, QUESTIONS } from "./questions.js";

export const READING = [
  "source",
  "delimiter",
  "decimal",
  "date_order",
  "encoding",
  "header_row",
  "sheet",
  "records",
  "na_values",
];

export const EVERY_FILE = " every file";
const MODEL_COLUMNS = { inspect: "model", promptfoo: "model", cv_results: "params" };

export const work = {
  catalog: await (await fetch("static/catalog.json")).json(),
  /** Each is { file, name, isTruth }, and once it has been read has its preview as `table`. */
  files: [],
  values: {},
  isExample: false,

  get questionId() {
    const [id] = location.hash.slice(1).split("/");
    return Object.hasOwn(QUESTIONS, id) ? id : "ship";
  },
  get question() {
    return QUESTIONS[this.questionId];
  },
  get takesModels() {
    return Boolean(this.question.takesModels?.(this));
  },
  /** A question about one model takes one model's file, and the true answers. */
  get used() {
    if (!this.question.example) return [];
    if (this.takesModels || this.files.length < 2 || (this.values.source && this.values.which === EVERY_FILE))
      return this.files;
    const models = this.files.filter(({ isTruth }) => !isTruth);
    const chosen = models.find(({ name }) => name === this.values.which) ?? models[0];
    return this.files.filter((entry) => entry === chosen || entry.isTruth);
  },
  get modelFiles() {
    return this.used.filter(({ isTruth }) => !isTruth);
  },
  get named() {
    return [...new Set(this.modelFiles.map(({ name }) => name.trim()))];
  },
  /** With a tool's log: the models that it names. */
  get loggedModels() {
    const column = MODEL_COLUMNS[this.values.source];
    return column ? this.valuesOf(column) : null;
  },
  get previews() {
    return this.used.flatMap(({ table }) => table?.columns ?? []);
  },
  get columns() {
    return [...new Set(this.previews.map(({ name }) => name))];
  },
  value: (name) => work.values[name] ?? "",
  valuesOf: (column) => [
    ...new Set(work.previews.filter(({ name }) => name === column).flatMap(({ values }) => values)),
  ],
  kindOf: (column) => work.previews.find(({ name }) => name === column)?.kind,
};

const firstColumns = () => work.files[0]?.table?.columns.map(({ name }) => name).join();

export function addFiles(files) {
  for (const file of files) {
    const stem = file.name.replace(/\.gz$/i, "").replace(/(?<=.)\.[^.]*$/, "");
    // Files of one name would be joined as one model's.
    let name = stem;
    for (let count = 2; work.files.some((other) => other.name === name); count++) name = `${stem} ${count}`;
    work.files.push({ file, name, isTruth: false });
  }
}

/** What was set for one file could make another be misread, or pass. An example's choices are never the user's. */
export function replaceFiles(files, example) {
  if (example || work.isExample) work.values = { ...example?.values };
  work.formerColumns = example ? null : (firstColumns() ?? work.formerColumns);
  if (!example) for (const name of [...READING, ...FILTERS, "allow", "which"]) delete work.values[name];
  work.isExample = Boolean(example);
  work.files = [];
  addFiles(files);
}

/** Choices outlive their file only where the next has the same columns, as a corrected one does. */
export function forgetUnlessAlike() {
  if (work.formerColumns && work.formerColumns !== firstColumns()) {
    work.values = Object.fromEntries(Object.entries(work.values).filter(([name]) => READING.includes(name)));
  }
  work.formerColumns = null;
}
