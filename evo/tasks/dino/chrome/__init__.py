"""Chrome's own Dino game, up to a number of frames."""

from pydantic import Field

from evo.authoring import COMPUTED_INPUTS, Arena, CompiledArena, TaskDefinition, TaskId
from evo.support.records import Record
from evo.tasks.dino.chrome.game import GAME
from evo.tasks.dino.chrome.rules import MOST_FRAMES
from evo.tasks.dino.chrome.scenes import RENDERER

EXPORTS = {"console": (".js", f"{__name__}.page:console_snippet")}

DEFAULTS = {"steps": 2_000_000_000, "validation_episodes": 1024}


class Options(Record):
    frames: int = Field(20_000, ge=1, le=MOST_FRAMES, description="at which a game is survived")


def define(name: str, options: Options) -> TaskDefinition:
    identity = TaskId(name=name, options=options.model_dump(exclude_defaults=True))
    arena = CompiledArena(GAME, identity, (options.frames,))

    def real(visible: bool) -> Arena:
        from evo.tasks.dino.chrome.arena import ChromeArena

        return ChromeArena(arena, options.frames, visible)

    remark = f"{COMPUTED_INPUTS} With --format console, the export does that in Chrome's page."
    return TaskDefinition(
        arena=arena, defaults=DEFAULTS, real=real, renderer=RENDERER, inputs_remark=remark
    )
