import inspect
import subprocess
import sys
from argparse import _SubParsersAction

import pytest

from dpd300_cli import main
from dpd300_cli.parser import make_parser


def list_command_parsers(parser):
    groups = [action for action in parser._actions if isinstance(action, _SubParsersAction)]
    if not groups:
        return [parser]
    return [*list_command_parsers(subparser) for subparser in groups[0].choices.values()]


@pytest.mark.parametrize("call", ["make_parser().format_help()", "main(['methods'])"])
def test_help_and_the_list_of_methods_load_no_heavy_library(call):
    script = f"import sys, dpd300, dpd300_cli; dpd300_cli.{call}; print(*sys.modules)"
    module_names = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert "dpd300_cli.parser" in module_names
    assert not module_names & {"torch", "gradio", "numpy", "openvino", "pydantic", "httpx"}


@pytest.mark.parametrize("parser", list_command_parsers(make_parser()), ids=lambda parser: parser.prog)
def test_a_handler_takes_exactly_the_options_of_its_command(parser):
    option_names = {action.dest for action in parser._actions} - {"help"}
    assert set(inspect.signature(parser.get_default("handler")).parameters) == option_names


@pytest.mark.parametrize("value", ["0", "-1", "2.5", "many"])
def test_a_count_must_be_a_positive_integer(value, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["serve", f"--daily-limit={value}"])
    assert f"--daily-limit: must be an integer >= 1, got '{value}'" in capsys.readouterr().err
