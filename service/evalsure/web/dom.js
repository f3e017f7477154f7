export const byId = (id) => document.getElementById(id);

/** Children are nodes or plain text, so nothing from a file is ever parsed as HTML. */
export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

/** Children that stay are not moved, so they keep the focus. */
export function arrange(parent, children) {
  for (const child of [...parent.children]) if (!children.includes(child)) child.remove();
  children.forEach(
    (child, at) => parent.children[at] === child || parent.insertBefore(child, parent.children[at] ?? null),
  );
}

export const capitalised = (text) => text.replace(/^[a-z]/, (letter) => letter.toUpperCase());
export const inWords = (name) => capitalised(name.replaceAll("_", " "));
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
