// One card: sends its forms, previews edits, and follows its item without disturbing the reader.

import { draftOf, keepDraft } from "./drafts.js";
import { couldBeNoticed, Noticing } from "./noticing.js";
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
    this.noticing = new Noticing(pane);
    this.opening = 0;
    this.sending = false;
    this.shownAt = performance.now();
    this.refresh = coalesced(() => this.look());
    this.preview = coalesced(() => this.showEdits());
    pane.addEventListener("submit", (event) => this.submit(event));
    pane.addEventListener("input", (event) => this.typed(event.target));
    pane.addEventListener("toggle", (event) => this.toggled(event.target), true);
    document.addEventListener("keydown", (event) => event.key === "Escape" && this.closePanels());
    pane.addEventListener("click", (event) => {
      if (event.target.closest("[data-show-latest]")) this.reopen();
      if (event.target.closest("[data-discard-edits]")) this.discardEdits();
    });
    if (this.element) this.restoreDraft();
    this.follow();
  }

  get element() {
    return this.pane.querySelector("[data-card]");
  }

  get changedFields() {
    const fields = this.pane.querySelectorAll("textarea, select, input[type=text]");
    return [...fields].filter((field) => field.value !== servedValue(field));
  }

  get isEdited() {
    return this.changedFields.some((field) => field.closest("[data-editor]"));
  }

  // Nothing can be pressed until the card that was asked for is the card on screen.
  async open(url) {
    const turn = ++this.opening;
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
    this.noticing.restart();
    this.restoreDraft();
    this.follow();
  }

  restoreDraft() {
    const draft = draftOf(this.element.dataset.draft);
    for (const [id, value] of draft.fields) {
      const field = document.getElementById(id);
      if (field) field.value = value;
    }
    this.noteDraft();
    if (this.isEdited) {
      this.pane.querySelector("[data-editor]").open = true;
      this.preview();
    } else if (draft.isEdit && !this.pane.querySelector("[data-editor]")) {
      this.showError({ message: "This moved on before your edit was saved, so it was not used." });
    }
  }

  noteDraft() {
    const fields = this.changedFields.map((field) => [field.id, field.value]);
    this.element.toggleAttribute("data-edited", this.isEdited);
    keepDraft(this.element.dataset.draft, { fields, isEdit: this.isEdited });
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
    else this.show(fresh);
  }

  notify(text) {
    const notice = this.element.querySelector("[data-stale]");
    notice.querySelector("span").textContent = text;
    if (notice.hidden) this.noticing.restart();
    notice.hidden = false;
  }

  async submit(event) {
    const form = event.target;
    event.preventDefault();
    if (this.sending) return;
    if (this.isEdited && form.hasAttribute("data-ignores-edits")) {
      this.closePanels();
      return this.showError({ message: "Save your edit first, or discard it." });
    }
    const shown = this.element;
    const url = event.submitter?.getAttribute("formaction") ?? form.getAttribute("action");
    this.sending = true;
    shown.setAttribute("aria-busy", "true");
    this.showError(null);
    const sent = fieldsOf(form, event.submitter);
    // A value that the server converted is approved only by someone who has seen the result.
    const preview = shown.querySelector("[data-preview]");
    const isUnseen = sent.has("previewed") && !couldBeNoticed(preview, this.previewedAt);
    if (isUnseen) sent.delete("previewed");
    try {
      const answer = await post(url, sent);
      this.forget(shown, form, sent, answer);
      this.closePanels();
      const detail = { ...answer, card: shown };
      this.pane.dispatchEvent(new CustomEvent("card:acted", { detail }));
    } catch (refusal) {
      if (shown !== this.element) showReceipt({ message: refusal.message, card: shown, tone: "red" });
      else if (isUnseen && refusal.field?.startsWith("argument-")) this.pointOut(preview, refusal);
      else this.showError(refusal, { focus: true });
    } finally {
      this.sending = false;
      shown.removeAttribute("aria-busy");
    }
    if (shown === this.element && !this.pane.inert) this.refresh();
  }

  // The refusal goes by the buttons, since its field may scroll away.
  pointOut(preview, { message }) {
    this.showError({ message });
    preview.scrollIntoView({ block: "center" });
    this.noticing.restart();
  }

  // What the server has taken is a draft no more. Saving an edit leaves the note to be sent.
  forget(shown, form, sent, { moves_on: isFinished }) {
    const isTaken = ([id, value]) => {
      const field = shown.querySelector(`#${id}`);
      return field.form === form && id !== "card-note" && sent.get(field.name) === value;
    };
    const draft = draftOf(shown.dataset.draft);
    const fields = isFinished ? [] : draft.fields.filter((each) => !isTaken(each));
    const isEdit = fields.some(([id]) => shown.querySelector(`[data-editor] #${id}`));
    shown.toggleAttribute("data-edited", isEdit);
    keepDraft(shown.dataset.draft, { fields, isEdit });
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
    this.noteDraft();
    if (!field.closest("[data-editor]")) return;
    clearTimeout(this.typing);
    this.typing = setTimeout(this.preview, PREVIEW_MILLISECONDS);
  }

  discardEdits() {
    const editor = this.pane.querySelector("[data-editor]");
    for (const field of editor.querySelectorAll("[name]")) field.value = servedValue(field);
    editor.open = false;
    editor.firstElementChild.focus();
    this.noteDraft();
    this.preview();
  }

  async showEdits() {
    const shown = this.element;
    const target = shown?.querySelector("[data-preview]");
    if (!target) return;
    const answer = await post(target.dataset.preview, fieldsOf(shown.querySelector("#decision")))
      .catch((refusal) => ({ error: refusal.message }));
    if (shown !== this.element) return;
    target.replaceChildren(...(answer.html ? [parse(answer.html)] : []));
    this.previewedAt = performance.now();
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
