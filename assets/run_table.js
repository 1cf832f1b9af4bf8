// A table of runs with a real input for each result. Streamlit's own editor is a canvas that
// drops keys while the page updates, and ties entries to positions and not to runs.
// All text from the campaign goes in through textContent and value.

function element(tag, text = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

class RunTable {
  constructor(root) {
    this.root = root;
    this.rows = new Map();
    // Entries are sent again until they are answered, since Streamlit merges quick updates.
    this.unanswered = [];
    this.frame = root.appendChild(element("div", "", "frame"));
    const table = this.frame.appendChild(element("table"));
    this.head = table.createTHead().insertRow();
    this.body = table.createTBody();
  }

  update(data, send) {
    Object.assign(this, { data, send });
    this.unanswered = this.unanswered.filter((entry) => !data.answered.includes(entry.id));
    this.frame.style.maxHeight = `${data.height}px`;
    this.head.replaceChildren(...data.headers.map(([text, kind]) => element("th", text, kind)));

    // The row being typed in is never detached, even if its run has just left the table.
    const active = [...this.rows.values()].find((row) => row.input === this.root.activeElement);
    const wanted = new Set(data.rows.map((run) => run.id));
    for (const [id, row] of this.rows) {
      if (!wanted.has(id) && !(row === active && row.input.value !== row.entered)) {
        row.tr.remove();
        this.rows.delete(id);
      }
    }
    let above = active !== undefined && this.rows.has(active.id);
    for (const run of data.rows) {
      const row = this.rows.get(run.id) ?? this.addRow(run.id);
      this.fill(row, run);
      if (row === active) above = false;
      else if (above) active.tr.before(row.tr);
      else this.body.append(row.tr);
    }
  }

  addRow(id) {
    const row = { id, tr: element("tr"), input: element("input"), entered: "" };
    const { input } = row;
    row.tr.appendChild(element("td", "", "result")).append(input);
    input.autocomplete = "off";
    input.maxLength = 40;
    input.setAttribute("aria-label", `Result of run ${id}`);
    input.onfocus = () => input.select();
    input.oninput = () => {
      row.retyped = input.className === "refused";
      input.setCustomValidity("");
    };
    input.onblur = () => this.enter(row);
    input.onkeydown = (event) => {
      const step = { Enter: 1, ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (event.key === "Escape") input.value = row.entered;
      if (!step) return;
      event.preventDefault();
      const next = step > 0 ? row.tr.nextElementSibling : row.tr.previousElementSibling;
      if (next) next.querySelector("input").focus();
      else input.blur();
    };
    input.onpaste = (event) => {
      const lines = event.clipboardData.getData("text").replace(/\r?\n$/, "").split(/\r?\n/);
      if (lines.length < 2) return;
      event.preventDefault();
      const below = [...this.rows.values()]
        .filter((other) => other.tr.rowIndex >= row.tr.rowIndex)
        .sort((a, b) => a.tr.rowIndex - b.tr.rowIndex);
      if (lines.length > below.length) {
        input.setCustomValidity(`That is ${lines.length} lines, for ${below.length} runs.`);
        input.reportValidity();
        return;
      }
      lines.forEach((line, index) => {
        below[index].input.value = line;
        this.enter(below[index]);
      });
    };
    this.rows.set(id, row);
    return row;
  }

  fill(row, run) {
    const { tr, input } = row;
    while (tr.cells.length > 1) tr.cells[0].remove();
    const kind = (text, i) => `${this.data.headers[i][1]} ${text.length < 24 ? "short" : ""}`;
    tr.prepend(...run.cells.map((text, i) => element("td", text, kind(text, i))));
    if (this.unanswered.some((entry) => entry.run === run.id)) return;
    const untouched = input.value === row.entered;
    row.entered = run.refused ?? run.typed;
    if (untouched) row.stored = run.typed;
    if (untouched && input.value !== row.entered) input.value = row.entered;
    input.className = run.refused === null ? run.tone : "refused";
  }

  enter(row) {
    const text = row.input.value;
    if (text === row.entered && !row.retyped) return;
    row.retyped = false;
    this.unanswered.push({ id: crypto.randomUUID(), run: row.id, text, was: row.stored });
    row.entered = text;
    row.input.className = "saving";
    this.send("entries", this.unanswered);
  }
}

export default function ({ data, parentElement, setStateValue }) {
  parentElement.runTable ??= new RunTable(parentElement);
  parentElement.runTable.update(data, setStateValue);
}
