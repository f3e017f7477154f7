// A problem document's messages, each beside the field that it is about.

import { byId } from "./dom.js";

export function clearErrors() {
  for (const message of document.querySelectorAll("p.error[id]")) message.textContent = "";
  for (const control of document.querySelectorAll("[aria-invalid]")) control.removeAttribute("aria-invalid");
}

/** What points at no field that can be seen goes to `fallback`: "file" or "form". */
export function showErrors(problem, fallback) {
  const faults = problem.errors?.length ? problem.errors : [{ pointer: "", message: problem.message }];
  const messages = new Map();
  for (const { pointer, message } of faults) {
    const field = pointer.split("/")[1];
    const slot = byId(`${field}-error`);
    const name = slot && (field === "key" || !slot.closest("[hidden]")) ? field : fallback;
    messages.set(name, new Set(messages.get(name)).add(message));
  }
  for (const [name, texts] of messages) {
    const slot = byId(`${name}-error`);
    const [first, ...more] = texts;
    slot.textContent = more.length > 1 ? `${first}\nAnd at least ${more.length} more.` : [...texts].join("\n");
    slot.closest("details")?.setAttribute("open", "");
    if (name !== "form") byId(name).setAttribute("aria-invalid", "true");
  }
  const first = document.querySelector("[aria-invalid]");
  (first?.querySelector("input") ?? first)?.focus({ preventScroll: true });
  document.querySelector("p.error[id]:not(:empty)").scrollIntoView({ block: "center" });
}
