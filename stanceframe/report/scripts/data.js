// The tables that packing.py packed, and the address of each debate and speaker.

const page = JSON.parse(document.getElementById("data").textContent);

/** A table stored by column. Rows are made on demand, each with its `index`. */
class Frame {
  constructor(columns, textColumns) {
    for (const name of textColumns) {
      columns[name] = columns[name].map((number) => page.texts[number] ?? null);
    }
    this.columns = columns;
    this.length = Object.values(columns)[0].length;
  }

  row(index) {
    const row = { index };
    for (const name in this.columns) row[name] = this.columns[name][index];
    return row;
  }

  all() {
    return Array.from({ length: this.length }, (_, index) => this.row(index));
  }

  where(name, value) {
    const column = this.columns[name];
    const rows = [];
    for (let at = column.indexOf(value); at >= 0; at = column.indexOf(value, at + 1)) {
      rows.push(this.row(at));
    }
    return rows;
  }
}

async function unpack() {
  const characters = atob(page.packed);
  const bytes = new Uint8Array(characters.length).map((_, at) => characters.charCodeAt(at));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const unpacked = Object.entries(await new Response(stream).json());
  return Object.fromEntries(
    unpacked.map(([name, columns]) => [name, new Frame(columns, page.textColumns[name])]),
  );
}

const tables = await unpack();
const units = tables.units.all();

const nameOf = (speaker) => speaker.name ?? speaker.speaker;

function address(unit, speaker) {
  const fields = { debate: unit.unit, ...(speaker && { speaker: speaker.speaker }) };
  return `#${new URLSearchParams(fields)}`;
}

function speakerIn(unit, id) {
  return tables.speakers.where("speaker", id).find((row) => row.place === unit.index);
}

/** Each side that has speakers, and their number, from a row of the units or the periods. */
function sideSizes(row) {
  const sizes = Object.entries(page.sideSizes).map(([side, column]) => [side, row[column]]);
  return sizes.filter(([, size]) => size);
}

function colour(unit, side, confidence = null) {
  if (side === null) return page.colours.noSide;
  const shades = page.colours[unit.doubtful ? "doubtful" : "sides"][side];
  return shades[Math.max(0, Math.round(100 * (confidence ?? 1)) - 50)];
}

// Letters that no accent can be taken off.
const PLAIN_LETTERS = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ı: "i", ς: "σ" };

/** Text as it is searched: in lower case, without accents. */
function fold(text) {
  const bare = text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\u0300-\u036f]/g, "");
  return bare.replace(/[ßæœøłđıς]/g, (letter) => PLAIN_LETTERS[letter]);
}

const foldQuery = (text) => fold(text.trim().replace(/^@/, ""));

/** The text by which a speaker is found: their name and their id, each at the start of a line. */
const searchText = (name, id) => fold(`\n${name ?? ""}\n${id}\n`).replaceAll("\n@", "\n");
