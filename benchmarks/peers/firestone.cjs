// Firestone's Battlegrounds simulator on two boards of blank cards. Prints its fights a second.
// Needs: npm install @firestone-hs/simulate-bgs-battle, with NODE_PATH at that node_modules.
const { AllCardsService } = require("@firestone-hs/reference-data");
const { simulateBattle } = require("@firestone-hs/simulate-bgs-battle");
const { CardsData } = require("@firestone-hs/simulate-bgs-battle/dist/cards/cards-data");

const FIGHTS = 20000;
// It downloads its cards unless given some, and looks for CS2_122 to tell that they have loaded.
const cards = new AllCardsService();
cards.initializeCardsDbFromCards(
  ["CS2_122", "HERO"].map((id, index) => ({ id, dbfId: index + 1, name: id, techLevel: 1 })),
);
const data = new CardsData(cards, false);
data.inititialize([]);

let entityId = 0;
const [playerBoard, opponentBoard] = JSON.parse(process.argv[2]).map((stats) => ({
  player: { cardId: "HERO", hpLeft: 40, tavernTier: 1, heroPowers: [], questEntities: [] },
  board: stats.map(([attack, health]) => ({ entityId: ++entityId, cardId: "CS2_122", attack, health })),
}));
const options = {
  numberOfSimulations: FIGHTS,
  maxAcceptableDuration: 600000,
  includeOutcomeSamples: false,
  skipInfoLogs: true,
};
const battle = simulateBattle({ playerBoard, opponentBoard, options, gameState: { currentTurn: 1 } }, cards, data);
const started = performance.now();
let step = battle.next();
while (!step.done) step = battle.next();
const rate = (1000 * FIGHTS) / (performance.now() - started);
console.log(JSON.stringify({ rate, win: step.value.won / FIGHTS }));
