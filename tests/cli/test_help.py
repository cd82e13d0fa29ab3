import shlex

import pytest

from tfkeys.cli import main
from tfkeys.cli.examples import EXAMPLES


@pytest.mark.parametrize("command", main._COMMANDS)
def test_help_ends_with_examples_that_the_command_accepts(command, capsys):
    with pytest.raises(SystemExit):
        main.main([command, "--help"])
    assert capsys.readouterr().out.rstrip().endswith(EXAMPLES[command][-1][1])
    for _, example in EXAMPLES[command]:
        arguments = shlex.split(example)[1:]
        assert main._parser(arguments).parse_args(arguments).command == command
