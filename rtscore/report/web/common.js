// What all views share. Users' text only ever reaches the page as text nodes and attribute values.

const index = JSON.parse(document.getElementById("index").textContent);
index.results.forEach((result, number) => { result.number = number; });
const views = {};

function element(name, attributes = {}, ...children) {
  const isDrawing = ["svg", "g", "path", "line", "circle", "text", "title"].includes(name);
  const made = isDrawing ? document.createElementNS("http://www.w3.org/2000/svg", name) : document.createElement(name);
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) made.addEventListener(key.slice(2), value);
    else made.setAttribute(key, value);
  }
  for (const child of children.flat()) made.append(child);
  return made;
}

function cssColour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}

const parsed = new Map();
/** The data of a result's n-th recording. Each is parsed when it is first needed, so that the page opens quickly. */
function recordingData(result, n) {
  const id = `data-${result.number}-${n}`;
  if (!parsed.has(id)) parsed.set(id, JSON.parse(document.getElementById(id).textContent));
  return parsed.get(id);
}

function clock(centiseconds, decimals = 0) {
  const seconds = Number((Math.abs(centiseconds) / 100).toFixed(decimals));
  const rest = (seconds % 60).toFixed(decimals).padStart(decimals ? decimals + 3 : 2, "0");
  return `${centiseconds < 0 ? "−" : ""}${Math.floor(seconds / 60)}:${rest}`;
}

/** Round values between two ends, about `count` of them. */
function ticks(low, high, count, steps = null) {
  const wanted = (high - low) / count, power = 10 ** Math.floor(Math.log10(wanted));
  const step = [...(steps ?? []), power, 2 * power, 5 * power, 10 * power].find((each) => each >= wanted);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, n) => (first + n) * step);
}
const TIME_STEPS = [10, 20, 50, 100, 200, 500, 1000, 1500, 3000, 6000, 12000, 30000, 60000, 120000, 180000, 360000];

const player = document.querySelector("audio");

/** Play a stretch of a recording, with a little on each side. */
function play(recording, start, end) {
  if (!Object.hasOwn(index.audio, recording)) return;
  player.src = `${index.audio[recording]}#t=${Math.max(start - 30, 0) / 100},${(end + 50) / 100}`;
  document.getElementById("playing").textContent = "";
  player.play().catch((error) => {
    if (error.name !== "AbortError") document.getElementById("playing").textContent = `· cannot play ${index.audio[recording]}`;
  });
}

/** A view of one recording of one result at a time. `draw` is called whenever either changes. */
class View {
  constructor(name) {
    this.section = document.getElementById(name);
    this.results = index.results.filter((result) => result.view === name);
    this.part("result").append(...this.results.map((result) => element("option", { dir: "auto" }, result.name)));
    this.part("result").parentElement.hidden = this.results.length < 2;
    this.part("result").addEventListener("change", () => this.open(this.results[this.part("result").selectedIndex], this.recording.name));
    this.part("recording").addEventListener("change", () => this.show(this.part("recording").selectedIndex));
  }

  part(role) {
    return this.section.querySelector(`[data-role="${role}"]`);
  }

  open(result = this.results[0], name = null) {
    this.result = result;
    this.part("result").selectedIndex = this.results.indexOf(result);
    this.part("recording").replaceChildren(
      ...result.recordings.map((each) => element("option", { dir: "auto" }, `${each.name} (${each.score})`)),
    );
    this.opened?.();
    this.show(Math.max(result.recordings.findIndex((each) => each.name === name), 0));
  }

  show(n) {
    this.n = this.part("recording").selectedIndex = n;
    this.recording = this.result.recordings[n];
    this.data = recordingData(this.result, n);
    this.section.classList.toggle("playable", Object.hasOwn(index.audio, this.recording.recording));
    this.shown?.();
    this.draw();
  }
}
