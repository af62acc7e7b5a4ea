"""Every command and option of release 0.1.0 is still in `--help`."""

import re

import pytest

from dpd300_cli import main

RELEASED_OPTIONS = {
    "build": "--sample --name --categories --features --replace --allow-gaps --dry-run",
    "export": "--out --size",
    "methods": "--fetch",
    "run": "--out --workers --weights --device --seed --set",
    "inpaint": "--method --out --weights --device --seed --set",
    "check": "--resize",
    "pack": "--resize --out",
    "score": "--resize --lpips --json --per-image",
    "compare": "--resize --lpips --json",
    "report": "--out --from --no-stored --with-ground-truth --resize --lpips",
    "serve": "--host --port --public --open-photos --approve-teams --daily-limit --lpips --baselines",
    "publish": "--public --space --dry-run --open-photos --approve-teams --daily-limit --lpips",
    "pull": "--key",
    "submit": "--resize --to --name --description --link --unlisted --key --json",
    "admin invite": "--to --key --organiser",
    "admin approve": "--to --key",
    "admin revoke": "--to --key",
    "admin teams": "--to --key",
    "admin list": "--to --key",
    "admin hide": "--to --key",
    "admin show": "--to --key",
    "admin clear": "--to --key",
    "admin rescore": "--to --key",
    "admin relabel": "--to --key",
    "admin export": "--to --key --out",
    "admin baseline": "--to --key --resize --name --description",
    "admin challenge": "--to --key --opens --closes --secret-share --rules",
    "admin backup": "--out",
    "admin restore": "",
    "mask": "--point --subtract --out",
    "synth": "--out --count --seed --max-side",
}


@pytest.mark.parametrize("command", RELEASED_OPTIONS)
def test_help_lists_the_released_options(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([*command.split(), "--help"])
    assert set(re.findall(r"^  (--[\w-]+)", capsys.readouterr().out, re.MULTILINE)) >= {
        *RELEASED_OPTIONS[command].split()
    }
