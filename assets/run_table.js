// A table of runs with a real input for each result. Streamlit's own editor is a canvas that
// drops keys while the page updates, and ties entries to positions and not to runs.
// All text from the campaign goes in through textContent, title and value.

const BOX_REM = 5.2;
const ICONS = { Pin: "push_pin", Unpin: "push_pin", Reject: "close" };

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
    this.frame.style.setProperty("--box", `${BOX_REM}rem`);
    this.frame.style.setProperty("--boxes", data.results.length);
    this.head.replaceChildren(
      ...data.headers.map(([text, kind]) => element("th", text, kind)),
      ...data.results.map((name, i) => this.resultCell("th", name.replaceAll("_", " "), i)),
    );

    // The row being typed in is never detached, even if its run has just left the table.
    const focused = (box) => box.input === this.root.activeElement;
    const active = [...this.rows.values()].find((row) => row.boxes.some(focused));
    const wanted = new Set(data.rows.map((run) => run.id));
    for (const [id, row] of this.rows) {
      const typing = row.boxes.some((box) => focused(box) && box.input.value !== box.entered);
      if (!wanted.has(id) && !typing) {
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

  resultCell(tag, text, index) {
    const cell = element(tag, text, "result");
    cell.style.right = `${BOX_REM * (this.data.results.length - 1 - index)}rem`;
    return cell;
  }

  addRow(id) {
    const row = { id, tr: element("tr") };
    row.boxes = this.data.results.map((result, index) => this.addBox(row, result, index));
    row.tr.onclick = (event) => {
      if (this.data.shown && !event.target.closest("input, button")) {
        this.post({ run: id, action: "Show" });
      }
    };
    this.rows.set(id, row);
    return row;
  }

  addBox(row, result, index) {
    const input = element("input");
    const box = { run: row.id, result, input, entered: "" };
    row.tr.appendChild(this.resultCell("td", "", index)).append(input);
    input.autocomplete = "off";
    input.maxLength = 40;
    input.setAttribute("aria-label", `${index ? result : "Result"} of run ${row.id}`);
    input.onfocus = () => input.select();
    input.oninput = () => {
      box.retyped = input.className === "refused";
      input.setCustomValidity("");
    };
    input.onblur = () => this.enter(box);
    input.onkeydown = (event) => {
      const step = { Enter: 1, ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (event.key === "Escape") input.value = box.entered;
      if (!step) return;
      event.preventDefault();
      const next = step > 0 ? row.tr.nextElementSibling : row.tr.previousElementSibling;
      if (next) next.querySelectorAll("input")[index].focus();
      else input.blur();
    };
    input.onpaste = (event) => this.paste(event, row, index);
    return box;
  }

  paste(event, row, index) {
    const text = event.clipboardData.getData("text").replace(/\r?\n$/, "");
    const lines = text.split(/\r?\n/).map((line) => line.split("\t"));
    if (!/[\t\n]/.test(text)) return;
    event.preventDefault();
    const below = [...this.rows.values()]
      .filter((other) => other.tr.rowIndex >= row.tr.rowIndex)
      .sort((a, b) => a.tr.rowIndex - b.tr.rowIndex);
    const [width, room] = [Math.max(...lines.map((line) => line.length)), row.boxes.length - index];
    if (lines.length > below.length || width > room) {
      const { input } = row.boxes[index];
      input.setCustomValidity(
        width > room
          ? `That is ${width} columns, with room for ${room}.`
          : `That is ${lines.length} lines, for ${below.length} runs.`,
      );
      input.reportValidity();
      return;
    }
    lines.forEach((line, down) =>
      line.forEach((cell, across) => {
        const box = below[down].boxes[index + across];
        box.input.value = cell;
        this.enter(box);
      }),
    );
  }

  fill(row, run) {
    const { tr } = row;
    // Only what changed is replaced, or a press on a button could lose its click.
    const shown = JSON.stringify([run.cells, run.actions, run.flag]);
    if (shown !== row.shown) {
      row.shown = shown;
      while (tr.cells.length > row.boxes.length) tr.cells[0].remove();
      const kind = (text, i) => `${this.data.headers[i][1]} ${text.length < 24 ? "short" : ""}`;
      tr.prepend(...run.cells.map((text, i) => element("td", text, kind(text, i))));
      tr.cells[1].append(...run.actions.map((action) => this.button(run.id, action)));
      tr.title = run.flag;
    }
    tr.className = `${run.excluded ? "excluded" : ""} ${run.flag ? "flagged" : ""}`;
    tr.classList.toggle("clickable", this.data.shown !== null);
    tr.classList.toggle("shown", this.data.shown?.includes(run.id) ?? false);
    row.boxes.forEach((box, index) => {
      const [{ input }, now] = [box, run.boxes[index]];
      [input.placeholder, input.title] = now.hint;
      if (this.unanswered.some((each) => each.run === run.id && each.result === box.result)) return;
      const untouched = input.value === box.entered;
      box.entered = now.refused ?? now.typed;
      if (untouched) box.stored = now.typed;
      if (untouched && input.value !== box.entered) input.value = box.entered;
      input.className = now.refused === null ? now.tone : "refused";
    });
  }

  // The label is drawn by the style sheet, so that a copied table holds only its data.
  button(run, action) {
    const button = element("button", "", `${action in ICONS ? "icon" : ""} ${action}`);
    button.dataset.label = ICONS[action] ?? action;
    button.title = `${action} run ${run}`;
    button.setAttribute("aria-label", button.title);
    button.onclick = () => this.post({ run, action });
    return button;
  }

  enter(box) {
    const text = box.input.value;
    if (text === box.entered && !box.retyped) return;
    box.retyped = false;
    box.entered = text;
    box.input.className = "saving";
    this.post({ run: box.run, result: box.result, text, was: box.stored });
  }

  post(entry) {
    this.unanswered.push({ id: crypto.randomUUID(), ...entry });
    this.send("entries", this.unanswered);
  }
}

export default function ({ data, parentElement, setStateValue }) {
  parentElement.runTable ??= new RunTable(parentElement);
  parentElement.runTable.update(data, setStateValue);
}
