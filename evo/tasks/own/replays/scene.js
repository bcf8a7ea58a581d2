// A user's game: its pictures where it has them, and otherwise charts.
const PAPER = "#eef2f7", INK = "#27314a", SOFT = "#56627a";
const brief = (value) => value.toLocaleString("en", { maximumSignificantDigits: 4 });

const scene = {
  async prepare(clips) {
    for (const clip of clips) clip.scene = clip.pictures.length ? pictureScene(clips) : chartScene(clip);
    this.height = Math.max(...clips.map((clip) => clip.scene.height));
    // A game has no clock, so its pace is chosen for it to last about 15 seconds.
    const frames = Math.max(...clips.map((clip) => clip.last - clip.first));
    this.rate = clips[0].props.rate ?? Math.min(Math.max(frames / 15, 2), 60);
  },
  load: ({ clip, frame }) => clip.scene.load?.(clip.pictureAt(frame)),
  draw(brush, { clip, frame }) {
    brush.box(0, 0, WIDTH, this.height, 0, PAPER);
    clip.scene.draw(brush, clip, frame);
    brush.text(`Score ${clip.scoreAt(frame)}`, WIDTH - 12, 14, 14, INK, { align: "right", weight: 700 });
  },
};
