"""The scripts that play a policy on chrome://dino."""

from pathlib import Path

from evo.authoring import Export, Policy, javascript_declarations
from evo.errors import InputError
from evo.tasks.dino.chrome.game import GAME

DRIVER = Path(__file__).with_name("driver.js").read_text("utf-8")


def chooser(policy: Policy) -> str:
    """A JavaScript function from what the driver observes to the name of an action.

    It is good for one game: each evaluation of the code starts with an empty memory.
    """
    if policy.interface.observations != tuple(GAME.observations):
        raise InputError(
            f"Chrome's page needs a dino-chrome policy, not one for {policy.task.name}."
        )
    return (
        f"(() => {{\n{javascript_declarations(policy)}\n"
        'const memory = typeof newMemory === "function" ? newMemory() : undefined;\n'
        "return (seen) => ACTIONS[act(seen, memory)];\n})()"
    )


def console_snippet(export: Export) -> str:
    return (
        "// Paste this into the console of chrome://dino, and click on the page. Reload to stop.\n"
        f"(async () => {{\n{DRIVER}\nconst newChooser = () => {chooser(export.policy)};\n"
        "const driver = evoDriver();\n"
        "while (true) console.log(await driver.play(newChooser(), { realSpeed: true }));\n})();\n"
    )
