// The card that shows the call as a command, and says where its files and its key come from.

import { asCurl } from "./api.js";
import { byId, element } from "./dom.js";

export function showCall(call, isExample) {
  const names = call.files.map(([, file]) => file.name);
  const hint = ["For a POSIX shell. It answers in JSON."];
  if (isExample && names.length) {
    hint.push(
      " Download ",
      element("a", { href: `static/${names[0]}`, download: "" }, names[0]),
      ", and run it in that folder.",
    );
  } else if (new Set(names).size < names.length) {
    hint.push(" Your files share a name, so put each one's path after its @.");
  } else if (names.length) {
    hint.push(
      ` Run it in the folder that holds ${names.length > 1 ? "your files" : names[0]}, or put the path after the @.`,
    );
  }
  if (call.key)
    hint.push(
      " Your key is left out: first run ",
      element("code", {}, "export EVALSURE_API_KEY=…"),
      " with the key that you gave this page.",
    );
  byId("curl").textContent = asCurl(call);
  byId("curl-hint").replaceChildren(...hint);
  byId("copy").textContent = "Copy";
}

byId("copy").addEventListener("click", async () => {
  try {
    await navigator.clipboard.writeText(byId("curl").textContent);
    byId("copy").textContent = "Copied";
  } catch {
    // Browsers keep the clipboard from pages on plain HTTP.
    getSelection().selectAllChildren(byId("curl"));
    byId("copy").textContent = document.execCommand("copy") ? "Copied" : "Selected: press Ctrl+C";
  }
});
