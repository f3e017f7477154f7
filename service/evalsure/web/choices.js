// The form: its choices come from the file's columns, and only the fields that apply are shown and sent.

import { byId, element } from "./dom.js";

const form = byId("form");
let columns = [];

/** Choices that the new columns still allow are kept. */
export function offerColumns(offered) {
  columns = offered;
  const names = columns.map((column) => column.name);
  for (const select of form.querySelectorAll("[data-columns]")) {
    offer(select, names, select.id === "y_true" ? "Choose…" : "None");
  }
  byId("y_true").value ||= names.find((name) => name.trim().toLowerCase() === "y_true") ?? "";
  for (const chips of form.querySelectorAll("[data-chips]")) {
    const field = chips.dataset.chips;
    const ticked = new FormData(form).getAll(field);
    const chip = (name) => {
      const box = element("input", { type: "checkbox", name: field, value: name, checked: ticked.includes(name) });
      return element("label", { title: name }, box, element("span", {}, name));
    };
    chips.replaceChildren(...names.map(chip));
  }
}

export function choose(choices, files) {
  for (const [name, choice] of Object.entries(choices)) {
    if (Array.isArray(choice)) {
      for (const box of byId(name).querySelectorAll("input")) box.checked = choice.includes(box.value);
    } else {
      byId(name).value = choice;
    }
    showWhatApplies(files);
  }
}

export function showWhatApplies(files) {
  const [metric] = byId("metric").selectedOptions;
  const uses = new Set(metric.dataset.uses.split(" "));
  const thresholded = uses.has("threshold") && byId("threshold").value;
  byId("holds").textContent = thresholded ? "scores" : metric.parentElement.dataset.holds;
  if (byId("design").value === "resampling") uses.add("n_train").add("n_test");
  if (thresholded) uses.add("pos_label");
  for (const field of form.querySelectorAll("[data-optional]")) {
    const control = field.querySelector("[name]");
    field.hidden = control.disabled = !uses.has(control.name);
  }
  const truth = uses.has("y_true") ? byId("y_true").value : null;
  for (const box of byId("models").querySelectorAll("input")) {
    box.parentElement.hidden = box.disabled = box.value === truth;
  }
  byId("models").hidden = byId("models").disabled = files.length > 1 || Boolean(byId("model").value);
  byId("labels").replaceChildren(...valuesOf(truth).map((label) => new Option(label)));
  offer(byId("baseline"), modelNames(files), "None: compare every pair");
}

/** The filled-in fields under `part`, as a list of [name, text]. */
export function chosenFields(part = form) {
  return [...new FormData(form)]
    .filter(([name]) => part.contains(byId(name)))
    .flatMap(([name, text]) => (name === "where" ? text.split(/\r?\n/) : [text]).map((line) => [name, line]))
    .filter(([, text]) => text !== "");
}

export function chosenColumns() {
  const controls = form.querySelectorAll("[data-columns]:enabled, [data-chips] :enabled:checked");
  return [...controls].map((control) => control.value);
}

function modelNames(files) {
  if (files.length > 1) return files.map((file) => file.name.replace(/\.gz$/i, "").replace(/(?<=.)\.[^.]*$/, ""));
  return byId("model").value ? valuesOf(byId("model").value) : new FormData(form).getAll("models");
}

function valuesOf(name) {
  return columns.find((column) => column.name === name)?.values ?? [];
}

function offer(select, names, blank) {
  const offered = [...select.options].map((option) => option.value);
  if (JSON.stringify(offered) === JSON.stringify(["", ...names])) return;
  const chosen = select.value;
  select.replaceChildren(new Option(blank, ""), ...names.map((name) => new Option(name, name)));
  select.value = names.includes(chosen) ? chosen : "";
}
