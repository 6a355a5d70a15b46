// The researcher's own pages: consent, slides and debriefing.

import { fetchText, mediaUrl } from "./connection.js";
import { byId, showScreen } from "./screens.js";

const KEPT = new Set(["P", "B", "STRONG", "I", "EM", "U", "BR", "H2", "H3", "H4", "UL", "OL", "LI", "DIV", "TABLE", "TR", "TH", "TD"]);
const DROPPED = new Set(["SCRIPT", "STYLE", "TEMPLATE"]);

// Copies only the words and their plain layout. A link becomes text, since it would lead away from the game.
function sanitize(node, fill) {
  if (node.nodeType === Node.TEXT_NODE) return [fill(node.data)];
  if (node.nodeType !== Node.ELEMENT_NODE || DROPPED.has(node.tagName)) return [];
  const children = [...node.childNodes].flatMap((child) => sanitize(child, fill));
  const address = node.getAttribute("href")?.replace(/^mailto:/i, "");
  if (address && !node.textContent.includes(address)) children.push(` (${address})`);
  if (!KEPT.has(node.tagName)) return children;
  const copy = document.createElement(node.tagName);
  copy.append(...children);
  return [copy];
}

export async function fillPage(id, blob, view) {
  const source = new DOMParser().parseFromString(await fetchText(blob), "text/html");
  byId(id).replaceChildren(...sanitize(source.body, (text) => text.replaceAll("{completionCode}", view.completion_code ?? "")));
}

function nextClick(...ids) {
  return new Promise((resolve) => ids.forEach((id) => (byId(id).onclick = () => resolve(id))));
}

// Shows the consent page and the slides, and returns whether the participant will take part.
export async function beforePlay(view) {
  const { consent, slides } = view.pages;
  if (consent) {
    await fillPage("consent-text", consent, view);
    showScreen("consent");
    if ((await nextClick("agree", "decline")) === "decline") return false;
  }
  for (let index = 0; index < slides.length; ) {
    const title = `Instructions, ${index + 1} of ${slides.length}`;
    Object.assign(byId("slide"), { src: mediaUrl(slides[index]), alt: title });
    byId("slide-title").textContent = title;
    byId("slide-back").disabled = index === 0;
    showScreen("slides");
    index += (await nextClick("slide-on", "slide-back")) === "slide-on" ? 1 : -1;
  }
  return true;
}
