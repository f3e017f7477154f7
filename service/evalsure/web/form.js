// From a question's sections to controls on the page, and from those to the fields of a request.

import { arrange, element, inWords } from "./dom.js";
import { WORDS } from "./words.js";

const drawn = new Map();

/** Each control in full, with its `value`. One that the route lacks, or that an earlier section has, is left out. */
export function resolve(sections, schemas, work) {
  const seen = new Set();
  const offered = ({ name, isOwn }) => (isOwn || name in schemas) && !seen.has(name) && seen.add(name);
  return sections.map(([title, ...controls]) => ({
    title,
    controls: controls
      .map((control) => (typeof control === "string" ? { name: control } : control))
      .filter(offered)
      .map((control) => complete(control, schemas[control.name] ?? {}, work)),
  }));
}

function complete(given, schema, work) {
  const { name } = given;
  const fallback = { label: inWords(name), hint: schema.description?.replaceAll("`", "") ?? "" };
  const control = { id: name, role: schema.role, ...fallback, ...WORDS[name], ...given };
  const isColumn = control.role?.startsWith("column");
  const usual = schema.default === undefined ? undefined : String(schema.default);
  const listed = isColumn ? work.columns : schema.type === "boolean" ? ["true", "false"] : schema.enum;
  const options = control.options ?? listed ?? (control.words && Object.keys(control.words));
  const text = (option) => control.words?.[option] ?? (isColumn || name === "baseline" ? option : inWords(option));
  let value = work.values[control.id];
  control.isMany ??= control.role === "columns";
  // As on the server, a needed column defaults to the one of its own name.
  const namesake = isColumn && control.isRequired ? options.find((option) => option.toLowerCase() === name) : "";
  if (control.isMany) {
    value ??= [namesake];
    value = options.filter((option) => value.includes(option));
  } else if (options) {
    value ??= namesake;
    value = options.includes(value) ? value : "";
    const preset = usual ?? (options.includes("") ? "" : undefined);
    control.blank = preset !== undefined ? text(preset) : control.isRequired ? "Choose…" : (control.blank ?? "None");
  } else {
    value ??= control.initial ?? "";
    control.placeholder ??= usual ?? "";
  }
  control.options = options
    ?.filter((option) => option !== usual && option !== "")
    .map((option) => [option, text(option)]);
  return { ...control, value };
}

/** The filled-in controls, as a list of [name, text]. */
export function fieldsOf(controls) {
  return controls.flatMap(({ name, value, send, isOwn, isLines }) => {
    const texts = (isLines ? value.split(/\r?\n/) : [value].flat()).filter((text) => text !== "");
    if (!texts.length) return [];
    return send?.(value) ?? (isOwn ? [] : texts.map((text) => [name, text]));
  });
}

/** A fault for each control that must be filled in and isn't. `isRequired` may be the message. */
export function unfilled(controls) {
  const cure = ({ options, isMany }) => (isMany ? "Tick at least one." : options ? "Choose one." : "Fill this in.");
  return controls
    .filter(({ isRequired, value }) => isRequired && !String(value).trim())
    .map((control) => ({ id: control.id, message: control.isRequired === true ? cure(control) : control.isRequired }));
}

export function draw(parent, sections) {
  const blocks = sections.map(({ title, controls }, at) => {
    const block = kept(`${parent.id} ${title || at}`, "", () => {
      const grid = element("div", { className: "grid" });
      return title ? element("details", {}, element("summary", {}, title, element("small")), grid) : grid;
    });
    arrange(title ? block.lastChild : block, controls.map(drawControl));
    const set = controls.filter(({ value }) => value.length);
    if (title) block.querySelector("small").textContent = set.map(({ label }) => label).join(" · ");
    block.hidden = !controls.length;
    return block;
  });
  arrange(parent, blocks);
}

/** A node is made again only when its `shape` changes, so typing never loses the focus. */
function kept(key, shape, make) {
  if (drawn.get(key)?.shape !== shape) drawn.set(key, { shape, node: make() });
  return drawn.get(key).node;
}

function drawControl(control) {
  const { id, value, options, suggestions, isMany } = control;
  const node = kept(`control ${id}`, JSON.stringify([options, suggestions, isMany]), () => makeControl(control));
  const input = node.querySelector("[name]");
  node.firstChild.textContent = control.label;
  node.querySelector(".hint").textContent = control.hint;
  if (isMany) for (const box of node.querySelectorAll("input")) box.checked = value.includes(box.value);
  else if (input.value !== value) input.value = value;
  if (!options) input.placeholder = control.placeholder;
  else if (!isMany) input.options[0].text = control.blank;
  return node;
}

function makeControl({ id: name, options, suggestions, isMany, isLines }) {
  const id = `field-${encodeURIComponent(name)}`;
  const notes = ["hint", "error"].map((className) => element("p", { className, id: `${id}-${className}` }));
  const described = (node) => (node.setAttribute("aria-describedby", notes.map((note) => note.id).join(" ")), node);
  if (isMany) {
    const chip = ([value, text]) =>
      element("label", { title: text }, element("input", { type: "checkbox", name, value }), element("span", {}, text));
    const chips = element("div", { className: "chips" }, ...options.map(chip));
    if (name === "models" && options.length > 8)
      chips.prepend(
        element("button", { type: "button", className: "link", onclick: () => tickAll(chips) }, "All or none"),
      );
    return described(element("fieldset", { id, className: "field whole" }, element("legend"), chips, ...notes));
  }
  const input = options
    ? element("select", { id, name }, new Option("", ""), ...options.map(([value, text]) => new Option(text, value)))
    : element(isLines ? "textarea" : "input", { id, name, spellcheck: false, rows: 1 });
  const list = element("datalist", { id: `${id}-list` }, ...(suggestions ?? []).map((text) => new Option(text)));
  if (suggestions) input.setAttribute("list", list.id);
  return element("div", { className: "field" }, element("label", { htmlFor: id }), described(input), list, ...notes);
}

function tickAll(chips) {
  const boxes = [...chips.querySelectorAll("input")];
  const checked = boxes.some((box) => !box.checked);
  for (const box of boxes) box.checked = checked;
  boxes[0].dispatchEvent(new Event("input", { bubbles: true }));
}
