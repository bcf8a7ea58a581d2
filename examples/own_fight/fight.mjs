// The fight of fight.py as a program: a line of JSON in, a line with the result out.
//
// evo mine --units examples/own_fight/units.csv --size 3 --fight-command "node examples/own_fight/fight.mjs"
import { createHash } from "node:crypto";
import { createInterface } from "node:readline";

function dice(seed) {
  let state = createHash("sha256").update(String(seed)).digest().readUInt32LE() % 2147483646 + 1;
  return () => (state = (state * 48271) % 2147483647) / 2147483647;
}

function fight({ first, second, seed }) {
  const roll = dice(seed);
  for (let distance = 5; first.length && second.length; distance--) {
    for (const [own, foes] of [[first, second], [second, first]]) {
      for (const unit of own) {
        const target = foes[Math.floor(roll() * foes.length)];
        if (unit.range >= distance && roll() >= target.dodge) target.hp -= unit.damage;
      }
    }
    [first, second] = [first, second].map((side) => side.filter((unit) => unit.hp > 0));
  }
  return first.length ? 1 : second.length ? 0 : 0.5;
}

for await (const line of createInterface({ input: process.stdin })) console.log(fight(JSON.parse(line)));
