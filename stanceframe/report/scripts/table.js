// A table that sorts, turns pages and copies all its rows, however many there are.

const { compare: compareText } = new Intl.Collator(undefined, { numeric: true });

const textColumn = (title, name) => ({ title, value: (row) => row[name] });

function numberColumn(title, name, format = whole) {
  return { title, value: (row) => row[name], cell: (row) => format(row[name]), isNumber: true };
}

/** A cell for a spreadsheet, which must not take a name for a formula or a quotation. */
function spreadsheetCell(value) {
  if (typeof value !== "string") return value ?? "";
  return value.replace(/\s/g, " ").replace(/^(?=\s*[=+\-@"'])/, "'");
}

/**
 * A column has a `title` and a `value` to sort and copy. It may have a `cell` to show instead,
 * other values to be `copied`, and the flags `isNumber` and `leastFirst`. Empty ones are dropped.
 */
class Table {
  constructor({ title, columns, rows, pageSize = 10, filters = [] }) {
    this.columns = columns.filter((column) => rows.some((row) => (column.value(row) ?? "") !== ""));
    Object.assign(this, { rows, pageSize, filters, order: null, first: 0, current: null });
    this.headings = this.columns.map((column) => this.heading(column));
    this.body = html("tbody");
    this.status = html("output");
    this.previous = button("Previous", () => this.show(this.first - pageSize));
    this.next = button("Next", () => this.show(this.first + pageSize));
    this.copier = button("Copy rows", () => this.copy());
    const controls = filters.map((filter) => filter.control);
    const turning = rows.length > pageSize && [this.status, this.previous, this.next];
    this.element = html(
      "div",
      { class: "table" },
      html("div", { class: "bar", oninput: () => this.update() }, title, controls, this.copier),
      html("table", { class: "rows" }, html("thead", {}, html("tr", {}, this.headings)), this.body),
      html("div", { class: "pager" }, turning || (filters.length > 0 && this.status)),
    );
    this.update();
  }

  heading(column) {
    const sorter = button(column.title, () => this.sortBy(column));
    return html("th", { class: column.isNumber ? "number" : null, scope: "col" }, sorter);
  }

  sortBy(column) {
    const isText = this.rows.some((row) => typeof column.value(row) === "string");
    const firstSign = isText || column.leastFirst ? 1 : -1;
    const sign = this.order?.column === column ? -this.order.sign : firstSign;
    this.order = { column, sign, compare: isText ? compareText : (one, other) => one - other };
    this.headings.forEach((heading, at) => {
      heading.ariaSort = this.columns[at] !== column ? null : sign > 0 ? "ascending" : "descending";
    });
    this.update();
  }

  update() {
    const tests = this.filters.map((filter) => filter.test());
    this.kept = this.rows.filter((row) => tests.every((test) => test(row)));
    if (this.order) {
      const { column, sign, compare } = this.order;
      // Empty cells go last in either direction.
      this.kept.sort((one, other) => {
        const [a, b] = [column.value(one), column.value(other)];
        return a === null || b === null ? (a === null) - (b === null) : sign * compare(a, b);
      });
    }
    this.show(0);
  }

  show(first) {
    if (first < 0 || (first > 0 && first >= this.kept.length)) return;
    this.first = first;
    this.shown = this.kept.slice(first, first + this.pageSize);
    refill(
      this.body,
      this.shown.map((row) => this.line(row)),
    );
    const last = first + this.shown.length;
    this.status.textContent = last
      ? `${whole(first + 1)}–${whole(last)} of ${whole(this.kept.length)}`
      : "No match";
    // A button that is really disabled would drop the keyboard's focus.
    this.previous.ariaDisabled = first === 0;
    this.next.ariaDisabled = last === this.kept.length;
    this.copier.textContent = "Copy rows";
    this.mark(this.current);
  }

  line(row) {
    const cells = this.columns.map(({ title, value, cell, isNumber }) =>
      html("td", { class: isNumber ? "number" : null, "data-title": title }, (cell ?? value)(row)),
    );
    // All of a row leads where its first link does.
    const onclick = ({ target }) => {
      if (!target.closest("a") && getSelection().isCollapsed) cells[0].querySelector("a")?.click();
    };
    return html("tr", { onclick }, cells);
  }

  /** Highlight the row with this `index`. */
  mark(index) {
    this.current = index;
    this.shown.forEach((row, at) => {
      this.body.rows[at].ariaCurrent = row.index === index ? "true" : null;
    });
  }

  /** Turn to the page of the row with this `index`, and highlight it. */
  reveal(index) {
    const at = this.kept.findIndex((row) => row.index === index);
    const first = at - (at % this.pageSize);
    if (at >= 0 && first !== this.first) this.show(first);
    this.mark(index);
  }

  async copy() {
    const titles = this.columns.flatMap((column) => column.copied?.titles ?? column.title);
    const values = (row) =>
      this.columns.flatMap((column) => (column.copied?.values ?? column.value)(row));
    const lines = [titles, ...this.kept.map(values)].map((line) =>
      line.map(spreadsheetCell).join("\t"),
    );
    this.copier.textContent =
      (await navigator.clipboard?.writeText(`${lines.join("\n")}\n`).then(
        () => `Copied ${counted(this.kept.length, "row")}`,
        () => null,
      )) ?? "The browser refused to copy";
  }
}

function searchFilter(label, textOf) {
  const control = html("input", { type: "search", placeholder: label, "aria-label": label });
  const test = () => {
    const query = foldQuery(control.value);
    return (row) => !query || (row.searchText ??= textOf(row)).includes(query);
  };
  return { control, test };
}

/** `choices` pairs each option's text with the value that it keeps; the first keeps any. */
function choiceFilter(label, name, choices) {
  const options = choices.map(([text]) => html("option", {}, text));
  const control = html("select", { "aria-label": label }, options);
  const test = () => (row) =>
    !control.selectedIndex || row[name] === choices[control.selectedIndex][1];
  return { control, test };
}
