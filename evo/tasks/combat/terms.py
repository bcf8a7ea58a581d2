"""The terms that a roster is written in. A roster spells them in lower case."""

from enum import IntEnum, auto


class Stat(IntEnum):
    HEALTH = 0
    ATTACK = auto()
    DEFENSE = auto()
    SPECIAL_ATTACK = auto()
    SPECIAL_DEFENSE = auto()
    SPEED = auto()
    ACCURACY = auto()


class Kind(IntEnum):
    STATUS = 0
    PHYSICAL = auto()
    SPECIAL = auto()


class Ailment(IntEnum):
    """Up to `SLEEP` they are statuses, which last, and of which a fighter has at most one."""

    NONE = 0
    BURN = auto()
    FREEZE = auto()
    PARALYSIS = auto()
    POISON = auto()
    TOXIC = auto()
    SLEEP = auto()
    CONFUSION = auto()
    FLINCH = auto()
    SEED = auto()
    SPIKES = auto()
    SAND = auto()
    HAIL = auto()


class Weather(IntEnum):
    CLEAR = 0
    RAIN = auto()
    SUN = auto()
    SAND = auto()
    HAIL = auto()


class Formula(IntEnum):
    """How a move departs from the plain damage formula."""

    PLAIN = 0
    LEVEL = auto()
    HALF_HEALTH = auto()
    FOE_WEIGHT = auto()
    WEIGHT_RATIO = auto()
    OWN_HEALTH = auto()
    SLOWNESS = auto()
    BOOSTS = auto()
    NO_ITEM = auto()
    AILING = auto()
    FOE_ATTACK = auto()
    FOE_DEFENSE = auto()
    OWN_TYPE = auto()
    SUNLIGHT = auto()


class Effect(IntEnum):
    NONE = 0
    PROTECT = auto()
    SUBSTITUTE = auto()
    REST = auto()
    SLEEP_TALK = auto()
    WISH = auto()
    CURE_TEAM = auto()
    SHARE_PAIN = auto()
    ALL_IN = auto()
    HAZE = auto()
    SPIKES = auto()
    TOXIC_SPIKES = auto()
    SPIN = auto()
    PIVOT = auto()
    DRAG = auto()
    RAMPAGE = auto()
    RECHARGE = auto()
    AMBUSH = auto()
    OPENER = auto()
    NEEDS_SUN = auto()
    EXPLODE = auto()
    CRASH = auto()
    STRUGGLE = auto()


class Perk(IntEnum):
    """What an ability or an item does beside multiplying."""

    CHOICE_LOCK = 0
    COSTLY_ATTACKS = auto()
    MENDS = auto()
    ENDURES = auto()
    SNACK = auto()
    CURES = auto()
    UNDOES_DROPS = auto()
    SPENT_ON_ATTACK = auto()
    INTIMIDATES = auto()
    REGENERATES = auto()
    RESTS_ON_BENCH = auto()
    QUICK_STATUS = auto()
    ONLY_ATTACKS_HURT = auto()
    ONLY_WEAKNESS_HURTS = auto()
    NO_RECOIL = auto()
    NO_CRITICALS = auto()
    NO_DROPS = auto()
    NO_MISSES = auto()
    NO_SECONDARIES = auto()
    DOUBLE_CHANCES = auto()
    MOST_HITS = auto()
    IGNORES_BURN = auto()
    IGNORES_ABILITIES = auto()
    IGNORES_BOOSTS = auto()
    REVERSES_BOOSTS = auto()
    REFLECTS_STATUS = auto()
    FEEDS_ON_POISON = auto()
    SPEEDS_UP = auto()
    GLOATS = auto()
    LOAFS = auto()


class Quantity(IntEnum):
    """What an ability or an item can multiply."""

    POWER = 0
    ATTACK = auto()
    DEFENSE = auto()
    DAMAGE = auto()
    SAME_TYPE = auto()
    ACCURACY = auto()
    SPEED = auto()


class Fact(IntEnum):
    """When it does. From `FULL_HEALTH` on, they are about its holder."""

    ATTACKING = 0
    DEFENDING = auto()
    PHYSICAL = auto()
    SPECIAL = auto()
    WEAK_MOVE = auto()
    PUNCH = auto()
    RECOIL = auto()
    SECONDARY = auto()
    EFFECTIVE = auto()
    RESISTED = auto()
    CRITICAL = auto()
    MOVING_LAST = auto()
    RAIN = auto()
    SUN = auto()
    SAND = auto()
    HAIL = auto()
    FULL_HEALTH = auto()
    HALF_HEALTH = auto()
    LOW_HEALTH = auto()
    AILING = auto()
    POISONED = auto()
    CHARGED = auto()
    NO_ITEM = auto()


class Outcome(IntEnum):
    """What became of a side's last choice, for replays."""

    NONE = 0
    SWITCHED = auto()
    UNABLE = auto()
    FAILED = auto()
    MISSED = auto()
    BLOCKED = auto()
    NO_EFFECT = auto()
    WORKED = auto()
    CRITICAL = auto()
