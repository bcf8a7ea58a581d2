// Showdown's simulator without a server: one JSON line in, one JSON line out.
const readline = require("node:readline");
const { Battle, extractChannelMessages } = require(`${process.argv[2]}/dist/sim/battle`);
const { Dex, Teams } = require(process.argv[2]);

const FORMAT = "gen5randombattle";
const dex = Dex.mod("gen5");
let battle, outbox;

// The first word keeps the teams of a roster apart from those of the battles.
const seedOf = (stream, number) => [stream, 0x5eed, number >>> 16, number & 0xffff];

function roster({ count }) {
  const teams = Array.from({ length: count }, (_, number) =>
    Teams.generate(FORMAT, { seed: seedOf(0, number) }),
  );
  const moves = {}, species = {};
  const rules = new Battle({ formatid: FORMAT });
  for (const set of teams.flat()) {
    const entry = dex.species.get(set.species);
    species[entry.id] = entry;
    set.species = entry.id;
    set.stats = rules.spreadModify(entry.baseStats, set);
    for (const id of set.moves) moves[id] = dex.moves.get(id);
  }
  return { teams, moves, species, types: dex.types.all() };
}

function start({ seed }) {
  outbox = [];
  const send = (kind, data) => outbox.push([kind, [data].flat().join("\n")]);
  battle = new Battle({ formatid: FORMAT, seed: seedOf(1, seed), send });
  for (const [index, side] of ["p1", "p2"].entries()) {
    const team = Teams.generate(FORMAT, { seed: seedOf(2 + index, seed) });
    battle.setPlayer(side, { name: side, team });
  }
  return news();
}

function choose({ choices }) {
  for (const [side, choice] of Object.entries(choices)) battle.choose(side, choice);
  return news();
}

// Each side gets its own view of the log, and its request after that.
function news() {
  battle.sendUpdates();
  const logs = { p1: [], p2: [] }, requests = { p1: [], p2: [] };
  for (const [kind, text] of outbox.splice(0)) {
    if (kind === "update") {
      const views = extractChannelMessages(text, [1, 2]);
      logs.p1.push(...views[1]);
      logs.p2.push(...views[2]);
    } else if (kind === "sideupdate") {
      const [side, ...lines] = text.split("\n");
      requests[side].push(...lines);
    }
  }
  const lines = { p1: [...logs.p1, ...requests.p1], p2: [...logs.p2, ...requests.p2] };
  return { lines, ended: battle.ended, winner: battle.winner };
}

// The process ends with its input, and so never outlives its parent.
readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const call = JSON.parse(line);
  console.log(JSON.stringify({ roster, start, choose }[call.command](call)));
});
