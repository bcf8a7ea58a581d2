"""Damage, speed and accuracy, with the integer rounding of Showdown's fifth generation."""

from evo.game import compiled, compiled_apart
from evo.tasks.combat.tables import IMMUNE, ONE, Dex, Entry, Fighter
from evo.tasks.combat.terms import Ailment, Fact, Formula, Kind, Perk, Quantity, Stat

LOWEST_ROLL, MEAN_ROLL = 85, 92
HALF, ONE_AND_A_HALF = ONE // 2, ONE * 3 // 2
WEAK_POWER = 60
_WEIGHTS = (100, 250, 500, 1000, 2000)  # hectograms, each worth 20 more power

type Factors = tuple[int, int, int, int, int]  # the first five quantities


@compiled
def has(bits: int, term: int) -> bool:
    return bool((bits >> term) & 1)


@compiled
def _bit(term: int, holds: bool) -> int:
    return int(holds) << term


@compiled
def perks(dex: Dex, fighter: Fighter) -> int:
    return int(dex.traits[fighter.ability].perks | dex.traits[fighter.item].perks)


@compiled
def guard(dex: Dex, user: Fighter, target: Fighter) -> Entry:
    """The target's ability, as far as it holds against this user."""
    return dex.traits[0 if has(perks(dex, user), Perk.IGNORES_ABILITIES) else target.ability]


@compiled
def type_of(move: Entry, user: Fighter) -> int:
    return int(user.types[0] if move.formula == Formula.OWN_TYPE else move.type)


@compiled
def is_same_type(user: Fighter, kind: int) -> bool:
    return bool(kind and (kind == user.types[0] or kind == user.types[1]))


@compiled
def chart_exponent(dex: Dex, kind: int, target: Fighter) -> int:
    """Of 2, by the types alone. It is below -2 for an immunity."""
    return int(dex.chart[kind, target.types[0]] + dex.chart[kind, target.types[1]])


@compiled
def chart_multiplier(dex: Dex, kind: int, target: Fighter) -> float:
    exponent = chart_exponent(dex, kind, target)
    return 0.0 if exponent < -2 else float(0.25 * (1 << (exponent + 2)))


@compiled
def effectiveness(dex: Dex, user: Fighter, target: Fighter, move: Entry) -> int:
    """The exponent of 2 that multiplies the damage, or `IMMUNE`."""
    kind, ability = type_of(move, user), guard(dex, user, target)
    if kind and ability.absorbs == kind:
        return IMMUNE
    if not move.checks_type:
        return 0
    exponent = 0
    for index in range(2):
        own = dex.chart[kind, target.types[index]]
        if own != IMMUNE:
            exponent += own
        elif not has(dex.traits[user.ability].pierces, kind):
            return IMMUNE
    if kind and move.kind and exponent <= 0 and has(ability.perks, Perk.ONLY_WEAKNESS_HURTS):
        return IMMUNE
    return exponent


@compiled
def _scaled(value: int, factor: int) -> int:
    """Halves round down."""
    return (value * factor + HALF - 1) >> 12


@compiled
def _chained(first: int, second: int) -> int:
    return (first * second + HALF) >> 12


@compiled
def boosted(value: int, stages: int) -> int:
    return value * (2 + stages) >> 1 if stages >= 0 else value * 2 // (2 - stages)


@compiled
def _facts_of(holder: Fighter, weather: int) -> int:
    health, most = holder.health, holder.stats[0]
    return (
        _bit(Fact.RAIN + weather - 1, weather > 0)
        | _bit(Fact.FULL_HEALTH, health == most)
        | _bit(Fact.HALF_HEALTH, 2 * health <= most)
        | _bit(Fact.LOW_HEALTH, 3 * health <= most)
        | _bit(Fact.AILING, holder.status > 0)
        | _bit(Fact.POISONED, Ailment.POISON <= holder.status <= Ailment.TOXIC)
        | _bit(Fact.CHARGED, holder.charged > 0)
        | _bit(Fact.NO_ITEM, holder.item == 0)
    )


@compiled
def _holds(factor: Entry, facts: int, kind: int) -> bool:
    return bool(facts & factor.when == factor.when) and has(factor.types, kind)


@compiled_apart
def _with_trait(factors: Factors, trait: Entry, facts: int, kind: int) -> Factors:
    power, attack, defense, harm, same_type = factors
    for index in range(trait.count):
        factor = trait.factors[index]
        if _holds(factor, facts, kind):
            power = _chained(power, factor.by if factor.of == Quantity.POWER else ONE)
            attack = _chained(attack, factor.by if factor.of == Quantity.ATTACK else ONE)
            defense = _chained(defense, factor.by if factor.of == Quantity.DEFENSE else ONE)
            harm = _chained(harm, factor.by if factor.of == Quantity.DAMAGE else ONE)
            same_type = factor.by if factor.of == Quantity.SAME_TYPE else same_type
    return power, attack, defense, harm, same_type


@compiled
def _own_factor(dex: Dex, holder: Fighter, quantity: int, weather: int) -> int:
    """For the quantities that depend on no move."""
    total = ONE
    for number in (holder.ability, holder.item):
        trait = dex.traits[number]
        for index in range(trait.count):
            factor = trait.factors[index]
            if factor.of == quantity:
                facts = _facts_of(holder, weather) | _bit(Fact.ATTACKING, True)
                total = _chained(total, factor.by if _holds(factor, facts, 0) else ONE)
    return total


@compiled_apart
def speed(dex: Dex, fighter: Fighter, weather: int) -> int:
    value = boosted(fighter.stats[Stat.SPEED], fighter.boosts[Stat.SPEED])
    value = _scaled(value, _own_factor(dex, fighter, Quantity.SPEED, weather))
    return value // 4 if fighter.status == Ailment.PARALYSIS else value


@compiled_apart
def accuracy(dex: Dex, user: Fighter, target: Fighter, move: Entry, weather: int) -> float:
    if not move.accuracy or has(perks(dex, user) | perks(dex, target), Perk.NO_MISSES):
        return 1.0
    chance = move.accuracy * _own_factor(dex, user, Quantity.ACCURACY, weather) / (100 * ONE)
    stages = user.boosts[Stat.ACCURACY]
    chance *= (3 + max(stages, 0)) / (3 - min(stages, 0))
    return float(min(chance, 1.0))


@compiled
def priority(dex: Dex, user: Fighter, move: Entry) -> int:
    return int(move.priority + (not move.kind and has(perks(dex, user), Perk.QUICK_STATUS)))


@compiled_apart
def _varied_power(dex: Dex, user: Fighter, target: Fighter, move: Entry, weather: int) -> int:
    formula, power = move.formula, int(move.power)
    if formula == Formula.FOE_WEIGHT:
        power = 20
        for weight in _WEIGHTS:
            power += 20 * (target.weight >= weight)
    elif formula == Formula.WEIGHT_RATIO:
        power = 20 + 20 * min(max(user.weight // target.weight, 1), 5)
    elif formula == Formula.OWN_HEALTH:
        power = max(power * user.health // user.stats[0], 1)
    elif formula == Formula.SLOWNESS:
        own = max(speed(dex, user, weather), 1)
        power = min(25 * speed(dex, target, weather) // own + 1, 150)
    elif formula == Formula.BOOSTS:
        for stages in user.boosts:
            power += 20 * max(stages, 0)
    elif formula == Formula.NO_ITEM:
        item = dex.traits[user.item]
        if not user.item or is_spent_on(item, type_of(move, user)):
            power *= 2
    return power


@compiled
def is_spent_on(item: Entry, kind: int) -> bool:
    return has(item.perks, Perk.SPENT_ON_ATTACK) and has(item.factors[0].types, kind)


@compiled_apart
def damage(
    dex: Dex, user: Fighter, target: Fighter, move: Entry, weather: int, roll: int, critical: bool
) -> int:
    """Of one hit. `roll` is from 85 to 100."""
    exponent = effectiveness(dex, user, target, move) if move.kind else IMMUNE
    if exponent == IMMUNE:
        return 0
    formula, kind = move.formula, type_of(move, user)
    if formula == Formula.LEVEL:
        return int(user.level)
    if formula == Formula.HALF_HEALTH:
        return int(max(target.health // 2, 1))
    power = _varied_power(dex, user, target, move, weather) if formula else int(move.power)
    if not power:
        return 0
    physical = move.kind == Kind.PHYSICAL
    meets_defense = physical or formula == Formula.FOE_DEFENSE
    facts = (
        _bit(Fact.WEAK_MOVE, power <= WEAK_POWER)
        | _bit(Fact.PUNCH, move.punch > 0)
        | _bit(Fact.RECOIL, move.risky > 0)
        | _bit(Fact.SECONDARY, move.chance > 0)
        | _bit(Fact.EFFECTIVE, exponent > 0)
        | _bit(Fact.RESISTED, exponent < 0)
        | _bit(Fact.CRITICAL, critical)
        | _bit(Fact.MOVING_LAST, target.acted > 0)
    )
    doubled = formula == Formula.AILING and 0 < user.status < Ailment.SLEEP
    factors = (ONE * (1 + doubled), ONE, ONE, ONE, ONE_AND_A_HALF)
    ability, item = dex.traits[user.ability], dex.traits[user.item]
    if ability.count or item.count:
        own = facts | _facts_of(user, weather) | _role(Fact.ATTACKING, physical)
        factors = _with_trait(_with_trait(factors, ability, own, kind), item, own, kind)
    armor, item = guard(dex, user, target), dex.traits[target.item]
    if armor.count or item.count:
        own = facts | _facts_of(target, weather) | _role(Fact.DEFENDING, meets_defense)
        factors = _with_trait(_with_trait(factors, armor, own, kind), item, own, kind)
    by_power, by_attack, by_defense, by_damage, by_same_type = factors

    source = target if formula == Formula.FOE_ATTACK else user
    stat = Stat.ATTACK + (0 if physical else 2)
    stages = 0 if has(armor.perks, Perk.IGNORES_BOOSTS) else source.boosts[stat]
    attack = boosted(source.stats[stat], max(stages, 0) if critical else stages)
    stat = Stat.DEFENSE + (0 if meets_defense else 2)
    stages = 0 if has(ability.perks, Perk.IGNORES_BOOSTS) else target.boosts[stat]
    defense = boosted(target.stats[stat], min(stages, 0) if critical else stages)
    if weather and not meets_defense and _is_sheltered(dex, target, weather):
        defense = _scaled(defense, ONE_AND_A_HALF)

    total = (2 * user.level // 5 + 2) * max(_scaled(power, by_power), 1)
    total = total * _scaled(attack, by_attack) // (50 * max(_scaled(defense, by_defense), 1)) + 2
    if weather and weather == dex.types[kind].stronger_in:
        total = _scaled(total, ONE_AND_A_HALF)
    elif weather and weather == dex.types[kind].weaker_in:
        total = _scaled(total, HALF)
    total = total * (1 + critical) * roll // 100
    if is_same_type(user, kind):
        total = _scaled(total, by_same_type)
    total = total << exponent if exponent >= 0 else total >> -exponent
    if physical and user.status == Ailment.BURN and not has(ability.perks, Perk.IGNORES_BURN):
        total = _scaled(total, HALF)
    return _scaled(max(total, 1), by_damage)


@compiled
def _role(role: int, physical: bool) -> int:
    return _bit(role, True) | _bit(Fact.PHYSICAL, physical) | _bit(Fact.SPECIAL, not physical)


@compiled
def _is_sheltered(dex: Dex, fighter: Fighter, weather: int) -> bool:
    first, second = dex.types[fighter.types[0]], dex.types[fighter.types[1]]
    return bool((first.sheltered_in == weather) | (second.sheltered_in == weather))
