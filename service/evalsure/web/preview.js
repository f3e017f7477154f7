// The file's columns and first rows.

import { byId, element } from "./dom.js";

const MOST_COLUMNS = 60;
const MOST_ROWS = 5;
const FORMATS = { jsonl: "JSON Lines", parquet: "Parquet", xlsx: "xlsx" };

export function showFiles(files, state) {
  const names = files.slice(0, 4).map((file) => file.name);
  if (files.length > names.length) names.push(`and ${files.length - names.length} more`);
  byId("file-name").textContent = names.join(", ");
  byId("file-hint").textContent = state;
  byId("drop").classList.add("filled");
  byId("reading").hidden = false;
  byId("preview").hidden = true;
  byId("preview-note").textContent = "";
}

export function showPreview(files, table) {
  const format = FORMATS[table.format] ?? table.format.toUpperCase();
  const size = `${counted(table.n_rows, "row")} · ${counted(table.columns.length, "column")} · ${format}`;
  showFiles(files, files.length > 1 ? `${table.file}: ${size}` : size);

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
  byId("preview").hidden = false;

  const notes = table.warnings.map((warning) => warning.message);
  if (columns.length < table.columns.length) notes.push(`Showing the first ${MOST_COLUMNS} columns.`);
  byId("preview-note").textContent = notes.join("\n");
}

export function markColumns(names) {
  for (const cell of byId("preview").querySelectorAll("[data-column]")) {
    cell.classList.toggle("chosen", names.includes(cell.dataset.column));
  }
}

function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
