// A card on a page of its own.

import { Card } from "./card.js";

const card = new Card(document.querySelector("[data-pane]"));

card.pane.addEventListener("card:acted", () => card.reopen());
document.addEventListener("feed:changed", () => card.refresh());
card.markRead();
