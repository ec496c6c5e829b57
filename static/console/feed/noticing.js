// Nothing is decided until it has been in view long enough to be noticed.

// Counted in glances rather than by the clock, so that a frozen page earns no time.
const GLANCE_MILLISECONDS = 100;
const GLANCES_NEEDED = 8;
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
    this.restart();
    setInterval(() => this.glance(), GLANCE_MILLISECONDS);
    document.addEventListener("visibilitychange", () => this.restart());
    // A press that comes too soon starts the wait again, so drumming or holding never gets through.
    for (const type of ["pointerdown", "click"]) {
      region.addEventListener(type, (event) => event.target.closest(SENDS) && this.hold(event), true);
    }
    region.addEventListener("submit", (event) => this.hold(event), true);
  }

  get isNoticed() {
    return this.glances >= GLANCES_NEEDED;
  }

  restart() {
    this.glances = 0;
    this.markButtons();
  }

  glance() {
    const wasNoticed = this.isNoticed;
    this.glances = isInView(this.region) ? this.glances + 1 : 0;
    if (this.isNoticed !== wasNoticed) this.markButtons();
  }

  hold(event) {
    if (this.isNoticed && isInView(this.region)) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    this.restart();
  }

  markButtons() {
    for (const button of this.region.querySelectorAll(SENDS)) {
      button.ariaDisabled = this.isNoticed ? null : "true";
    }
  }
}
