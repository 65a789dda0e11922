"""`stanceframe inspect`."""

import stanceframe
from stanceframe.cli import common
from stanceframe.config.settings import split_arguments
from stanceframe.errors import UsageError


def inspect(
    arguments: common.Arguments = None,
    recipe: common.RecipeOption = "default",
    registry: common.RegistryOption = None,
    seed: common.SeedOption = None,
    jobs: common.JobsOption = None,
    scratch: common.ScratchOption = None,
    as_json: common.JsonOption = False,
) -> None:
    """Say what was read and repaired, and whether the data suits the method."""
    inputs, settings = split_arguments(arguments or ())
    if not inputs:
        raise UsageError("name the input to look at: stanceframe inspect INPUT")
    with common.progress_bars() as progress:
        found = stanceframe.inspect(
            inputs,
            recipe=recipe,
            registry=registry,
            seed=seed,
            jobs=jobs,
            scratch=scratch,
            progress=progress,
            **settings,
        )
    facts = found.to_dict()
    if as_json:
        common.print_json(facts)
        return
    counts = ("posts", "conversations", "speakers", "topics", "units", "interactions")
    common.print_table([{name: facts[name] for name in counts}], f"Read with reader={found.reader}")
    sizes = {"posts in a thread": found.thread_sizes, "speakers in a unit's core": found.core_sizes}
    common.print_table(
        [
            {"size": what} | {key: round(n) for key, n in each.items()}
            for what, each in sizes.items()
            if each["max"] is not None
        ]
    )
    common.print_table([{"camps": verdict, "units": n} for verdict, n in found.camps.items()])
    common.print_remarks(found.repairs, found.notes)
    common.say(f"\n{found.core_share:.0%} of the speakers are in a core. {found.advice}")
