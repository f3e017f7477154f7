// Calls to the service, and the same calls as curl commands.

export class Problem extends Error {
  constructor({ detail, status = 0, errors = [] }) {
    super(detail);
    Object.assign(this, { status, errors });
  }
}

/** `fields` is a list of [name, text]. Paths are relative, so the page works under any prefix. */
export async function post(path, { files, fields, key, signal }) {
  const body = new FormData();
  for (const file of files) body.append("file", file);
  for (const [name, text] of fields) body.append(name, text);
  if (/[^ -~]/.test(key)) throw new Problem({ status: 401, detail: "The key can't be sent." });
  const headers = key ? { Authorization: `Bearer ${key}` } : {};

  const response = await fetch(path, { method: "POST", body, headers, signal }).catch((error) => {
    signal.throwIfAborted();
    throw new Problem({
      detail: `No answer from the server (${error.message}). Check that it is running. If the file has changed since you chose it, choose it again.`,
    });
  });
  if (response.ok) return response;
  const problem = await response.json().catch(() => null);
  const detail = problem?.detail ?? `The server answered ${response.status} ${response.statusText}.`;
  throw new Problem({ detail, status: response.status, errors: problem?.errors });
}

export function asCurl(path, { files, fields, key }) {
  const lines = [`curl ${forShell(new URL(path, document.baseURI).href)}`];
  if (key) lines.push('-H "Authorization: Bearer $EVALSURE_API_KEY"');
  for (const { name } of files) {
    const quoted = /[,;"\\]|^\s|\s$/.test(name) ? `"${name.replace(/["\\]/g, "\\$&")}"` : name;
    lines.push(`-F ${forShell(`file=@${quoted}`)}`);
  }
  for (const [name, text] of fields) {
    // To -F, a leading @ or < names a file to send, and a semicolon starts an option.
    const flag = /^[@<("\s]|;|\s$/.test(text) ? "--form-string" : "-F";
    lines.push(`${flag} ${forShell(`${name}=${text}`)}`);
  }
  return lines.join(" \\\n  ");
}

function forShell(word) {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
