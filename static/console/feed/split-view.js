// A list beside a card: choosing, moving on after a decision, and staying current.

import { showUnread } from "./bell.js";
import { Bulk } from "./bulk.js";
import { Card } from "./card.js";
import { List } from "./list.js";
import { showReceipt } from "./receipts.js";
import { onKey } from "./shortcuts.js";

const split = document.querySelector("[data-split]");
const list = new List(split.querySelector("[data-list]"));
const card = new Card(split.querySelector("[data-pane]"));
const bulk = new Bulk(document.getElementById("bulk"), list, { onDone: refresh });

function refresh() {
  return Promise.all([list.refresh(), card.refresh()]);
}

async function open(row, { record = "replaceState" } = {}) {
  if (!row) return;
  const link = row.querySelector("a");
  const previous = card.element?.dataset.name ?? null;
  list.select(row.dataset.row);
  try {
    if (!(await card.open(list.element.dataset.cards.replace("NAME", row.dataset.row)))) return;
  } catch (refusal) {
    list.select(previous);
    return showReceipt({ message: refusal.message, tone: "red" });
  }
  if (record) history[record](null, "", link.href);
  split.dataset.split = "card";
  card.element.firstElementChild.focus({ preventScroll: true });
  card.markRead();
}

list.element.addEventListener("click", (event) => {
  const link = event.target.closest("[data-row] a");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  open(link.closest("[data-row]"), { record: "pushState" });
});

list.element.addEventListener("list:loaded", (event) => showUnread(event.detail.unread));

addEventListener("popstate", () => {
  const row = list.rows.find((each) => each.querySelector("a").href === location.href);
  if (row) open(row, { record: null });
  else if (location.pathname === split.dataset.home) split.dataset.split = "list";
  else location.reload();
});

card.pane.addEventListener("card:acted", async ({ detail }) => {
  const id = detail.card.dataset.name;
  const isShown = detail.card === card.element && !card.pane.inert;
  const next = detail.moves_on && isShown && (list.neighbour(1) ?? list.neighbour(-1));
  const onUndone = () => list.refresh().then(() => open(list.row(id)));
  // With nowhere to move on to, the card itself shows the progress and the outcome.
  if (next || !isShown || !detail.moves_on || detail.undo) {
    showReceipt({ ...detail, onUndone });
  }
  if (next) await open(next);
  else if (isShown) await card.reopen();
  list.refresh();
});

document.addEventListener("feed:changed", () => refresh().then(() => card.markRead()));

onKey("j", () => open(list.neighbour(1)), { repeats: true });
onKey("k", () => open(list.neighbour(-1)), { repeats: true });
onKey("x", () => bulk.tick(list.row(list.selectedId)));
onKey("*", () => bulk.tickAll(!bulk.all.checked));

card.markRead();
