// Finding a speaker in any debate, and the panel on why they are on their side.

const [MATCHES_SHOWN, OTHER_DEBATES_SHOWN] = [8, 6];

let people = null;

/** Each speaker once, with the first of their rows, which is in their clearest debate. */
function everyone() {
  const { speaker: ids, name: names } = tables.speakers.columns;
  const firsts = new Map();
  ids.forEach((id, index) => {
    if (!firsts.has(id)) firsts.set(id, { index, text: searchText(names[index], id) });
  });
  return [...firsts.values()];
}

/** Those who match: whole names first, then starts of names, then the rest. */
function matches(query) {
  people ??= everyone();
  const rank = ({ text }) => -text.includes(`\n${query}\n`) - text.includes(`\n${query}`);
  return people
    .filter(({ text }) => text.includes(query))
    .sort((one, other) => rank(one) - rank(other));
}

function enableFinder(form, shownUnit) {
  const [input, list, status] = ["input", "ul", "p"].map((tag) => form.querySelector(tag));
  const missing = units.reduce((sum, unit) => sum + unit.speakers, 0) - tables.speakers.length;
  const entry = ({ index }) => {
    const first = tables.speakers.row(index);
    const speaker = speakerIn(shownUnit(), first.speaker) ?? first;
    const unit = units[speaker.place];
    const where = [
      dot(unit, speaker.side),
      speaker.side ? `side ${speaker.side} in ` : "no side in ",
      html("bdi", {}, unit.label),
    ];
    return html("li", {}, speakerLink(speaker), html("small", {}, where));
  };
  const search = () => {
    const query = foldQuery(input.value);
    const found = query ? matches(query) : [];
    refill(list, found.slice(0, MATCHES_SHOWN).map(entry));
    refill(
      status,
      query && found.length === 0 && "Nobody here has that name.",
      found.length > MATCHES_SHOWN &&
        `${MATCHES_SHOWN} of ${whole(found.length)} matches; type more to narrow them.`,
      query &&
        missing > 0 &&
        leftOut(
          "Some speakers did not fit in this report.",
          "explain",
          ".",
          "--",
          input.value.trim(),
        ),
    );
  };
  input.oninput = search;
  form.onsubmit = (event) => {
    event.preventDefault();
    list.querySelector("a")?.click();
  };
  list.onclick = ({ target }) => {
    if (!target.closest("a")) return;
    input.value = "";
    // A link that is gone by the end of its click leads nowhere.
    setTimeout(search);
  };
}

function speakerPanel(unit, speaker, close) {
  const samples = new Map(page.profiles[unit.index]?.samples).get(speaker.speaker) ?? [];
  const switches = tables.switches.where("node", speaker.index);
  const explainWords = ["explain", ".", `--unit=${unit.unit}`, "--", speaker.speaker];
  return [
    html(
      "div",
      { class: "head" },
      filled(button("×", close), { class: "close", "aria-label": "Close" }, []),
      html("h2", { tabindex: -1, dir: "auto" }, nameOf(speaker)),
      html("p", { class: "headline" }, dot(unit, speaker.side), speaker.headline),
      html("p", { class: "where" }, "in ", html("bdi", {}, unit.label)),
    ),
    speaker.name && note("Id: ", html("bdi", {}, speaker.speaker)),
    html("p", { class: "reasons" }, speaker.notes.replaceAll("\n", " ")),
    switches.map((row) =>
      html(
        "p",
        {},
        `They changed sides ${row.change ?? ""} in ${row.period} (probability ${decimal(row.probability)}).`,
      ),
    ),
    speaker.partners === null
      ? leftOut("Only the most central speakers have their evidence here.", ...explainWords)
      : [evidenceOf(speaker), tiesOf(unit, speaker)],
    samples.length > 0 && [
      html("h3", {}, "Some of their posts"),
      samples.map((content) => quotation(content)),
    ],
    otherDebates(speaker),
  ];
}

/** A panel's list: each line has a head, a value at its right, and a detail below. */
function lines(kind, title, valueTitle, rows) {
  const line = ([head, value, detail]) =>
    html("li", {}, html("span", {}, head), html("b", {}, value), html("small", {}, detail));
  return (
    rows.length > 0 && [
      html("h3", {}, title, html("small", {}, valueTitle)),
      html("ul", { class: `lines ${kind}` }, rows.map(line)),
    ]
  );
}

function evidenceOf(speaker) {
  const rows = tables.evidence.where("node", speaker.index);
  return lines(
    "evidence",
    "Evidence",
    "points to",
    rows.map((row) => [row.description, row.points_to, row.strength]),
  );
}

function tiesOf(unit, speaker) {
  const ties = tables.ties.where("node", speaker.index);
  const line = (tie) => {
    const partner =
      tie.partner < tables.speakers.length
        ? speakerLink(tables.speakers.row(tie.partner))
        : tie.label;
    const weight = tie.weight
      ? `${tie.weight > 0 ? "opposition" : "support"} ${decimal(Math.abs(tie.weight))}`
      : "no weight";
    const side = tie.side ? `side ${tie.side}` : "no side";
    return [
      [dot(unit, tie.side), partner],
      tie.points_to,
      `${side}; ${tie.interactions}; ${weight}`,
    ];
  };
  const isPart = ties.length < speaker.partners;
  const title = isPart ? `Heaviest of ${whole(speaker.partners)} ties` : "Ties";
  return [lines("ties", title, "points to", ties.map(line)), isPart && allTies(unit)];
}

function otherDebates(speaker) {
  const others = tables.speakers
    .where("speaker", speaker.speaker)
    .filter((row) => row.place !== speaker.place);
  const line = (row) => {
    const unit = units[row.place];
    const detail =
      unit.verdict === "clear" ? row.headline : `${row.headline}; ${unit.verdict_name}`;
    return [[dot(unit, row.side), debateLink(unit, row)], row.side, detail];
  };
  const list = (rows) =>
    lines(
      "elsewhere",
      `In ${counted(others.length, `other ${page.noun}`)}`,
      "side",
      rows.map(line),
    );
  const showAll = () => {
    refill(holder, list(others));
    holder.querySelectorAll("a")[OTHER_DEBATES_SHOWN].focus();
  };
  const more =
    others.length > OTHER_DEBATES_SHOWN && button(`Show all ${whole(others.length)}`, showAll);
  const holder = html("div", {}, list(others.slice(0, OTHER_DEBATES_SHOWN)), more);
  return holder;
}
