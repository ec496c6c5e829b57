// A run's page. htmx fetches the steps; this keeps the page tidy as they arrive.
import { on } from "./console.js";

const NEAR_THE_END_PIXELS = 160;
let wasAtTheEnd = false;

document.addEventListener("htmx:beforeSwap", () => {
  const gap = document.getElementById("tail").getBoundingClientRect().bottom - innerHeight;
  wasAtTheEnd = Math.abs(gap) < NEAR_THE_END_PIXELS && !document.getElementById("more-steps");
});

document.addEventListener("htmx:afterSettle", () => {
  for (const call of document.querySelectorAll("[data-call]")) {
    const result = `~ [data-answers="${CSS.escape(call.dataset.call)}"]`;
    if (call.closest(".step").matches(`:has(${result})`)) call.remove();
  }
  if (wasAtTheEnd && document.querySelector("#tail .step")) {
    document.getElementById("run-ending").scrollIntoView({ block: "nearest" });
  }
});

on("run-changed", "form", (form) => {
  form.reset();
  form.closest("dialog")?.close();
});

on("click", "#unfold-all", (button) => {
  const open = button.ariaPressed !== "true";
  button.ariaPressed = open;
  for (const fold of document.querySelectorAll(".fold")) fold.open = open;
});
