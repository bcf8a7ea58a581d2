// The track is 4.8 long, and the pole 1.
const scene = {
  height: 320,
  rate: 50,
  draw(brush, { clips, clip, frame }) {
    const zoom = 170, rail = 262;
    brush.box(0, 0, WIDTH, 320, 0, "#eef2f7");
    brush.box(0, rail, WIDTH, 60, 0, "#dbe2ec");
    brush.line([WIDTH / 2 - 2.4 * zoom, rail, WIDTH / 2 + 2.4 * zoom, rail], "#56627a", 4);
    for (const metre of [-2.4, -2, -1, 0, 1, 2, 2.4]) {
      const x = WIDTH / 2 + metre * zoom, isEnd = Math.abs(metre) > 2;
      brush.line([x, rail - (isEnd ? 26 : 0), x, rail + 9], isEnd ? "#e4572e" : "#56627a", 3);
      brush.text(metre, x, rail + 26, 14, "#56627a", { align: "center" });
    }
    for (const own of [...clips.filter((other) => other !== clip), clip]) {
      const { position, angle } = own.at(frame);
      brush.at(WIDTH / 2 + position * zoom, rail - 44, { alpha: own === clip ? 1 : 0.5 }, () => {
        const reach = zoom * Math.tan(0.2094);
        brush.shape([0, 0, -reach, -zoom, reach, -zoom], "#1f9e8918");
        brush.box(-46, 0, 92, 30, 8, own.colour);
        for (const x of [-27, 27]) brush.oval(x, 32, 9, 9, "#fff", "#27314a", 4);
        brush.at(0, 0, { turn: angle }, () => brush.box(-5, -zoom, 10, zoom, 5, "#f0a030"));
        brush.oval(0, 0, 7, 7, "#27314a");
      });
    }
    brush.text(`${clip.scoreAt(frame)} steps`, WIDTH - 22, 28, 20, "#27314a", { align: "right", weight: 700 });
  },
};
