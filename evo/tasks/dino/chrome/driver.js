// Plays chrome://dino by key events. The page's clock is replaced, so every frame is equally long.
function evoDriver() {
  const changed = (what) =>
    new Error(`This browser's Dino page has changed: ${what}. evo knows that of Chromium 156.`);
  if (typeof Runner === "undefined") throw changed("it has no Runner, or this is not chrome://dino");
  const game = Runner.getInstance?.();
  const needed = {
    "": "currentSpeed distanceRan playing crashed playingIntro updatePending raqId update",
    tRex: "xPos yPos jumping ducking jumpVelocity",
    horizon: "obstacles obstacleHistory clouds",
  };
  for (const [owner, names] of Object.entries(needed)) {
    for (const name of names.split(" ")) {
      if ((owner ? game?.[owner] : game)?.[name] === undefined) throw changed(`it has no ${name}`);
    }
  }
  for (const [name, value] of Object.entries({ speed: 6, maxSpeed: 13, acceleration: 0.001 })) {
    if (game.config?.[name] !== value) throw changed(`its ${name} is not ${value}`);
  }

  // Sums of this length are exact, so the game sees the same length in every frame.
  const FRAME = Math.ceil((1000 / 60) * 2 ** 30) / 2 ** 30;
  const KEYS = { up: 38, down: 40, enter: 13 }, HORIZON = 30, FLOOR = 140, INTRO_FRAMES = 24;
  const realNow = performance.now.bind(performance), realFrame = requestAnimationFrame.bind(window);
  const waiting = new Map();
  let now = Math.ceil(realNow()), requests = 0, held = "none";
  cancelAnimationFrame(game.raqId);
  performance.now = () => now;
  window.requestAnimationFrame = (callback) => (waiting.set(++requests, callback), requests);
  window.cancelAnimationFrame = (request) => waiting.delete(request);
  if (game.updatePending) game.raqId = requestAnimationFrame(game.update.bind(game));

  const send = (type, key) =>
    document.dispatchEvent(new KeyboardEvent(type, { keyCode: KEYS[key], bubbles: true }));
  const pause = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));

  function step(action) {
    if (held !== action && held !== "none") send("keyup", held);
    // A second Down in the air would slow the drop.
    const repeats = action === "up" || !(game.tRex.jumping || game.tRex.ducking);
    if (action !== "none" && (held !== action || repeats)) send("keydown", action);
    held = action;
    now += FRAME;
    for (const [request, callback] of [...waiting]) if (waiting.delete(request)) callback(now);
  }

  function observe() {
    const { xPos, yPos, jumpVelocity } = game.tRex, speed = game.currentSpeed;
    const [first, second] = game.horizon.obstacles.filter((own) => own.xPos + own.width > xPos);
    const frames = (own, edge) => (own ? Math.min((own.xPos + edge - xPos) / speed, HORIZON) : HORIZON);
    const top = first ? FLOOR - first.yPos : 0;
    return [
      ...[speed, 93 - yPos, -jumpVelocity, frames(first, -44), frames(first, first?.width), top],
      ...[first ? top - first.typeConfig.height : 0, frames(second, -44)],
    ];
  }

  function stepUntil(isDone, action, failure) {
    for (let frames = 0; !isDone(); frames++) {
      if (frames > 10000) throw changed(failure);
      step(action);
    }
  }

  // The opening animation runs on real time, and moves the dino a pixel a frame.
  async function open() {
    if (game.playing || game.crashed) return;
    stepUntil(() => game.playingIntro, "up", "a jump does not start the game");
    for (let frames = 1; frames < INTRO_FRAMES; frames++) step("none");
    for (let waits = 0; game.playingIntro; waits++) {
      if (waits > 500) throw changed("its opening does not end");
      await pause(20);
    }
  }

  // A game restarts only after a crash. With a seed, its course is always the same.
  function restart(seed) {
    stepUntil(() => game.crashed, "none", "standing still does not end the game");
    step("none");
    now = 1000;
    if (seed !== undefined) {
      let count = 0;
      const scramble = (bits) => {
        bits = Math.imul(bits ^ (bits >>> 16), 0x7feb352d);
        bits = Math.imul(bits ^ (bits >>> 15), 0x846ca68b);
        return (bits ^ (bits >>> 16)) >>> 0;
      };
      Math.random = () => scramble(scramble(scramble(seed) + ++count) ^ seed) / 2 ** 32;
      game.horizon.obstacleHistory.length = game.horizon.clouds.length = 0;
    }
    send("keyup", "enter");
    if (game.crashed) throw changed("Enter does not restart the game");
  }

  // `choose` maps an observation to "up", "down" or "none". `watch` is called after each frame.
  async function play(choose, { seed, frames: most = Infinity, realSpeed = false, watch } = {}) {
    await open();
    restart(seed);
    let frames = 0, due = realNow();
    while (!game.crashed && frames < most) {
      if (realSpeed) {
        due = Math.max(due + FRAME, realNow() - 100);
        while (realNow() < due || game.paused) await new Promise(realFrame);
      } else if (game.paused) {
        throw new Error("The game has paused, since its window lost the focus.");
      }
      const seen = observe(), action = choose(seen);
      step(action);
      if (!game.distanceRan) throw changed("it does not run on the virtual clock");
      frames++;
      watch?.(game, seen, action);
    }
    const score = Math.round(Math.ceil(game.distanceRan) * 0.025);
    return { score, frames, survived: !game.crashed };
  }

  return { play };
}
