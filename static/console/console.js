// Behaviour that every page shares. Markup asks for it with data attributes, since the content
// security policy allows no inline script.

const TOAST_MILLISECONDS = 6000;

/** Show a short message. Returns the element, so that a caller can add a button to it. */
export function toast(text, tone = "accent") {
  const note = document.createElement("div");
  note.className = `toast ${tone}`;
  note.textContent = text;
  document.getElementById("toasts").append(note);
  setTimeout(() => note.remove(), TOAST_MILLISECONDS);
  return note;
}

/** Handle an event on anything that matches the selector, now or after htmx swaps it in. */
export function on(type, selector, handle) {
  document.addEventListener(type, (event) => {
    const target = event.target.closest?.(selector);
    if (target) handle(target, event);
  });
}

function remember(name, value) {
  document.cookie = `${name}=${value}; path=/console/; max-age=31536000; samesite=lax`;
}
remember("zone", Intl.DateTimeFormat().resolvedOptions().timeZone);

// Addresses that name no brain open the one last looked at, in whichever tab that was.
function rememberBrain() {
  const { tenant } = document.body.dataset;
  if (tenant) remember("brain", tenant);
}
rememberBrain();
addEventListener("focus", rememberBrain);

function markTheme() {
  for (const button of document.querySelectorAll("[data-theme]")) {
    button.ariaPressed = document.documentElement.className === button.dataset.theme;
  }
}
markTheme();
on("click", "[data-theme]", ({ dataset }) => {
  localStorage.setItem("theme", dataset.theme);
  document.documentElement.className = dataset.theme;
  markTheme();
  dispatchEvent(new Event("themechange"));
});

on("click", "[data-opens]", ({ dataset }) => document.getElementById(dataset.opens).showModal());
on("click", "[data-closes]", (button) => button.closest("dialog").close());
document.querySelector("dialog[data-open]")?.showModal();

on("click", "[data-copies]", async (button) => {
  const source = document.getElementById(button.dataset.copies);
  getSelection().selectAllChildren(source);
  // Browsers offer the clipboard only over HTTPS and on localhost.
  if (!isSecureContext) return toast("Selected. Press Ctrl+C to copy.");
  await navigator.clipboard.writeText(source.textContent);
  toast("Copied.");
});

on("change", "form.filters :is(select, [type=checkbox], [type=date])", ({ form, type, value }) => {
  // A date changes with each digit of its year, from 0002 on the way to 2027.
  if (type !== "date" || !value.startsWith("0")) form.requestSubmit();
});
// Filters that are not set stay out of the address.
on("formdata", "form.filters", (_, { formData }) => {
  for (const [name, value] of [...formData]) if (value === "") formData.delete(name);
});
on("keydown", "textarea", ({ form }, event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && form?.matches("[data-quick-send]")) {
    form.requestSubmit();
  }
});

function showNavigation(open) {
  document.getElementById("sidebar")?.classList.toggle("open", open);
  document.querySelector(".nav-toggle")?.setAttribute("aria-expanded", open);
  if (open) document.querySelector("#sidebar a").focus();
}

function closeMenus(except) {
  for (const menu of document.querySelectorAll("details.menu[open]")) {
    if (!menu.contains(except)) menu.open = false;
  }
}

document.addEventListener("click", ({ target }) => {
  closeMenus(target);
  if (!target.closest("#sidebar")) showNavigation(Boolean(target.closest(".nav-toggle")));
});
document.addEventListener("keydown", ({ key }) => {
  if (key !== "Escape") return;
  closeMenus(null);
  showNavigation(false);
});

document.addEventListener("htmx:responseError", ({ target, detail: { xhr } }) => {
  const isPlain = xhr.getResponseHeader("Content-Type")?.startsWith("text/plain");
  const refusal = isPlain ? xhr.responseText : "That did not work. Reload the page and try again.";
  // A toast would be behind an open dialog, so its form has a place of its own.
  const place = target.querySelector("[data-refusal]");
  if (place) place.textContent = refusal;
  else if (!document.getElementById("toasts").textContent.includes(refusal)) toast(refusal, "red");
});
on("reset", "form", (form) => form.querySelector("[data-refusal]")?.replaceChildren());
document.addEventListener("htmx:sendError", ({ detail: { requestConfig } }) => {
  if (requestConfig.verb !== "get") toast("The server cannot be reached. Try again.", "red");
});

// A region that refreshes itself holds still while it is unseen, or while someone is in it.
on("htmx:beforeRequest", "[data-refreshes]", (region, event) => {
  if (document.hidden || region.matches(":focus-within, :active")) event.preventDefault();
});
