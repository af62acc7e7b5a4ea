"""`dpd300 methods`."""

from dpd300_cli.command_group import CommandGroup
lazy from baselines import registry
lazy from baselines.weights import resolver
lazy from dpd300_cli.output import print_table


def register_command(commands: CommandGroup) -> None:
    parser = commands.add_command("methods", "List the baselines, and download their weights.", _list_methods)
    parser.add_argument(
        "--fetch", nargs="+", action="extend", default=[], metavar="METHOD", help="download these methods' weights"
    )


def _list_methods(*, fetch: list[str]) -> None:
    # Check every name before the first download starts.
    for method in [registry.get_method(name) for name in fetch]:
        for path in resolver.fetch_weights(method):
            print(f"{method.name}: {path}")
    methods = registry.METHODS.values()
    rows = [(method.name, method.title, method.paper, method.licence, _describe_weights(method)) for method in methods]
    print_table(("Method", "What it is", "Paper", "Licence", "Weights"), rows, text_column_count=5)
    if not all(map(registry.is_ready, methods)):
        print("\nMissing weights are downloaded on first use, or by `dpd300 methods --fetch METHOD`.")


def _describe_weights(method: registry.Method) -> str:
    if not method.weights:
        return "none needed"
    return "here" if registry.is_ready(method) else "missing"
