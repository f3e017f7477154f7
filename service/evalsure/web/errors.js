// The server's messages in the page's words, each beside the control that it is about.

import { byId, inWords } from "./dom.js";

/**
 * A function that puts the controls' labels in place of the API's names for fields. What is quoted, and any of
 * `theirs`, is the user's own text and stays. A name that is also a plain word, such as `low`, changes only
 * where it stands as a field: after a verb such as "send", before "is missing", or in `name=value`.
 */
export function translator(controls, { kinds, holds }, theirs) {
  const byName = new Map(controls.filter((control) => !control.isOwn || control.send).map((control) => [control.name, control]));
  const titles = new Map(kinds.flatMap(({ metrics }) => metrics.map(({ name, title }) => [name, title])));
  for (const code of holds) titles.set(code, `“${inWords(code)}”`);
  const AS_FIELD = /(?:\b(?:[Ss]end|[Ss]et|[Nn]ame|[Rr]aise|[Ll]ower|needs|uses?|[Ll]eave|[Ww]ith(?:out)?)|”(?:,| and| or)) $/;
  const SUBJECT = /^(?: (?:is missing|must|takes|was sent|and \w+ can't|can't|runs)\b| \()/;
  return (message) => {
    let said = "";
    for (const found of message.matchAll(/(?<!\w)'.*?'(?!\w)|".*?"|`?(?<![\w./-])([a-z][a-z\d_]*)(?:=(\w+))?\b`?|[^]/g)) {
      const [whole, name, value] = found;
      const control = byName.get(name);
      const after = message.slice(found.index + whole.length);
      const isField = control && (name.includes("_") || value || (name.length > 1 && name !== "model" && AS_FIELD.test(said)) || (/(^|\. )$/.test(said) && (name.length > 1 || SUBJECT.test(after))));
      if (theirs.includes(name) && !AS_FIELD.test(said)) said += whole;
      else if (isField) said += `“${control.label}”${value ? ` ${/[Ss]et $/.test(said) ? "to" : "as"} “${control.words?.[value] ?? value}”` : ""}`;
      else said += (name?.includes("_") && !value && titles.get(name)) || whole;
    }
    return said.replace(/\b([Ss])end(?= “)/g, "$1et");
  };
}

export function clearErrors() {
  for (const message of document.querySelectorAll("p.error[id]")) message.textContent = "";
  for (const control of document.querySelectorAll("[aria-invalid]")) control.removeAttribute("aria-invalid");
}

/** Each fault has a `message` and the `id` of a control, or of "file", "form" or "key". */
export function showErrors(faults) {
  const slotOf = (id) => byId(`field-${encodeURIComponent(id)}-error`) ?? byId(`${id}-error`);
  for (const [slot, own] of Map.groupBy(faults, ({ id }) => slotOf(id))) {
    const [first, ...more] = new Set(own.map(({ message }) => message));
    slot.textContent = more.length > 1 ? `${first}\nAnd at least ${more.length} more.` : [first, ...more].join("\n");
    slot.closest("details")?.setAttribute("open", "");
    if (slot.id !== "form-error") byId(slot.id.replace(/-error$/, "")).setAttribute("aria-invalid", "true");
  }
  const first = document.querySelector("[aria-invalid]");
  (first?.querySelector("input") ?? first)?.focus({ preventScroll: true });
  document.querySelector("p.error[id]:not(:empty)").scrollIntoView({ block: "center" });
}

/** A problem document's faults. A closed section opens too where a message names one of its controls as the cure. */
export function showProblem(problem, controls, translate, fallback) {
  const errors = problem.errors?.length ? problem.errors : [{ pointer: "", message: problem.message }];
  const faults = errors.map(({ pointer, message }) => {
    const field = pointer.split("/")[1]?.replace(/^metrics$/, "metric");
    const id = controls.find(({ name }) => name === field)?.id ?? (["file", "truth", "names"].includes(field) ? "file" : fallback);
    return { id, message: translate(message) };
  });
  for (const { id, label } of controls) {
    if (faults.some(({ message }) => message.includes(`“${label}”`))) byId(`field-${encodeURIComponent(id)}`)?.closest("details")?.setAttribute("open", "");
  }
  showErrors(faults);
}
