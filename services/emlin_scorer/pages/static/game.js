// Every page works without this. It adds the countdown, live updates, and forms that answer in place.

const RETRY_MS = 3000;
const skew = Date.parse(document.body.dataset.now) - Date.now();
const byId = (id) => document.getElementById(id);

function tick() {
  for (const clock of document.querySelectorAll("[data-countdown]")) {
    const left = Math.max(0, Math.ceil((Date.parse(clock.dateTime) - Date.now() - skew) / 1000));
    const [minutes, seconds] = [Math.floor(left / 60) % 60, left % 60].map((n) => String(n).padStart(2, "0"));
    clock.textContent = `${Math.floor(left / 3600)}:${minutes}:${seconds}`;
  }
}

// Whatever the visitor has opened, scrolled or focused stays so.
function replace(region, html) {
  const kept = [...region.querySelectorAll("details[id], .scroll[id]")].map((each) => [each.id, each.open, each.scrollTop]);
  const focused = region.contains(document.activeElement) && document.activeElement;
  region.innerHTML = html;
  for (const [id, open, scrollTop] of kept) Object.assign(byId(id) ?? {}, { open, scrollTop });
  if (focused) {
    const twin = byId(focused.id) ?? [...region.querySelectorAll("a")].find((link) => link.href === focused.href);
    twin?.focus({ preventScroll: true });
  }
  tick();
}

async function load(address, options) {
  const response = await fetch(address, options);
  const text = await response.text();
  if (!response.headers.get("content-type")?.startsWith("text/html")) throw new Error(text);
  return new DOMParser().parseFromString(text, "text/html");
}

async function refresh(address) {
  const page = await load(address);
  for (const region of page.querySelectorAll("[data-region]")) replace(byId(region.id), region.innerHTML);
}

// A hidden tab gives up its stream, since a browser has only six connections to a site.
function watch(address) {
  let stream;
  const connect = () => {
    stream?.close();
    if (document.hidden) return;
    const current = (stream = new EventSource(address));
    current.onopen = () => (byId("offline").hidden = true);
    current.onmessage = (message) => {
      const [id, html] = JSON.parse(message.data);
      replace(byId(id), html);
    };
    current.onerror = () =>
      setTimeout(() => {
        if (current !== stream || current.readyState === EventSource.OPEN) return;
        byId("offline").hidden = false;
        if (current.readyState === EventSource.CLOSED) connect();
      }, RETRY_MS);
  };
  document.addEventListener("visibilitychange", connect);
  connect();
}

// One request at a time, always for the latest position.
function slide(form) {
  let shown = form.at.value;
  let isLoading = false;
  form.addEventListener("input", async () => {
    form.querySelector("output").value = form.at.value;
    if (isLoading) return;
    isLoading = true;
    try {
      while (shown !== form.at.value) {
        const wanted = form.at.value;
        await refresh(`?at=${wanted}`);
        shown = wanted;
      }
      history.replaceState(null, "", `?at=${shown}`);
    } catch {
      form.submit();
    } finally {
      isLoading = false;
    }
  });
}

function play(panel) {
  panel.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (panel.ariaBusy) return;
    panel.ariaBusy = "true";
    try {
      const body = new URLSearchParams(new FormData(event.target, event.submitter));
      const page = await load(event.target.getAttribute("action"), { method: "POST", body });
      const typed = byId("pasted").value;
      panel.innerHTML = page.getElementById("play").innerHTML;
      if (byId("pasted")) byId("pasted").value = typed;
    } catch (error) {
      const cause = error instanceof TypeError ? "The site does not answer" : error.message;
      const notice = Object.assign(document.createElement("p"), { className: "notice bad", role: "alert" });
      notice.textContent = `${cause}. It is safe to try again.`;
      byId("answer").querySelector("[role=alert]")?.remove();
      byId("answer").prepend(notice);
    } finally {
      panel.ariaBusy = null;
    }
    byId("answer")?.focus();
    panel.querySelector("[data-again]")?.click();
  });
}

async function awaitPath() {
  while (document.querySelector("[data-pending]")) {
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    await refresh(location.href).catch(() => {});
  }
}

document.addEventListener("click", async ({ target }) => {
  if (!target.dataset?.copy) return;
  try {
    await navigator.clipboard.writeText(target.dataset.copy);
    target.textContent = "Copied";
    setTimeout(() => (target.textContent = "Copy"), 1500);
  } catch {
    prompt("Copy the puzzle:", target.dataset.copy); // There is no clipboard over plain HTTP.
  }
});

tick();
setInterval(tick, 250);
const live = document.querySelector("[data-live]");
if (live) watch(live.dataset.live);
if (byId("slider")) slide(byId("slider"));
if (byId("play")) play(byId("play"));
awaitPath();
