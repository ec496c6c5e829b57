// Acting on the ticked rows: the server lists each one, and nothing happens until that is confirmed.

import { draftOf } from "./drafts.js";
import { Noticing } from "./noticing.js";
import { showReceipt } from "./receipts.js";
import { fetchElement, fieldsOf, parse, post } from "./requests.js";

export class Bulk {
  constructor(form, list, { onDone }) {
    this.form = form;
    this.list = list;
    this.onDone = onDone;
    this.dialog = document.getElementById("bulk-confirmation");
    this.noticing = new Noticing(this.dialog);
    this.all = document.querySelector("[data-tick-all]");
    this.all.addEventListener("change", () => this.tickAll(this.all.checked));
    list.element.addEventListener("change", () => this.count());
    list.element.addEventListener("list:loaded", () => this.count());
    form.addEventListener("submit", (event) => this.confirm(event));
    this.dialog.addEventListener("submit", (event) => this.apply(event));
    this.count();
  }

  tick(row) {
    row?.querySelector("[type=checkbox]")?.click();
  }

  tickAll(checked) {
    for (const row of this.list.rows) row.querySelector("[type=checkbox]").checked = checked;
    this.count();
  }

  count() {
    const ticked = this.list.ticked.length;
    this.form.hidden = ticked === 0;
    this.form.querySelector("[data-ticked]").textContent = ticked;
    this.all.checked = ticked > 0 && ticked === this.list.rows.length;
    this.all.indeterminate = ticked > 0 && !this.all.checked;
  }

  async confirm(event) {
    event.preventDefault();
    const query = fieldsOf(this.form, event.submitter);
    for (const { dataset } of this.list.ticked) {
      if (draftOf(dataset.item).fields.length) query.append("draft", dataset.item);
    }
    try {
      this.dialog.replaceChildren(await fetchElement(`${this.form.getAttribute("action")}?${query}`));
      this.noticing.restart();
      this.dialog.showModal();
    } catch (refusal) {
      showReceipt({ message: refusal.message, tone: "red" });
    }
  }

  async apply(event) {
    event.preventDefault();
    const form = event.target;
    if (form.ariaBusy) return;
    form.ariaBusy = "true";
    try {
      const answer = await post(form.getAttribute("action"), fieldsOf(form));
      this.tickAll(false);
      if (answer.html) this.dialog.replaceChildren(parse(answer.html));
      else {
        this.dialog.close();
        showReceipt({ message: answer.message });
      }
      this.onDone();
    } catch (refusal) {
      form.querySelector("[data-error]").textContent = refusal.message;
    } finally {
      form.ariaBusy = null;
    }
  }
}
