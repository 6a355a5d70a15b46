// The page's screens, and the words beside the board.

export const byId = (id) => document.getElementById(id);

const OUTCOMES = { 1: "Board cleared", 2: "No piece can be moved", 3: "You gave up this board", 4: "Out of moves", 5: "You have found the rule" };
const AHEAD = { board: "Next board", series: "Next round", finish: "Finish" };

const rounded = (number) => Math.round(number * 100) / 100;
export const counted = (count, noun) => `${rounded(count)} ${noun}${count === 1 ? "" : "s"}`;

// Sets an element's text, and hides it if there is none.
export function setText(id, text) {
  Object.assign(byId(id), { textContent: text || "", hidden: !text });
}

export function showScreen(id) {
  if (!byId(id).hidden) return;
  for (const screen of document.querySelectorAll(".screen")) screen.hidden = screen.id !== id;
  byId(id).querySelector("h1").focus();
}

export function showFeedback(text, tone = "") {
  Object.assign(byId("feedback"), { textContent: text, className: `notice ${tone}` });
}

export function askToConfirm(question, answer) {
  const dialog = byId("asking");
  setText("question", question);
  setText("confirm", answer);
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"), { once: true }));
}

export function showPanels(view) {
  const offers = (choice) => view.choices.includes(choice);
  const board = view.bonus?.is_active ? "Bonus boards" : `Board ${view.board} of ${view.boards}`;
  byId("place").replaceChildren(`Round ${view.series} of ${view.series_count} `, Object.assign(document.createElement("small"), { textContent: board }));
  setText("moves", `${view.attempts}`);
  setText("total", `${view.total}`);
  byId("playing").hidden = !offers("move");
  setText("hint", `Drag a piece to a bucket. ${offers("pick") ? "Some pieces may not be able to move yet." : "Those marked ✕ cannot move yet."}`);
  setText("pick", offers("pick") && `Test if the chosen piece can move (T; costs ${counted(view.pick_cost, "move")})`);
  byId("between").hidden = !offers("next");
  setText("outcome", OUTCOMES[view.finish]);
  setText("earned", earnings(view));
  byId("guessing").hidden = !offers("guess");
  byId("guessed").hidden = offers("guess");
  setText("next", AHEAD[view.ahead]);
  byId("give-up").hidden = !offers("give-up");
  showBonus(view, offers("bonus"));
  showStreak(view);
}

function earnings({ finish, reward, bonus, streak }) {
  if (finish === 4) return "This board earns nothing and the bonus is lost, but you keep your points.";
  if (finish === 3) return "You keep your points.";
  const sentences = [`${finish === 2 ? "That is not your fault, so it counts as cleared. " : ""}You earned ${counted(reward, "point")}.`];
  if (bonus?.won === bonus?.boards && bonus) sentences.push(`You also won the bonus of ${counted(bonus.points, "point")}!`);
  if (streak?.factor > 1) sentences.push(`All your points in this round count ${streak.factor === 2 ? "twice" : "four times"}.`);
  return sentences.join(" ");
}

function showBonus({ bonus, finish, ahead, pieces }, isOffered) {
  byId("bonus").hidden = !(isOffered || (bonus?.is_active && (!finish || ahead === "board")));
  byId("activate").hidden = !isOffered;
  if (!bonus) return;
  const left = `${counted(Math.max(0, Math.floor(bonus.budget_left)), "move")} left for ${counted(pieces.length, "piece")}`;
  if (isOffered) {
    setText("bonus-title", "Know the rule?");
    setText("bonus-text", `Clear ${counted(bonus.boards, "board")} in a row, with at most ${counted(bonus.threshold, "move")} per piece, for ${counted(bonus.points, "extra point")}. `
      + `If you fail, the round ends.${finish ? "" : ` This board would be the first, with ${left}.`}`);
  } else {
    setText("bonus-title", `Bonus: ${bonus.won} of ${counted(bonus.boards, "board")} cleared`);
    setText("bonus-text", finish ? `Clear them all for ${counted(bonus.points, "extra point")}.` : `You have ${left}.`);
  }
}

function showStreak({ streak, finish }) {
  byId("streak").hidden = !streak || finish > 0;
  if (!streak) return;
  const goals = streak.double_at || streak.quadruple_at
    ? [streak.double_at && `${streak.double_at} in a row double this round's points.`, streak.quadruple_at && `${streak.quadruple_at} in a row multiply them by four, and end the round.`]
    : ["A long run of good moves doubles this round's points. A longer one multiplies them by four, and ends the round."];
  const doubled = streak.factor > 1 ? "This round's points are doubled." : streak.promised_factor > 1 && "Finish this board, and they are doubled.";
  setText("streak-title", `Good moves in a row: ${streak.length}`);
  setText("streak-text", [...goals, doubled].filter(Boolean).join(" "));
}
