// Showdown's own damage for each case on standard input: all 16 rolls.
const { Battle } = require(process.argv[2]);

const rolls = ({ fighters, move, weather, critical }) => {
  const battle = new Battle({ formatid: "gen5customgame", seed: [1, 2, 3, 4] });
  fighters.forEach(({ species, level, ability, item }, index) =>
    battle.setPlayer(`p${index + 1}`, { team: [{ species, level, ability, item, moves: [move] }] }),
  );
  battle.makeChoices("team 1", "team 1");
  battle.field.clearWeather();
  const [user, target] = battle.sides.map((side) => side.active[0]);
  if (weather) battle.field.setWeather(weather, user);
  [user, target].forEach((pokemon, index) => {
    const { stats: { hp, ...stats }, health, boosts, status } = fighters[index];
    Object.assign(pokemon, { maxhp: hp, baseMaxhp: hp, hp: health, status, storedStats: stats });
    pokemon.clearBoosts();
    pokemon.setBoost(boosts);
  });
  let active = battle.dex.getActiveMove(move);
  if (active.id === "hiddenpower") user.hpType = active.type;
  battle.setActiveMove(active, user, target);
  for (const event of ["ModifyType", "ModifyMove"]) {
    battle.singleEvent(event, active, null, user, target, active, active);
    active = battle.runEvent(event, user, target, active, active);
  }
  active.willCrit = critical;
  if (!battle.runEvent("TryHit", target, user, active)) return Array(16).fill(0);
  battle.runEvent("TryPrimaryHit", target, user, active);
  return Array.from({ length: 16 }, (_, index) => {
    battle.random = () => 15 - index;
    return battle.actions.getDamage(user, target, active) || 0;
  });
};

console.log(JSON.stringify(JSON.parse(require("node:fs").readFileSync(0)).map(rolls)));
