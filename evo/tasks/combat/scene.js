// Two creatures on a field, made up from their names and types.
const FIELD = 640;
const SKIES = { clear: "#cfe8f5", rain: "#9fb4c9", sun: "#ffe6a3", sand: "#e8d3a6", hail: "#e4eef7" };
const HUES = {
  fire: 14, flame: 14, water: 208, tide: 208, grass: 115, leaf: 115, electric: 50, spark: 50, ice: 182,
  frost: 182, ground: 34, rock: 40, stone: 34, poison: 288, venom: 288, psychic: 328, dream: 328,
  ghost: 258, shade: 258, flying: 228, gale: 228, fighting: 356, brawn: 356, bug: 80,
};
const colourOf = (type, light = 56) => {
  const hue = HUES[type.toLowerCase()];
  return `hsl(${hue ?? 360 * chanceOf(type)} ${hue === undefined ? 16 : 58}% ${light}%)`;
};

function drawCreature(brush, { name, types, health }) {
  const trait = (key) => chanceOf(name + key), dark = colourOf(types[0], 30);
  const [body, trim] = [colourOf(types[0]), colourOf(types.at(-1), types.length > 1 ? 56 : 42)];
  const across = 42 + 20 * trait("wide"), down = 40 + 18 * trait("tall"), ear = 18 + 30 * trait("ear");
  for (const side of [-1, 1]) {
    const x = side * across * 0.5, y = -1.7 * down;
    if (trait("wings") < 0.4) brush.shape([x, -down, side * (across + 42), y, side * (across + 22), -down * 0.6], trim, dark, 3);
    if (trait("horns") < 0.55) brush.shape([x - 14, y + 6, x + side * 14, y - ear, x + 14, y + 6], trim, dark, 3);
    else brush.oval(x + side * 6, y - 6, 14, ear / 2 + 4, trim, dark, 3);
    brush.oval(x, -3, 17, 9, trim, dark, 3);
  }
  brush.oval(0, -down, across, down, body, dark, 3);
  brush.oval(6, -down * 0.55, across * 0.55, down * 0.42, "#fff5");
  for (const x of [-8, 26]) {
    if (!health) brush.text("×", x, -down * 1.25, 24, dark, { align: "center", weight: 800 });
    else brush.oval(x, -down * 1.25, 10, 11, "#fff"), brush.oval(x + 3, -down * 1.25, 5, 6, "#1c2430");
  }
  brush.line([2, -down * 0.92, 10, -down * 0.86, 18, -down * 0.92], dark, 3);
}

function drawPlate(brush, { team, level, marks }) {
  const { name, types, health, status } = team[0];
  brush.box(0, 0, 290, 112, 12, "#1b2230ee");
  brush.text(name, 14, 21, 18, "#fff", { weight: 700, room: 130 });
  types.forEach((type, index) => {
    const x = 218 - 62 * (types.length - 1 - index);
    brush.box(x, 11, 58, 19, 10, colourOf(type, 38));
    brush.text(type.toLowerCase(), x + 29, 21, 12, "#fff", { align: "center", room: 50 });
  });
  brush.meter(14, 40, 214, 10, health, health > 0.5 ? "#5fd38d" : health > 0.2 ? "#ffc857" : "#ff6b57", "#fff2");
  brush.text(`${Math.ceil(100 * health)}%`, 276, 45, 14, "#fff", { align: "right" });
  const notes = [`level ${level}`, status, ...marks].filter(Boolean).join(" · ");
  brush.text(notes, 14, 66, 13, status || marks.length ? "#ffc857" : "#98a4b8", { room: 262 });
  team.slice(1).forEach((member, index) => {
    brush.at(28 + 54 * index, 102, { across: 0.18, alpha: member.health ? 1 : 0.25 }, () => drawCreature(brush, member));
    if (member.health) brush.meter(42 + 54 * index, 94, 22, 4, member.health, "#5fd38d", "#fff2");
  });
}

function drawField(brush, { sides, weather }, choices) {
  brush.box(0, 0, FIELD, 440, 0, SKIES[weather]);
  brush.oval(150, 190, 300, 70, "#a9cf9c");
  brush.oval(520, 180, 280, 60, "#9cc790");
  brush.box(0, 170, FIELD, 270, 0, "#b9dba5");
  [[160, 352, 1.15, 332, 268], [490, 196, -0.95, 18, 18]].forEach(([x, y, across, plateX, plateY], side) => {
    const active = sides[side].team[0];
    brush.oval(x, y, 120 * Math.abs(across), 25, "#9cc487", "#8ab574", 3);
    brush.at(x, y, { across, down: Math.abs(across), alpha: active.health ? 1 : 0.35 }, () => drawCreature(brush, active));
    brush.at(plateX, plateY, {}, () => drawPlate(brush, sides[side]));
  });
  sides[0].moves.forEach((move, slot) => {
    const isChosen = sides[0].can_move && choices.includes(6 + slot);
    brush.box(18 + 153 * slot, 394, 145, 32, 8, isChosen ? "#ffc857" : "#1b2230ee");
    brush.text(move, 90 + 153 * slot, 411, 15, isChosen ? "#231a02" : "#e9edf4", { align: "center", room: 130 });
  });
}

const scene = {
  height: (440 * WIDTH) / FIELD,
  widest: FIELD,
  rate: 0.8,
  draw(brush, { clip, frame }) {
    const at = Math.min(frame, clip.last);
    const choices = (clip.choices.get(at) ?? []).map(({ notes, row }) => notes.actions(row));
    brush.at(0, 0, { across: WIDTH / FIELD }, () => drawField(brush, clip.props.frames[at], choices));
  },
};
