// Talks to the console's own views. Every failure becomes a Refusal with words for a person.

export class Refusal extends Error {
  constructor(message, field = null) {
    super(message);
    this.field = field;
  }
}

async function refusalIn(response) {
  const type = response.headers.get("Content-Type") ?? "";
  if (response.status === 401) {
    return new Refusal("You have been signed out. Sign in again in another tab, then retry.");
  }
  if (type.startsWith("application/json")) {
    const { error, field } = await response.json();
    return new Refusal(error, field);
  }
  if (type.startsWith("text/plain")) return new Refusal(await response.text());
  return new Refusal(`The server answered ${response.status}. Try again.`);
}

async function send(url, options = {}) {
  // The console answers htmx's header with a sentence where it would have sent an error page.
  const headers = { "HX-Request": "true", ...options.headers };
  const response = await fetch(url, { ...options, headers }).catch(() => {
    throw new Refusal("The server did not answer. Check your connection, then try again.");
  });
  if (!response.ok) throw await refusalIn(response);
  return response;
}

export function parse(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  return template.content.firstElementChild;
}

export async function fetchElement(url) {
  const response = await send(url);
  return parse(await response.text());
}

export async function post(url, body = new URLSearchParams()) {
  const token = document.querySelector("[name=csrfmiddlewaretoken]").value;
  const headers = { "X-CSRFToken": token };
  const response = await send(url, { method: "POST", body, headers });
  return response.json();
}

export function fieldsOf(form, submitter = null) {
  return new URLSearchParams(new FormData(form, submitter));
}

// Runs one call at a time. Calls made meanwhile collapse into one more, so the last always counts.
export function coalesced(work) {
  let running = null;
  let again = false;
  async function drain() {
    try {
      do {
        again = false;
        await work();
      } while (again);
    } finally {
      running = null;
    }
  }
  return () => {
    again = true;
    return (running ??= drain());
  };
}
