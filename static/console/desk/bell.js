// Holds the page's one event stream, keeps the bell's count, and tells the page when to look again.

const RETRY_MILLISECONDS = { first: 500, longest: 5000 };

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
  // The server opens every stream with this event, which is how a page catches up.
  stream.addEventListener("changed", (event) => {
    failures = 0;
    document.documentElement.dataset.live = "on";
    showUnread(JSON.parse(event.data).unread);
    document.dispatchEvent(new CustomEvent("feed:changed"));
  });
  // EventSource gives up for good on a proxy's 502, so retrying is left to us.
  stream.addEventListener("error", () => {
    document.documentElement.dataset.live = "off";
    disconnect();
    const { first, longest } = RETRY_MILLISECONDS;
    retry = setTimeout(connect, Math.min(first * 2 ** failures++, longest));
  });
}

document.addEventListener("visibilitychange", connect);
addEventListener("online", connect);
addEventListener("pagehide", disconnect);
addEventListener("pageshow", (event) => event.persisted && connect());
connect();
