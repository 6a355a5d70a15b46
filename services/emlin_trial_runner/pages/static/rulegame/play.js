// The participant's way from the welcome to the completion code. The server judges everything; this only asks and shows.

import { Board, cornerOf } from "./board.js";
import { Refused, ask } from "./connection.js";
import { forget, identityOf, idFromLink, personalLink, remember, returningIdentity, unfinishedParticipant } from "./identity.js";
import { beforePlay, fillPage } from "./pages.js";
import { nameOf } from "./pieces.js";
import { askToConfirm, byId, counted, setText, showFeedback, showPanels, showScreen } from "./screens.js";

const [ACCEPTED, WRONG_BUCKET] = [0, 4];

const board = new Board(attempt, showFeedback);
let identity;
let view;
let isBusy = false;

// Runs one action at a time, and shows its refusal. Whatever is pressed meanwhile is dropped: it was meant for the earlier board.
async function runExclusively(work) {
  if (isBusy) return;
  isBusy = true;
  byId("game").setAttribute("aria-busy", true);
  setText("fault", "");
  try {
    await work();
  } catch (error) {
    if (!(error instanceof Refused)) throw error;
    setText("fault", `${error.message[0].toUpperCase()}${error.message.slice(1)}.`);
    if (error.reason === "not-found" || error.reason === "conflict" || !view) showWelcome();
    byId("fault").scrollIntoView({ block: "nearest" });
  } finally {
    isBusy = false;
    byId("game").setAttribute("aria-busy", false);
  }
}

function showWelcome() {
  view = null;
  byId("participant").value ||= idFromLink;
  setText("resume", !idFromLink && unfinishedParticipant() && `Continue as ${unfinishedParticipant()}`);
  byId("account").hidden = true;
  showScreen("welcome");
}

async function join(claimed) {
  const joined = await ask(claimed, "join");
  identity = claimed;
  setText("who", identity.participant);
  byId("personal").value = personalLink(identity);
  byId("account").hidden = false;
  remember(identity, joined.completion_code);
  if (joined.episode === 0 && !(await beforePlay(joined))) showScreen("declined");
  else await show(joined);
}

async function act(verb, fields) {
  await show(await ask(identity, verb, { episode: view.episode, ...fields }));
}

async function show(latest) {
  const previous = view;
  view = latest;
  if (view.completion_code) return showCompletion();
  if (view.episode === 0) return showScreen("intro");
  board.show(view);
  showPanels(view);
  showScreen("game");
  const isNewBoard = view.episode !== previous?.episode;
  if (isNewBoard) {
    byId("guessing").reset();
    const isNewRound = view.board === 1 && view.series > 1;
    showFeedback(view.attempts ? "Welcome back. This is where you left off." : isNewRound ? "A new round begins, with its own rule." : "Here is a new board.");
    byId("place").focus();
  }
  if (view.finish && (isNewBoard || !previous.finish)) {
    byId("outcome").focus();
    byId("between").scrollIntoView({ block: "nearest" });
  }
}

async function showCompletion() {
  remember(identity, true);
  setText("final", `Thank you for playing. You earned ${counted(view.total, "point")}. Please give this code to the researcher.`);
  setText("code", view.completion_code);
  showScreen("done");
  if (view.pages.debriefing) await fillPage("debriefing", view.pages.debriefing, view);
}

function attempt(piece, bucket) {
  return runExclusively(async () => {
    const { episode, attempts } = view;
    await (bucket === null ? act("pick", { attempts, piece: piece.id }) : act("move", { attempts, piece: piece.id, bucket }));
    // If the first answer was lost, the repeat was refused, but the view still tells what came of the first.
    const { latest } = view;
    const isOurs = view.episode === episode && view.attempts === attempts + 1 && latest.piece === piece.id && latest.bucket === bucket;
    if (!isOurs) return showFeedback("The game had moved on in another window. This is how it stands now.", "warn");
    const isGood = latest.code === ACCEPTED;
    board.showVerdict(piece.id, bucket, isGood);
    showFeedback(verdict(nameOf(piece), bucket, latest.code), isGood ? "good" : "bad");
  });
}

function verdict(name, bucket, code) {
  if (code === ACCEPTED) return bucket === null ? `✓ The ${name} can move.` : `✓ The ${name} went into the ${cornerOf(bucket)} bucket.`;
  return code === WRONG_BUCKET ? `✕ The ${name} can move, but not to the ${cornerOf(bucket)} bucket.` : `✕ The ${name} cannot move just now.`;
}

// Sends a guess that has been typed, so that none is dropped. Returns false if it still lacks its confidence.
async function saveGuess() {
  const guess = byId("guess").value.trim();
  if (!guess || !view.choices.includes("guess")) return true;
  if (!byId("guessing").reportValidity()) return false;
  await act("guess", { guess, confidence: Number(new FormData(byId("guessing")).get("confidence")) });
  return true;
}

function on(id, type, work) {
  byId(id).addEventListener(type, (event) => {
    event.preventDefault();
    if (!(event.detail > 1)) runExclusively(work); // By the second click of two, another button may be under the pointer.
  });
}

on("joining", "submit", () => join(identityOf(byId("participant").value.trim())));
on("resume", "click", () => join(identityOf(unfinishedParticipant())));
on("start", "click", () => act("next"));
on("next", "click", async () => (await saveGuess()) && act("next"));
on("guessing", "submit", async () => {
  await saveGuess();
  byId(view.choices.includes("guess") ? "guess" : "next").focus();
});
on("give-up", "click", async () => {
  const question = "Give up this round? You keep the points that you have, but cannot come back to it.";
  if (!((await saveGuess()) && (await askToConfirm(question, "Give up")))) return;
  await act("give-up");
  if (view.ahead !== "board") await act("next");
});
on("activate", "click", async () => {
  const { episode, finish, bonus, pieces } = view;
  const isHopeless = !finish && bonus.budget_left < pieces.length;
  const question = "You have too few moves left to clear this board, so you would lose the bonus. Activate it all the same?";
  if (!(await saveGuess()) || (isHopeless && !(await askToConfirm(question, "Activate")))) return;
  await act("bonus");
  if (finish && view.episode === episode) await act("next");
  else if (!view.finish) byId("place").focus();
});
byId("pick").addEventListener("click", () => board.offer(null));
byId("personal").addEventListener("focus", (event) => event.target.select());
byId("copy").addEventListener("click", async () => {
  getSelection().selectAllChildren(byId("code"));
  const isCopied = await navigator.clipboard?.writeText(view.completion_code).then(() => true, () => false);
  setText("copy", isCopied || document.execCommand("copy") ? "Copied" : "Selected: now copy it");
});
byId("forget").addEventListener("click", async () => {
  if (!(await askToConfirm("After this you can come back only by your personal link. Have you kept it?", "Forget me"))) return;
  forget(identity);
  location.assign(location.pathname);
});
addEventListener("hashchange", () => location.reload());

const known = returningIdentity();
if (known) runExclusively(() => join(known));
else showWelcome();
