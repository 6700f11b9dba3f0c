"""Prints what repro needs to know of the developer's interpreter, as JSON."""

import configparser
import json
import os
import sys
from typing import Dict

INDEX_KEYS = ("index-url", "extra-index-url", "trusted-host")


def index_settings() -> Dict[str, str]:
    """Reads pip's settings in pip's order. Asking pip would add its start-up to every command."""
    user = os.environ.get("XDG_CONFIG_HOME") or "~/.config"
    files = [
        "/etc/xdg/pip/pip.conf", "/etc/pip.conf", "/Library/Application Support/pip/pip.conf",
        "~/.pip/pip.conf", "~/Library/Application Support/pip/pip.conf", user + "/pip/pip.conf",
        sys.prefix + "/pip.conf", os.environ.get("PIP_CONFIG_FILE", ""),
    ]
    parser = configparser.RawConfigParser(strict=False)
    if files[-1] != os.devnull:
        try:
            parser.read([os.path.expanduser(name) for name in files])
        except (configparser.Error, UnicodeError):
            pass  # pip will say what is wrong with it
    found = {}
    for section in ("global", "install"):
        if parser.has_section(section):
            found.update((key.replace("_", "-"), value) for key, value in parser.items(section))
    return {key: os.environ.get("PIP_" + key.upper().replace("-", "_")) or found.get(key, "") for key in INDEX_KEYS}


def base_executable() -> str:
    """Returns the interpreter behind a virtual environment, even one that holds a copy of it."""
    name = os.path.join(sys.base_prefix, "bin", "python%d.%d" % sys.version_info[:2])
    return os.path.realpath(name if os.path.exists(name) else sys.executable)


print(json.dumps(dict(
    index_settings(), version="%d.%d.%d" % sys.version_info[:3], python=sys.executable,
    base=base_executable(), prefix=os.path.realpath(sys.base_prefix),
)))
