// The server's messages name fields. These put the page's labels in their place.

import { inWords } from "./dom.js";

// Something quoted; or a word, perhaps as `name=value`; or any other character.
const PIECE = /(?<!\w)'.*?'(?!\w)|".*?"|(?<![\w./-])([A-Za-z][a-z\d_]*)(?:=(\w+))?\b|[^]/g;
// A field whose name is also a plain word, such as `low`, is known by what stands before or after it.
const BEFORE_A_FIELD =
  /(?:\b(?:give|set|choose|name|raise|lower|needs|uses?|leave|it in|below|above|with(?:out)?)|”(?:,| and| or)) $/i;
const AFTER_A_FIELD = /^ (?:is|must|takes|was|and \w+ can't|can't|can change|runs|lacks)\b/;
const PLAINER = { Send: "Give", send: "give", sent: "given", Input: "This" };

/** What is quoted, and any of `theirs`, is the user's own text and stays. */
export function translator(controls, { kinds, holds }, theirs) {
  const fields = new Map(controls.filter(({ isOwn }) => !isOwn).map((control) => [control.name, control]));
  const titles = new Map(kinds.flatMap(({ metrics }) => metrics.map(({ name, title }) => [name, title])));
  for (const code of holds) titles.set(code, `“${inWords(code)}”`);

  function replacement(before, word, value, after) {
    const field = fields.get(word);
    const isAskedFor = BEFORE_A_FIELD.test(before) && word.length > 1 && word !== "model";
    const isSubject = /(^|[.,:] )$/.test(before) && AFTER_A_FIELD.test(after);
    if (theirs.includes(word) && !isAskedFor) return null;
    if (field && value)
      return `“${field.label}” ${/set $/i.test(before) ? "to" : "as"} “${field.words?.[value] ?? value}”`;
    if (field && (word.includes("_") || isAskedFor || isSubject)) return `“${field.label}”`;
    if (word === "threshold" && isAskedFor)
      return `“${controls.find(({ name }) => name === "holds")?.label}” to “Scores, to cut at a threshold”`;
    if (Object.hasOwn(PLAINER, word)) return PLAINER[word];
    return !value && word.includes("_") ? titles.get(word) : null;
  }

  return (message) => {
    let said = "";
    for (const { 0: piece, 1: word, 2: value, index } of message.matchAll(PIECE)) {
      said += (word && replacement(said.slice(-20), word, value, message.slice(index + piece.length))) ?? piece;
    }
    return said.replace(/\b([Gg])ive(?= “)/g, (_, first) => (first === "G" ? "Set" : "set"));
  };
}
