// Single-key shortcuts. A control claims a key with data-key; scripts claim one with onKey.

const OFF = "signalbox.shortcuts.off";
const SEQUENCE_MILLISECONDS = 1200;
const TYPING_PAUSE_MILLISECONDS = 600;

const help = document.getElementById("shortcuts");
const handlers = new Map();
let prefixedAt = -Infinity;
// Words meant for a field that has gone, or never opened, must not be taken for shortcuts: the
// "a" in a reason would approve. So once keys are landing as text, shortcuts wait for a pause.
let typedAt = -Infinity;

export function onKey(key, handler, { repeats = false } = {}) {
  handlers.set(key, { handler, repeats });
}

function isTyping(element) {
  return element.matches("textarea, select, input:not([type=checkbox], [type=radio])");
}

function press(key) {
  const controls = document.querySelectorAll(`[data-key="${CSS.escape(key)}"]`);
  const control = [...controls].findLast((each) => !each.closest("[inert], [hidden]"));
  control?.click();
  return Boolean(control);
}

function whileTyping(event) {
  const field = event.target;
  typedAt = event.key.length === 1 ? event.timeStamp : -Infinity;
  const modified = event.ctrlKey || event.metaKey;
  const sends = modified || (field.hasAttribute("data-enter-sends") && !event.shiftKey);
  if (event.key === "Enter" && sends && field.form) {
    event.preventDefault();
    if (!event.repeat) field.form.requestSubmit();
  } else if (event.key === "Enter" && field.hasAttribute("data-enter-stays")) {
    event.preventDefault();
  } else if (event.key === "Escape") {
    field.blur();
  }
}

document.addEventListener("keydown", (event) => {
  if (event.isComposing || event.defaultPrevented) return;
  if (isTyping(event.target)) return whileTyping(event);
  if (event.ctrlKey || event.metaKey || event.altKey || event.key.length > 1) return;
  if (document.querySelector("dialog[open]")) return;
  if (localStorage.getItem(OFF) && event.key !== "?") return;
  if (event.timeStamp - typedAt < TYPING_PAUSE_MILLISECONDS) {
    typedAt = event.timeStamp;
    return;
  }

  const prefixed = event.timeStamp - prefixedAt < SEQUENCE_MILLISECONDS;
  prefixedAt = event.key === "g" ? event.timeStamp : -Infinity;
  const key = prefixed ? `g ${event.key}` : event.key;
  const claimed = handlers.get(key);
  // A key held down must never decide one card after another.
  if (event.repeat && !claimed?.repeats) return;
  if (claimed) claimed.handler();
  if (claimed || press(key)) event.preventDefault();
  else if (key !== "g") typedAt = event.timeStamp;
});

onKey("?", () => help.showModal());
onKey("n", () => document.getElementById("card-note")?.focus());
onKey("/", () => document.getElementById("search")?.focus());

const enabled = help.querySelector("[data-shortcuts-enabled]");
enabled.checked = !localStorage.getItem(OFF);
enabled.addEventListener("change", () => {
  if (enabled.checked) localStorage.removeItem(OFF);
  else localStorage.setItem(OFF, "1");
});
