// Who this browser plays as. It makes up a secret for each participant, of which the server keeps only a hash.

const ID_PARAMETERS = ["player", "playerId", "workerId", "PROLIFIC_PID"];
export const plan = document.querySelector("main").dataset.plan;

// Reads an item, after setting it if a value is given or removing it if that is null. A browser may forbid storage.
function storageItem(area, name, value) {
  const key = `emlin.rulegame/${plan}/${name}`;
  try {
    if (value === null) window[area].removeItem(key);
    else if (value !== undefined) window[area].setItem(key, value);
    return window[area].getItem(key);
  } catch {
    return null;
  }
}

const secretOf = (participant, secret) => storageItem("localStorage", `secrets/${participant}`, secret);
const parameters = new URLSearchParams(location.search);
export const idFromLink = ID_PARAMETERS.map((name) => parameters.get(name)).find(Boolean) ?? "";
export const unfinishedParticipant = () => storageItem("localStorage", "unfinished");
export const personalLink = ({ participant, secret }) => `${location.origin}${location.pathname}?player=${participant}#${secret}`;

// Finds or makes a participant's secret. It is stored before it is first sent, so that a lost answer locks nobody out.
export function identityOf(participant) {
  const bytes = [...crypto.getRandomValues(new Uint8Array(16))];
  const secret = secretOf(participant) ?? bytes.map((byte) => byte.toString(16).padStart(2, "0")).join("");
  secretOf(participant, secret);
  return { participant, secret };
}

// Finds who may go straight on: by a personal link, by an id in the link that this browser knows, or after a reload.
export function returningIdentity() {
  const secret = location.hash.match(/^#([0-9a-f]{32})$/)?.[1];
  if (idFromLink && secret) return { participant: idFromLink, secret };
  const participant = idFromLink || storageItem("sessionStorage", "playing");
  return participant && secretOf(participant) ? identityOf(participant) : null;
}

export function remember(identity, isFinished) {
  storageItem("sessionStorage", "playing", identity.participant);
  storageItem("localStorage", "unfinished", isFinished ? null : identity.participant);
  // The address bar is the last resort, since people copy it and pass it on.
  if (!secretOf(identity.participant, identity.secret)) history.replaceState(null, "", personalLink(identity));
  else if (location.hash) history.replaceState(null, "", location.pathname + location.search);
  else if (idFromLink && idFromLink !== identity.participant) history.replaceState(null, "", location.pathname);
}

export function forget({ participant }) {
  secretOf(participant, null);
  storageItem("sessionStorage", "playing", null);
  storageItem("localStorage", "unfinished", null);
}
