"""The reference agrees with the real signatures."""

import dataclasses
import inspect
import re
from operator import attrgetter

import pytest
from manual import PAGES, blocks, read

import cardume
from cardume.cli import app

COMMANDS = [name for name in app if not name.startswith("-")]
COMMAND_LINE = read("docs/reference/command-line.md")
SIGNATURES = {
    name: parameters
    for page in PAGES
    for _, text in blocks(page, "py")
    for name, parameters in re.findall(r"^([\w.]+)\((.*?)\)$", text, re.DOTALL | re.MULTILINE)
}
# The functions whose `**options` are a command's, and the options that `save` takes instead.
TWINS = {"fit": "fit", "compare": "compare", "Model.assign": "assign"}
FOR_OUTPUT = {"output", "format", "map", "charts", "no_report", "force"}


def options_of(command):
    arguments = app[command].assemble_argument_collection()
    return [each for each in arguments if each.show and each.name.startswith("-")]


def rows_for(command):
    """The default and the meaning that the page gives for each flag."""
    rows = re.findall(r"^\| (`-.*) \| (.*) \| (.*) \| (.*) \|$", COMMAND_LINE, re.MULTILINE)
    return {
        flag: (default, meaning)
        for flags, default, commands, meaning in rows
        if command in commands.split(", ")
        for flag in re.findall("`(.*?)`", flags)
    }


def defaults(function):
    parameters = inspect.signature(function).parameters.values()
    return {each.name: (each.kind, each.default) for each in parameters if each.name != "self"}


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_its_options_defaults_and_choices(command):
    assert f"| `cardume {command}" in COMMAND_LINE
    rows, options = rows_for(command), options_of(command)
    assert not rows.keys() - {name for each in options for name in each.names}
    for option in options:
        (default, meaning), real = rows[option.name], option.field_info.default
        if option.required:
            assert default.startswith("required"), option.name
        elif real is None:  # The page says in words what happens then.
            assert not default.startswith("`") and default != "off", option.name
        else:
            assert default == ("off" if real is False else f"`{real}`"), option.name
        assert all(f"`{choice}`" in meaning for choice in option.get_choices() or ()), option.name


@pytest.mark.parametrize("name", SIGNATURES)
def test_each_signature_is_the_real_one(name):
    written = defaults(eval(f"lambda {' '.join(SIGNATURES[name].split())}: None"))
    if name in TWINS:
        del written["options"]
        for field in (option.field_info for option in options_of(TWINS[name])):
            if field.name not in FOR_OUTPUT:
                written.setdefault(field.name, (inspect.Parameter.KEYWORD_ONLY, field.default))
    real = defaults(attrgetter(name)(cardume))
    assert written == real
    assert name in TWINS or list(written) == list(real)


@pytest.mark.parametrize("name", cardume.__all__)
def test_nothing_public_is_left_out(name):
    public = getattr(cardume, name)
    if inspect.ismodule(public):
        functions = inspect.getmembers(public, inspect.isfunction)
        own = [key for key, each in functions if each.__module__ == public.__name__]
        assert {f"{name}.{key}" for key in own if key[0] != "_"} <= SIGNATURES.keys()
    elif hasattr(public, "fit"):
        assert {name, f"{name}.fit"} <= SIGNATURES.keys()
        manual = "".join(map(read, PAGES))
        learned = re.findall(r"^ *(\w+_) :", public.__doc__, re.MULTILINE)
        assert learned and not [each for each in learned if not re.search(rf"\b{each}\b", manual)]
    elif inspect.isclass(public):
        section = read("docs/reference/python.md").split(f"## {name}\n")[1].split("\n## ")[0]
        cells = "".join(re.findall(r"^\| (.*?) \|", section, re.MULTILINE))
        written = re.findall(r"`(\w+)(?:\(\))?`", cells) + re.findall(rf"{name}\.(\w+)\(", section)
        members = {*dir(public), *(field.name for field in dataclasses.fields(public))}
        assert {*written, "summary"} == {each for each in members if each[0] != "_"}
    else:
        assert name in SIGNATURES
