// The researcher's own pages: consent, slides and debriefing.

import { mediumAt, textOf } from "./connection.js";
import { byId, showScreen } from "./screens.js";

const KEPT = new Set(["P", "B", "STRONG", "I", "EM", "U", "BR", "H2", "H3", "H4", "UL", "OL", "LI", "DIV", "TABLE", "TR", "TH", "TD"]);
const DROPPED = new Set(["SCRIPT", "STYLE", "TEMPLATE"]);

// Only the words and their plain layout are taken. A link becomes text, since it would lead away from the game.
function copied(node, fill) {
  if (node.nodeType === Node.TEXT_NODE) return [fill(node.data)];
  if (node.nodeType !== Node.ELEMENT_NODE || DROPPED.has(node.tagName)) return [];
  const children = [...node.childNodes].flatMap((child) => copied(child, fill));
  const address = node.getAttribute("href")?.replace(/^mailto:/i, "");
  if (address && !node.textContent.includes(address)) children.push(` (${address})`);
  if (!KEPT.has(node.tagName)) return children;
  const copy = document.createElement(node.tagName);
  copy.append(...children);
  return [copy];
}

export async function fillPage(id, blob, view) {
  const source = new DOMParser().parseFromString(await textOf(blob), "text/html");
  byId(id).replaceChildren(...copied(source.body, (text) => text.replaceAll("{completionCode}", view.completion_code ?? "")));
}

function clicked(...ids) {
  return new Promise((resolve) => ids.forEach((id) => (byId(id).onclick = () => resolve(id))));
}

// Whether the participant will take part.
export async function beforePlay(view) {
  const { consent, slides } = view.pages;
  if (consent) {
    await fillPage("consent-text", consent, view);
    showScreen("consent");
    if ((await clicked("agree", "decline")) === "decline") return false;
  }
  for (let index = 0; index < slides.length; ) {
    const title = `Instructions, ${index + 1} of ${slides.length}`;
    Object.assign(byId("slide"), { src: mediumAt(slides[index]), alt: title });
    byId("slide-title").textContent = title;
    byId("slide-back").disabled = index === 0;
    showScreen("slides");
    index += (await clicked("slide-on", "slide-back")) === "slide-on" ? 1 : -1;
  }
  return true;
}
