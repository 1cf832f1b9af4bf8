// The profiler's contour. Streamlit's own chart starts afresh with each figure, which flickers.

function plotly() {
  window.plotlyLoaded ??= new Promise((onload, onerror) => {
    const script = document.createElement("script");
    document.head.append(Object.assign(script, { src: "/plotly.min.js", onload, onerror }));
  }).then(() => window.Plotly);
  return window.plotlyLoaded;
}

class Contour {
  constructor(root) {
    this.plot = root.appendChild(document.createElement("div"));
    this.plot.className = "contour-frame";
    this.plot.addEventListener("click", (event) => this.click(event));
    this.work = plotly();
    new ResizeObserver(() => this.update(this.text)).observe(this.plot);
  }

  // One drawing at a time, and only of the latest figure.
  update(text) {
    this.text = text;
    this.work = this.work.then(() => this.draw()).catch(console.error);
  }

  async draw() {
    const { color, fontFamily: family } = getComputedStyle(this.plot);
    const width = this.plot.clientWidth;
    const look = [this.text, color, width].join();
    if (look === this.look || !width) return;
    this.look = look;
    const { data, layout, config, pair } = JSON.parse(this.text);
    const clear = "rgba(0,0,0,0)";
    Object.assign(layout, { width, font: { color, family }, paper_bgcolor: clear, plot_bgcolor: clear });
    this.config ??= config;
    this.pair = pair;
    await (await plotly()).react(this.plot, data, layout, this.config);
  }

  // Both settings go to the spot. profiler.js sends the move on.
  click({ clientX, clientY, target }) {
    if (!target.matches(".nsewdrag")) return;
    const { left, bottom, width, height } = target.getBoundingClientRect();
    const shares = [(clientX - left) / width, (bottom - clientY) / height];
    const spot = ["xaxis", "yaxis"].map((name, side) => {
      const { range: [low, high], type } = this.plot.layout[name];
      const amount = low + shares[side] * (high - low);
      return [this.pair[side], type === "log" ? 10 ** amount : amount];
    });
    dispatchEvent(new CustomEvent("gollum-move", { detail: { spot } }));
  }
}

export default function ({ data, parentElement }) {
  parentElement.contour ??= new Contour(parentElement);
  parentElement.contour.update(new TextDecoder().decode(data));
}
