// The profiler's curves. The app draws them; this sends it each move, and swaps in the answer
// without touching the box or the slider that is in use.

const STEPS = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1, PageDown: -10, PageUp: 10 };
const ENDS = { Home: 0, End: 1 };
const PATIENCE_MS = 1000;

const placeOf = (element) => Number(element.closest(".column").dataset.place);
// What has to be the same for two pictures to share their boxes and sliders.
const frameOf = (root) =>
  [...root.querySelectorAll(".profiler, .head b, option")]
    .map((each) => each.getAttribute("style") ?? each.textContent)
    .join("\n");

class Profiler {
  constructor(parent) {
    this.root = parent.appendChild(document.createElement("div"));
    this.sender = String(Math.random());
    this.count = 0;
    this.unanswered = [];
    for (const type of ["change", "keydown", "pointerdown", "pointermove", "lostpointercapture"]) {
      this.root.addEventListener(type, (event) => this[type](event));
    }
    this.root.addEventListener("input", ({ target }) => (this.typing = target));
  }

  update({ html, answered }, setStateValue) {
    this.setStateValue = setStateValue;
    const done = answered[this.sender] ?? 0;
    this.unanswered = this.unanswered.filter((move) => move.number > done);
    this.show(html);
    if (!this.unanswered.length) this.sendDragged();
  }

  show(html) {
    const next = Object.assign(document.createElement("template"), { innerHTML: html }).content;
    const frame = frameOf(next);
    if (frame !== this.frame) {
      this.frame = frame;
      return this.root.replaceChildren(next);
    }
    const pairs = (selector) => {
      const news = next.querySelectorAll(selector);
      return [...this.root.querySelectorAll(selector)].map((old, index) => [old, news[index]]);
    };
    for (const [old, fresh] of pairs("[data-live]")) {
      old.replaceChildren(...fresh.childNodes);
      for (const { name, value } of fresh.attributes) {
        if (name !== "style" || old !== this.dragged) old.setAttribute(name, value);
      }
    }
    if (this.unanswered.length) return;
    for (const [old, fresh] of pairs("input, select")) {
      if (old !== this.typing && old.value !== fresh.value) old.value = fresh.value;
    }
  }

  // All that are unanswered go each time, since Streamlit merges quick updates.
  send(move) {
    this.unanswered.push({ ...move, number: ++this.count });
    this.sentAt = performance.now();
    this.setStateValue("moves", { sender: this.sender, moves: this.unanswered });
  }

  change({ target }) {
    this.typing = null;
    this.send({ place: placeOf(target), text: target.value });
  }

  keydown(event) {
    const { key, target } = event;
    const isSlider = target.matches("[role=slider]");
    const isStep = isSlider || (target.matches("input") && !/Left|Right/.test(key));
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (isStep && key in STEPS) {
      if (target === this.typing) this.change(event);
      this.send({ place: placeOf(target), steps: STEPS[key] });
    } else if (isSlider && key in ENDS) this.send({ place: placeOf(target), position: ENDS[key] });
    else return;
    event.preventDefault();
  }

  pointerdown(event) {
    const plots = event.target.closest(".plots");
    if (!plots || event.button) return;
    this.dragged = plots;
    this.reached = null;
    plots.setPointerCapture(event.pointerId);
    this.pointermove(event);
  }

  // The marker follows the pointer at once. Only its latest place is sent, once the app is free.
  pointermove({ clientX }) {
    const plots = this.dragged;
    if (!plots) return;
    const { left, width } = plots.getBoundingClientRect();
    const position = Math.min(Math.max((clientX - left) / width, 0), 1);
    const names = plots.querySelectorAll("[data-level]");
    const name = names[Math.min(Math.floor(position * names.length), names.length - 1)];
    // A list's order may change with the choice, so a name is only clicked.
    if (name) {
      this.dragged = null;
      return this.send({ place: placeOf(plots), text: name.dataset.level });
    }
    plots.style.setProperty("--at", `${100 * position}%`);
    this.reached = { place: placeOf(plots), position };
    if (!this.unanswered.length || performance.now() - this.sentAt > PATIENCE_MS) this.sendDragged();
  }

  lostpointercapture() {
    const plots = this.dragged;
    this.dragged = null;
    this.sendDragged();
    // With nothing more to come, the marker goes to the setting that was taken.
    if (plots && !this.unanswered.length) plots.style.setProperty("--at", `${plots.ariaValueNow}%`);
  }

  sendDragged() {
    if (this.reached) this.send(this.reached);
    this.reached = null;
  }
}

export default function ({ data, parentElement, setStateValue }) {
  const profiler = (parentElement.profiler ??= new Profiler(parentElement));
  profiler.update(JSON.parse(new TextDecoder().decode(data)), setStateValue);
  // From contour.js. The same listener is added only once.
  profiler.follow ??= ({ detail }) => profiler.send(detail);
  addEventListener("gollum-move", profiler.follow);
  return () => removeEventListener("gollum-move", profiler.follow);
}
