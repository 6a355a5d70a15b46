// The editor for group puzzles. The server does all the reasoning; this keeps the tiles and shows what it says.

const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
const byId = (id) => document.getElementById(id);

function edit(editor) {
  const puzzle = JSON.parse(editor.dataset.puzzle);
  const labels = ["", ...editor.dataset.labels.split(" ")];
  const tiles = [];
  for (const tile of editor.querySelectorAll("[data-cell]")) tiles[tile.dataset.cell] = Object.assign(tile, { readOnly: false });
  const history = [];
  let isChecking = false;

  function question() {
    const options = new FormData(byId("loader"));
    const form = new FormData();
    form.set("source", JSON.stringify(puzzle));
    for (const name of ["up_to", "removable"]) if (options.has(name)) form.set(name, options.get(name));
    return form;
  }

  async function ask(body) {
    const response = await fetch("/groups", { method: "POST", body });
    const text = await response.text();
    const page = new DOMParser().parseFromString(text, "text/html");
    if (!response.ok) throw new Error((page.querySelector("[role=alert]") ?? page.body).textContent);
    return page;
  }

  function show(page) {
    for (const id of ["verdict", "steps"]) byId(id).replaceChildren(...page.getElementById(id).childNodes);
    for (const { dataset, placeholder, parentElement: square } of page.querySelectorAll("[data-cell]")) {
      const tile = Object.assign(tiles[dataset.cell], { placeholder });
      tile.parentElement.className = square.className;
      tile.parentElement.dataset.choices = square.dataset.choices;
    }
    markStep();
  }

  // One request at a time, and an answer is shown only if it is about the board as it is now.
  async function check() {
    if (isChecking) return;
    editor.ariaBusy = isChecking = true;
    try {
      let asked, page;
      do page = await ask((asked = question()));
      while (String([...asked]) !== String([...question()]));
      show(page);
      editor.ariaBusy = false;
      byId("trouble").hidden = true;
    } catch (error) {
      Object.assign(byId("trouble"), { hidden: false, textContent: `The last change is not checked: ${error.message}` });
    }
    isChecking = false;
  }

  function setGivens(givens) {
    puzzle.givens = givens;
    tiles.forEach((tile, cell) => (tile.value = labels[givens[cell]]));
    byId("undo").disabled = !history.length;
    check();
  }

  function change(givens) {
    if (String(givens) !== String(puzzle.givens)) history.push(puzzle.givens);
    setGivens(givens);
  }

  function mark(name, cells) {
    const marked = new Set(cells.map(Number));
    tiles.forEach((tile, cell) => tile.classList.toggle(name, marked.has(cell)));
  }

  function markStep() {
    const { target, grounds } = editor.querySelector("#steps details[open]")?.dataset ?? {};
    mark("target", target ? [target] : []);
    mark("ground", grounds?.match(/\d+/g) ?? []);
  }

  // The nearest cell that way, across any gap in the layout.
  function neighbour(cell, [down, across]) {
    const [row, column] = puzzle.cells[cell];
    const ahead = puzzle.cells.map(([r, c], other) => [(r - row) * down + (c - column) * across, Math.abs(down ? c - column : r - row), other]);
    return ahead.filter(([distance]) => distance > 0).sort((a, b) => a[1] - b[1] || a[0] - b[0])[0]?.[2] ?? cell;
  }

  const board = byId("tiles");
  board.addEventListener("input", ({ target, data }) => {
    const cell = Number(target.dataset.cell);
    const spellings = data ? [target.value, data, data.toUpperCase(), data.toLowerCase()] : [""];
    const value = spellings.map((text) => labels.indexOf(text)).find((found) => found >= 0);
    change(puzzle.givens.with(cell, value ?? (/^[0._ ]$/.test(data) ? 0 : puzzle.givens[cell])));
  });
  board.addEventListener("keydown", (event) => {
    const cell = Number(event.target.dataset.cell);
    if (event.key in ARROWS) tiles[neighbour(cell, ARROWS[event.key])].focus();
    else if (event.key === "Delete" || event.key === "Backspace") change(puzzle.givens.with(cell, 0));
    else return;
    event.preventDefault();
  });
  board.addEventListener("focusin", ({ target }) => {
    for (const tile of tiles) tile.tabIndex = tile === target ? 0 : -1;
    mark("peer", puzzle.groups.filter((group) => group.includes(Number(target.dataset.cell))).flat());
    target.select();
  });
  board.addEventListener("focusout", () => mark("peer", []));

  byId("steps").addEventListener("toggle", markStep, true);
  byId("steps").addEventListener("click", ({ target: { dataset } }) => {
    if (dataset.place) change(puzzle.givens.with(Number(dataset.place), Number(dataset.symbol)));
  });
  byId("options").addEventListener("change", check);
  byId("undo").addEventListener("click", () => setGivens(history.pop()));
  byId("clear").addEventListener("click", () => change(puzzle.givens.map(() => 0)));
  byId("save").addEventListener("click", () => {
    const href = URL.createObjectURL(new Blob([JSON.stringify(puzzle)], { type: "application/json" }));
    Object.assign(document.createElement("a"), { href, download: "puzzle.json" }).click();
  });
}

byId("file").addEventListener("change", async ({ target: { files } }) => {
  if (files.length) byId("source").value = await files[0].text();
});
if (byId("editor")) edit(byId("editor"));
