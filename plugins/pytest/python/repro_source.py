"""What the names of a repository's modules and classes are bound to, read without importing anything."""

from __future__ import annotations

import ast
import posixpath
import re
from typing import Any, Iterable, Iterator

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
DEFINITIONS = FUNCTIONS + (ast.ClassDef,)
BRANCHES = ("body", "orelse", "finalbody", "handlers", "cases")


def dotted(node: Any) -> str:
    """Spells `a.b(c)` and `a.b[c]` as "a.b". It is empty for anything else."""
    if isinstance(node, ast.Name):
        return node.id
    if isinstance(node, ast.Attribute):
        return dotted(node.value) + "." + node.attr
    if isinstance(node, ast.Call):
        return dotted(node.func)
    return dotted(node.value) if isinstance(node, ast.Subscript) else ""


def literal(node: Any) -> Any:
    """Returns a constant's value, or Ellipsis."""
    try:
        return ast.literal_eval(node)
    except (ValueError, TypeError):
        return ...


def mentions(nodes: Iterable[Any], name: str) -> bool:
    return any(isinstance(inner, ast.Name) and inner.id == name for node in nodes for inner in ast.walk(node))


def on_import(node: Any) -> Iterator[Any]:
    """Walks what runs when a module is imported."""
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, FUNCTIONS + (ast.Lambda,)):
            yield child
            yield from on_import(child)


class Binding:
    """One statement's gift to a name. `block` is the list of statements that it is in."""

    __slots__ = ("node", "scope", "block", "origin", "shadowed", "members", "heads")

    def __init__(self, node: Any, scope: Scope, block: list[Any], origin: tuple[int, str] | None = None) -> None:
        self.node, self.scope, self.block, self.origin = node, scope, block, origin
        self.shadowed: tuple[Binding, ...] = ()  # definitions that it replaced before anything used them
        self.members: Scope | None = None
        self.heads: list[Binding | None] = []  # what the first word of each base meant at the time

    @property
    def conditional(self) -> bool:
        return self.block is not self.scope.body


class Scope:
    """The body of a module or a class."""

    def __init__(self, file: str, body: list[Any], outer: Scope | None = None) -> None:
        self.file, self.body, self.module = file, body, outer.module if outer else self
        self.names: dict[str, Binding] = {}
        self.stars: list[tuple[int, str]] = []
        self.touched: set[str] = set()  # names that the body passes to a call, or sets attributes of
        self.read(body)

    def read(self, block: list[Any]) -> None:
        for node in block:
            if isinstance(node, DEFINITIONS):
                self.define(node, block)
            elif isinstance(node, (ast.Import, ast.ImportFrom)):
                self.take_import(node, block)
            elif isinstance(node, (ast.Assign, ast.AnnAssign, ast.Delete, ast.Expr)):
                self.take_statement(node, block)
            else:
                for branch in BRANCHES:
                    self.read(getattr(node, branch, []))

    def take_import(self, node: Any, block: list[Any]) -> None:
        for alias in node.names:
            if isinstance(node, ast.Import):
                head = alias.name.partition(".")[0]
                self.names[alias.asname or head] = Binding(node, self, block, (0, alias.name if alias.asname else head))
            elif alias.name == "*":
                self.stars.append((node.level, node.module or ""))
            else:
                origin = node.level, ((node.module or "") + "." + alias.name).lstrip(".")
                self.names[alias.asname or alias.name] = Binding(node, self, block, origin)

    def take_statement(self, node: Any, block: list[Any]) -> None:
        value = getattr(node, "value", None)
        if isinstance(value, ast.Call):
            self.touched.update(dotted(argument).partition(".")[0] for argument in value.args + [value.func])
        for target in getattr(node, "targets", [node.target] if isinstance(node, ast.AnnAssign) and value else []):
            for part in getattr(target, "elts", [target]):
                if isinstance(part, ast.Name):
                    self.names[part.id] = Binding(node, self, block)
                else:
                    self.touched.add(dotted(part).partition(".")[0])

    def define(self, node: Any, block: list[Any]) -> None:
        new, old = Binding(node, self, block), self.names.get(node.name)
        if isinstance(node, ast.ClassDef):
            heads = [dotted(base).partition(".")[0] for base in node.bases]
            new.heads = [self.names.get(head) or self.module.names.get(head) for head in heads]
            new.members = Scope(self.file, node.body, self)
        if old and old.block is block and isinstance(old.node, DEFINITIONS):
            between = block[block.index(old.node) + 1:block.index(node)] + node.decorator_list + getattr(node, "bases", [])
            used = mentions((other for other in between if not isinstance(other, FUNCTIONS)), node.name)
            new.shadowed = old.shadowed if used else old.shadowed + (old,)
        self.names[node.name] = new


class Repository:
    """Reads each file once, when it is first needed."""

    def __init__(self, files: list[str]) -> None:
        self.files = set(files)
        self.by_stem: dict[str, list[str]] = {}
        for file in files:
            name = re.sub(r"(/__init__)?\.py$", "", file)
            self.by_stem.setdefault(posixpath.basename(name), []).append(name)
        self.texts: dict[str, bytes] = {}
        self.modules: dict[str, Scope] = {}
        self.errors: dict[str, str] = {}

    def text(self, file: str) -> bytes:
        if file not in self.texts:
            try:
                with open(file, "rb") as source:
                    self.texts[file] = source.read()
            except FileNotFoundError:  # deleted, and still in git's index
                self.texts[file] = b""
            except OSError as error:
                self.texts[file], self.errors[file] = b"", str(error)
        return self.texts[file]

    def module(self, file: str) -> Scope:
        if file not in self.modules:
            try:
                self.modules[file] = Scope(file, ast.parse(self.text(file), file).body)
            except (SyntaxError, ValueError, RecursionError) as error:
                self.modules[file], self.errors[file] = Scope(file, []), str(error)
        return self.modules[file]

    def locate(self, importer: str, level: int, name: str) -> str | None:
        """Returns the file of a module. Any folder that is no package may be on sys.path."""
        tail = name.replace(".", "/")
        if level:
            found = [posixpath.normpath(posixpath.join(importer, *[".."] * level, tail))]
        else:
            homes = [("/" + other)[:-len(tail)][1:] for other in self.by_stem.get(posixpath.basename(tail), []) if ("/" + other).endswith("/" + tail)]
            homes = [home for home in homes if not home or home + "__init__.py" not in self.files]
            above = sorted((home for home in homes if importer.startswith(home)), key=len)
            found = [home + tail for home in above[-1:] or homes]
        files = [file for name in found for file in (name + ".py", name + "/__init__.py") if file in self.files]
        return files[0] if len(files) == 1 else None

    def resolve(self, scope: Scope, name: str, head: Binding | None = None, depth: int = 0) -> Binding | str:
        """Follows a dotted name to its definition or, if the repository lacks that, to its full name."""
        first, _, rest = name.partition(".")
        binding = head or scope.names.get(first) or scope.module.names.get(first)
        if depth > 20:
            return name
        if binding is None:
            for level, module in scope.module.stars:
                file = self.locate(scope.file, level, module)
                if file and first in self.module(file).names:
                    return self.resolve(self.module(file), name, None, depth + 1)
            return name
        if binding.origin:
            level, parts = binding.origin[0], (binding.origin[1] + "." + rest).strip(".").split(".")
            for cut in range(len(parts) - 1, -1 if level else 0, -1):
                file = self.locate(scope.file, level, ".".join(parts[:cut]))
                if file:
                    return self.resolve(self.module(file), ".".join(parts[cut:]), None, depth + 1)
            return ".".join(parts)
        if isinstance(binding.node, ast.Assign) and dotted(binding.node.value).partition(".")[0] not in ("", first):
            if not isinstance(binding.node.value, ast.Call) or ".mark." in "." + dotted(binding.node.value):  # an alias
                return self.resolve(binding.scope, (dotted(binding.node.value) + "." + rest).strip("."), None, depth + 1)
        if rest and binding.members:
            return self.resolve(binding.members, rest, None, depth + 1)
        return name if rest else binding

    def ancestry(self, cls: Binding, depth: int = 0) -> list[Binding | str]:
        """Lists a class and its bases, each before its own bases. A base that cannot be read is a name."""
        found: list[Binding | str] = [cls]
        for node, head in zip(cls.node.bases, cls.heads):
            unsure = isinstance(node, ast.Call) or depth > 20 or head is not None and head.conditional and not head.origin
            base = "?" if unsure else self.resolve(cls.scope, dotted(node), head)
            if isinstance(base, str):
                found.append(base)
            else:
                found += self.ancestry(base, depth + 1) if base.members and base is not cls else ["?"]
        return list(dict.fromkeys(reversed(found)))[::-1]

    def is_used(self, definition: Binding) -> bool:
        """Reports whether any code but its own names a class or function, as a base or as a helper."""
        name, home = definition.node.name, definition.scope.file
        word = name.encode()
        for file in self.files:
            if word not in self.text(file):
                continue
            module = self.module(file)
            bare = file == home or bool(module.stars)
            pending = list(module.body)
            while pending:
                node = pending.pop()
                if isinstance(node, ast.Name):
                    if bare and node.id == name:
                        return True
                elif getattr(node, "attr", None) == name or isinstance(node, ast.alias) and node.name == name:
                    return True
                elif isinstance(node, DEFINITIONS) and node.name == name:
                    pending += getattr(node, "bases", [])
                else:
                    pending += ast.iter_child_nodes(node)
        return False
