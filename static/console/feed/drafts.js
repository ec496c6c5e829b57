// What a member has typed on cards and not sent. It lasts as long as the tab.

const KEY = `signalbox.drafts.${document.querySelector("[data-member]").dataset.member}`;

// By the id of the card's item: { fields: [[id, value]], isEdit }. An edit changes what will run.
const drafts = new Map(JSON.parse(sessionStorage.getItem(KEY)));

export function draftOf(id) {
  return drafts.get(id) ?? { fields: [], isEdit: false };
}

export function keepDraft(id, draft) {
  if (draft?.fields.length) drafts.set(id, draft);
  else drafts.delete(id);
  document.dispatchEvent(new CustomEvent("drafts:changed"));
  try {
    sessionStorage.setItem(KEY, JSON.stringify([...drafts]));
  } catch {
    sessionStorage.removeItem(KEY); // Too long to store, so it lasts as long as the page.
  }
}

addEventListener("beforeunload", (event) => {
  if (document.querySelector("[data-edited]")) event.preventDefault();
});
