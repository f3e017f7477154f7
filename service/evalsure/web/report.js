// The report, in a frame that runs no scripts and is as tall as its content.

import { byId } from "./dom.js";

const frame = byId("report");
const fit = new ResizeObserver(([{ target }]) => {
  requestAnimationFrame(() => (frame.style.height = `${Math.ceil(target.getBoundingClientRect().height)}px`));
});

frame.addEventListener("load", () => {
  fit.disconnect();
  if (!frame.srcdoc) return;
  fit.observe(frame.contentDocument.documentElement);
  byId("status").textContent = frame.contentDocument.querySelector("h1").lastChild.textContent;
  byId("result-title").focus({ preventScroll: true });
  byId("result").scrollIntoView();
});

export function showReport(html) {
  const link = byId("download");
  URL.revokeObjectURL(link.href);
  link.href = URL.createObjectURL(new Blob([html], { type: "text/html" }));
  byId("result").hidden = false;
  frame.srcdoc = html;
}
