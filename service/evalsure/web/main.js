import { asCurl, post } from "./api.js";
import { choose, chosenColumns, chosenFields, offerColumns, showWhatApplies } from "./choices.js";
import { byId } from "./dom.js";
import { clearErrors, showErrors } from "./errors.js";
import { markColumns, showFiles, showPreview } from "./preview.js";
import { showReport } from "./report.js";

const COMPARE = "v1/compare/upload";
const EXAMPLE = "breast_cancer.csv";
const EXAMPLE_CHOICES = {
  metric: "accuracy",
  y_true: "y_true",
  models: ["logistic", "forest", "tree"],
  baseline: "tree",
  margin: "0.02",
};

let files = [];
let reportedFields = "";
let running = new AbortController();
let afterKey = null;

const key = () => byId("key").value.trim();

/** Runs one call at a time: a newer one cancels the older, whose answer would be about other input. */
async function attempt(fallback, work) {
  running.abort();
  const { signal } = (running = new AbortController());
  afterKey = null;
  clearErrors();
  try {
    await work(signal);
  } catch (problem) {
    if (signal.aborted) return;
    byId("status").textContent = "";
    if (fallback === "file" && files.length) showFiles(files, "Not read");
    if (problem.status === 401) askForKey(() => attempt(fallback, work));
    else showErrors(problem, fallback);
  } finally {
    if (!signal.aborted) byId("run").removeAttribute("aria-busy");
  }
}

function askForKey(retry) {
  afterKey = retry;
  showKeyPanel(true);
  const message = key() ? "The server refused this key." : "This server needs an API key.";
  showErrors({ errors: [{ pointer: "/key", message }] });
}

function showKeyPanel(open) {
  byId("key-panel").hidden = !open;
  byId("key-toggle").setAttribute("aria-expanded", open);
  byId(open ? "key" : "key-toggle").focus();
}

async function read(chosen, signal, choices = {}) {
  files = chosen;
  for (const id of ["question", "result", "call"]) byId(id).hidden = true;
  byId("status").textContent = "";
  showFiles(files, "Reading…");
  const request = { files: files.slice(0, 1), fields: chosenFields(byId("reading")), key: key(), signal };
  const table = await (await post("v1/preview", request)).json();
  showPreview(files, table);
  offerColumns(table.columns);
  choose(choices, files);
  byId("logs").open ||= files.length > 1;
  byId("question").hidden = byId("call").hidden = false;
  refresh();
}

function load(chosen) {
  if (!chosen.length) return;
  // What was overridden for one file could make another be misread.
  if (chosen !== files) for (const control of byId("reading").querySelectorAll("[name]")) control.value = "";
  attempt("file", (signal) => read(chosen, signal));
}

async function loadExample(signal) {
  const content = await (await fetch(`static/${EXAMPLE}`, { signal })).blob();
  byId("form").reset();
  await read([new File([content], EXAMPLE)], signal, EXAMPLE_CHOICES);
}

async function compare(signal) {
  const fields = chosenFields();
  byId("run").setAttribute("aria-busy", "true");
  byId("status").textContent = "Comparing…";
  const response = await post(`${COMPARE}?format=html`, { files, fields, key: key(), signal });
  showReport(await response.text());
  reportedFields = JSON.stringify(fields);
  refresh();
}

function refresh() {
  showWhatApplies(files);
  markColumns(chosenColumns());
  const fields = chosenFields();
  byId("curl").textContent = asCurl(COMPARE, { files, fields, key: key() });
  byId("copy").textContent = "Copy";
  byId("stale").hidden = JSON.stringify(fields) === reportedFields;
  if (!byId("stale").hidden && !byId("run").hasAttribute("aria-busy")) byId("status").textContent = "";
}

async function copyCurl() {
  try {
    await navigator.clipboard.writeText(byId("curl").textContent);
    byId("copy").textContent = "Copied";
  } catch {
    // Browsers keep the clipboard from pages on plain HTTP.
    getSelection().selectAllChildren(byId("curl"));
    byId("copy").textContent = document.execCommand("copy") ? "Copied" : "Selected: press Ctrl+C";
  }
}

function onSubmit(id, act) {
  byId(id).addEventListener("submit", (event) => {
    event.preventDefault();
    act();
  });
}

onSubmit("form", () => byId("question").hidden || attempt("form", compare));
onSubmit("key-panel", () => {
  showKeyPanel(false);
  refresh();
  afterKey?.();
});
byId("key-toggle").addEventListener("click", () => showKeyPanel(byId("key-panel").hidden));
byId("example").addEventListener("click", () => attempt("file", loadExample));
byId("copy").addEventListener("click", copyCurl);
byId("question").addEventListener("input", refresh);
byId("reading").addEventListener("change", () => load(files));
byId("file").addEventListener("change", ({ target }) => {
  load([...target.files]);
  // Choosing the same file again, after editing it, must count as a change.
  target.value = "";
});

for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dragging", type === "dragover");
    if (type === "drop") load([...event.dataTransfer.files]);
  });
}
