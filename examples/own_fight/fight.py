"""A fight that evo's rules cannot play: two ranks close in, and those in range shoot.

evo balance --units examples/own_fight/units.csv --size 3 --fight examples/own_fight/fight.py:fight
"""

import random


def fight(first, second, seed):
    dice, sides, distance = random.Random(seed), (first, second), 5
    while all(sides):
        for own, foes in (sides, sides[::-1]):
            for unit in own:
                target = dice.choice(foes)
                if unit["range"] >= distance and dice.random() >= target["dodge"]:
                    target["hp"] -= unit["damage"]
        sides = tuple([unit for unit in side if unit["hp"] > 0] for side in sides)
        distance -= 1
    return 1 if sides[0] else 0 if sides[1] else 0.5
