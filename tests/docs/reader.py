"""Does what a page says, as a reader would."""

import functools
import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

from docs.markdown import Block, exchanges, matches
from support import DEPS, REPOSITORY, STAGED, WAVESMITH, first_on_path, run, write

ELSEWHERE = tomllib.loads(Path(__file__).with_name("elsewhere.toml").read_text())["command"]
_SET_UP = re.compile(r"(\w+=\S+ )*(git clone|cd wavesmith\b|make\b|cargo |scripts/|fuzz/|sudo |pip install|\.ci/)")


class Reader:
    def __init__(self, folder: Path):
        self._scratch = folder / "scratch"
        home = folder / "wavesmith"
        shutil.copytree(REPOSITORY / "examples", home / "examples", ignore=shutil.ignore_patterns("target"))
        for path in home / "target", self._scratch:
            path.mkdir()
        (home / "target/release").symlink_to(REPOSITORY / "target/debug")
        (home / "target/dist").symlink_to(STAGED / "dist")
        self._environment = os.environ | {
            "PWD": str(home),
            "HOME": str(self._scratch),
            "CARGO_HOME": os.environ.get("CARGO_HOME", str(Path.home() / ".cargo")),
            "RUSTUP_HOME": os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup")),
            "PATH": first_on_path(WAVESMITH.parent),
            "WAVESMITH_DEPS": str(DEPS),
        }
        for name in ("WAVESMITH_CACHE", "WAVESMITH_CACHE_DIR", "XDG_CACHE_HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"):
            self._environment.pop(name, None)
        self._python = None
        self._hidden_rust = ""

    def close(self):
        if self._python:
            self._python.communicate(timeout=120)

    def follow(self, block: Block):
        if "from" in block.marks:
            lines = (line.strip() for line in (REPOSITORY / block.marks["from"]).read_text().splitlines())
            assert all(line.strip() in lines for line in block.text.splitlines()), "that file has other lines"
        if "file" in block.marks:
            write(Path(self._environment["PWD"], block.marks["file"]), block.text)
        if block.marks.keys() & {"file", "from"} or block.language == "text":
            return
        if block.language == "rust" and block.is_hidden:
            self._hidden_rust += block.text
            return
        ways = {"sh": self._script, "console": self._console, "rust": self._rust}
        ways |= {language: functools.partial(self._in_python, language) for language in ["python", "pycon"]}
        assert block.language in ways, f"nothing runs a block of {block.language!r}; see tests/docs/README.md"
        failure = ways[block.language](block.text)
        assert bool(failure) == ("fails" in block.marks), failure or "this was meant to fail"

    def _shell(self, script: str) -> tuple[int, str]:
        saved = self._scratch / "environment"
        ended = subprocess.run(
            ["bash", "-ec", f"set -a; trap '/usr/bin/env -0 >{saved}' EXIT\n{script}"],
            cwd=self._environment["PWD"],
            env=self._environment,
            input="",
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        )
        self._environment = dict(it.split("=", 1) for it in saved.read_text().split("\0") if it)
        return ended.returncode, ended.stdout

    def _script(self, text: str) -> str:
        lines = re.findall(r"(?:.*\\\n)*.*\n", text)
        status, output = self._shell("".join(line for line in lines if not is_run_elsewhere(line)))
        return f"status {status}:\n{output}" if status else ""

    def _console(self, text: str) -> str:
        failure = ""
        for command, expected in exchanges(text):
            if is_run_elsewhere(command):
                assert not expected.strip(". \n"), f"the output of `{command}` is shown, but nothing checks it"
                continue
            status, output = self._shell(command)
            assert matches(expected, output), f"$ {command}\n{output}"
            failure += f"`{command}` ended with {status}\n" if status else ""
        return failure

    def _in_python(self, language: str, text: str) -> str:
        command = [sys.executable, Path(__file__).with_name("interpreter.py")]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self._python = self._python or subprocess.Popen(command, env=self._environment, **pipes)
        print(json.dumps([language, text, self._environment]), file=self._python.stdin, flush=True)
        return json.loads(self._python.stdout.readline())

    def _rust(self, text: str) -> str:
        text, self._hidden_rust = self._hidden_rust + text, ""
        if "fn main" not in text:
            text = f"fn main() -> Result<(), Box<dyn std::error::Error>> {{\n{text}\nOk(())\n}}"
        source, program = write(self._scratch / "example.rs", text), self._scratch / "example"
        run("rustc", "--edition=2024", "-Aunused", "-Cstrip=symbols", source, "-o", program, *_crates())
        return self._script(f"{program}\n")


@functools.cache
def _crates() -> list[str]:
    """The flags that give rustc our library crates."""
    built = run("cargo", "build", "--workspace", "--locked", "--quiet", "--message-format=json", cwd=REPOSITORY)
    messages = [json.loads(line) for line in built.splitlines() if line.startswith("{")]
    ours = [it for it in messages if "filenames" in it and it["package_id"].startswith("path+")]
    libraries = {it["target"]["name"]: path for it in ours for path in it["filenames"] if path.endswith(".rlib")}
    flags = [f"--extern={name}={path}" for name, path in libraries.items()]
    return [f"-Ldependency={REPOSITORY}/target/debug/deps", *flags]


def is_run_elsewhere(line: str) -> bool:
    """Whether this is a set-up command. If so, it must be accounted for, and must pass its dry run."""
    line = " ".join(line.replace("\\\n", " ").split(" #")[0].split())
    if not _SET_UP.match(line):
        return False
    for command in line.split(" && "):
        entry = next((it for it in ELSEWHERE if re.fullmatch(it["is"], command)), None)
        assert entry, f"tests/docs/elsewhere.toml does not say what runs `{command}`"
        if "dry_run" in entry:
            run("bash", "-ec", re.fullmatch(entry["is"], command).expand(entry["dry_run"]), cwd=REPOSITORY)
    return True
