// Small parts of the page. Users' text enters it only as text nodes and attribute values.

const SVG = "http://www.w3.org/2000/svg";

/** Set attributes, or listeners such as `onclick`, and append the children that are not empty. */
function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node[name] = value;
    else if (value !== null && value !== false) node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter((child) => child));
  return node;
}

const html = (tag, attributes = {}, ...children) =>
  filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS(SVG, tag), attributes, children);

function refill(node, ...children) {
  node.replaceChildren();
  filled(node, {}, children);
}

const whole = (number) => number?.toLocaleString("en") ?? "";
const decimal = (number) => number?.toFixed(2).replace(/^-(?=0\.00)/, "") ?? "";
const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
const sentenceCase = (text) => text[0].toUpperCase() + text.slice(1);

const note = (...children) => html("p", { class: "note" }, children);
const button = (text, onclick) => html("button", { type: "button", onclick }, text);
const commaList = (items) => items.map((item, at) => [at > 0 && ", ", item]);

function dot(unit, side) {
  return html("i", { class: "dot", style: `background: ${colour(unit, side)}` });
}

function debateLink(unit, speaker) {
  return html("a", { href: address(unit, speaker), dir: "auto" }, unit.label);
}

function speakerLink(speaker) {
  const href = address(units[speaker.place], speaker);
  return html("a", { href, class: "name", dir: "auto" }, nameOf(speaker));
}

function quotation(text, ...source) {
  const citation = source.length > 0 && html("cite", {}, source);
  return html("blockquote", {}, html("p", { dir: "auto" }, text), citation);
}

/** One word of a command line. Double quotes work in every shell, unless they hold its signs. */
function shellWord(word) {
  if (/^[\w@%+=:,./-]+$/.test(word)) return word;
  return /["$`\\!]/.test(word) ? `'${word.replaceAll("'", "'\\''")}'` : `"${word}"`;
}

/** What a limit leaves out, and the command that shows it. */
function leftOut(sentence, ...words) {
  const command = html("code", {}, ["stanceframe", ...words.map(shellWord)].join(" "));
  return html("p", { class: "note left-out" }, sentence, " In the run's folder, run ", command);
}

function exportWords(unit, suffix = "html") {
  return ["export", ".", `debate-${unit.index + 1}.${suffix}`, `--unit=${unit.unit}`];
}

const allTies = (unit) => leftOut("A GraphML file has them all.", ...exportWords(unit, "graphml"));

/** A table column with an estimate and its interval, as numbers and as a mark from -1 to 1. */
function intervalColumn(title, name) {
  const width = 96;
  const x = (value) => width / 2 + (width / 2 - 4) * value;
  const parts = (row) => [row[name], row[`${name}_low`], row[`${name}_high`]];
  const cell = (row) => {
    const [value, low, high] = parts(row);
    if (value === null) return "";
    const mark = svg(
      "svg",
      { class: "interval", width, height: 14, "aria-hidden": "true" },
      svg("path", { class: "scale", d: `M4 7H${width - 4}M${x(0)} 1V13` }),
      svg("path", { d: `M${x(low ?? value)} 7H${x(high ?? value)}` }),
      svg("circle", { cx: x(value), cy: 7, r: 3 }),
    );
    const range = low !== null && html("small", {}, ` [${decimal(low)}, ${decimal(high)}]`);
    return html("span", { class: "estimate" }, mark, decimal(value), range);
  };
  const copied = { titles: [title, `${title} low`, `${title} high`], values: parts };
  return { title, value: (row) => row[name], cell, copied };
}

const polarisationColumn = intervalColumn("Polarisation", "polarisation");

/** A table column with a bar that the sides share by their sizes. */
function sidesColumn(unitOf) {
  const part = (row, [side, size]) =>
    html("i", { style: `flex-grow: ${size}; background: ${colour(unitOf(row), side)}` });
  const value = (row) =>
    sideSizes(row)
      .map(([side, size]) => `${side} ${whole(size)}`)
      .join(", ");
  const cell = (row) => [
    html(
      "span",
      { class: "split" },
      sideSizes(row).map((size) => part(row, size)),
    ),
    html("small", {}, value(row)),
  ];
  return { title: "Sides", value, cell };
}
