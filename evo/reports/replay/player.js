// The controls of a replay. A game's script defines
//   scene = { height, rate, draw(brush, view), widest?, ending?, toggle?, prepare?(clips), load?(view) }
// where `rate` is in frames a second, `widest` in pixels, and `view` has the selected `clip`, all
// `clips`, the `frame` and the toggle's `isOn`. `clip.at(frame)` gives each track's numbers in that
// frame, and `pictureAt`, `passageAt` and `scoreAt` its picture, words and score. `prepare` is called
// once, and `load` before each `draw`, which waits if it returns a promise.
window.player = (async () => {
  const byId = (id) => document.getElementById(id);
  const element = (tag, text = "", ...children) => {
    const made = Object.assign(document.createElement(tag), { textContent: text });
    made.append(...children);
    return made;
  };
  const number = (value) => (value + 0).toLocaleString("en", { maximumSignificantDigits: 4 });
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
    clip.story = await inflated(clip.story).json();
    clip.scoreAt = (frame, digits = 2) =>
      (frame < clip.last ? clip.at(frame).score : clip.score).toLocaleString("en", {
        maximumFractionDigits: frame < clip.last ? digits : 4,
      });
    clip.passageAt = (frame) =>
      clip.story[rowOf(frame)] ?? { heading: `Score ${clip.scoreAt(frame)}`, events: [], standing: [], choices: {} };
    clip.choices = new Map();
    for (const notes of clip.notes) {
      Object.assign(notes, await unpack(notes.tracks));
      for (let row = 0; row < notes.frames.rows; row++) {
        const frame = notes.frames(row);
        clip.choices.set(frame, [...(clip.choices.get(frame) ?? []), { notes, row }]);
      }
    }
    clip.lastChoice = [...clip.choices.keys()].reduce((latest, frame) => Math.max(latest, frame), -1);
  }

  await scene.prepare?.(clips);
  if (scene.widest) byId("stage").style.maxWidth = `${scene.widest}px`;
  const view = { clips, clip: clips[0], frame: first, isOn: true };
  let isPlaying = false, clock = first, lastTime = 0;

  function paint(canvas, width, roomBelow = 0) {
    Object.assign(canvas, { width, height: Math.round(((scene.height + roomBelow) * width) / WIDTH) });
    const context = canvas.getContext("2d"), brush = brushFor(context);
    context.scale(width / WIDTH, width / WIDTH);
    scene.draw(brush, view);
    return brush;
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

  function actionWords({ notes, row }, named) {
    const action = notes.actions(row);
    if (!notes.controls.length) return named(replay.actions[action]);
    return notes.controls.map((name, at) => `${name} ${number(action[at])}`).join(", ");
  }

  // A column for each action that stands for something.
  function seenTable({ observations, columns }, values, action, named) {
    const width = observations.length / columns.length;
    const cells = (tag, textOf) =>
      columns.flatMap((column, index) =>
        named(column) ? Object.assign(element(tag, textOf(index)), { className: column === action ? "picked" : "" }) : [],
      );
    const head = element("tr", "", element("th"), ...cells("th", (index) => named(columns[index])));
    const rows = observations.slice(0, width).map((name, at) => {
      const label = name.startsWith(columns[0]) ? name.slice(columns[0].length + 1) : name;
      return element("tr", "", element("th", label), ...cells("td", (index) => number(values[index * width + at])));
    });
    return element("table", "", head, ...rows);
  }

  function showChoices({ clip, frame }) {
    const isOver = frame >= clip.last, at = isOver ? clip.lastChoice : frame;
    const choices = clip.choices.get(at) ?? [], names = new Map(Object.entries(clip.passageAt(at).choices));
    const named = (action) => names.get(action) ?? action.replaceAll("_", " ");
    const lead = isOver ? "It last saw this, and chose" : "Seeing this, it chose";
    byId("mind").hidden = !clip.notes.length;
    byId("decision").textContent = choices.length ? lead : "It has no choice to make here.";
    byId("chosen").textContent = choices.map((choice) => actionWords(choice, named)).join(" → ");
    const shown = new Map();
    for (const { notes, row } of choices) {
      const values = notes.seen(row), action = replay.actions[notes.actions(row)];
      const pair = (name, at) => element("div", name, element("b", number(values[at])));
      const list = () => Object.assign(element("div", "", ...notes.observations.map(pair)), { className: "list" });
      shown.set(notes.observations.join(), notes.columns.length ? seenTable(notes, values, action, named) : list());
    }
    byId("seen").replaceChildren(...shown.values());
  }

  function showStory({ clip, frame }) {
    const passage = clip.passageAt(frame);
    byId("heading").textContent = passage.heading;
    for (const id of ["events", "standing"]) byId(id).replaceChildren(...passage[id].map((line) => element("li", line)));
  }

  function show(frame) {
    clock = clamp(frame, first, last);
    view.frame = byId("scrub").value = Math.floor(clock);
    isPlaying &&= clock < last;
    byId("play").textContent = isPlaying ? "Pause" : "Play";
    byId("position").textContent = `${view.frame.toLocaleString("en")} / ${last.toLocaleString("en")}`;
    clips.forEach((clip) => clip.button.setAttribute("aria-pressed", clip === view.clip));
    repaint();
    showStory(view);
    showChoices(view);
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
    const score = element("b", clip.scoreAt(clip.last));
    score.className = "score";
    clip.button = element("button", `${clip.name}: final score `, score);
    clip.button.style.borderLeftColor = clip.colour;
    clip.button.onclick = () => ((view.clip = clip), show(Math.max(clock, clip.first)));
    byId("players").append(clip.button);
  }
  const resultOf = (own) => `${own.name} scores ${own.scoreAt(own.last)}${own.result && ` and ${own.result}`}.`;
  byId("result").textContent = clips.map(resultOf).join(" ");
  byId("players").hidden = clips.length === 1;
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
    const isShortcut = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
    const pressesControl = id === "play" && event.target.matches("button, select");
    if (id && !isShortcut && !pressesControl) event.preventDefault(), byId(id).click();
  };
  // A clicked button gives the space bar back; one reached by Tab keeps it.
  document.onclick = ({ target, detail }) => detail && target.closest("button")?.blur();
  show(view.clip.first);
  await loading;
  requestAnimationFrame(tick);

  // For a GIF: pairs of a PNG in base 64 and its milliseconds. The story goes below the scene.
  async function stills(start, seconds, mostASecond, width) {
    const rate = Math.min(mostASecond, scene.rate), canvas = element("canvas"), pictures = [];
    const from = clamp(start ?? last - seconds * scene.rate, first, last), lineHeight = 26;
    const frames = Array.from({ length: Math.floor(seconds * rate) + 1 }, (_, count) =>
      Math.min(Math.round(from + (count * scene.rate) / rate), last),
    );
    const linesAt = (frame) => [view.clip.passageAt(frame).heading, ...view.clip.passageAt(frame).events];
    const room = view.clip.story.length && lineHeight * (1 + Math.max(...frames.map((own) => linesAt(own).length)));
    for (view.frame of frames) {
      await scene.load?.(view);
      const brush = paint(canvas, width, room);
      brush.box(0, scene.height, WIDTH, room, 0, "#1b2230");
      linesAt(view.frame).forEach((line, at) =>
        brush.text(line, 16, scene.height + lineHeight * (at + 1), 19, at ? "#e9edf4" : "#ffc857", { room: WIDTH - 32 }),
      );
      pictures.push([canvas.toDataURL().split(",")[1], view.frame < last ? 1000 / rate : 1500]);
      if (view.frame === last) break;
    }
    return pictures;
  }
  return { stills };
})();
