// A game without pictures: its choices, fields and observations over time.
const CHARTS_IN_A_ROW = 4, MOST_CHARTS_OF_A_KIND = 16, GAP = 16, HEADING = 30;
const CHART = { wide: (WIDTH - GAP) / CHARTS_IN_A_ROW - GAP, tall: 44, label: 22 };

function chartScene(clip) {
  const upTo = (count) => Array.from({ length: count }, (_, index) => index);
  const frames = upTo(clip.last - clip.first + 1).map((row) => clip.first + row);
  const states = frames.map(clip.at), choices = new Map(), observations = new Map();
  const add = (charts, name, frame, value) => {
    if (!charts.has(name) && charts.size < MOST_CHARTS_OF_A_KIND) charts.set(name, []);
    charts.get(name)?.push([frame, value]);
  };
  for (const frame of frames) {
    for (const { notes, row } of clip.choices.get(frame) ?? []) {
      const action = notes.actions(row), seen = notes.seen(row);
      if (notes.controls.length) notes.controls.forEach((name, at) => add(choices, name, frame, action[at]));
      else add(choices, notes.decision, frame, action);
      notes.observations.slice(0, MOST_CHARTS_OF_A_KIND).forEach((name, at) => add(observations, name, frame, seen[at]));
    }
  }
  const field = (name) => states.map((state) => state[`field ${name}`]);
  const curve = (name, points, words = brief) => curveChart(clip, name, points, words);
  const choiceWords = clip.notes.some(({ controls }) => controls.length) ? brief : (action) => clip.actions[action];
  const hasMore = clip.notes.some((notes) => notes.observations.some((name) => !observations.has(name)));
  const groups = [
    ["Choices", [...choices].map(([name, points]) => curve(name, points, choiceWords))],
    ["Fields", clip.props.curves.map((name) => curve(name, field(name).map((value, row) => [frames[row], value])))],
    ["Arrays", clip.props.grids.map((name) => gridChart(clip, name, field(name)))],
    [hasMore ? "The first observations" : "Observations", [...observations].map(([name, points]) => curve(name, points))],
  ].filter(([, charts]) => charts.length);

  let height = 0;
  const headings = [], placed = [];
  for (const [heading, charts] of groups) {
    headings.push([heading, height + HEADING * 0.6]);
    height += HEADING;
    for (let start = 0; start < charts.length; start += CHARTS_IN_A_ROW) {
      const row = charts.slice(start, start + CHARTS_IN_A_ROW);
      row.forEach((chart, column) => placed.push([chart, GAP + column * (CHART.wide + GAP), height]));
      height += CHART.label + Math.max(...row.map(({ tall }) => tall)) + 4;
    }
  }
  return {
    height: height + GAP,
    draw(brush, _, frame) {
      for (const [heading, y] of headings) brush.text(heading, GAP, y, 15, INK, { weight: 700 });
      for (const [chart, x, y] of placed) {
        brush.text(chart.name, x, y + CHART.label / 2, 13, SOFT, { room: CHART.wide * 0.55 });
        brush.at(x, y + CHART.label, {}, () => chart.draw(brush, Math.min(Math.max(frame, clip.first), clip.last)));
      }
    },
  };
}

// From a value to its place between the least and the greatest, from 0 to 1.
function shareWithin(values) {
  let low = Infinity, high = -Infinity;
  for (const value of values) if (Number.isFinite(value)) (low = Math.min(low, value)), (high = Math.max(high, value));
  return (value) => (high > low ? (value - low) / (high - low) : 0.5);
}

// Each value holds until the next.
function curveChart(clip, name, points, words) {
  const finite = points.filter(([, value]) => Number.isFinite(value));
  const share = shareWithin(finite.map(([, value]) => value));
  const across = (frame) => 4 + ((frame - clip.first) / Math.max(clip.last - clip.first, 1)) * (CHART.wide - 8);
  const down = (value) => 5 + (1 - share(value)) * (CHART.tall - 10);
  const path = finite.flatMap(([frame, value], at) => [across(frame), down(value), across(finite[at + 1]?.[0] ?? clip.last), down(value)]);
  const draw = (brush, frame) => {
    brush.box(0, 0, CHART.wide, CHART.tall, 4, "#fff");
    brush.line(path, clip.colour, 1.2);
    brush.line([across(frame), 1, across(frame), CHART.tall - 1], SOFT, 1);
    const value = points.findLast(([own]) => own <= frame)?.[1];
    if (value === undefined) return;
    brush.oval(across(frame), down(value), 3, 3, INK);
    brush.text(words(value), CHART.wide, -CHART.label / 2, 13, INK, { align: "right", weight: 700, room: CHART.wide * 0.42 });
  };
  return { name, tall: CHART.tall, draw };
}

// An array in the present frame; the greater a value, the darker its cell.
function gridChart(clip, name, grids) {
  const share = shareWithin((function* () { for (const grid of grids) for (const row of grid) yield* row; })());
  const count = grids[0].length * grids[0][0].length;
  const columns = grids[0].length === 1 && count > 10 ? Math.ceil(Math.sqrt(count)) : grids[0][0].length;
  const rows = Math.ceil(count / columns), side = Math.min(CHART.wide / columns, CHART.wide / rows, 32);
  const draw = (brush, frame) =>
    grids[frame - clip.first].flat().forEach((value, at) => {
      const x = (at % columns) * side, y = Math.floor(at / columns) * side;
      brush.box(x, y, side, side, 0, "#fff");
      brush.at(x, y, { alpha: 0.8 * share(value) }, () => brush.box(0, 0, side, side, 0, clip.colour));
      if (side >= 18) brush.text(brief(value), x + side / 2, y + side / 2, 11, INK, { align: "center", room: side - 2 });
    });
  return { name, tall: rows * side, draw };
}
