// The map from above, with each side's standing beside it. Side 0 is the watched one.
const SIDES = ["#4aa3ff", "#ff6b57"], SHADES = ["#1d5fa8", "#a83325"], MAP = 560, CELL = 64;
const isSet = (rows, x, y) => (rows[Math.floor(y / CELL)] >> Math.floor(x / CELL)) & 1;

function drawUnit(brush, kind, side) {
  const [light, dark] = [SIDES[side], SHADES[side]];
  if (kind === 0) return brush.shape([15, 0, -10, -9, -5, 0, -10, 9], light, dark, 3);
  if (kind === 4) {
    brush.shape([14, 0, 7, 12, -7, 12, -14, 0, -7, -12, 7, -12], light, dark, 4);
  } else {
    const [length, width] = [[12, 9], [16, 13], [11, 9]][kind - 1];
    brush.box(-length, -width, 2 * length, 2 * width, 3, "#1c2430");
    brush.box(-length + 1, -width + 4, 2 * length - 2, 2 * width - 8, 2, light);
  }
  brush.line([0, 0, [0, 17, 23, 30, 20][kind], 0], dark, kind === 1 ? 4 : 5);
  brush.oval(0, 0, kind === 2 ? 8 : 5.5, kind === 2 ? 8 : 5.5, kind === 3 ? "#ffc857" : dark);
}

function drawLand(brush, forest) {
  brush.box(0, 0, 1024, 1024, 0, "#b5c48a");
  for (let cell = 0; cell < 256; cell++) {
    const [x, y] = [(cell % 16) * CELL, (cell >> 4) * CELL];
    if (chanceOf(cell) < 0.4) brush.box(x, y, CELL, CELL, 0, "#aebe82");
    for (let tree = 0; tree < 4 * isSet(forest, x, y); tree++) {
      const across = x + 12 + 28 * (tree % 2) + 12 * chanceOf(cell + tree / 8);
      const down = y + 12 + 28 * (tree >> 1) + 12 * chanceOf(cell - tree / 8);
      brush.oval(across, down, 15, 15, tree % 3 ? "#6f9560" : "#7ea26b");
    }
  }
}

function drawBattle(brush, now, props, hasFog) {
  props.factory_x.forEach((x, index) => {
    const owner = (hasFog ? now.known_owners : now.owners)[index];
    const roof = [-26, 20, -26, -10, -12, -20, -12, -10, 2, -20, 2, -10, 12, -10, 12, -30, 24, -30, 26, 20];
    if (owner < -1) return;
    brush.at(x, props.factory_y[index], {}, () => brush.shape(roof, SIDES[owner] ?? "#e6e2d6", SHADES[owner] ?? "#6d6a60", 4));
  });
  for (const side of hasFog && !now.knows_base[0] ? [0] : [0, 1]) {
    brush.at(now.base_x[side], now.base_y[side], {}, () => {
      brush.box(-30, -30, 60, 60, 12, now.base_health[side] ? SIDES[side] : "#444", SHADES[side], 6);
      brush.text(now.base_health[side] ? "★" : "×", 0, 2, 42, "#fff", { align: "center" });
    });
  }
  for (const side of [0, 1]) {
    for (let unit = 0; unit < now.count[side]; unit++) {
      const of = (track) => now[track][side][unit], [x, y, kind] = [of("x"), of("y"), of("kind")];
      if (hasFog && side && !of("is_seen")) continue;
      const base = [now.base_x[1 - side], now.base_y[1 - side]];
      const aim = [[of("goal_x"), of("goal_y")], [of("target_x"), of("target_y")], base][of("is_firing")];
      if (of("is_firing") && Math.hypot(aim[0] - x, aim[1] - y) < 200) {
        brush.line([x, y, ...aim], "#fff3b0cc", 2.5);
        brush.oval(...aim, 7, 7, "#ffb627");
      }
      brush.at(x, y, { turn: Math.atan2(aim[1] - y, aim[0] - x) }, () => drawUnit(brush, kind, side));
      const share = of("health") / props.healths[kind];
      if (share < 1) brush.meter(x - 14, y - 24, 28, 5, share, "#8dff9e");
    }
  }
}

function drawStanding(brush, now, props, side, name, frame, isHidden) {
  const text = (words, y, size, colour, more) => brush.text(words, 0, y, size, colour, { room: 164, ...more });
  text(name, 0, 19, SIDES[side], { weight: 700 });
  if (isHidden) return text("Under the fog", 34, 14, "#98a4b8");
  text("Headquarters", 34, 13, "#98a4b8");
  brush.meter(0, 48, 164, 9, now.base_health[side] / props.base_health, SIDES[side], "#fff2");
  const factories = now.owners.filter((owner) => owner === side).length;
  text(`${now.points[side]} points, ${factories} ${factories === 1 ? "factory" : "factories"}`, 82, 14, "#e9edf4");
  props.units.forEach((unit, kind) => {
    const y = 126 + 34 * kind, count = now.kind[side].slice(0, now.count[side]).filter((own) => own === kind).length;
    brush.at(14, y, { across: 0.8 }, () => drawUnit(brush, kind, side));
    brush.text(unit, 48, y, 14, "#98a4b8");
    brush.text(count, 164, y, 16, "#e9edf4", { align: "right", weight: 700 });
  });
  if (!frame) return;
  text("Last order", 310, 13, "#98a4b8");
  text(props.orders[now.order[side]], 332, 15, "#e9edf4");
}

const scene = {
  height: MAP,
  rate: 10,
  toggle: "Fog of war",
  draw(brush, { clip, frame, isOn }) {
    const now = clip.at(frame), { props } = clip, left = (WIDTH - MAP) / 2;
    brush.at(left, 0, { across: MAP / 1024 }, () => {
      drawLand(brush, props.forest);
      for (let cell = 0; cell < 256 * isOn; cell++) {
        const [x, y] = [(cell % 16) * CELL, (cell >> 4) * CELL];
        if (!isSet(now.explored, x, y)) brush.box(x - 1, y - 1, CELL + 2, CELL + 2, 0, "#283041");
        else if (!isSet(now.visible, x, y)) brush.box(x, y, CELL, CELL, 0, "#28304180");
      }
      drawBattle(brush, now, props, isOn);
    });
    for (const side of [0, 1]) {
      brush.box(side * (left + MAP), 0, left, MAP, 0, "#1b2230");
      const name = side ? props.rival : clip.name;
      brush.at(side * (left + MAP) + 18, 34, {}, () => drawStanding(brush, now, props, side, name, frame, side && isOn));
    }
    brush.text(clip.passageAt(frame).heading, 18, MAP - 28, 17, "#ffc857", { weight: 700, room: 168 });
  },
};
