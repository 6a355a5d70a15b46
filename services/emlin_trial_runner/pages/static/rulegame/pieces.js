// Drawing a piece: its shape in its colour, with a letter for those who cannot tell the colours apart.

import { mediaUrl } from "./connection.js";

const SVG = "http://www.w3.org/2000/svg";
const OUTLINES = {
  SQUARE: "M5 5H35V35H5Z",
  CIRCLE: "M20 3A17 17 0 1 1 20 37A17 17 0 1 1 20 3Z",
  TRIANGLE: "M20 3 38 35H2Z",
  STAR: "M20 2 24.9 14.8 38.5 15.5 27.9 24.1 31.5 37.3 20 29.8 8.5 37.3 12.1 24.1 1.5 15.5 15.1 14.8Z",
};

export function element(tag, className, text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

const readableName = (name) => name.split("/").at(-1).toLowerCase().replace(/[_-]/g, " ");
export const nameOf = (piece) => `${readableName(piece.color)} ${readableName(piece.shape)}`;

function glyph(shape, rgb, drawing) {
  if (drawing) return Object.assign(element("img", "glyph"), { src: `${mediaUrl(drawing)}?rgb=${rgb}`, alt: "", draggable: false });
  if (!OUTLINES[shape]) {
    const tile = element("span", "glyph", readableName(shape));
    tile.style.borderColor = `#${rgb}`;
    return tile;
  }
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS(SVG, tag));
  svg.setAttribute("class", "glyph");
  svg.setAttribute("viewBox", "0 0 40 40");
  path.setAttribute("d", OUTLINES[shape]);
  path.setAttribute("fill", `#${rgb}`);
  svg.append(path);
  return svg;
}

export function drawPiece(holder, piece, view) {
  const { rgb, tag } = view.colors[piece.color];
  holder.append(glyph(piece.shape, rgb, view.drawings[piece.shape]), element("span", "color-tag", tag));
  return holder;
}
