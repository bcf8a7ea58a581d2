"""Whether a game and a policy get the lanes, and if not, why."""

from collections.abc import Iterator, Mapping

from evo.compiling.simd import LANES, QUARTER
from evo.game import Game
from evo.policies.parts import Network, Part, Tree

# Each team of lanes has its own copy of the weights. Beyond these, they spill out of the L2 cache.
MOST_PARAMETERS_IN_LANES = 3000
MOST_PARAMETERS_IN_TEAMS = 30_000
FEWEST_PARAMETERS_IN_TEAMS = 300  # A team waits for its slowest lane, which must be worth it.
FEWEST_SEEDS_IN_TEAMS = 3
# The copy of a state to and from its lane is unrolled, which costs compile time.
MOST_STATE_BYTES_IN_LANES = 1024
MOST_OBSERVATIONS_IN_LANES = 1024  # They live on the stack.


def teams_for(game: Game, parts: Mapping[str, Part], seeds: int) -> int:
    """How many candidates play side by side in lanes; 0 if lanes do not suit."""
    if any(obstacles_to_lanes(game, parts, seeds)):
        return 0
    (part,) = parts.values()
    is_large = part.size >= FEWEST_PARAMETERS_IN_TEAMS
    return QUARTER if is_large and _may_team_up(part, seeds) else LANES


def obstacles_to_lanes(game: Game, parts: Mapping[str, Part], seeds: int) -> Iterator[str]:
    """A sentence for each. `seeds` is the number of episodes that a candidate plays."""
    part, *others = parts.values()
    if not game.fits_lanes:
        yield "The game has seats, turn or forbid. Lanes need one seat and no illegal action."
    if others:
        yield f"The game has {len(parts)} kinds of decision, and lanes take one."
    if not isinstance(part, Network | Tree):
        yield "Lanes play only networks and trees."
    if isinstance(part, Network) and part.shared:
        yield "Lanes take no shared scorer."
    most = MOST_PARAMETERS_IN_TEAMS if _may_team_up(part, seeds) else MOST_PARAMETERS_IN_LANES
    for subject, count, unit, limit in (
        ("state", game.state_dtype.itemsize, "bytes", MOST_STATE_BYTES_IN_LANES),
        ("game", len(game.observations), "observations", MOST_OBSERVATIONS_IN_LANES),
        ("policy", part.size, "weights", most),
    ):
        if count > limit:
            yield f"The {subject} has {count:,} {unit}, and lanes take up to {limit:,}."


def _may_team_up(part: Part, seeds: int) -> bool:
    return isinstance(part, Network) and seeds >= FEWEST_SEEDS_IN_TEAMS
