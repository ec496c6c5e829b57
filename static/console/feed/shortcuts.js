// Single-key shortcuts. A control claims a key with data-key; scripts claim one with onKey.

const OFF = "signalbox.shortcuts.off";
const SEQUENCE_MILLISECONDS = 1200;
// These act without asking, so each waits this long to be sure that it does not begin a word.
const DECIDING_KEYS = new Set("abdeuz");
const ALONE_MILLISECONDS = 350;

const help = document.getElementById("shortcuts");
const pausedNotice = document.querySelector("[data-shortcuts-paused]");
const handlers = new Map();
let prefixedAt = -Infinity;
let waiting = null;
// Where the last words landed: in a "field", or "astray" outside any. Until Esc, a click or a form
// that is sent ends them, no key is a shortcut: the "a" of "jane said ok" would approve.
let words = null;

export function onKey(key, handler, { repeats = false } = {}) {
  handlers.set(key, { handler, repeats });
}

function setWords(place) {
  clearTimeout(waiting?.timer);
  waiting = null;
  words = place;
  pausedNotice.hidden = place !== "astray";
}

function isField(element) {
  return element.matches("textarea, select, input:not([type=checkbox], [type=radio])");
}

function isShown(control) {
  const isDrawn = control.getClientRects().length && getComputedStyle(control).visibility === "visible";
  return help.contains(control) || (isDrawn && !control.closest("[inert]"));
}

function controlFor(key) {
  return [...document.querySelectorAll(`[data-key="${CSS.escape(key)}"]`)].findLast(isShown);
}

function press(control) {
  if (isField(control)) return control.focus();
  control.click();
  if (control.matches("[open] > summary")) setWords("field");
}

function pressIfAlone(key) {
  const control = controlFor(key);
  // Too soon is judged now, not when the wait is over.
  const isEarly = control?.ariaDisabled;
  if (isEarly) control.click();
  const timer = setTimeout(() => {
    waiting = null;
    if (control && !isEarly && control === controlFor(key)) press(control);
  }, ALONE_MILLISECONDS);
  waiting = { key, timer };
}

function inField(event) {
  const field = event.target;
  const modified = event.ctrlKey || event.metaKey;
  const sends = modified || (field.hasAttribute("data-enter-sends") && !event.shiftKey);
  setWords("field");
  if (event.key === "Enter" && sends && field.form) {
    event.preventDefault();
    if (!event.repeat) field.form.requestSubmit();
  } else if (event.key === "Enter" && field.hasAttribute("data-enter-stays")) {
    event.preventDefault();
  }
}

function amongWords(event) {
  // Space and Enter press the focused button for someone who has just tabbed to it, and nobody else.
  if (event.key === "Tab") setWords("field");
  else if (event.key === " " || event.key === "Enter") {
    if (words === "astray") event.preventDefault();
  } else if (event.key.length === 1) setWords("astray");
}

function asShortcut(event) {
  const prefixed = event.timeStamp - prefixedAt < SEQUENCE_MILLISECONDS;
  prefixedAt = event.key === "g" ? event.timeStamp : -Infinity;
  const key = prefixed ? `g ${event.key}` : event.key;
  const claimed = handlers.get(key);
  // A key held down must never decide one card after another.
  if (key === "g" || (event.repeat && !claimed?.repeats)) return;
  if (claimed) claimed.handler();
  else if (DECIDING_KEYS.has(key)) pressIfAlone(key);
  else if (controlFor(key)) press(controlFor(key));
  else return setWords("astray");
  event.preventDefault();
}

document.addEventListener("keydown", (event) => {
  if (event.isComposing || event.defaultPrevented) return;
  if (event.key === "Escape") {
    if (isField(event.target)) event.target.blur();
    return setWords(null);
  }
  if (isField(event.target)) return inField(event);
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (localStorage.getItem(OFF)) return event.key === "?" && help.showModal();
  if (waiting && event.key.length === 1 && event.key !== waiting.key) setWords("astray");
  if (words) return amongWords(event);
  // Drumming that comes too soon is refused press by press, which keeps the card waiting.
  if (waiting?.key === event.key && controlFor(event.key)?.ariaDisabled) controlFor(event.key).click();
  if (waiting || event.key.length > 1 || event.key === " ") return;
  if (document.querySelector("dialog[open]")) setWords("astray");
  else asShortcut(event);
});
for (const type of ["pointerdown", "submit"]) document.addEventListener(type, () => setWords(null));

onKey("?", () => help.showModal());
onKey("/", () => document.getElementById("search")?.focus());

const enabled = help.querySelector("[data-shortcuts-enabled]");
enabled.checked = !localStorage.getItem(OFF);
enabled.addEventListener("change", () => {
  if (enabled.checked) localStorage.removeItem(OFF);
  else localStorage.setItem(OFF, "1");
});
