// The graph of one debate, and the discs that stand for speakers.

const LEADER = {
  stroke: MUTED,
  "stroke-width": 0.5,
  "stroke-dasharray": 1.5,
  "pointer-events": "none",
};
const LINES = [
  { text: "opposition", opposes: true, style: { stroke: page.colours.opposition } },
  {
    text: "support",
    opposes: false,
    style: { stroke: page.colours.support, "stroke-dasharray": "6 1.5" },
  },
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
    const length = Math.hypot(node.x - x, node.y - node.tag_y);
    const rim = (from, to) => to + ((from - to) * node.radius) / length;
    const leader = {
      d: `M${x} ${node.tag_y}L${rim(x, node.x)} ${rim(node.tag_y, node.y)}`,
      ...LEADER,
    };
    const name = text(
      x + (node.on_left ? -3 : 3),
      node.tag_y,
      node.tag,
      node.on_left ? "end" : "start",
    );
    return speakerMark(unit, tables.speakers.row(node.node), svg("path", leader), name);
  };
  const drawn = [...nodes.values()];
  const drawing = chart(
    width,
    height,
    kinds.map((kind) =>
      svg("g", kind.style, edges.filter((edge) => edge.opposes === kind.opposes).map(line)),
    ),
    drawn.map((node) => disc(unit, tables.speakers.row(node.node), node.x, node.y, node.radius)),
    svg("g", { class: "tags" }, drawn.filter((node) => node.tag !== null).map(tag)),
  );
  const { side, confidence } = tables.speakers.row(drawn[0].node);
  const paler = {
    text: "paler: less sure",
    mark: () => svg("circle", { cx: 9, r: 5, ...discStyle(unit, side, 0.65) }),
  };
  const legend = [
    ...sideLegend(unit),
    ...(confidence === null ? [] : [paler]),
    ...kinds.map((kind) => ({
      ...kind,
      mark: () => svg("path", { d: "M0 0H17", "stroke-width": 2, ...kind.style }),
    })),
  ];
  return figure(unit, {
    kind: "graph",
    title: "Who is linked to whom",
    drawing,
    legend,
    caption: [unit.caption, unit.partly_drawn && allTies(unit)],
  });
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
