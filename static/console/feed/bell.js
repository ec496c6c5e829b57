// Holds the page's one event stream, keeps the bell's count, and tells the page when to look again.

const RETRY_MILLISECONDS = { first: 500, longest: 5000 };
// The server speaks every 25 seconds, so a longer silence is a connection that died unnoticed.
const SILENCE_MILLISECONDS = 60_000;

const bell = document.querySelector("[data-bell]");
const plainTitle = document.title;
let stream = null;
let retry = null;
let failures = 0;

export function showUnread(count) {
  const badge = bell.querySelector("[data-bell-count]");
  badge.textContent = count;
  badge.hidden = count === 0;
  bell.setAttribute("aria-label", `Feed, ${count} unread`);
  document.title = count ? `(${count}) ${plainTitle}` : plainTitle;
}

function reconnectIn(milliseconds) {
  clearTimeout(retry);
  retry = setTimeout(connect, milliseconds);
}

function disconnect() {
  clearTimeout(retry);
  stream?.close();
  stream = null;
}

function connect() {
  disconnect();
  // A browser allows six connections to a host, so a tab that nobody can see gives its own back.
  if (document.hidden) return;
  stream = new EventSource(bell.dataset.bell);
  reconnectIn(SILENCE_MILLISECONDS);
  // The server opens every stream with this event, which is how a page catches up.
  stream.addEventListener("changed", (event) => {
    failures = 0;
    reconnectIn(SILENCE_MILLISECONDS);
    document.documentElement.dataset.live = "on";
    // Beside a list, the count comes with the rows, so that the two never disagree.
    if (!document.querySelector("[data-list]")) showUnread(JSON.parse(event.data).unread);
    document.dispatchEvent(new CustomEvent("feed:changed"));
  });
  // EventSource gives up for good on a proxy's 502, so retrying is left to us.
  stream.addEventListener("error", () => {
    document.documentElement.dataset.live = "off";
    disconnect();
    const { first, longest } = RETRY_MILLISECONDS;
    reconnectIn(Math.min(first * 2 ** failures++, longest));
  });
}

document.addEventListener("visibilitychange", connect);
addEventListener("online", connect);
addEventListener("pagehide", disconnect);
addEventListener("pageshow", (event) => event.persisted && connect());
connect();
