// Moves the countdowns with the slider. Without this, the form asks the server for each round.
const RELOAD_MILLISECONDS = 2000;
const form = document.querySelector("#viewer");

function countdown({ attempts, bases }, round) {
  const next = attempts.findIndex((attempt) => attempt > round);
  return bases[next] === "u" ? "?" : `${bases[next] === "i" ? "~" : ""}${attempts[next] - round}`;
}

async function followSlider(slider) {
  const response = await fetch(form.dataset.timetable);
  if (!response.ok) return;
  const timers = await response.json();
  const labels = new Map([...document.querySelectorAll(".plan [data-cell]")].map((text) => [+text.dataset.cell, text]));
  const draw = () => {
    form.querySelector("output").value = slider.value;
    for (const timer of timers) {
      const shown = countdown(timer, slider.valueAsNumber);
      for (const cell of timer.cells) labels.get(cell).textContent = shown;
    }
  };
  slider.addEventListener("input", draw);
  slider.addEventListener("change", () => history.replaceState(null, "", `?${new URLSearchParams(new FormData(form))}`));
  draw();
  form.querySelector("button").hidden = true;
}

if (form) {
  form.elements.game.addEventListener("change", () => form.submit());
  if (form.elements.round) followSlider(form.elements.round);
  else form.querySelector("button").hidden = true;
}
if (document.querySelector("[data-pending]")) setTimeout(() => location.reload(), RELOAD_MILLISECONDS);
