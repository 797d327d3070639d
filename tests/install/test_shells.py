"""The completions in real shells, and the manual pages in man."""

import re
from pathlib import Path

import pytest

from support import WAVESMITH, run, write

BASH = """source ./script; read -ra COMP_WORDS <<<"$1"; COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
_wavesmith wavesmith "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}"
"""
# Zsh completes only at a prompt, so a second one is typed at through a terminal.
ZSH = """zmodload zsh/zpty; zpty shell zsh -f -i
zpty -w shell 'autoload compinit; compinit -D -u; source ./script; wavesmith() { print -r -- "$@[-1]" >answer; exit }'
zpty -w shell "$1"$'\\t'
zpty -r shell >screen; cat answer
"""


@pytest.mark.parametrize(
    ("line", "word"),
    [
        ("wavesmith doc", "doctor"),
        ("wavesmith batch --fo", "--force"),
        ("wavesmith build k.cl --compr", "--compress"),
        ("wavesmith build k.cl --arch gfx11-", "gfx11-generic"),
    ],
)
@pytest.mark.parametrize("shell", ["bash", "fish", "zsh"])
def test_a_shell_completes(shell, line, word):
    script = write("script", run(WAVESMITH, "completions", shell))
    assert "clang-flag" not in script.read_text()
    command = {
        "bash": ["bash", "-c", BASH, "bash"],
        "fish": ["fish", "--no-config", "-c", "source script; complete --do-complete $argv[1]"],
        "zsh": ["timeout", "60", "zsh", "-f", "-c", ZSH, "zsh"],
    }[shell]
    assert run(*command, line, HOME=Path.cwd(), TERM="xterm").split()[0] == word


def test_every_command_has_a_page_with_its_options():
    run(WAVESMITH, "man", "-o", "pages/man1")
    assert run(WAVESMITH, "man") == Path("pages/man1/wavesmith.1").read_text()
    commands = set(re.findall(r"^  ([a-z][\w-]+)  ", run(WAVESMITH, "--help"), re.MULTILINE)) - {"help"}
    assert commands > {"build", "run", "batch"}

    def page(name):
        return run("man", "--warnings", "--nh", name, MANPATH="pages", MANWIDTH=300, LC_ALL="C")

    for command in commands:
        text = page(f"wavesmith-{command}")
        assert text.startswith(f"wavesmith-{command}(1)")
        assert all(option in text for option in re.findall(r"--[a-z-]+", run(WAVESMITH, command, "--help")))
    assert all(f"wavesmith-{command}(1)" in page("wavesmith") for command in commands)
