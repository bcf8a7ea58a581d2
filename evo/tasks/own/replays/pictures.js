// Shapes, text and images, at one scale that fits all frames of all players.
const MARGIN = 24, TALLEST = 560, LETTERS = 18;

function pictureScene(clips) {
  const all = clips.flatMap((clip) => clip.pictures);
  const painters = Object.entries({ shapes: shapePainter, text: textPainter, image: imagePainter })
    .map(([kind, painter]) => [kind, painter, all.filter((picture) => kind in picture)])
    .filter(([, , pictures]) => pictures.length)
    .map(([kind, painter, pictures]) => ({ kind, ...painter(pictures) }));
  const painterOf = (picture) => painters.find(({ kind }) => kind in picture);
  return {
    height: Math.max(...painters.map(({ height }) => height)),
    load: (picture) => painterOf(picture).load?.(picture),
    draw: (brush, clip, frame) => painterOf(clip.pictureAt(frame)).draw(brush, clip.pictureAt(frame)),
  };
}

function shapePainter(pictures) {
  let [left, right, bottom, top] = [Infinity, -Infinity, Infinity, -Infinity];
  const cover = (x, y, reach = 0) => {
    [left, right] = [Math.min(left, x - reach), Math.max(right, x + reach)];
    [bottom, top] = [Math.min(bottom, y - reach), Math.max(top, y + reach)];
  };
  const covers = {
    Circle: (x, y, radius) => cover(x, y, Math.abs(radius)),
    Rectangle: (x, y, width, height) => (cover(x, y), cover(x + width, y + height)),
    Line: (x1, y1, x2, y2, _, width) => (cover(x1, y1, width / 2), cover(x2, y2, width / 2)),
    Text: (x, y) => cover(x, y),
  };
  for (const { shapes } of pictures) for (const [kind, ...values] of shapes) covers[kind](...values);
  if (left > right) cover(0, 0);
  const fit = Math.min((WIDTH - 2 * MARGIN) / (right - left), (TALLEST - 2 * MARGIN) / (top - bottom));
  const zoom = Number.isFinite(fit) ? fit : 1, height = Math.max((top - bottom) * zoom + 2 * MARGIN, 160);
  const across = (x) => WIDTH / 2 + (x - (left + right) / 2) * zoom;
  const down = (y) => height / 2 - (y - (bottom + top) / 2) * zoom;
  const paints = {
    Circle(brush, x, y, radius, colour) {
      brush.oval(across(x), down(y), Math.abs(radius) * zoom, Math.abs(radius) * zoom, colour);
    },
    Rectangle: (brush, x, y, wide, tall, colour) => brush.box(across(x), down(y), wide * zoom, -tall * zoom, 0, colour),
    Line(brush, x1, y1, x2, y2, colour, width) {
      brush.line([across(x1), down(y1), across(x2), down(y2)], colour, width > 0 ? Math.max(width * zoom, 1) : 2);
    },
    Text(brush, x, y, words, colour) {
      const half = Math.min(brush.widthOf(words, LETTERS) / 2 + 8, WIDTH / 2); // It stays on the stage.
      const middle = Math.min(Math.max(across(x), half), WIDTH - half);
      brush.text(words, middle, down(y), LETTERS, colour, { align: "center" });
    },
  };
  return { height, draw: (brush, { shapes }) => shapes.forEach(([kind, ...values]) => paints[kind](brush, ...values)) };
}

// Black, red, green, yellow, blue, magenta, cyan and white, as a terminal numbers them.
const TERMINAL_COLOURS = ["#56627a", "#e4572e", "#1f9e89", "#d9a400", "#2e86de", "#d6409f", "#1aa7c4", "#98a4b8"];
const COLOUR_CODE = /\x1b\[([\d;]*)m/;
const CELL = { wide: 0.6, tall: 1.25 }; // of a letter, as a share of its size

// Each letter gets a cell of its own, so that columns line up in any font.
function cellsOf(lines) {
  const graphemes = new Intl.Segmenter();
  let ink = INK, back = null;
  return lines.map((line) =>
    line.split(COLOUR_CODE).flatMap((piece, index) => {
      if (index % 2 === 0) return Array.from(graphemes.segment(piece), ({ segment }) => ({ letter: segment, ink, back }));
      for (const code of piece.split(";").map(Number)) {
        if (code === 0 || code === 39) ink = INK;
        if (code === 0 || code === 49) back = null;
        ink = TERMINAL_COLOURS[code - 30] ?? ink;
        back = TERMINAL_COLOURS[code - 40] ?? back;
      }
      return [];
    }),
  );
}

function textPainter(pictures) {
  let rows = 1, columns = 1;
  for (const { text } of pictures) {
    rows = Math.max(rows, text.length);
    for (const line of text) columns = Math.max(columns, [...line.replace(new RegExp(COLOUR_CODE, "g"), "")].length);
  }
  const size = Math.min((WIDTH - 2 * MARGIN) / columns / CELL.wide, (TALLEST - 2 * MARGIN) / rows / CELL.tall, 40);
  const wide = size * CELL.wide, tall = size * CELL.tall, left = (WIDTH - columns * wide) / 2;
  const draw = (brush, { text }) =>
    cellsOf(text).forEach((cells, row) =>
      cells.forEach(({ letter, ink, back }, column) => {
        const x = left + column * wide, y = MARGIN + row * tall;
        if (back) brush.box(x, y, wide, tall, 0, back);
        brush.text(letter, x + wide / 2, y + tall / 2, size, ink, { align: "center", font: "monospace" });
      }),
    );
  return { height: rows * tall + 2 * MARGIN, draw };
}

function imagePainter([{ size: [wide, tall] }]) {
  const zoom = Math.min(WIDTH / wide, TALLEST / tall);
  let bitmap;
  return {
    height: tall * zoom,
    // Only the shown image is decoded: all of them would take gigabytes.
    async load({ image }) {
      const next = await createImageBitmap(new Blob([bytesOf(image)]));
      bitmap?.close();
      bitmap = next;
    },
    draw: (brush) => bitmap && brush.image(bitmap, (WIDTH - wide * zoom) / 2, 0, wide * zoom, tall * zoom),
  };
}
