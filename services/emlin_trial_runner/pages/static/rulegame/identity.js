// Who this browser plays as. It makes up a secret for each participant, of which the server keeps only a hash.

const ID_PARAMETERS = ["player", "playerId", "workerId", "PROLIFIC_PID"];
export const plan = document.querySelector("main").dataset.plan;

// A browser may forbid storage, and the game must go on without it.
function stored(area, name, value) {
  const key = `emlin.rulegame/${plan}/${name}`;
  try {
    if (value === null) window[area].removeItem(key);
    else if (value !== undefined) window[area].setItem(key, value);
    return window[area].getItem(key);
  } catch {
    return null;
  }
}

const secretOf = (participant, secret) => stored("localStorage", `secrets/${participant}`, secret);
const parameters = new URLSearchParams(location.search);
export const invited = ID_PARAMETERS.map((name) => parameters.get(name)).find(Boolean) ?? "";
export const unfinished = () => stored("localStorage", "unfinished");
export const personalLink = ({ participant, secret }) => `${location.origin}${location.pathname}?player=${participant}#${secret}`;

// The secret is stored before it is first sent, so that a lost answer cannot lock its owner out.
export function identityOf(participant) {
  const bytes = [...crypto.getRandomValues(new Uint8Array(16))];
  const secret = secretOf(participant) ?? bytes.map((byte) => byte.toString(16).padStart(2, "0")).join("");
  secretOf(participant, secret);
  return { participant, secret };
}

// Whoever may go straight on: by a personal link, by an id in the link that this browser knows, or after a reload.
export function returning() {
  const secret = location.hash.match(/^#([0-9a-f]{32})$/)?.[1];
  if (invited && secret) return { participant: invited, secret };
  const participant = invited || stored("sessionStorage", "playing");
  return participant && secretOf(participant) ? identityOf(participant) : null;
}

export function remember(identity, isFinished) {
  stored("sessionStorage", "playing", identity.participant);
  stored("localStorage", "unfinished", isFinished ? null : identity.participant);
  // The address bar is the last resort, since people copy it and pass it on.
  if (!secretOf(identity.participant, identity.secret)) history.replaceState(null, "", personalLink(identity));
  else if (location.hash) history.replaceState(null, "", location.pathname + location.search);
  else if (invited && invited !== identity.participant) history.replaceState(null, "", location.pathname);
}

export function forget({ participant }) {
  secretOf(participant, null);
  stored("sessionStorage", "playing", null);
  stored("localStorage", "unfinished", null);
}
