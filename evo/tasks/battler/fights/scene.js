// Two rows of cards on a table: the watched side below, and its rival or its shop above.
const KEYWORDS = ["taunt", "shield", "poison", "windfury", "cleave", "reborn"];
const ROW_Y = [284, 94];

function drawCard(brush, [name, tribe, attack, health, keywords, harm, role]) {
  const hue = 360 * chanceOf(tribe), tint = (light) => `hsl(${hue} ${tribe ? 48 : 8}% ${light}%)`;
  const words = KEYWORDS.filter((_, bit) => (keywords >> bit) & 1);
  if (words.includes("shield")) brush.box(-52, -68, 104, 136, 16, "#ffe58a55", "#ffe58a", 2);
  brush.box(-46, -62, 92, 124, 11, "#f6efe0", words.includes("taunt") ? "#8b97ab" : "#0004", words.includes("taunt") ? 7 : 1);
  brush.box(-41, -57, 82, 56, 7, tint(42));
  const kind = name.replace(/ #\d+$/, "");
  const corners = 3 + Math.floor(5 * chanceOf(kind)), dent = 9 + 10 * chanceOf(`${kind}!`);
  const emblem = Array.from({ length: 2 * corners }, (_, at) => {
    const angle = (Math.PI * at) / corners, radius = at % 2 ? dent : 22;
    return [radius * Math.sin(angle), -28 - radius * Math.cos(angle)];
  });
  brush.shape(emblem.flat(), tint(78));
  brush.oval(0, -28, 5, 5, tint(30));
  brush.text(name, 0, 11, 12.5, "#2a2418", { align: "center", weight: 700, room: 82 });
  brush.text(words.join(" ") || tribe.toLowerCase(), 0, 27, 11, "#7a6c50", { align: "center", room: 82 });
  for (const [x, value, colour] of [[-30, attack, "#c98a12"], [30, Math.max(health, 0), "#cf4437"]]) {
    brush.oval(x, 52, 15, 15, colour, "#f6efe0", 2);
    brush.text(value, x, 53, 15, "#fff", { align: "center", weight: 800, room: 24 });
  }
  if (role === "dead") brush.box(-46, -62, 92, 124, 11, "#1b2230b0");
  if (harm) {
    brush.oval(0, -28, 25, 18, "#cf4437", "#fff", 2);
    brush.text(`−${harm}`, 0, -27, 18, "#fff", { align: "center", weight: 800, room: 42 });
  }
}

function drawHealths(brush, healths, seat) {
  healths.forEach((health, index) => {
    const y = 34 + 44 * index, colour = index === seat ? "#ffc857" : health > 0 ? "#e9edf4" : "#5b6675";
    brush.text(`Player ${index + 1}`, 16, y, 13, colour);
    brush.text(Math.max(health, 0), 124, y, 13, colour, { align: "right", weight: 700 });
    brush.meter(16, y + 12, 108, 6, health / 40, index === seat ? "#ffc857" : "#5fd38d", "#fff2");
  });
}

const scene = {
  height: 380,
  rate: 1.5,
  draw(brush, { clip, frame }) {
    const { rows, labels, healths } = clip.props.pictures[clip.at(frame).picture];
    const left = healths ? 140 : 0, middle = (left + WIDTH) / 2, strike = [];
    brush.box(0, 0, WIDTH, 380, 0, "#1b2230");
    brush.box(left + 10, 10, WIDTH - left - 20, 360, 16, "#24524b");
    if (labels[1] === "Shop") brush.box(left + 10, 10, WIDTH - left - 20, 172, [16, 16, 0, 0], "#5d4631");
    if (healths) drawHealths(brush, healths, clip.props.seat);
    rows.forEach((row, side) => {
      const gap = Math.min(110, (WIDTH - left - 60) / row.length);
      brush.text(labels[side], left + 22, side ? 173 : 202, 13, "#fff9", { weight: 700 });
      row.forEach((card, place) => {
        const x = middle + gap * (place - (row.length - 1) / 2), towards = side ? 1 : -1;
        brush.at(x, ROW_Y[side], { across: gap / 110 }, () => drawCard(brush, card));
        if (card[7] >= 0) strike[card[7]] = [x, ROW_Y[side] + 70 * towards];
      });
    });
    if (strike[0] && strike[1]) {
      const turn = Math.atan2(strike[1][1] - strike[0][1], strike[1][0] - strike[0][0]);
      brush.line(strike.flat(), "#ffc857", 4);
      brush.at(...strike[1], { turn }, () => brush.shape([6, 0, -12, -9, -12, 9], "#ffc857"));
    }
  },
};
