// The board: drawing it, and turning drags, clicks and keys into moves.

import { drawPiece, element, nameOf } from "./pieces.js";

const DRAG_PIXELS = 6;
const DROP_RADIUS = 0.8; // How far from a bucket's centre a drop counts, in cells.
const VERDICT_MS = 900;
const BUCKET_KEYS = { q: 0, w: 1, s: 2, a: 3 };
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

const board = document.getElementById("board");
const cells = document.getElementById("cells");
const buckets = [...board.querySelectorAll(".bucket")];
const stacks = [...board.querySelectorAll(".stack")];
let verdictTimer;

export const cornerOf = (bucket) => buckets[bucket].dataset.corner;

function placeInCell(node, { x, y }) {
  node.style.gridArea = `${7 - y} / ${x}`;
  return node;
}

function clearVerdict() {
  clearTimeout(verdictTimer);
  for (const bucket of buckets) delete bucket.dataset.verdict;
}

function bucketNear({ clientX, clientY }) {
  return buckets.findIndex((bucket) => {
    const { left, top, width } = bucket.getBoundingClientRect();
    return Math.max(Math.abs(clientX - left - width / 2), Math.abs(clientY - top - width / 2)) < DROP_RADIUS * width;
  });
}

export class Board {
  #attempt;
  #showFeedback;
  #view;
  #buttons = new Map();
  #selected = null;

  // `attempt` takes a piece and a bucket, or null for a pick, and settles once it has been answered.
  constructor(attempt, showFeedback) {
    this.#attempt = attempt;
    this.#showFeedback = showFeedback;
    for (const [bucket, button] of buckets.entries()) button.addEventListener("click", () => this.offer(bucket));
    document.addEventListener("keydown", (event) => this.#onKey(event));
  }

  show(view) {
    const previous = this.#view;
    const focused = this.#focused();
    this.#view = view;
    const isNew = view.participant !== previous?.participant || view.episode !== previous.episode || view.attempts < previous.attempts;
    if (isNew) this.#layOut();
    if (isNew || view.dropped.length !== previous.dropped.length) this.#showDropped();
    for (const piece of view.pieces) {
      const button = this.#buttons.get(piece.id);
      const isImmovable = piece.movable === false && !view.finish;
      button.classList.toggle("immovable", isImmovable);
      button.setAttribute("aria-disabled", isImmovable || view.finish > 0);
      button.setAttribute("aria-label", `${nameOf(piece)}, column ${piece.x}, row ${7 - piece.y}${isImmovable ? ", cannot move" : ""}`);
    }
    for (const bucket of buckets) bucket.tabIndex = view.finish ? -1 : 0;
    if (view.finish || !this.#piece(this.#selected)) this.#select(null);
    // The keyboard stays on the board. Where it lands depends on nothing but the cells, so it gives no hint.
    if (focused && !this.#piece(focused.id)) this.#focusBest((piece) => Math.hypot(piece.x - focused.x, piece.y - focused.y));
  }

  showVerdict(piece, bucket, isGood) {
    const button = this.#buttons.get(piece);
    if (!isGood) button?.classList.add("refused");
    clearVerdict();
    if (bucket === null) return;
    buckets[bucket].dataset.verdict = isGood ? "good" : "bad";
    verdictTimer = setTimeout(clearVerdict, VERDICT_MS);
  }

  // Offers the chosen piece to a bucket or, with null, tests it.
  async offer(bucket, piece = this.#piece(this.#selected)) {
    if (this.#view.finish) return;
    if (!piece) return this.#showFeedback("Choose a piece first.");
    if (piece.movable === false) return this.#showFeedback(`The ${nameOf(piece)} cannot move just now.`);
    if (!this.#focused()) this.#buttons.get(piece.id).focus({ preventScroll: true });
    await this.#attempt(piece, bucket);
  }

  #piece(id) {
    return this.#view.pieces.find((piece) => piece.id === id);
  }

  #focused() {
    return this.#view?.pieces.find((piece) => this.#buttons.get(piece.id) === document.activeElement);
  }

  #focusBest(costOf) {
    const best = this.#view.pieces.filter((piece) => costOf(piece) < Infinity).sort((a, b) => costOf(a) - costOf(b))[0];
    this.#buttons.get(best?.id)?.focus({ preventScroll: true });
  }

  #select(id) {
    this.#selected = id;
    for (const [each, button] of this.#buttons) button.setAttribute("aria-pressed", each === id);
  }

  #layOut() {
    const inReadingOrder = [...this.#view.pieces].sort((a, b) => b.y - a.y || a.x - b.x);
    this.#buttons = new Map(inReadingOrder.map((piece) => [piece.id, this.#button(piece)]));
    cells.replaceChildren(...this.#buttons.values());
    this.#select(null);
    clearVerdict();
  }

  #button(piece) {
    const button = placeInCell(drawPiece(element("button", "piece"), piece, this.#view), piece);
    button.dataset.piece = piece.id;
    button.addEventListener("click", () => this.#choose(piece.id));
    button.addEventListener("pointerdown", (event) => this.#drag(event, piece.id, button));
    button.addEventListener("animationend", () => button.classList.remove("refused"));
    return button;
  }

  #choose(id) {
    const piece = this.#piece(id);
    if (!piece || this.#view.finish) return;
    if (piece.movable === false) this.#showFeedback(`The ${nameOf(piece)} cannot move just now.`);
    this.#select(piece.movable === false ? null : id);
  }

  #showDropped() {
    const view = this.#view;
    const { stack_memory_depth: depth, stack_memory_show_order: inStacks, grid_memory_show_order: onGrid } = view.display;
    const dropped = view.dropped.map((piece, index) => ({ ...piece, order: index + 1 }));
    for (const mark of cells.querySelectorAll(".vacated")) mark.remove();
    for (const piece of dropped) {
      this.#buttons.get(piece.id)?.remove();
      this.#buttons.delete(piece.id);
      cells.append(placeInCell(element("span", "vacated", onGrid ? piece.order : "✓"), piece));
    }
    for (const [bucket, stack] of stacks.entries()) {
      stack.replaceChildren(...dropped.filter((piece) => piece.bucket === bucket).reverse().slice(0, depth).map((piece) => {
        const item = drawPiece(element("li", ""), piece, view);
        item.setAttribute("aria-label", nameOf(piece) + (inStacks ? `, drop ${piece.order}` : ""));
        if (inStacks) item.append(element("span", "order", piece.order));
        return item;
      }));
    }
  }

  #drag(down, id, button) {
    if (down.button || !down.isPrimary || button.getAttribute("aria-disabled") === "true") return;
    const listening = new AbortController();
    const on = (type, listener) => button.addEventListener(type, listener, { signal: listening.signal });
    const target = (bucket) => buckets.forEach((each, index) => each.classList.toggle("targeted", index === bucket));
    const release = async (bucket) => {
      listening.abort();
      target(-1);
      if (bucket >= 0 && button.classList.contains("lifted")) await this.offer(bucket, this.#piece(id) ?? null);
      button.classList.remove("lifted");
      button.style.translate = "";
    };
    button.setPointerCapture(down.pointerId);
    on("pointermove", (event) => {
      const [across, along] = [event.pageX - down.pageX, event.pageY - down.pageY];
      if (Math.hypot(across, along) < DRAG_PIXELS && !button.classList.contains("lifted")) return;
      button.classList.add("lifted");
      button.style.translate = `${across}px ${along}px`;
      this.#select(id);
      target(bucketNear(event));
    });
    on("pointerup", (event) => release(bucketNear(event)));
    on("pointercancel", () => release(-1));
  }

  #onKey(event) {
    const isForBoard = board.checkVisibility?.() !== false && this.#view && !this.#view.finish && !event.target.closest("input, textarea, dialog");
    if (!isForBoard || event.ctrlKey || event.metaKey || event.altKey) return;
    const from = this.#focused();
    const key = event.key.toLowerCase();
    if (event.key in ARROWS) {
      const [dx, dy] = ARROWS[event.key];
      this.#focusBest((piece) => {
        if (!from) return piece.x - 6 * piece.y;
        const ahead = (piece.x - from.x) * dx + (piece.y - from.y) * dy;
        return ahead > 0 ? ahead + 2 * Math.abs((piece.x - from.x) * dy + (piece.y - from.y) * dx) : Infinity;
      });
      this.#select(null);
    } else if (key in BUCKET_KEYS || (key === "t" && this.#view.choices.includes("pick"))) {
      if (!event.repeat) this.offer(BUCKET_KEYS[key] ?? null, from); // A key that is held down must not cost points.
    } else if (key === "escape") {
      this.#select(null);
    } else {
      return;
    }
    event.preventDefault();
  }
}
