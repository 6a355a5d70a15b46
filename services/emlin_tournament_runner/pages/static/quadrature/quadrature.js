// Live updates, and the replay viewer. The pages work without it.
const REFRESH_MS = 2000;

function startViewer(viewer) {
  const all = (selector) => viewer.querySelectorAll(selector);
  const slider = viewer.querySelector("input"), button = viewer.querySelector("#play");
  let frames = JSON.parse(viewer.dataset.frames), timer = null;

  function show(ply) {
    slider.value = ply;
    const frame = frames[slider.value];
    all("circle").forEach((circle, at) => circle.setAttribute("class", frame.points[at]));
    all("[data-men]").forEach((cell, side) => (cell.textContent = frame.men[side]));
    all("[data-marker]").forEach((cell, side) => (cell.textContent = frame.markers[side]));
    viewer.querySelector("#caption").textContent = frame.caption;
  }
  function pause() {
    timer = clearInterval(timer);
    button.textContent = "Play";
  }
  function step(by) {
    pause();
    show(slider.valueAsNumber + by);
  }
  const isAtEnd = () => slider.value === slider.max;

  button.addEventListener("click", (event) => {
    event.preventDefault();
    if (timer) return pause();
    if (isAtEnd()) show(0);
    button.textContent = "Pause";
    timer = setInterval(() => (isAtEnd() ? pause() : show(slider.valueAsNumber + 1)), viewer.dataset.delay);
  });
  slider.addEventListener("input", () => step(0));
  for (const link of all("[data-step]")) {
    link.addEventListener("click", (event) => {
      event.preventDefault();
      step(Number(link.dataset.step));
    });
  }
  document.addEventListener("keydown", (event) => {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (by && event.target !== slider && !event.altKey) step(by);
  });
  pause();

  return (page) => {
    const isFollowing = isAtEnd();
    frames = JSON.parse(page.querySelector("#viewer").dataset.frames);
    slider.max = frames.length - 1;
    show(isFollowing ? slider.max : slider.value);
    document.querySelector(".lead").replaceWith(page.querySelector(".lead"));
  };
}

function replaceStandings(page) {
  const shown = document.querySelector("#tournament"), fresh = page.querySelector("#tournament");
  if (!shown.isEqualNode(fresh)) shown.replaceWith(fresh);
}

async function keepFresh(update) {
  for (let isLive = document.querySelector("[data-refresh]"); isLive; ) {
    await new Promise((resolve) => setTimeout(resolve, REFRESH_MS));
    const response = document.hidden ? null : await fetch(location.href).catch(() => null);
    if (!response?.ok) continue;
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    isLive = page.querySelector("[data-refresh]");
    update(page);
  }
}

const viewer = document.querySelector("#viewer");
keepFresh(viewer ? startViewer(viewer) : replaceStandings);
