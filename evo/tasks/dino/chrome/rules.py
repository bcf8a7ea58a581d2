"""The rules of Chrome's own Dino game, frame for frame at 60 Hz. y grows downward.

Everything is a whole number: speeds in thousandths of a pixel a frame, and the jump's velocity in
ten-thousandths. Where Chrome's floats fall on a tie, these rules side as it does with the frame
length of `driver.js`, which is a hair over a sixtieth of a second.
"""

from numpy import int32 as i32
from numpy.typing import DTypeLike

from evo.game import State, Tables, below, compiled

DOWN, UP, NONE = range(3)
ACTIONS = ("down", "up", "none")
SMALL, LARGE, BIRD = range(1, 4)

SCREEN_WIDTH, DINO_X, GROUND_Y, DINO_WIDTH, DINO_HEIGHT = 600, 24, 93, 44, 47
START_SPEED, TOP_SPEED, GROUP_SPEED, BIRD_SPEED, BIRD_DRIFT = 6001, 13001, 7000, 8500, 800
LAUNCH, GRAVITY, CUT, DROP = -100_000, 6000, -50_000, 10_000
LEAST_JUMP_Y, MOST_JUMP_Y, CLEAR_FRAMES = 63, 30, 180
# Chrome paces a jump by the frames of the dino's animation, here in fifteenths of a game frame.
JUMPING_PACE, RUNNING_PACE, DUCKING_PACE = 15, 3, 2
SLOTS, MOST_FRAMES = 4, 400_000

# x, y, width and height, from the corner of the outer box
_STANDING = (
    (22, 0, 17, 16),
    (1, 18, 30, 9),
    (10, 35, 14, 8),
    (1, 24, 29, 5),
    (5, 30, 21, 4),
    (9, 34, 15, 4),
)
_DUCKING = (1, 18, 55, 25)
_BIRD = ((15, 15, 16, 5), (18, 21, 24, 6), (2, 14, 4, 3), (6, 10, 4, 7), (10, 8, 6, 9))

FIELDS: dict[str, DTypeLike] = {
    **dict.fromkeys(("frames", "speed", "pixels", "thousandths", "y", "velocity", "pace"), i32),
    **dict.fromkeys(("jumping", "ducking", "dropping", "is_high", "held"), i32),
    **dict.fromkeys(("count", "gap", "last_kind", "banned_kind"), i32),
    # Obstacles, oldest first. An empty slot has kind 0.
    **dict.fromkeys(("kind", "x", "top", "width", "drift"), (i32, (SLOTS,))),
}


@compiled
def reset(state: State, tables: Tables) -> None:
    state.speed, state.y, state.held = START_SPEED, GROUND_Y, NONE


@compiled
def step(state: State, tables: Tables, action: int) -> bool:
    if advance(state, action):
        _spawn_at_random(state)
    crashed = finish(state)
    state.survived = (state.frames >= tables[0]) & (not crashed)
    return bool(crashed | (state.frames >= tables[0]))


@compiled
def advance(state: State, action: int) -> bool:
    """The first part of a frame. Says whether an obstacle is due."""
    _press(state, action)
    if state.jumping:
        _fly(state)
    state.frames += 1
    is_due = state.frames >= CLEAR_FRAMES
    for slot in range(SLOTS):
        state.x[slot] -= i32(state.speed + state.drift[slot]) // i32(1000)
        if slot == state.count - 1:
            right = state.x[slot] + state.width[slot]
            is_due = (right <= 0) | (right + state.gap < SCREEN_WIDTH)
    if (state.kind[0] > 0) & (state.x[0] + state.width[0] <= 0):
        state.count -= 1
        for slot in range(SLOTS - 1):
            state.kind[slot], state.x[slot] = state.kind[slot + 1], state.x[slot + 1]
            state.top[slot], state.width[slot] = state.top[slot + 1], state.width[slot + 1]
            state.drift[slot] = state.drift[slot + 1]
        state.kind[SLOTS - 1] = 0
    return bool(is_due)


@compiled
def finish(state: State) -> bool:
    """The rest of a frame. Says whether the dino has crashed."""
    crashed = _collides(state)
    if not crashed:
        covered = i32(state.thousandths + state.speed)
        state.pixels += covered // i32(1000)
        state.thousandths = covered % i32(1000)
        state.score = i32(state.pixels + 21) // i32(40)
        state.speed = min(state.speed + 1, TOP_SPEED)
        if state.dropping & (state.y == GROUND_Y):
            state.dropping, state.ducking, state.pace = False, True, DUCKING_PACE
    return crashed


@compiled
def _press(state: State, action: int) -> None:
    """An action holds its key and lets the other go."""
    if (state.held == UP) & (action != UP):
        _cut_climb(state)
    if (state.held == DOWN) & (action != DOWN):
        state.pace = RUNNING_PACE if state.ducking else state.pace
        state.dropping = state.ducking = False
    if (action == UP) & (not state.jumping):
        state.jumping, state.is_high, state.pace = True, False, JUMPING_PACE
        state.velocity = LAUNCH - state.speed
    if (action == DOWN) & (not state.jumping):
        state.ducking = True
    elif (action == DOWN) & (state.held != DOWN):
        state.dropping, state.velocity = True, DROP
    state.held = action


@compiled
def _cut_climb(state: State) -> None:
    state.velocity = max(state.velocity, CUT) if state.is_high else state.velocity


@compiled
def _fly(state: State) -> None:
    move = state.velocity * state.pace * (3 if state.dropping else 1)
    state.y += i32(move + 75_000 - (state.velocity < CUT)) // i32(150_000)
    state.velocity += GRAVITY // JUMPING_PACE * state.pace
    state.is_high |= (state.y < LEAST_JUMP_Y) | state.dropping
    if state.y < MOST_JUMP_Y:
        _cut_climb(state)
    if state.y > GROUND_Y:
        state.y, state.velocity = GROUND_Y, 0
        state.jumping, state.ducking, state.dropping = False, state.dropping, False


@compiled
def _spawn_at_random(state: State) -> None:
    kinds = 2 + (state.speed >= BIRD_SPEED)
    kind = 1 + below(state, kinds - (state.banned_kind > 0))
    kind += 0 < state.banned_kind <= kind
    may_group = (kind == SMALL) | ((kind == LARGE) & (state.speed >= GROUP_SPEED))
    size, level, is_fast = 1 + below(state, 3) * may_group, below(state, 3), below(state, 2)
    top = 105 if kind == SMALL else 90 if kind == LARGE else 100 - 25 * int(level)
    least = least_gap(state, kind, size)
    gap = least + int(below(state, (least + 1) // 2 + 1))
    spawn(state, kind, size, top, (kind == BIRD) * BIRD_DRIFT * (2 * is_fast - 1), gap)


@compiled
def _unit_width(kind: int) -> int:
    return 17 if kind == SMALL else 25 if kind == LARGE else 46


@compiled
def height_of(kind: int) -> int:
    return 35 if kind == SMALL else 50 if kind == LARGE else 40


@compiled
def least_gap(state: State, kind: int, size: int) -> int:
    rounded = i32(_unit_width(kind) * size * state.speed + 500) // i32(1000)
    return int(rounded + (90 if kind == BIRD else 72))


@compiled
def spawn(state: State, kind: int, size: int, top: int, drift: int, gap: int) -> None:
    for slot in range(SLOTS):
        if slot == state.count:
            state.kind[slot], state.top[slot], state.drift[slot] = kind, top, drift
            state.x[slot] = SCREEN_WIDTH + _unit_width(kind)
            state.width[slot] = size * _unit_width(kind)
    state.count += 1
    state.gap, state.banned_kind, state.last_kind = gap, kind * (kind == state.last_kind), kind


@compiled
def _meet(box: tuple[int, int, int, int], x: int, y: int, width: int, height: int) -> bool:
    beside = (i32(box[0]) < i32(x + width)) & (i32(box[0] + box[2]) > i32(x))
    return bool(beside & (i32(box[1]) < i32(y + height)) & (i32(box[1] + box[3]) > i32(y)))


@compiled
def _touches(state: State, x: int, y: int, width: int, height: int) -> bool:
    """Whether the dino touches this inner box of the oldest obstacle."""
    x, y, hit = x + state.x[0] - DINO_X, y + state.top[0] - state.y, False
    for index in range(len(_STANDING)):
        hit |= _meet(_STANDING[index], x, y, width, height)
    return _meet(_DUCKING, x, y, width, height) if state.ducking else hit


@compiled
def _collides(state: State) -> bool:
    kind, width = state.kind[0], state.width[0]
    outer = (DINO_X, int(state.y), DINO_WIDTH - 2, DINO_HEIGHT - 2)
    if not (kind > 0) & _meet(outer, state.x[0], state.top[0], width - 2, height_of(kind) - 2):
        return False
    if kind == BIRD:
        hit = False
        for index in range(len(_BIRD)):
            hit |= _touches(state, *_BIRD[index])
        return hit
    # In a group, the middle box stretches and the last one moves to the end.
    is_group = width > _unit_width(kind)
    if kind == SMALL:
        hit = _touches(state, 0, 7, 5, 27) | _touches(state, width - 7, 4, 7, 14)
        return hit | _touches(state, 4, 0, width - 12 if is_group else 6, 34)
    hit = _touches(state, 0, 12, 7, 38) | _touches(
        state, width - 10 if is_group else 13, 10, 10, 38
    )
    return hit | _touches(state, 8, 0, width - 17 if is_group else 7, 49)
