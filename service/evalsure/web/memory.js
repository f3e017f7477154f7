// The work is kept in the tab's session storage, so Back and a reload don't lose it, and closing the tab does.

import { work } from "./work.js";

// Browsers allow about 5 million characters, and base64 takes four for three bytes.
const MOST_BYTES = 3e6;
let keptFiles = [];

function store(name, value) {
  try {
    sessionStorage.removeItem(name);
    sessionStorage.setItem(name, JSON.stringify(value));
  } catch {
    // Storage may be full or switched off. The page works without it.
  }
}

function stored(name) {
  try {
    return JSON.parse(sessionStorage.getItem(name));
  } catch {
    return null;
  }
}

const inBase64 = (file) =>
  new Promise((resolve) => {
    const reader = Object.assign(new FileReader(), { onloadend: () => resolve(reader.result?.split(",").at(-1)) });
    reader.readAsDataURL(file);
  });

export async function remember() {
  const { values, isExample } = work;
  const entries = isExample ? [] : work.files;
  store("choices", {
    values,
    isExample,
    files: entries.map(({ file, name, isTruth }) => ({ fileName: file.name, name, isTruth })),
  });
  const files = entries.map(({ file }) => file);
  if (files.length === keptFiles.length && files.every((file, at) => file === keptFiles[at])) return;
  keptFiles = files;
  store("contents", null);
  if (files.reduce((sum, { size }) => sum + size, 0) > MOST_BYTES) return;
  const contents = await Promise.all(files.map(inBase64));
  if (keptFiles === files) store("contents", contents);
}

/** Gives the names of the files that were too large to keep. */
export function recall() {
  const { values = {}, isExample = false, files = [] } = stored("choices") ?? {};
  const contents = stored("contents") ?? [];
  Object.assign(work, { values, isExample });
  if (files.some((_, at) => !contents[at])) return files.map(({ fileName }) => fileName);
  work.files = files.map(({ fileName, ...entry }, at) => {
    const bytes = Uint8Array.from(atob(contents[at]), (character) => character.charCodeAt(0));
    return { ...entry, file: new File([bytes], fileName), isRecalled: true };
  });
  return [];
}
