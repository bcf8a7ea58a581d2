// A desert at dusk. All players run the same course, so they share one stage.
const GROUND = 250;

function drawDesert(brush, travelled) {
  ["#fbd9ae", "#fce1bb", "#fde9c9", "#fef0d8"].forEach((colour, band) =>
    brush.box(0, band * 55, WIDTH, 300, 0, colour),
  );
  brush.oval(700, 150, 62, 62, "#fff8e6");
  for (const [pace, length, tallest, colour] of [[0.04, 260, 110, "#f3c9a1"], [0.15, 330, 62, "#eab58c"]]) {
    const first = Math.floor((travelled * pace) / length);
    for (let mesa = first - 1; mesa < first + 5; mesa++) {
      const x = mesa * length - travelled * pace, top = GROUND - tallest * (0.4 + 0.6 * chanceOf(mesa + pace));
      const width = length * (0.45 + 0.5 * chanceOf(mesa - pace));
      brush.shape([x - 50, GROUND, x, top + 22, x + 12, top, x + width - 70, top, x + width - 52, top + 26, x + width, GROUND], colour);
    }
  }
  brush.box(0, GROUND, WIDTH, 60, 0, "#d99a63");
  brush.box(0, GROUND - 1, WIDTH, 5, 0, "#b9784a");
  for (let stone = Math.floor(travelled / 45) - 1; stone < travelled / 45 + 23; stone++) {
    const x = (stone + chanceOf(stone)) * 45 - travelled;
    brush.box(x, GROUND + 12 + 30 * chanceOf(-stone), 6 + 14 * chanceOf(stone / 3), 3, 2, "#c4854f");
  }
}

function drawCacti(brush, width, height) {
  const count = Math.max(Math.round((2.1 * width) / height), 1), each = width / count;
  for (let index = 0; index < count; index++) {
    const x = (index + 0.5) * each, tall = height * (index % 2 ? 0.9 : 1), arm = each * 0.36;
    brush.line([x - arm, -tall * 0.7, x - arm, -tall * 0.42, x, -tall * 0.38], "#3d7a4a", each * 0.24);
    brush.line([x + arm, -tall * 0.8, x + arm, -tall * 0.56, x, -tall * 0.52], "#3d7a4a", each * 0.24);
    brush.box(x - each * 0.19, -tall, each * 0.38, tall + 2, [each, each, 0, 0], "#4a9159");
  }
}

function drawBird(brush, width, height, frame) {
  brush.at(0, -height, { across: width / 100, down: height / 100 }, () => {
    const tip = 50 + 46 * Math.sin(frame / 3);
    brush.shape([0, 44, 22, 34, 24, 50], "#f0a030");
    brush.oval(56, 54, 32, 13, "#5b4a78");
    brush.oval(27, 42, 12, 13, "#5b4a78");
    brush.shape([80, 48, 100, 42, 98, 64], "#5b4a78");
    brush.shape([40, 52, 72, tip, 70, 54], "#80699f");
    brush.oval(24, 39, 2.5, 3, "#fff");
  });
}

// Within a box of 100 by 100, with the feet at the bottom.
function drawRunner(brush, colour, { ducking, altitude }, frame, isDown) {
  const swing = altitude || isDown ? 0.4 : Math.sin(frame * 0.7);
  const [headX, headY, headHeight] = ducking ? [66, 8, 46] : [48, 0, 34];
  for (const side of [-1, 1]) {
    const foot = 42 + 15 * swing * side, lift = Math.max(swing * side, 0) * 8;
    brush.line([42, 68, foot, 95 - lift, foot + 8, 95 - lift], colour, 10);
  }
  for (let plate = 0; plate < 4; plate++) {
    const x = 14 + plate * 10, y = ducking ? 30 - plate * 4 : 52 - plate * 8;
    brush.shape([x - 4, y + 8, x - 3, y - 9, x + 10, y + 2], "#ffc857");
  }
  brush.shape(ducking ? [0, 22, 40, 20, 36, 74] : [0, 40, 36, 46, 36, 78], colour);
  brush.oval(45, ducking ? 46 : 56, 27, ducking ? 32 : 24, colour);
  if (!ducking) brush.line([54, 50, 62, 22], colour, 24);
  brush.oval(55, ducking ? 60 : 62, 12, 14, "#fff5");
  brush.box(headX, headY, 100 - headX, headHeight, 15, colour);
  brush.line([84, headY + headHeight * 0.72, 97, headY + headHeight * 0.72], "#0005", 2.5);
  const [eyeX, eyeY] = [headX + (ducking ? 13 : 21), headY + headHeight * 0.38];
  brush.oval(eyeX, eyeY, ducking ? 5 : 7, ducking ? 10 : 7, "#fff");
  if (isDown) brush.text("×", eyeX, eyeY, 18, "#222", { align: "center", weight: 800 });
  else brush.oval(eyeX + 2, eyeY, ducking ? 2.5 : 3.4, ducking ? 5 : 3.4, "#222");
}

const scene = {
  height: 300,
  rate: 60,
  ending: "To the crash",
  draw(brush, { clips, clip, frame }) {
    const longest = clips.reduce((best, own) => (own.last > best.last ? own : best));
    const course = longest.at(frame), { width, x, boxes } = clip.props, zoom = WIDTH / width;
    drawDesert(brush, course.travelled * zoom);
    brush.at(0, GROUND, { across: zoom }, () => {
      for (const [left, underside, across, height, isBird] of course.obstacles) {
        const draw = () => (isBird ? drawBird : drawCacti)(brush, across, height, frame);
        if (across) brush.at(left, -underside, {}, draw);
      }
      for (const own of [...clips.filter((other) => other !== clip), clip]) {
        const now = own.at(frame), [across, height] = boxes[now.ducking];
        const left = x - (course.travelled - now.travelled), isDown = frame >= own.last && own.props.crashed;
        brush.oval(left + across / 2, 2, across * 0.4, 2.5, "#0002");
        const pose = { across: across / 100, down: height / 100, alpha: own === clip ? 1 : 0.6 };
        brush.at(left, -now.altitude - height, pose, () => drawRunner(brush, own.colour, now, frame, isDown));
      }
    });
    clips.forEach((own, index) => {
      const y = 26 + 24 * index, isOut = frame >= own.last && own.props.crashed;
      brush.text(own.name + (isOut ? " (crashed)" : ""), WIDTH - 130, y, 16, own.colour, { align: "right", weight: 600, room: 300 });
      brush.text(own.scoreAt(frame, 0), WIDTH - 22, y, 20, "#4a3526", { align: "right", weight: 700 });
    });
    brush.text(`speed ${course.speed.toFixed(1)}`, WIDTH / 2, 26, 15, "#94704e", { align: "center" });
  },
};
