// One card: sends its forms, previews edits, and follows its item without disturbing the reader.

import { showReceipt } from "./receipts.js";
import { coalesced, fetchElement, fieldsOf, parse, post } from "./requests.js";

const PREVIEW_MILLISECONDS = 200;
const FOLLOW_MILLISECONDS = { first: 400, longest: 4000 };

function servedValue(field) {
  if (field.options) return (field.querySelector("[selected]") ?? field.options[0]).value;
  return field.defaultValue.replace(/\r\n?/g, "\n");
}

export class Card {
  constructor(pane) {
    this.pane = pane;
    // Typing is kept for each card, so looking at another one loses nothing.
    this.drafts = new Map();
    this.opening = 0;
    this.sending = false;
    this.shownAt = performance.now();
    this.refresh = coalesced(() => this.look());
    this.preview = coalesced(() => this.showEdits());
    pane.addEventListener("submit", (event) => this.submit(event));
    pane.addEventListener("input", (event) => this.typed(event.target));
    pane.addEventListener("toggle", (event) => this.toggled(event.target), true);
    pane.addEventListener("keydown", (event) => event.key === "Escape" && this.closePanels());
    pane.addEventListener("click", (event) => {
      // The second half of a double click would land on the next card's button.
      if (event.detail > 1 && event.target.closest("button")) event.preventDefault();
      if (event.target.closest("[data-show-latest]")) this.reopen();
      if (event.target.closest("[data-discard-edits]")) this.discardEdits();
    });
    this.follow();
  }

  get element() {
    return this.pane.querySelector("[data-card]");
  }

  get changedFields() {
    const fields = this.pane.querySelectorAll("textarea, select, input[type=text]");
    return [...fields].filter((field) => field.value !== servedValue(field));
  }

  // Nothing can be pressed until the card that was asked for is the card on screen.
  async open(url) {
    const turn = ++this.opening;
    this.keepDraft();
    this.pane.inert = true;
    try {
      const fresh = await fetchElement(url);
      if (turn === this.opening) this.show(fresh);
      return turn === this.opening;
    } finally {
      if (turn === this.opening) this.pane.inert = false;
    }
  }

  // After acting on it. It is not marked read again, since the act may have been to mark it unread.
  async reopen() {
    await this.open(this.element.dataset.card).catch(() => {});
    delete this.element.dataset.markRead;
  }

  show(fresh) {
    const isSame = this.element?.dataset.card === fresh.dataset.card;
    const scrolled = isSame ? this.element.firstElementChild.scrollTop : 0;
    this.pane.replaceChildren(fresh);
    fresh.firstElementChild.scrollTop = scrolled;
    this.shownAt = performance.now();
    for (const [id, value] of this.drafts.get(fresh.dataset.card) ?? []) {
      const field = document.getElementById(id);
      if (!field) continue;
      field.value = value;
      field.closest("details[data-editor]")?.setAttribute("open", "");
      this.typed(field);
    }
    this.follow();
  }

  keepDraft() {
    if (!this.element || this.element.dataset.sent) return;
    const draft = this.changedFields.map((field) => [field.id, field.value]);
    this.drafts.set(this.element.dataset.card, draft);
  }

  follow() {
    clearTimeout(this.following);
    if (!this.element?.hasAttribute("data-in-progress")) return;
    const { first, longest } = FOLLOW_MILLISECONDS;
    const pause = Math.min(first + (performance.now() - this.shownAt) / 5, longest);
    this.following = setTimeout(() => (document.hidden ? this.follow() : this.refresh()), pause);
  }

  async look() {
    const shown = this.element;
    if (!shown) return;
    const fresh = await fetchElement(shown.dataset.card).catch(() => null);
    if (shown !== this.element || this.pane.inert || this.sending) return;
    if (fresh && fresh.dataset.state !== shown.dataset.state) this.reconcile(shown, fresh);
    this.follow();
  }

  reconcile(shown, fresh) {
    const wasRewritten = fresh.dataset.revision && fresh.dataset.revision !== shown.dataset.revision;
    const engaged = shown.querySelector("[data-panel][open], textarea:focus, input:focus");
    const isInUse = engaged || this.changedFields.length;
    // What someone is about to approve is never swapped under their eyes: the form keeps the
    // revision they read, and the server refuses it until they have asked for the new one.
    if (wasRewritten && shown.dataset.revision) this.notify("This changed after you opened it.");
    else if (isInUse) this.notify(`This has moved on. ${fresh.dataset.summary}`);
    else {
      this.keepDraft();
      this.show(fresh);
    }
  }

  notify(text) {
    const notice = this.element.querySelector("[data-stale]");
    notice.querySelector("span").textContent = text;
    notice.hidden = false;
  }

  async submit(event) {
    const form = event.target;
    event.preventDefault();
    if (this.sending) return;
    const shown = this.element;
    this.sending = true;
    shown.setAttribute("aria-busy", "true");
    this.showError(null);
    try {
      const answer = await post(form.getAttribute("action"), fieldsOf(form, event.submitter));
      if (answer.moves_on) {
        shown.dataset.sent = "true";
        this.drafts.delete(shown.dataset.card);
      }
      if (form.closest("[data-panel]")) form.reset();
      this.closePanels();
      const detail = { ...answer, card: shown };
      this.pane.dispatchEvent(new CustomEvent("card:acted", { detail }));
    } catch (refusal) {
      if (shown === this.element) this.showError(refusal, { focus: true });
      else showReceipt({ message: refusal.message, card: shown, tone: "red" });
    } finally {
      this.sending = false;
      shown.removeAttribute("aria-busy");
    }
    if (shown === this.element && !this.pane.inert) this.refresh();
  }

  showError(refusal, { focus = false } = {}) {
    for (const slot of this.pane.querySelectorAll("[data-error]")) slot.textContent = "";
    for (const field of this.pane.querySelectorAll("[aria-invalid]")) field.ariaInvalid = null;
    if (!refusal) return;
    const slots = [...this.pane.querySelectorAll("[data-error]")];
    const slot = slots.find((each) => each.dataset.error === refusal.field) ?? slots.at(-1);
    slot.textContent = refusal.message;
    const field = slot.id && this.pane.querySelector(`[aria-describedby~="${slot.id}"]`);
    if (!field) return;
    field.ariaInvalid = "true";
    if (!focus) return;
    field.closest("details")?.setAttribute("open", "");
    field.focus();
  }

  typed(field) {
    if (!field.closest("[data-editor]")) return;
    clearTimeout(this.typing);
    this.typing = setTimeout(this.preview, PREVIEW_MILLISECONDS);
  }

  discardEdits() {
    const editor = this.pane.querySelector("[data-editor]");
    for (const field of editor.querySelectorAll("[name]")) field.value = servedValue(field);
    editor.open = false;
    editor.firstElementChild.focus();
    this.preview();
  }

  async showEdits() {
    const shown = this.element;
    const target = shown?.querySelector("[data-preview]");
    if (!target) return;
    const isEdited = this.changedFields.some((field) => field.closest("[data-editor]"));
    shown.toggleAttribute("data-edited", isEdited);
    const answer = await post(target.dataset.preview, fieldsOf(shown.querySelector("#decision")))
      .catch((refusal) => ({ error: refusal.message }));
    if (shown !== this.element) return;
    target.replaceChildren(...(answer.html ? [parse(answer.html)] : []));
    this.showError(answer.error && { message: answer.error, field: answer.field });
  }

  toggled(details) {
    if (!details.open || !details.matches("[data-panel], [data-editor]")) return;
    // An editor that reopens to show a draft, or an error, must not take the focus.
    if (details.matches("[data-editor]") && this.changedFields.length) return;
    details.querySelector("textarea, select, input[type=text], button")?.focus();
  }

  async markRead() {
    const url = this.element?.dataset.markRead;
    if (!url || document.hidden || !this.pane.offsetParent) return;
    delete this.element.dataset.markRead;
    await post(url).catch(() => {}); // It stays unread, which is the truth.
  }

  closePanels() {
    for (const panel of this.pane.querySelectorAll("[data-panel][open]")) panel.open = false;
  }
}
