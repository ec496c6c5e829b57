// The list of items. It is patched row by row, so focus, ticks and scroll position survive.

import { draftOf } from "./drafts.js";
import { showReceipt } from "./receipts.js";
import { coalesced, fetchElement } from "./requests.js";

const ROWS = "[data-row]";

export class List {
  constructor(element) {
    this.element = element;
    this.selectedId = element.querySelector(`${ROWS}:has([aria-current])`)?.dataset.row ?? null;
    // Where the selected row was, for when someone else's decision takes it away.
    this.lastIndex = Math.max(this.index, 0);
    this.refresh = coalesced(() => this.load());
    document.addEventListener("drafts:changed", () => this.markEdits());
    this.markEdits();
  }

  get rows() {
    return [...this.element.querySelectorAll(ROWS)];
  }

  get index() {
    return this.rows.findIndex((row) => row.dataset.row === this.selectedId);
  }

  get ticked() {
    return this.rows.filter((row) => row.querySelector(":checked"));
  }

  row(id) {
    return this.rows.find((row) => row.dataset.row === id);
  }

  neighbour(step) {
    const { rows, index } = this;
    if (index >= 0) return rows[index + step];
    return rows[Math.min(step > 0 ? this.lastIndex : this.lastIndex - 1, rows.length - 1)];
  }

  select(id) {
    this.selectedId = id;
    this.markSelection();
    this.row(id)?.scrollIntoView({ block: "nearest" });
  }

  markSelection() {
    for (const row of this.rows) {
      const link = row.querySelector("a");
      if (row.dataset.row === this.selectedId) link.setAttribute("aria-current", "true");
      else link.removeAttribute("aria-current");
    }
    if (this.index >= 0) this.lastIndex = this.index;
  }

  markEdits() {
    for (const row of this.rows) row.toggleAttribute("data-edited", draftOf(row.dataset.item).isEdit);
  }

  async load() {
    const fresh = await fetchElement(this.element.dataset.list).catch(() => null);
    if (!fresh) return; // The stream asks again once the connection is back.
    this.patchRows([...fresh.querySelectorAll(ROWS)]);
    for (const part of fresh.querySelectorAll("[data-part]")) {
      const shown = this.element.querySelector(`[data-part="${part.dataset.part}"]`);
      if (!shown.isEqualNode(part)) shown.replaceWith(part);
    }
    this.markSelection();
    this.markEdits();
    const detail = { unread: Number(fresh.dataset.unread) };
    this.element.dispatchEvent(new CustomEvent("list:loaded", { detail }));
  }

  patchRows(freshRows) {
    const parent = this.element.querySelector("[data-rows]");
    const shown = new Map(this.rows.map((row) => [row.dataset.row, row]));
    const wanted = new Set(freshRows.map((row) => row.dataset.row));
    this.lastIndex = [...shown.keys()].slice(0, this.lastIndex).filter((id) => wanted.has(id)).length;
    for (const [id, row] of shown) if (!wanted.has(id)) this.removeRow(row);

    let cursor = parent.firstElementChild;
    for (const fresh of freshRows) {
      const row = shown.get(fresh.dataset.row) ?? fresh;
      if (row !== fresh) {
        const [link, freshLink] = [row, fresh].map((each) => each.querySelector("a"));
        row.className = fresh.className;
        if (link.innerHTML !== freshLink.innerHTML) link.replaceChildren(...freshLink.childNodes);
      }
      if (row === cursor) cursor = cursor.nextElementSibling;
      else parent.insertBefore(row, cursor);
    }
  }

  removeRow(row) {
    row.remove();
    // The open card speaks for itself.
    if (!row.hasAttribute("data-edited") || row.dataset.row === this.selectedId) return;
    const title = row.querySelector(".item-title").lastChild.textContent;
    showReceipt({ message: `“${title}” left the list before your edit was saved.`, tone: "red" });
  }
}
