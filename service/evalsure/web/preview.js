// The files, and the first one's columns and first rows.

import { arrange, byId, counted, element } from "./dom.js";

const MOST_COLUMNS = 60;
const MOST_ROWS = 5;
const FORMATS = { jsonl: "JSON Lines", parquet: "Parquet", xlsx: "xlsx" };
const rowOf = new WeakMap();
let previewed;

function sizeOf(table) {
  const format = FORMATS[table.format] ?? table.format.toUpperCase();
  return `${counted(table.n_rows, "row")} · ${counted(table.columns.length, "column")} · ${format}`;
}

/** `onChange` is called after a file is named, marked or removed. */
export function showFiles(work, isReading, onChange) {
  const { files, used, question, takesModels } = work;
  const state = ({ table }) => (table ? sizeOf(table) : isReading ? "Reading…" : "Not read");
  const isList = takesModels && used.length > 1;
  byId("drop").classList.toggle("filled", files.length > 0);
  byId("file-name").textContent = isList
    ? counted(used.length, "file")
    : used.map(({ file }) => file.name).join(", ") || "Drop a file here";
  byId("file-label").textContent = files.length ? "Start with another file" : "Choose a file";
  byId("file-hint").textContent = isList
    ? work.loggedModels
      ? "The logs name their models."
      : "Name each file's model below. Files with one name are joined."
    : used.length
      ? state(used[0])
      : `${question.wants}\nCSV, TSV, JSON Lines, JSON, Parquet or xlsx.`;
  byId("adding").hidden = !files.length || !takesModels || work.isExample;
  byId("adding").querySelector(".hint").hidden = isList;

  const rows = (isList ? used : []).map((entry) => {
    if (!rowOf.has(entry)) rowOf.set(entry, fileRow(entry, work, onChange));
    const row = rowOf.get(entry);
    row.querySelector("small").textContent = state(entry);
    row.querySelector("[type=checkbox]").checked = entry.isTruth;
    row.querySelector("input").disabled = entry.isTruth || Boolean(work.loggedModels);
    return row;
  });
  arrange(byId("files"), rows);

  const table = work.modelFiles[0]?.table;
  if (table && table !== previewed) showTable((previewed = table));
  byId("preview").hidden = !table;
  const notes = [work.isExample && question.example?.credit, isList && table && `The first rows of ${table.file}.`];
  if (used.some(({ isRecalled }) => isRecalled))
    notes.push("This is the tab's copy from earlier. If your file has changed since, choose it again.");
  if (table?.columns.length > MOST_COLUMNS) notes.push(`Showing the first ${MOST_COLUMNS} columns.`);
  notes.push(...new Set(used.flatMap((entry) => entry.table?.warnings ?? []).map(({ message }) => message)));
  byId("preview-note").textContent = notes.filter(Boolean).join("\n");
}

function fileRow(entry, work, onChange) {
  const act = (change) => (event) => {
    change(event.target);
    onChange();
  };
  const rename = act(({ value }) => (entry.name = value));
  const mark = act(({ checked }) => work.files.forEach((each) => (each.isTruth = checked && each === entry)));
  const remove = act(() => {
    work.files.splice(work.files.indexOf(entry), 1);
    if (work.files.length === 1) work.files[0].isTruth = false;
  });
  return element(
    "li",
    { className: "field" },
    element("span", {}, entry.file.name, element("small")),
    element("input", {
      value: entry.name,
      placeholder: "The model's name",
      ariaLabel: `Model name for ${entry.file.name}`,
      spellcheck: false,
      oninput: rename,
    }),
    element("label", {}, element("input", { type: "checkbox", oninput: mark }), "No model: true answers"),
    element(
      "button",
      { type: "button", className: "link", ariaLabel: `Remove ${entry.file.name}`, onclick: remove },
      "Remove",
    ),
  );
}

function showTable(table) {
  const columns = table.columns.slice(0, MOST_COLUMNS);
  const cell = (tag, column, text, ...more) => {
    const node = element(tag, { className: column.kind, title: text }, text, ...more);
    node.dataset.column = column.name;
    return node;
  };
  const head = columns.map((column) => cell("th", column, column.name, element("small", {}, column.kind)));
  const rows = table.rows
    .slice(0, MOST_ROWS)
    .map((row) => element("tr", {}, ...columns.map((column, index) => cell("td", column, row[index]))));
  byId("preview").replaceChildren(
    element("table", {}, element("thead", {}, element("tr", {}, ...head)), element("tbody", {}, ...rows)),
  );
}

export function markColumns(names) {
  for (const cell of byId("preview").querySelectorAll("[data-column]")) {
    cell.classList.toggle("chosen", names.includes(cell.dataset.column));
  }
}
