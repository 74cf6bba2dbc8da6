// A lane for each reference speaker: their turns, the errors, and the turns of their hypothesis speaker.

const AXIS = 22, TURN = 14, ERRORS = 12, LANE = 2 * TURN + ERRORS + 14;

views.speakers = class extends View {
  constructor() {
    super("speakers");
    this.canvas = this.section.querySelector("canvas");
    this.part("in").onclick = () => this.zoom(0.5);
    this.part("out").onclick = () => this.zoom(2);
    this.part("all").onclick = () => this.move(...this.data.extent);
    this.canvas.ondblclick = (event) => this.zoom(0.25, this.timeAt(event));
    this.canvas.addEventListener("wheel", (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      this.zoom(Math.exp(Math.max(Math.min(event.deltaY / 100, 0.5), -0.5)), this.timeAt(event));
    }, { passive: false });
    this.canvas.onpointerdown = (event) => {
      this.drag = { x: event.clientX, from: this.from, to: this.to, moved: false };
      this.canvas.setPointerCapture(event.pointerId);
    };
    this.canvas.onpointermove = (event) => {
      if (!this.drag || !event.buttons) return this.describe(event);
      const shift = (this.drag.x - event.clientX) * (this.to - this.from) / this.canvas.clientWidth;
      this.drag.moved ||= Math.abs(this.drag.x - event.clientX) > 3;
      if (this.drag.moved) this.move(this.drag.from + shift, this.drag.to + shift);
    };
    this.canvas.onclick = (event) => {
      const turn = this.drag?.moved ? null : this.describe(event);
      if (turn) play(this.recording.recording, ...turn);
    };
  }

  key(key) {
    const shift = { ArrowLeft: -0.25, ArrowRight: 0.25 }[key] * (this.to - this.from);
    if (shift) this.move(this.from + shift, this.to + shift);
    if (["+", "=", "-"].includes(key)) this.zoom(key === "-" ? 2 : 0.5);
  }

  timeAt(event) {
    return this.from + event.offsetX / this.canvas.clientWidth * (this.to - this.from);
  }

  zoom(factor, centre = (this.from + this.to) / 2) {
    factor = Math.max(factor, 50 / (this.to - this.from));
    this.move(centre - (centre - this.from) * factor, centre + (this.to - centre) * factor);
  }

  move(from, to) {
    const [first, last] = this.data.extent, width = Math.max(Math.min(to - from, last - first), 1);
    this.from = Math.max(Math.min(from, last - width), first);
    this.to = this.from + width;
    this.draw();
  }

  /** Say what is under the pointer, and give the turn there. */
  describe(event) {
    const time = this.timeAt(event), lane = this.data.lanes[Math.floor((event.offsetY - AXIS) / LANE)];
    if (!lane) return null;
    const [ours, theirs] = lane.turns.map((times) => {
      const after = times.findIndex((each) => each > time);
      return after % 2 === 1 ? times.slice(after - 1, after + 1) : null;
    });
    const errors = lane.errors.filter(([start, end]) => start <= time && time < end).map(([start, end, kind, other]) =>
      `${kind === "confusion" ? `taken for ${other}` : kind.replace("_", " ")} for ${((end - start) / 100).toFixed(2)} s`);
    const speaking = [ours && `reference ${lane.reference}`, theirs && `hypothesis ${lane.hypothesis}`];
    this.part("status").textContent = [clock(time, 1), ...speaking, ...errors].filter(Boolean).join(" · ");
    return (event.offsetY - AXIS) % LANE < LANE / 2 ? ours ?? theirs : theirs ?? ours;
  }

  shown() {
    const { lanes, shared } = this.data;
    [this.from, this.to] = [this.data.extent[0], Math.max(this.data.extent[1], this.data.extent[0] + 1)];
    const name = (text, fallback) => element("div", { title: text ?? "" }, element("bdi", {}, text ?? fallback));
    this.part("names").style.paddingTop = `${AXIS + 4}px`;
    this.part("names").replaceChildren(...lanes.map((lane) => element(
      "div", { class: "names", style: `height:${LANE}px;line-height:${TURN + ERRORS - 3}px` },
      name(lane.reference, "nobody"), name(lane.hypothesis, "not mapped"),
    )));
    this.part("matrix").replaceChildren(...(shared ? [element("h3", {}, "Seconds that speakers share"), this.matrix(lanes, shared)] : []));
  }

  matrix(lanes, shared) {
    const having = (side) => [...lanes.keys()].filter((n) => lanes[n][side] !== null);
    const most = Math.max(1e-9, ...shared.flat());
    const heading = (text, scope) => element("th", { scope, class: scope === "col" ? "number" : "" }, element("bdi", {}, text));
    const cell = (row, column) => element("td", {
      class: `number ${row === column ? "mapped" : ""}`,
      style: `background:rgb(0 114 178 / ${0.55 * Math.sqrt(shared[row][column] / most)})`,
    }, shared[row][column] ? shared[row][column].toFixed(1) : "·");
    return element("div", { class: "scroll" }, element("table", { class: "matrix" },
      element("thead", {}, element("tr", {}, heading("reference ↓ hypothesis →", "row"), having("hypothesis").map((n) => heading(lanes[n].hypothesis, "col")))),
      element("tbody", {}, having("reference").map((row) =>
        element("tr", {}, heading(lanes[row].reference, "row"), having("hypothesis").map((column) => cell(row, column))))),
    ), element("p", { class: "note" }, "Mapped pairs are framed."));
  }

  hatched(pen, colour, line, rising) {
    const tile = element("canvas", { width: 6, height: 6 }).getContext("2d");
    tile.fillStyle = colour;
    tile.fillRect(0, 0, 6, 6);
    tile.strokeStyle = line;
    tile.stroke(new Path2D(rising ? "M0 6L6 0" : "M0 0L6 6"));
    return pen.createPattern(tile.canvas, "repeat");
  }

  draw() {
    const { canvas, from, to } = this, { lanes, forgiven, unscored } = this.data;
    const height = AXIS + lanes.length * LANE;
    canvas.style.height = `${height}px`;
    const width = canvas.clientWidth;
    [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    Object.assign(canvas.dataset, { from, to });
    const pen = canvas.getContext("2d"), x = (time) => (time - from) / (to - from) * width;
    pen.scale(devicePixelRatio, devicePixelRatio);
    const box = (start, end, top, size) => {
      if (end >= from && start <= to) pen.fillRect(x(start), top, Math.max(x(end) - x(start), 0.3), size);
    };
    const boxes = (times, top, size, fill) => {
      pen.fillStyle = fill;
      for (let n = 0; n < times.length; n += 2) box(times[n], times[n + 1], top, size);
    };
    boxes(forgiven, AXIS, height, "#e9edf1");
    boxes(unscored, AXIS, height, this.hatched(pen, "#e9edf1", "#b9c2cc", true));
    pen.font = "12px system-ui, sans-serif";
    for (const time of ticks(from, to, width / 90, TIME_STEPS)) {
      boxes([time, time], AXIS - 14, height, "#8793a1");
      pen.fillStyle = cssColour("soft");
      if (x(time) < width - 44) pen.fillText(clock(time, to - from < 1500 ? 1 : 0), x(time) + 3, AXIS - 6);
    }
    const fills = {
      missed: this.hatched(pen, cssColour("missed"), "#fff", true),
      false_alarm: this.hatched(pen, cssColour("extra"), "#0008", false),
      confusion: cssColour("confused"),
    };
    lanes.forEach((lane, n) => {
      const top = AXIS + n * LANE + 7;
      boxes([from, to], top - 7, 1, cssColour("line"));
      boxes(lane.turns[0], top, TURN, cssColour("reference"));
      boxes(lane.turns[1], top + TURN + ERRORS, TURN, cssColour("hypothesis"));
      for (const [start, end, kind] of lane.errors) boxes([start, end], top + TURN, ERRORS, fills[kind]);
    });
    this.part("status").textContent = `${clock(from)} to ${clock(to)}`;
  }
};
