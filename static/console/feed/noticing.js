// Nothing is decided until it has been in view long enough to be noticed.

// Counted in glances rather than by the clock, so that a frozen page earns no time.
const GLANCE_MILLISECONDS = 100;
const GLANCES_NEEDED = 8;
// Presses with fewer glances than this between them are a double press, or drumming.
const GLANCES_APART = 5;
const TOO_SOON = "Too soon: it has only just appeared.";
const SENDS = "button:not([type=button])";

// Whatever is hidden, inert or under a dialog can't be hit.
function isInView(element) {
  const { left, right, top, bottom } = element.getBoundingClientRect();
  const x = (Math.max(left, 0) + Math.min(right, innerWidth)) / 2;
  const y = (Math.max(top, 0) + Math.min(bottom, innerHeight)) / 2;
  return !document.hidden && element.contains(document.elementFromPoint(x, y));
}

/** For a part of a region, which appeared at this moment of `performance.now()`. */
export function couldBeNoticed(element, shownAt) {
  return isInView(element) && performance.now() - shownAt >= GLANCES_NEEDED * GLANCE_MILLISECONDS;
}

/** Holds back the forms in a region, however they are sent. Call `restart` when it changes. */
export class Noticing {
  constructor(region) {
    this.region = region;
    region.dataset.guarded = "";
    // Glances since any key or pointer went down, and since the last press that was sent or held.
    this.sinceInput = this.sincePress = Infinity;
    this.restart();
    setInterval(() => this.glance(), GLANCE_MILLISECONDS);
    document.addEventListener("visibilitychange", () => this.restart());
    for (const type of ["keydown", "pointerdown"]) {
      document.addEventListener(type, () => (this.sinceInput = 0), true);
    }
    for (const type of ["pointerdown", "click"]) {
      region.addEventListener(type, (event) => this.guard(event, event.target.closest(SENDS)?.form), true);
    }
    region.addEventListener("submit", (event) => this.guard(event, event.target), true);
  }

  // What can be undone need not be noticed first. It only must not be the end of a double press.
  isReady(form) {
    if (this.glances >= GLANCES_NEEDED) return true;
    return form.hasAttribute("data-undoable") && this.sincePress >= GLANCES_APART;
  }

  restart() {
    this.glances = 0;
    this.markButtons();
  }

  glance() {
    this.glances = isInView(this.region) ? this.glances + 1 : 0;
    this.sinceInput += 1;
    this.sincePress += 1;
    this.markButtons();
  }

  guard(event, form) {
    if (!form) return;
    if (!this.isReady(form) || !isInView(this.region)) this.hold(event);
    else if (event.type === "submit") this.sincePress = this.sinceInput;
  }

  // The wait outlasts a press that follows closely, so drumming or holding never gets through.
  hold(event) {
    event.preventDefault();
    event.stopImmediatePropagation();
    this.sincePress = 0;
    this.glances = Math.min(this.glances, GLANCES_NEEDED - GLANCES_APART);
    this.markButtons();
    [...this.region.querySelectorAll("[data-error]")].at(-1).textContent = TOO_SOON;
  }

  markButtons() {
    for (const button of this.region.querySelectorAll(SENDS)) {
      const mark = button.form && !this.isReady(button.form) ? "true" : null;
      if (button.ariaDisabled !== mark) button.ariaDisabled = mark;
    }
  }
}
