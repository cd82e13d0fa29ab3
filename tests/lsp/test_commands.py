from types import SimpleNamespace

import pytest
from lsprotocol import types

from tfkeys.features.data import InputError
from tfkeys.lsp.actions import Menu
from tfkeys.lsp.commands import NEEDS_TRUST, Command, CommandContext, Offer, execute
from tfkeys.lsp.settings import parse_editor_settings


class Window:
    def __init__(self, answer=None):
        self.answer, self.events = answer, []
        self.context = CommandContext(self, None, None, None)

    async def run(self, context, folder):
        self.events.append(f"ran in {folder}")

    async def window_show_message_request_async(self, asked):
        self.events.append("asked")
        return self.answer and types.MessageActionItem(self.answer)

    def window_show_message(self, shown):
        self.events.append(shown.message)


@pytest.mark.parametrize(
    ("section", "answer", "events"),
    [
        ({"trusted": True}, None, ["ran in a"]),
        ({"trusted": False}, "Run", ["tfkeys: `terraform get` runs only in a trusted workspace"]),
        ({"trusted": "yes"}, "Run", ["tfkeys: `terraform get` runs only in a trusted workspace"]),
        ({}, "Run", ["asked", "ran in a"]),
        ({}, "Cancel", ["asked"]),
        (None, None, ["asked"]),
    ],
)
async def test_a_program_runs_only_with_trust(section, answer, events):
    window, trusted = Window(answer), parse_editor_settings(section, []).trusted
    await execute(Command("get", window.run, "terraform get"), ["a"], window.context, trusted)
    assert window.events == events


async def test_a_command_that_runs_no_program_needs_no_trust_and_its_failure_is_shown():
    async def fail(context):
        raise InputError("there is no state")

    window = Window()
    await execute(Command("fail", fail), [], window.context, False)
    assert window.events == ["tfkeys: there is no state"]


def test_without_trust_the_menu_says_why_a_program_cannot_run():
    menu = Menu(SimpleNamespace(settings=SimpleNamespace(trusted=False)), None, None)
    action = menu._action("main.tf", Offer("Install", Command("get", None, "terraform get")), "quickfix")
    assert (action.command, action.disabled.reason) == (None, NEEDS_TRUST)
