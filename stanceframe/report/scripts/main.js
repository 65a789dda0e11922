// The address says what is shown, so Back, reloading and bookmarks need nothing more.

const [debatesPart, debatePart, speakerPart, finder] = [
  "debates",
  "debate",
  "speaker",
  "finder",
].map((id) => document.getElementById(id));
const debates = units.length > 1 ? debatesTable() : null;
// `opener` had the keyboard's focus before the panel took it.
const shown = { unit: null, speakers: null, opener: null };

function showDebate(unit) {
  const { parts, table } = debateSection(unit);
  Object.assign(shown, { unit, speakers: table });
  refill(debatePart, parts);
  debates?.reveal(unit.index);
}

function showSpeaker(unit, speaker) {
  const wasOpen = !speakerPart.hidden;
  if (!speakerPart.contains(document.activeElement)) shown.opener = document.activeElement;
  refill(speakerPart, speaker && speakerPanel(unit, speaker, closeSpeaker));
  speakerPart.hidden = !speaker;
  highlight(debatePart, speaker);
  shown.speakers?.mark(speaker?.index);
  if (speaker) {
    speakerPart.scrollTop = 0;
    speakerPart.querySelector("h2").focus({ preventScroll: true });
  } else if (wasOpen) {
    const isUsable = shown.opener?.isConnected && shown.opener !== document.body;
    (isUsable ? shown.opener : finder.elements[0]).focus({ preventScroll: true });
  }
}

function closeSpeaker() {
  if (!speakerPart.hidden) location.hash = address(shown.unit);
}

function goToDebate() {
  debatePart.querySelector("h2").focus({ preventScroll: true });
  debatePart.scrollIntoView();
}

function route() {
  const fields = new URLSearchParams(location.hash.slice(1));
  const named = units.find((unit) => unit.unit === fields.get("debate"));
  const unit = named ?? units[0];
  const speaker = fields.has("speaker") ? speakerIn(unit, fields.get("speaker")) : undefined;
  if (unit !== shown.unit) {
    showDebate(unit);
    if (named) goToDebate();
  }
  showSpeaker(unit, speaker);
  document.title = [speaker && nameOf(speaker), unit.label, "stanceframe"]
    .filter((part) => part)
    .join(" · ");
}

if (debates) {
  debatesPart.prepend(debates.element);
  debatesPart.hidden = false;
  // The debate that is open already has no change to announce.
  debates.body.addEventListener("click", ({ target }) => {
    if (target.closest("a")?.hash === address(shown.unit)) goToDebate();
  });
}
enableFinder(finder, () => shown.unit);
addEventListener("hashchange", route);
addEventListener("keydown", (event) => {
  if (event.key === "Escape") closeSpeaker();
  if (event.key === "/" && !event.target.matches("input, select")) {
    event.preventDefault();
    finder.elements[0].focus();
  }
});
route();
document.querySelector("main").ariaBusy = false;
