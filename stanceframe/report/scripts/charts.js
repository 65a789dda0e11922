// The small charts of one debate.

const SMALL = { width: 280, height: 130, left: 36, right: 10, top: 8, bottom: 24 };
const CONFIDENCE_BINS = 10;

/** A small chart with `count` slots across and a scale from `least` to `most` upwards. */
function slotted(count, [least, most], format, draw) {
  const { width, height, left, right, top, bottom } = SMALL;
  const slot = (width - left - right) / count;
  const x = (at) => left + at * slot;
  const y = (value) => top + ((height - top - bottom) * (most - value)) / (most - least);
  const rules = [...new Set([least, 0, most])].map((value) => [
    svg("path", {
      d: `M${left} ${y(value)}H${width - right}`,
      stroke: value ? RULE : MUTED,
      "stroke-width": 0.7,
    }),
    (value === 0 || Math.abs(y(value) - y(0)) > TEXT_SIZE) &&
      text(left - 4, y(value), format(value), "end", { fill: MUTED }),
  ]);
  const tick = (at, label, anchor) =>
    text(x(at), height - bottom / 2, label, anchor, { fill: MUTED });
  return chart(width, height, rules, draw({ x, y, slot, tick }));
}

/** A bar for each of `stacks`, which pair each side with its size. */
function stackedBars(stacks, fill, ticks) {
  const total = (stack) => stack.reduce((sum, [, size]) => sum + size, 0);
  const most = Math.max(1, ...stacks.map(total));
  const compact = new Intl.NumberFormat("en", {
    notation: most < 1e4 ? "standard" : "compact",
    useGrouping: false,
  });
  return slotted(stacks.length, [0, most], compact.format, ({ x, y, slot, tick }) => [
    stacks.map((stack, at) =>
      stack.map(([side, size], level) => {
        const top = y(total(stack.slice(0, level + 1)));
        return svg("rect", {
          x: x(at + 0.08),
          y: top,
          width: 0.84 * slot,
          height: y(0) - y(size),
          ...fill(side, at),
        });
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
  const bins = Array.from(
    { length: CONFIDENCE_BINS },
    () => new Map(sideSizes(unit).map(([side]) => [side, 0])),
  );
  for (const { side, confidence } of placed) {
    const bin = bins[Math.floor((Math.round(100 * confidence) - least) / step)];
    bin.set(side, bin.get(side) + 1);
  }
  const drawing = stackedBars(
    bins.map((bin) => [...bin].filter(([, size]) => size)),
    (side, at) => discStyle(unit, side, (least + (at + 0.5) * step) / 100),
    (tick) =>
      [0, 2, 4, 6, 8, 10].map((at) => tick(at, String((least + at * step) / 100), "middle")),
  );
  const sure = placed.filter((speaker) => speaker.confidence >= 0.8).length;
  const caption = `Speakers by confidence. ${whole(sure)} of ${whole(placed.length)} are at 0.8 or more.`;
  return figure(unit, {
    kind: "confidence",
    title: "How sure",
    drawing,
    caption,
    savedLegend: sideLegend(unit),
  });
}

/** For each side, where its links go. */
function mixingFigure(unit) {
  const cells = tables.mixing.where("place", unit.index);
  if (cells.length === 0) return null;
  const sides = sideSizes(unit).map(([side]) => side);
  const [left, step] = [54, 26];
  const width = SMALL.width - left - SMALL.right;
  const bar = (side, at) => {
    const own = cells.filter((cell) => cell.side === side);
    const total = own.reduce((sum, cell) => sum + cell.count, 0) || 1;
    let start = left;
    const parts = own.map(({ to, count }) => {
      const [x, length] = [start, (width * count) / total];
      const label = `${to} ${Math.round((100 * count) / total)}%`;
      start += length;
      return [
        svg("rect", {
          x,
          y: at * step + 3,
          width: length,
          height: step - 6,
          fill: colour(unit, to),
          stroke: "#fff",
        }),
        ruler.measureText(label).width < length - 4 &&
          text(x + length / 2, (at + 0.5) * step, label, "middle", { fill: "#fff" }),
      ];
    });
    return [text(left - 6, (at + 0.5) * step, `from ${side}`, "end"), parts];
  };
  const drawing = chart(SMALL.width, step * sides.length, sides.map(bar));
  const caption = [
    "The sides that each side's links go to.",
    unit.doubtful && " Even in noise, the sides are chosen to fit them.",
  ];
  return figure(unit, {
    kind: "mixing",
    title: "Where links go",
    drawing,
    caption,
    savedLegend: sideLegend(unit),
  });
}

function embeddingFigure(unit, { points, cones, titles, caption }) {
  const [width, radius] = [SMALL.width, 72];
  const [x, y] = [(value) => width / 2 + radius * value, (value) => radius + 6 - radius * value];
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
  const drawing = chart(
    width,
    2 * radius + 32,
    svg("circle", { cx: x(0), cy: y(0), r: radius, ...grid }),
    svg("path", { d: `M${x(-1)} ${y(0)}H${x(1)}M${x(0)} ${y(-1)}V${y(1)}`, ...grid }),
    cones.map(cone),
    points
      .toReversed()
      .map(([node, across, up]) => disc(unit, tables.speakers.row(node), x(across), y(up), 3)),
    cones.map(arrow),
    text(x(0), y(-1) + 16, titles[0], "middle", { fill: MUTED }),
    text(-y(0), x(-1) - 16, titles[1], "middle", { fill: MUTED, transform: "rotate(-90)" }),
  );
  return figure(unit, {
    kind: "embedding",
    title: "The embedding",
    drawing,
    caption,
    savedLegend: sideLegend(unit),
  });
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
  const drawing = stackedBars(
    periods.map(sideSizes),
    (side) => ({ fill: colour(unit, side) }),
    periodTicks(periods),
  );
  const caption = "Speakers on each side, in each period that has any.";
  return figure(unit, {
    kind: "sizes",
    title: "Sides over time",
    drawing,
    caption,
    savedLegend: sideLegend(unit),
  });
}

function polarisationOverTime(unit, periods) {
  const scored = periods
    .map((row, at) => ({ ...row, at: at + 0.5 }))
    .filter((row) => row.polarisation !== null);
  if (scored.length === 0) return null;
  const ends = (row) => [
    row.polarisation_low ?? row.polarisation,
    row.polarisation_high ?? row.polarisation,
  ];
  const values = scored.flatMap(ends);
  const range = [
    Math.floor(10 * Math.min(0, ...values)) / 10,
    Math.ceil(10 * Math.max(0.1, ...values)) / 10,
  ];
  const drawing = slotted(periods.length, range, String, ({ x, y, slot, tick }) => [
    scored.map((row) => [
      svg("path", {
        d: `M${x(row.at)} ${ends(row).map(y).join("V")}`,
        stroke: MUTED,
        "stroke-width": Math.min(1.5, slot / 2),
      }),
      svg("circle", {
        cx: x(row.at),
        cy: y(row.polarisation),
        r: Math.min(3, Math.max(1, slot / 2)),
      }),
    ]),
    periodTicks(periods)(tick),
  ]);
  const caption = "Polarisation with its interval. Where that holds 0, the period may be chance.";
  return figure(unit, { kind: "polarisation", title: "Polarisation over time", drawing, caption });
}
