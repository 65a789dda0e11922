// The charts of one debate.

const SMALL = { width: 280, height: 150, left: 36, right: 10, top: 8, bottom: 24 };
const CONFIDENCE_BINS = 10;
const LINES = [
  { text: "opposition", opposes: true, style: { stroke: page.colours.opposition } },
  { text: "support", opposes: false, style: { stroke: page.colours.support, "stroke-dasharray": "4 2" } },
];

function discStyle(unit, side, confidence) {
  return { fill: colour(unit, side, confidence), stroke: colour(unit, side), "stroke-width": 0.7 };
}

function sideLegend(unit) {
  return tables.sides.where("place", unit.index).map(({ side, name }) => ({
    text: name,
    mark: () => svg("circle", { cx: 9, r: 5, ...discStyle(unit, side, null) }),
  }));
}

/** Marks are for the pointer. The keyboard reaches the same speakers by name. */
function speakerMark(unit, speaker, ...children) {
  const link = { href: address(unit, speaker), tabindex: -1, "data-node": speaker.index };
  return svg("a", link, children);
}

function disc(unit, speaker, cx, cy, r) {
  const style = discStyle(unit, speaker.side, speaker.confidence);
  const title = svg("title", {}, nameOf(speaker));
  return speakerMark(unit, speaker, svg("circle", { class: "disc", cx, cy, r, ...style }, title));
}

function graphFigure(unit) {
  const { width, height, column } = page.canvas;
  const nodes = new Map(tables.nodes.where("place", unit.index).map((row) => [row.node, row]));
  const edges = tables.edges.where("place", unit.index).reverse();
  const kinds = LINES.filter((kind) => edges.some((edge) => edge.opposes === kind.opposes));
  const line = (edge) => {
    const [one, other] = [nodes.get(edge.one), nodes.get(edge.other)];
    return svg("path", {
      d: `M${one.x} ${one.y}L${other.x} ${other.y}`,
      "stroke-width": edge.width,
      "stroke-opacity": edge.opacity,
      "data-ends": `${edge.one} ${edge.other}`,
    });
  };
  const tag = (node) => {
    const x = node.on_left ? column : width - column;
    const leader = { d: `M${x} ${node.tag_y}L${node.x} ${node.y}`, stroke: "#9aa2ad", "stroke-width": 0.6, "stroke-dasharray": 1.5 };
    const name = text(x + (node.on_left ? -3 : 3), node.tag_y, node.tag, node.on_left ? "end" : "start");
    return speakerMark(unit, tables.speakers.row(node.node), svg("path", leader), name);
  };
  const drawn = [...nodes.values()];
  const drawing = chart(width, height,
    kinds.map((kind) => svg("g", kind.style, edges.filter((edge) => edge.opposes === kind.opposes).map(line))),
    svg("g", { class: "tags" }, drawn.filter((node) => node.tag !== null).map(tag)),
    drawn.map((node) => disc(unit, tables.speakers.row(node.node), node.x, node.y, node.radius)),
  );
  const { side, confidence } = tables.speakers.row(drawn[0].node);
  const paler = { text: "paler: less sure", mark: () => svg("circle", { cx: 9, r: 5, ...discStyle(unit, side, 0.65) }) };
  const legend = [
    ...sideLegend(unit),
    ...(confidence === null ? [] : [paler]),
    ...kinds.map((kind) => ({ ...kind, mark: () => svg("path", { d: "M0 0H17", "stroke-width": 2, ...kind.style }) })),
  ];
  return figure(unit, { kind: "graph", title: "Who is linked to whom", drawing, legend, caption: unit.caption });
}

/** Dim all of the graph but one speaker and their partners, or nothing if it lacks the speaker. */
function highlight(container, speaker) {
  const node = String(speaker?.index);
  const near = new Set([node]);
  for (const edge of container.querySelectorAll("[data-ends]")) {
    const ends = edge.dataset.ends.split(" ");
    if (edge.classList.toggle("near", ends.includes(node))) ends.forEach((end) => near.add(end));
  }
  for (const mark of container.querySelectorAll("[data-node]")) {
    mark.classList.toggle("selected", mark.dataset.node === node);
    mark.classList.toggle("near", near.has(mark.dataset.node));
  }
}

/** A small chart with `count` slots across and a scale from `least` to `most` upwards. */
function slotted(count, [least, most], format, draw) {
  const { width, height, left, right, top, bottom } = SMALL;
  const slot = (width - left - right) / count;
  const x = (at) => left + at * slot;
  const y = (value) => top + ((height - top - bottom) * (most - value)) / (most - least);
  const rules = [...new Set([least, 0, most])].map((value) => [
    svg("path", { d: `M${left} ${y(value)}H${width - right}`, stroke: value ? RULE : MUTED, "stroke-width": 0.7 }),
    (value === 0 || Math.abs(y(value) - y(0)) > TEXT_SIZE) && text(left - 4, y(value), format(value), "end", { fill: MUTED }),
  ]);
  const tick = (at, label, anchor) => text(x(at), height - bottom / 2, label, anchor, { fill: MUTED });
  return chart(width, height, rules, draw({ x, y, slot, tick }));
}

/** A bar for each of `stacks`, which pair each side with its size. */
function stackedBars(stacks, fill, ticks) {
  const total = (stack) => stack.reduce((sum, [, size]) => sum + size, 0);
  const most = Math.max(1, ...stacks.map(total));
  const compact = new Intl.NumberFormat("en", { notation: most < 1e4 ? "standard" : "compact", useGrouping: false });
  return slotted(stacks.length, [0, most], compact.format, ({ x, y, slot, tick }) => [
    stacks.map((stack, at) =>
      stack.map(([side, size], level) => {
        const top = y(total(stack.slice(0, level + 1)));
        return svg("rect", { x: x(at + 0.08), y: top, width: 0.84 * slot, height: y(0) - y(size), ...fill(side, at) });
      }),
    ),
    ticks(tick),
  ]);
}

function confidenceFigure(unit, speakers) {
  const placed = speakers.filter((speaker) => speaker.side !== null && speaker.confidence !== null);
  if (placed.length === 0) return null;
  // With more than two sides, a confidence can be under a half.
  const least = placed.some((speaker) => speaker.confidence < 0.5) ? 0 : 50;
  const step = (100 - least) / CONFIDENCE_BINS;
  const bins = Array.from({ length: CONFIDENCE_BINS }, () => new Map(sideSizes(unit).map(([side]) => [side, 0])));
  for (const { side, confidence } of placed) {
    const bin = bins[Math.floor((Math.round(100 * confidence) - least) / step)];
    bin.set(side, bin.get(side) + 1);
  }
  const drawing = stackedBars(
    bins.map((bin) => [...bin].filter(([, size]) => size)),
    (side, at) => discStyle(unit, side, (least + (at + 0.5) * step) / 100),
    (tick) => [0, 2, 4, 6, 8, 10].map((at) => tick(at, String((least + at * step) / 100), "middle")),
  );
  const sure = placed.filter((speaker) => speaker.confidence >= 0.8).length;
  const caption = `Speakers by confidence. ${whole(sure)} of ${whole(placed.length)} are at 0.8 or more.`;
  return figure(unit, { kind: "confidence", title: "How sure", drawing, caption, savedLegend: sideLegend(unit) });
}

function embeddingFigure(unit, { points, cones, titles, caption }) {
  const [width, radius] = [SMALL.width, 84];
  // Cones need equal scales, and a plain scatter does not.
  const reach = cones.length ? radius : 118;
  const [x, y] = [(value) => width / 2 + 8 + reach * value, (value) => radius + 6 - radius * value];
  const grid = { fill: "none", stroke: RULE };
  const cone = ({ side, outline }) =>
    svg("polygon", {
      class: "cone",
      points: outline.map(([across, up]) => `${x(across)},${y(up)}`).join(" "),
      ...discStyle(unit, side, null),
      opacity: 0.2,
    });
  const arrow = (mean) =>
    svg("path", {
      d: `M0 0H${radius * Math.hypot(mean.x, mean.y) - 4}l-6 -2.5v5l6 -2.5`,
      transform: `translate(${x(0)} ${y(0)}) rotate(${(-180 / Math.PI) * Math.atan2(mean.y, mean.x)})`,
      stroke: page.colours.ink,
      "pointer-events": "none",
    });
  const drawing = chart(width, 2 * radius + 32,
    cones.length > 0 && svg("circle", { cx: x(0), cy: y(0), r: radius, ...grid }),
    svg("path", { d: `M${x(-1)} ${y(0)}H${x(1)}M${x(0)} ${y(-1)}V${y(1)}`, ...grid }),
    cones.map(cone),
    points.toReversed().map(([node, across, up]) => disc(unit, tables.speakers.row(node), x(across), y(up), 3)),
    cones.map(arrow),
    text(x(0), y(-1) + 16, titles[0], "middle", { fill: MUTED }),
    text(-y(0), x(-1) - 16, titles[1], "middle", { fill: MUTED, transform: "rotate(-90)" }),
  );
  return figure(unit, { kind: "embedding", title: "The embedding", drawing, caption, savedLegend: sideLegend(unit) });
}

function periodTicks(periods) {
  const last = periods.length - 1;
  const longest = ruler.measureText(periods[last].period).width + 8;
  const allFit = periods.length * longest < SMALL.width - SMALL.left;
  return (tick) =>
    allFit
      ? periods.map((row, at) => tick(at + 0.5, row.period, "middle"))
      : [tick(0, periods[0].period, "start"), tick(last + 1, periods[last].period, "end")];
}

function sizesOverTime(unit, periods) {
  const drawing = stackedBars(periods.map(sideSizes), (side) => ({ fill: colour(unit, side) }), periodTicks(periods));
  const caption = "Speakers on each side, in each period that has any.";
  return figure(unit, { kind: "sizes", title: "Sides over time", drawing, caption, savedLegend: sideLegend(unit) });
}

function polarisationOverTime(unit, periods) {
  const scored = periods.map((row, at) => ({ ...row, at: at + 0.5 })).filter((row) => row.polarisation !== null);
  if (scored.length === 0) return null;
  const ends = (row) => [row.polarisation_low ?? row.polarisation, row.polarisation_high ?? row.polarisation];
  const values = scored.flatMap(ends);
  const range = [Math.floor(10 * Math.min(0, ...values)) / 10, Math.ceil(10 * Math.max(0.1, ...values)) / 10];
  const drawing = slotted(periods.length, range, String, ({ x, y, slot, tick }) => [
    scored.map((row) => [
      svg("path", { d: `M${x(row.at)} ${ends(row).map(y).join("V")}`, stroke: MUTED, "stroke-width": Math.min(1.5, slot / 2) }),
      svg("circle", { cx: x(row.at), cy: y(row.polarisation), r: Math.min(3, Math.max(1, slot / 2)) }),
    ]),
    periodTicks(periods)(tick),
  ]);
  const caption = "Polarisation with its interval. Where that holds 0, the period may be chance.";
  return figure(unit, { kind: "polarisation", title: "Polarisation over time", drawing, caption });
}
