export const byId = (id) => document.getElementById(id);

/** Children are nodes or plain text, so nothing from a file is ever parsed as HTML. */
export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}
