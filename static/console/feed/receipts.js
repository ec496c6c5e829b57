// Says what was just done, offers undo, and follows approved work to its outcome.

import { fetchElement, post } from "./requests.js";

const KEPT = 3;
const SHOWN_MILLISECONDS = 8000;
const FOLLOW_MILLISECONDS = 1000;
const MOST_LOOKS = 20;

const tray = document.querySelector("[data-receipts]");
const template = tray.querySelector("template");

const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

function setTone(receipt, tone) {
  receipt.className = `toast ${tone}`;
}

async function follow(receipt, url) {
  for (let looks = 0; looks < MOST_LOOKS; looks++) {
    await pause(FOLLOW_MILLISECONDS);
    if (!receipt.isConnected) return;
    const card = await fetchElement(url).catch(() => null);
    if (!card) return;
    receipt.querySelector("[data-message]").textContent = card.dataset.summary;
    setTone(receipt, card.dataset.tone);
    if (!card.hasAttribute("data-in-progress")) return;
  }
}

export async function showReceipt({ message, card, undo, follows, tone = "green", onUndone }) {
  const receipt = template.content.firstElementChild.cloneNode(true);
  const [link, undoButton] = ["a", "[data-undo]"].map((part) => receipt.querySelector(part));
  setTone(receipt, tone);
  receipt.querySelector("[data-message]").textContent = message;
  receipt.querySelector("[data-close]").addEventListener("click", () => receipt.remove());
  if (card) {
    link.href = card.dataset.page;
    link.textContent = card.querySelector("[data-title]").textContent;
  } else link.remove();
  if (!undo) undoButton.remove();
  undoButton.addEventListener("click", async () => {
    receipt.remove();
    await post(undo).then(onUndone, ({ message }) => showReceipt({ message, tone: "red" }));
  });

  tray.append(receipt);
  const receipts = [...tray.querySelectorAll("[data-receipt]")];
  for (const old of receipts.slice(0, -KEPT)) old.remove();
  if (follows) await follow(receipt, card.dataset.card);
  if (receipt.matches(".red")) return; // A failure stays until it is dismissed.
  do await pause(SHOWN_MILLISECONDS);
  while (receipt.matches(":hover, :focus-within"));
  receipt.remove();
}
