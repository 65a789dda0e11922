// The frame round a chart: its title, legend and caption, and saving it as a file.
// Charts are styled by attributes, so that a saved one needs no style sheet.

const FONT = "system-ui, 'Segoe UI', Roboto, 'Helvetica Neue', Arial, sans-serif";
const [MUTED, RULE] = ["#5b6572", "#d9dde3"];
const [TEXT_SIZE, LINE_HEIGHT, MARGIN, PIXELS_A_POINT] = [12, 18, 14, 3];

const ruler = Object.assign(html("canvas").getContext("2d"), { font: `${TEXT_SIZE}px ${FONT}` });

function chart(width, height, ...children) {
  const style = { "font-family": FONT, "font-size": TEXT_SIZE, fill: page.colours.ink };
  return svg("svg", { viewBox: `0 0 ${width} ${height}`, ...style }, children);
}

function text(x, y, content, anchor = "middle", more = {}) {
  return svg("text", { x, y, dy: "0.33em", "text-anchor": anchor, ...more }, content);
}

/** Lay out items in lines. Each has its `text`, and may have a `mark` to stand before it. */
function flow(items, width, gap) {
  let [x, y] = [0, LINE_HEIGHT / 2];
  const parts = items.map((item) => {
    const indent = item.mark ? 22 : 0;
    const length = indent + ruler.measureText(item.text).width;
    if (x > 0 && x + length > width) [x, y] = [0, y + LINE_HEIGHT];
    const place = { transform: `translate(${x} ${y})` };
    x += length + gap;
    return svg("g", place, item.mark?.(), text(indent, 0, item.text, "start"));
  });
  return { parts, height: items.length && y + LINE_HEIGHT / 2 };
}

/** A chart with all that a reader needs who sees it apart from the report. */
function standalone(unit, title, drawing, legend) {
  const { width, height } = drawing.viewBox.baseVal;
  const lines = (words) =>
    flow(
      words.split(" ").map((word) => ({ text: word })),
      width,
      4,
    );
  const blocks = [
    lines(`${title}: ${unit.label}`),
    ...(unit.verdict === "clear" ? [] : [lines(unit.verdict_sentence)]),
    { parts: [...drawing.cloneNode(true).children], height },
    flow(legend, width, LINE_HEIGHT),
  ];
  let top = MARGIN;
  const stacked = blocks.map((block) => {
    const group = svg("g", { transform: `translate(${MARGIN} ${top})` }, block.parts);
    top += block.height + MARGIN / 2;
    return group;
  });
  const size = { width: width + 2 * MARGIN, height: top + MARGIN / 2 };
  const sheet = chart(size.width, size.height, svg("rect", { ...size, fill: "#fff" }), stacked);
  for (const link of sheet.querySelectorAll("a")) link.replaceWith(...link.children);
  return filled(sheet, size, []);
}

async function save(sheet, name, format) {
  // XML allows neither control characters nor halves of a surrogate pair.
  const source = new XMLSerializer()
    .serializeToString(sheet)
    .replace(/[\p{Cc}\p{Cs}\ufffe\uffff]/gu, " ");
  let href = `data:image/svg+xml,${encodeURIComponent(source)}`;
  if (format === "png") {
    const image = html("img", { src: href });
    await image.decode();
    const [width, height] = [image.width * PIXELS_A_POINT, image.height * PIXELS_A_POINT];
    const canvas = html("canvas", { width, height });
    canvas.getContext("2d").drawImage(image, 0, 0, width, height);
    href = canvas.toDataURL();
  }
  html("a", { href, download: `${name}.${format}` }).click();
}

function figure(unit, { title, drawing, caption, legend = [], savedLegend = legend, kind }) {
  filled(drawing, { role: "img", "aria-label": title }, []);
  const saver = (format) => {
    const name = `${kind}-${unit.index + 1}`;
    const control = button(format.toUpperCase(), () =>
      save(standalone(unit, title, drawing, savedLegend), name, format),
    );
    return filled(control, { "aria-label": `Save “${title}” as ${format.toUpperCase()}` }, []);
  };
  const entry = (item) =>
    html(
      "li",
      {},
      svg("svg", { viewBox: "0 -7 18 14", width: 18, height: 14 }, item.mark()),
      item.text,
    );
  return html(
    "figure",
    { class: kind },
    html("div", { class: "bar" }, html("h3", {}, title), saver("svg"), saver("png")),
    html("div", { class: "canvas" }, drawing),
    legend.length > 0 && html("ul", { class: "legend" }, legend.map(entry)),
    html("figcaption", {}, caption),
  );
}
