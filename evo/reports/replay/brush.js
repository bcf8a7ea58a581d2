// The few shapes that all scenes are drawn with, on a stage 960 wide.
const WIDTH = 960, FONT = "system-ui, sans-serif";
const PLAYER_COLOURS = ["#1f9e89", "#e4572e", "#7a5cd6", "#2e86de", "#d6409f", "#b8860b", "#56666b", "#6aa121"];

function brushFor(context) {
  const paint = (fill, stroke, width = 2) => {
    if (fill) (context.fillStyle = fill), context.fill();
    if (stroke) (context.strokeStyle = stroke), (context.lineWidth = width), context.stroke();
  };
  const trace = (points) => {
    context.beginPath();
    for (let at = 0; at < points.length; at += 2) context.lineTo(points[at], points[at + 1]);
  };
  const brush = {
    box(x, y, width, height, radius, ...style) {
      context.beginPath();
      context.roundRect(x, y, width, height, radius);
      paint(...style);
    },
    oval(x, y, across, down, ...style) {
      context.beginPath();
      context.ellipse(x, y, across, down, 0, 0, 2 * Math.PI);
      paint(...style);
    },
    shape(points, ...style) {
      trace(points);
      context.closePath();
      paint(...style);
    },
    line(points, colour, width) {
      context.lineCap = context.lineJoin = "round";
      trace(points);
      paint(null, colour, width);
    },
    text(words, x, y, size, colour, { align = "left", weight = 500, room = Infinity, font = FONT } = {}) {
      context.font = `${weight} ${size}px ${font}`;
      Object.assign(context, { textAlign: align, textBaseline: "middle", fillStyle: colour });
      let shown = String(words).slice(0, 200);
      while (shown.length > 1 && context.measureText(shown).width > room * 1.25) {
        shown = `${shown.slice(0, -2)}…`;
      }
      context.fillText(shown, x, y, Math.min(room, WIDTH));
    },
    widthOf(words, size) {
      context.font = `500 ${size}px ${FONT}`;
      return context.measureText(words).width;
    },
    image(bitmap, x, y, width, height) {
      context.imageSmoothingEnabled = width < 3 * bitmap.width; // Large pixels stay sharp.
      context.drawImage(bitmap, x, y, width, height);
    },
    meter(x, y, width, height, share, colour, back = "#0005") {
      brush.box(x, y, width, height, height / 2, back);
      if (share > 0) brush.box(x, y, Math.max(width * share, height), height, height / 2, colour);
    },
    // Draws with the origin at (x, y).
    at(x, y, { across = 1, down = across, turn = 0, alpha = 1 }, draw) {
      context.save();
      context.translate(x, y);
      context.rotate(turn);
      context.scale(across, down);
      context.globalAlpha *= alpha;
      draw();
      context.restore();
    },
  };
  return brush;
}

const bytesOf = (base64) => Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));

// A steady number in [0, 1) for a text or a number, for colours and scenery.
function chanceOf(key) {
  let bits = 2166136261;
  for (const letter of `${key}.`) bits = Math.imul(bits ^ letter.codePointAt(0), 16777619);
  bits = Math.imul(bits ^ (bits >>> 15), 0x846ca68b);
  return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
}
