// The table of all debates, and the section on one.

function debatesTable() {
  const verdicts = [...new Set(units.map((unit) => unit.verdict_name))];
  const opening = (unit) => page.profiles[unit.index]?.opening;
  const badge = (unit) => html("span", { class: `badge ${unit.verdict}` }, unit.verdict_name);
  const filters = [
    searchFilter(`Find a ${page.noun}`, (unit) =>
      fold(`${unit.label}\n${unit.unit}\n${opening(unit) ?? ""}`),
    ),
    choiceFilter("Verdict", "verdict_name", [
      ["Any verdict"],
      ...verdicts.map((name) => [sentenceCase(name), name]),
    ]),
  ];
  return new Table({
    title: html("h2", {}, `${sentenceCase(page.noun)}s`),
    rows: units,
    filters: units.length > 10 ? filters : [],
    columns: [
      {
        ...textColumn(sentenceCase(page.noun), "label"),
        cell: (unit) => [
          debateLink(unit),
          opening(unit) && html("small", { class: "opening", dir: "auto" }, opening(unit)),
        ],
      },
      { ...textColumn("Verdict", "verdict_name"), cell: badge },
      polarisationColumn,
      { ...numberColumn("Posts", "posts"), value: (unit) => unit.posts || null },
      numberColumn("Speakers", "speakers"),
      sidesColumn((unit) => unit),
    ],
  });
}

/** The parts of the section on one debate, and the table of its speakers. */
function debateSection(unit) {
  const speakers = tables.speakers.where("place", unit.index);
  const profile = page.profiles[unit.index];
  if (speakers.length === 0) {
    const sentence = `This report is full, and has no room for this ${page.noun}'s speakers.`;
    return {
      parts: [
        debateHeading(unit, profile),
        unit.speakers > 0 && leftOut(sentence, ...exportWords(unit)),
      ],
    };
  }
  const table = speakersTable(unit, speakers);
  const pictures =
    unit.verdict !== "no-sides" &&
    html(
      "div",
      { class: "pictures" },
      graphFigure(unit),
      html(
        "div",
        {},
        mixingFigure(unit),
        confidenceFigure(unit, speakers),
        profile?.embedding && embeddingFigure(unit, profile.embedding),
      ),
    );
  const unlisted =
    speakers.length < unit.speakers &&
    leftOut(
      `The ${whole(speakers.length)} most central of ${whole(unit.speakers)} are listed.`,
      "explain",
      ".",
      "NAME",
    );
  const parts = [
    debateHeading(unit, profile),
    pictures,
    pictures && sideProfiles(unit, speakers, profile),
    profile?.labelFirst.length > 0 && labelFirst(unit, profile),
    evidenceUsed(unit),
    overTime(unit),
    alignment(unit),
    table.element,
    note("Agreement is the share of a speaker's ties, by weight, that fit their side."),
    unlisted,
  ];
  return { parts, table };
}

function debateHeading(unit, profile) {
  const sizes = [
    [unit.conversations, "conversation"],
    [unit.posts, "post"],
    [unit.speakers, "speaker"],
    [unit.interactions, "link"],
  ];
  const facts = sizes.filter(([size]) => size).map(([size, noun]) => counted(size, noun));
  const polarisation = unit.polarisation !== null && [
    " · polarisation ",
    polarisationColumn.cell(unit),
  ];
  return [
    html("h2", { tabindex: -1, dir: "auto" }, unit.label),
    profile?.opening &&
      html("p", { class: "opening", dir: "auto" }, html("q", {}, profile.opening)),
    html(
      "p",
      { class: unit.verdict === "clear" ? "verdict" : "verdict warning" },
      unit.verdict_sentence,
    ),
    html("p", { class: "facts" }, facts.join(" · "), polarisation),
  ];
}

function evidenceUsed(unit) {
  const rows = tables.readings.where("place", unit.index);
  const columns = [
    textColumn("Evidence", "what"),
    textColumn("Use", "use"),
    textColumn("Weight", "weight"),
  ];
  return (
    rows.length > 0 && [
      new Table({ title: html("h3", {}, "How the evidence was read"), rows, columns }).element,
      note(
        "A link's weight compares it with links of other kinds. A prior's weight is the log-odds that it adds for a typical speaker.",
      ),
    ]
  );
}

function overTime(unit) {
  if (!unit.periods) return null;
  const periods = tables.periods.where("place", unit.index);
  if (periods.length < unit.periods) {
    return leftOut(
      `This report has no room for this ${page.noun}'s periods.`,
      ...exportWords(unit),
    );
  }
  const switches = tables.switches
    .where("place", unit.index)
    .map((row) => ({ ...row, ...tables.speakers.row(row.node) }));
  const periodColumns = [
    textColumn("Period", "period"),
    polarisationColumn,
    numberColumn("Speakers", "speakers"),
    sidesColumn(() => unit),
  ];
  const switchColumns = [
    speakerColumn,
    textColumn("Period", "period"),
    textColumn("Change", "change"),
    numberColumn("Probability", "probability", decimal),
  ];
  return [
    html(
      "div",
      { class: "time" },
      sizesOverTime(unit, periods),
      polarisationOverTime(unit, periods),
    ),
    new Table({
      title: html("h3", {}, "Periods"),
      rows: periods,
      columns: periodColumns,
      pageSize: 6,
    }).element,
    switches.length > 0
      ? new Table({
          title: html("h3", {}, "Who changed sides"),
          rows: switches,
          columns: switchColumns,
          pageSize: 6,
        }).element
      : note("Nobody changed sides by more than noise explains."),
  ];
}

function alignment(unit) {
  const rows = tables.alignment.where("place", unit.index);
  const other = (row) =>
    row.other_place === null ? row.label : debateLink(units[row.other_place]);
  const columns = [
    { ...textColumn(`Other ${page.noun}`, "label"), cell: other },
    intervalColumn("Agreement", "agreement"),
    {
      ...textColumn("Sides here=there", "pairing"),
      cell: (row) => row.agreement_low * row.agreement_high > 0 && row.pairing,
    },
    numberColumn("Shared speakers", "shared_speakers"),
  ];
  return [
    rows.length > 0 && [
      new Table({
        title: html("h3", {}, "Do the same people line up?"),
        rows,
        columns,
        pageSize: 6,
      }).element,
      note("At 0 the two divides are unrelated. At 1 or −1 they part the shared speakers alike."),
    ],
    rows.length < unit.pairs &&
      leftOut(
        `${whole(rows.length)} of its ${whole(unit.pairs)} alignments are here.`,
        ...exportWords(unit),
      ),
  ];
}

const speakerColumn = { title: "Speaker", value: nameOf, cell: speakerLink };

function speakersTable(unit, speakers) {
  const sides = sideSizes(unit).map(([side]) => [`Side ${side}`, side]);
  return new Table({
    title: html("h3", { id: "speakers" }, "Speakers"),
    rows: speakers,
    pageSize: 15,
    filters: [
      searchFilter("Find a name", (speaker) => searchText(speaker.name, speaker.speaker)),
      choiceFilter("Side", "side", [["Any side"], ...sides, ["No side", null]]),
    ],
    columns: [
      speakers.some((speaker) => speaker.name)
        ? {
            ...speakerColumn,
            copied: { titles: ["Speaker", "Name"], values: (row) => [row.speaker, row.name] },
          }
        : speakerColumn,
      { ...textColumn("Side", "side"), cell: ({ side }) => side && [dot(unit, side), side] },
      textColumn("Stance", "stance"),
      { ...numberColumn("Confidence", "confidence", decimal), leastFirst: true },
      ...(unit.posts ? [numberColumn("Posts", "posts")] : []),
      numberColumn("Partners", "partners"),
      numberColumn("Agreement", "agreement", decimal),
    ],
  });
}
