// The controls of a replay. A game's script defines
//   scene = { height, rate, draw(brush, view), ending?, toggle?, prepare?(clips), load?(view) }
// where `rate` is in frames a second, and `view` has the selected `clip`, all `clips`, the `frame`
// and the toggle's `isOn`. `clip.at(frame)` gives each track's numbers in that frame, and
// `clip.pictureAt(frame)` its picture. `prepare` is called once, and `load` before each `draw`,
// which waits if it returns a promise.
window.player = (async () => {
  const byId = (id) => document.getElementById(id);
  const element = (tag, text = "", ...children) => {
    const made = Object.assign(document.createElement(tag), { textContent: text });
    made.append(...children);
    return made;
  };
  const number = (value) => value.toLocaleString("en", { maximumSignificantDigits: 4 });
  const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

  const inflated = (text) =>
    new Response(new Blob([bytesOf(text)]).stream().pipeThrough(new DecompressionStream("deflate")));

  async function unpack(tracks) {
    const readers = {};
    for (const [name, { shape, bytes }] of Object.entries(tracks)) {
      const planes = new Uint8Array(await inflated(bytes).arrayBuffer());
      const count = planes.length / 4;
      const joined = planes.map((_, at) => planes[(at % 4) * count + (at >> 2)]);
      const values = new Float32Array(joined.buffer);
      const read = (at, axis = 1, stride = shape[0]) =>
        axis === shape.length
          ? values[at]
          : Array.from({ length: shape[axis] }, (_, index) =>
              read(at + index * stride, axis + 1, stride * shape[axis]),
            );
      readers[name] = Object.assign((row) => read(row), { rows: shape[0] });
    }
    return readers;
  }

  const replay = JSON.parse(byId("replay").textContent), { clips, first, last } = replay;
  for (const [index, clip] of clips.entries()) {
    const tracks = Object.entries(await unpack(clip.tracks));
    clip.colour = PLAYER_COLOURS[index];
    clip.actions = replay.actions;
    clip.pictures = await inflated(clip.pictures).json();
    const rowOf = (frame) => clamp(frame, clip.first, clip.last) - clip.first;
    clip.at = (frame) => Object.fromEntries(tracks.map(([name, read]) => [name, read(rowOf(frame))]));
    clip.pictureAt = (frame) => clip.pictures[rowOf(frame)];
    clip.choices = new Map();
    for (const notes of clip.notes) {
      Object.assign(notes, await unpack(notes.tracks));
      for (let row = 0; row < notes.frames.rows; row++) {
        const frame = notes.frames(row);
        clip.choices.set(frame, [...(clip.choices.get(frame) ?? []), { notes, row }]);
      }
    }
  }

  await scene.prepare?.(clips);
  const view = { clips, clip: clips[0], frame: first, isOn: true };
  let isPlaying = false, clock = first, lastTime = 0;

  function paint(canvas, width) {
    Object.assign(canvas, { width, height: Math.round((scene.height * width) / WIDTH) });
    const context = canvas.getContext("2d");
    context.scale(width / WIDTH, width / WIDTH);
    scene.draw(brushFor(context), view);
  }

  // Loads go one after another, so that a slow one cannot cover a later frame.
  let loading = null, isStale = false;
  function repaint() {
    if (loading) return void (isStale = true);
    const finish = () => {
      loading = null;
      paint(byId("stage"), Math.round(byId("stage").clientWidth * devicePixelRatio) || WIDTH);
      if (isStale) (isStale = false), repaint();
    };
    loading = scene.load?.(view);
    loading ? loading.then(finish) : finish();
  }

  function actionWords({ notes, row }) {
    const action = notes.actions(row);
    if (!notes.controls.length) return replay.actions[action];
    return notes.controls.map((name, at) => `${name} ${number(action[at])}`).join(", ");
  }

  function seenTable({ observations, columns }, values, action) {
    const width = observations.length / columns.length;
    const cell = (tag, text, column) =>
      Object.assign(element(tag, text), { className: column === action ? "picked" : "" });
    const head = element("tr", "", element("th"), ...columns.map((name) => cell("th", name, name)));
    const rows = observations.slice(0, width).map((name, at) => {
      const label = name.startsWith(columns[0]) ? name.slice(columns[0].length + 1) : name;
      const cells = columns.map((column, index) => cell("td", number(values[index * width + at]), column));
      return element("tr", "", element("th", label), ...cells);
    });
    return element("table", "", head, ...rows);
  }

  function showMind() {
    const choices = view.clip.choices.get(view.frame) ?? [];
    const actions = choices.map(actionWords);
    byId("mind").hidden = !view.clip.notes.length;
    byId("decision").textContent = choices.length ? "Seeing this, it chose" : "It has no choice to make here.";
    byId("chosen").textContent = actions.join(" → ").replaceAll("_", " ");
    const shown = new Map();
    choices.forEach(({ notes, row }, index) => {
      const values = notes.seen(row);
      const pair = (name, at) => element("div", name, element("b", number(values[at])));
      const list = () => Object.assign(element("div", "", ...notes.observations.map(pair)), { className: "list" });
      shown.set(notes.observations.join(), notes.columns.length ? seenTable(notes, values, actions[index]) : list());
    });
    byId("seen").replaceChildren(...shown.values());
  }

  function show(frame) {
    clock = clamp(frame, first, last);
    view.frame = byId("scrub").value = Math.floor(clock);
    isPlaying &&= clock < last;
    byId("play").textContent = isPlaying ? "Pause" : "Play";
    byId("position").textContent = `${view.frame.toLocaleString("en")} / ${last.toLocaleString("en")}`;
    clips.forEach((clip) => clip.button.setAttribute("aria-pressed", clip === view.clip));
    repaint();
    showMind();
  }

  function tick(time) {
    const passed = (Math.min(time - lastTime, 100) / 1000) * scene.rate * byId("speed").value;
    lastTime = time;
    if (isPlaying && Math.floor(clock + passed) > view.frame) show(clock + passed);
    else if (isPlaying) clock += passed;
    requestAnimationFrame(tick);
  }

  const stopAt = (frame) => ((isPlaying = false), show(frame));
  for (const clip of clips) {
    const score = element("b", clip.score.toLocaleString("en", { maximumFractionDigits: 4 }));
    score.className = "score";
    clip.button = element("button", `${clip.name}: final score `, score);
    clip.button.style.borderLeftColor = clip.colour;
    clip.button.onclick = () => ((view.clip = clip), show(Math.max(clock, clip.first)));
    byId("players").append(clip.button);
  }
  Object.assign(byId("scrub"), { min: first, max: last, oninput: ({ target }) => show(+target.value) });
  Object.assign(byId("end"), { textContent: scene.ending ?? "To the end", onclick: () => stopAt(view.clip.last) });
  Object.assign(byId("toggle"), { textContent: scene.toggle ?? "", hidden: !scene.toggle });
  byId("toggle").onclick = ({ target }) => {
    target.setAttribute("aria-pressed", (view.isOn = !view.isOn));
    show(clock);
  };
  byId("play").onclick = () => ((isPlaying = !isPlaying), show(clock < last ? clock : view.clip.first));
  byId("back").onclick = () => stopAt(view.frame - 1);
  byId("forward").onclick = () => stopAt(view.frame + 1);
  window.onresize = () => show(clock);
  document.onkeydown = (event) => {
    const id = { " ": "play", ArrowLeft: "back", ArrowRight: "forward" }[event.key];
    if (id && event.target === document.body) event.preventDefault(), byId(id).click();
  };
  show(view.clip.first);
  await loading;
  requestAnimationFrame(tick);

  // For a GIF: pairs of a PNG in base 64 and its milliseconds.
  async function stills(start, seconds, mostASecond, width) {
    const rate = Math.min(mostASecond, scene.rate), canvas = element("canvas"), pictures = [];
    const from = clamp(start ?? last - seconds * scene.rate, first, last);
    for (let count = 0; count <= seconds * rate; count++) {
      view.frame = Math.min(Math.round(from + (count * scene.rate) / rate), last);
      await scene.load?.(view);
      paint(canvas, width);
      pictures.push([canvas.toDataURL().split(",")[1], view.frame < last ? 1000 / rate : 1500]);
      if (view.frame === last) break;
    }
    return pictures;
  }
  return { stills };
})();
