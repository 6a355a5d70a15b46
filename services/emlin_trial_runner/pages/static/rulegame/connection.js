// Requests to the server. Each is sent until it is answered, which is safe because none can count twice.

import { plan } from "./identity.js";

const TIMEOUT_MS = 10_000;
const PAUSES_MS = [300, 700, 1500, 3000];

export class Refused extends Error {
  constructor({ error, message }) {
    super(message);
    this.reason = error;
  }
}

async function retryUntilAnswered(attempt) {
  const banner = document.getElementById("offline");
  for (let tries = 0; ; tries++) {
    const answer = await attempt().catch(() => null);
    banner.hidden = answer !== null;
    if (answer !== null) return answer;
    await new Promise((resolve) => setTimeout(resolve, PAUSES_MS[tries] ?? PAUSES_MS.at(-1)));
  }
}

export async function ask({ participant, secret }, verb, fields = {}) {
  const answer = await retryUntilAnswered(async () => {
    const response = await fetch(`/rulegame/ask/${verb}`, {
      method: "POST",
      headers: { "Content-Type": "application/json", "Authorization": `Bearer ${secret}` },
      body: JSON.stringify({ plan, participant, ...fields }),
      signal: AbortSignal.timeout?.(TIMEOUT_MS),
    });
    const body = await response.json();
    return body.retry_after ? null : body;
  });
  if (answer.error) throw new Refused(answer);
  return answer;
}

export const mediaUrl = (blob) => `/rulegame/play/${plan}/${blob}`;

export const fetchText = (blob) => retryUntilAnswered(async () => {
  const response = await fetch(mediaUrl(blob), { signal: AbortSignal.timeout?.(TIMEOUT_MS) });
  return response.ok ? response.text() : null;
});
