// What a person needs to name the sides of a debate.

const CENTRAL_SPEAKERS = 5;

function sideProfiles(unit, speakers, profile) {
  const sides = tables.sides.where("place", unit.index);
  const hasTerms = sides.some(({ side }) => profile?.sides[side].terms.length);
  const textNote = profile
    ? note(hasTerms && `${page.termsCaution} Select a term to see it in use. `, page.textLeftOut)
    : unit.posts > 0 &&
      leftOut(
        `Terms, posts and the embedding are here for the first ${page.profiles.length} only.`,
        ...exportWords(unit),
      );
  const cards = sides.map((side) => sideCard(unit, side, speakers, profile?.sides[side.side]));
  return [html("div", { class: "sides" }, cards), textNote];
}

function sideCard(unit, { side, name, speakers: size, posts }, speakers, words) {
  const central = speakers
    .filter((speaker) => speaker.side === side && speaker.comparable)
    .slice(0, CENTRAL_SPEAKERS);
  const typical = ([id, post, content]) => {
    const speaker = speakerIn(unit, id);
    return quotation(
      content,
      speaker ? speakerLink(speaker) : id,
      ", post ",
      html("bdi", {}, post),
    );
  };
  const sizes = [counted(size, "speaker"), posts > 0 && `, ${counted(posts, "post")}`];
  return html(
    "div",
    { class: "side", style: `--side: ${colour(unit, side)}` },
    html("h3", {}, name, " ", html("small", {}, sizes)),
    words?.terms.length > 0 && termList(words.terms),
    central.length > 0 && html("p", {}, "Most central: ", commaList(central.map(speakerLink))),
    words?.posts.map(typical),
  );
}

/** Terms as buttons, each of which shows a passage that uses it. */
function termList(terms) {
  const passage = html("p", { class: "passage", dir: "auto", role: "status" });
  const buttons = terms.map(([term, context]) => {
    const control = button(term, () => {
      const opens = control.ariaPressed !== "true";
      for (const other of buttons) other.ariaPressed = opens && other === control;
      const at = context.toLowerCase().indexOf(term);
      const [start, stop] = at < 0 ? [0, 0] : [at, at + term.length];
      refill(
        passage,
        opens && [
          context.slice(0, start),
          html("mark", {}, context.slice(start, stop)),
          context.slice(stop),
        ],
      );
    });
    return filled(control, { "aria-pressed": "false", dir: "auto" }, []);
  });
  return [
    html(
      "div",
      { class: "terms", role: "group", "aria-label": "Terms that this side uses more" },
      buttons,
    ),
    passage,
  ];
}

function labelFirst(unit, profile) {
  const speakers = profile.labelFirst.map((id) => speakerIn(unit, id)).filter((speaker) => speaker);
  return html(
    "div",
    { class: "label-first" },
    html("h3", {}, "To name the sides"),
    html("p", {}, "Decide the stance of ", commaList(speakers.map(speakerLink)), "."),
    note(
      "Write it beside each in ",
      html("code", {}, "seeds.csv"),
      ". Then, in the run's folder, run ",
      html("code", { class: "command" }, page.labelCommand),
    ),
  );
}
