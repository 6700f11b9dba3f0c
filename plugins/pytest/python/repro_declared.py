"""Lists the tests of one module, by pytest's rules, with what keeps pytest from collecting any."""

from __future__ import annotations

import ast
import fnmatch
import re
from typing import Any, Iterator, NamedTuple

from repro_source import FUNCTIONS, Binding, Repository, Scope, dotted, literal, mentions

# Decorators, by their full names.
HARMLESS = re.compile(r"(^|\.)(mark\.\w+|patch(\.\w+)?|skip|skipIf|skipUnless|expectedFailure|staticmethod|classmethod|freeze_time|final)$")
NO_TEST = re.compile(r"fixture|nottest|not_a_test|property|overload|abstractmethod|contextmanager|\.(setter|getter|deleter|register)$")
RENAMES = re.compile(r"parameteri[sz]ed|expand|(^|\.)ddt\.|parameters$")
CONSTRUCTS = re.compile(r"(^|\.)dataclass$|^attrs?\.(s|attrs|define|frozen)$")
# Bases from outside the repository.
EMPTY_BASE = re.compile(r"^(object|(abc\.)?ABC|(typing\.)?Generic)$")
TEST_CASE = re.compile(r"TestCase$")

FOR_INHERITING = re.compile(r"^_|Mixin|MixIn|Base(?![a-z])|Abstract")
DISABLED = re.compile(r"^_|^(Disabled|Skip|Dont|DoNot|No|X|x)_?Test")
ASSERTS = re.compile(r"(^|\.)(assert(?!_type)\w*|raises|warns|fail)$")


class Context(NamedTuple):
    """What a test takes from the classes around it."""

    prefix: str = ""
    fault: str = ""
    marks: tuple[str, ...] = ()
    unsure: bool = False
    unittest: bool = False


def matcher(patterns: list[str]) -> Any:
    """Follows python_classes and python_functions, which hold prefixes or patterns."""
    globs = [fnmatch.translate(pattern) for pattern in patterns if set(pattern) & set("*?[")]
    return re.compile("|".join([re.escape(pattern) for pattern in patterns] + globs) or "(?!)").match


def asserts(function: Any) -> bool:
    return any(isinstance(node, ast.Assert) or isinstance(node, ast.Call) and ASSERTS.search(dotted(node)) for node in ast.walk(function))


class Lister:
    """Each test is a dict, which listing.go describes."""

    def __init__(self, repository: Repository, rules: dict[str, list[str]]) -> None:
        self.repository = repository
        self.is_class, self.is_function = matcher(rules["python_classes"]), matcher(rules["python_functions"])

    def tests(self, file: str, fault: str) -> list[dict[str, Any]]:
        module = self.repository.module(file)
        switch = module.names.get("__test__")
        if switch and literal(getattr(switch.node, "value", None)) is False:
            fault = "off"
        return list(self.members(file, module.names, Context(fault=fault, marks=self.marks([module]))))

    def members(self, file: str, names: dict[str, Binding], context: Context) -> Iterator[dict[str, Any]]:
        for name, last in names.items():
            for binding in last.shadowed + (last,):
                if binding.members:
                    yield from self.of_class(file, binding, context, binding is not last)
                elif isinstance(binding.node, FUNCTIONS) and (name.startswith("test") if context.unittest else self.is_function(name)):
                    yield from self.of_function(file, binding, context, binding is not last)

    def decorators(self, binding: Binding) -> list[str]:
        """Returns their full names. One that the repository defines starts with a dot."""
        found = (self.repository.resolve(binding.scope, dotted(node)) for node in binding.node.decorator_list)
        return [it if isinstance(it, str) else "." + (getattr(it.node, "name", "") or dotted(getattr(it.node, "value", None))) for it in found]

    def marks(self, scopes: list[Scope]) -> tuple[str, ...]:
        found = (
            self.repository.resolve(scope, dotted(node)) for scope in scopes if "pytestmark" in scope.names
            for node in ast.walk(scope.names["pytestmark"].node) if isinstance(node, (ast.Attribute, ast.Name))
        )
        return marks_among([name for name in found if isinstance(name, str)])

    def of_function(self, file: str, binding: Binding, context: Context, shadowed: bool) -> Iterator[dict[str, Any]]:
        node, fault, marks = binding.node, context.fault, context.marks
        unsure, odd = context.unsure or binding.conditional, []
        if node.decorator_list:
            decorators = self.decorators(binding)
            marks += marks_among(decorators)
            odd = [name for name in decorators if not HARMLESS.search(name)]
            if any(NO_TEST.search(name) or (shadowed or not fault) and RENAMES.search(name) for name in odd):
                return
        if fault == "file" and not (asserts(node) and (context.prefix or not self.repository.is_used(binding))):
            return
        if fault not in ("", "off") and re.match(r"test(ing|s|ed|er|able)?$", node.name) and not asserts(node):
            return
        if shadowed and fault != "off":
            fault = "shadowed"
        test = {"id": context.prefix + node.name, "line": node.lineno}
        if binding.scope.file != file:
            test["home"] = binding.scope.file
        if fault:
            test["fault"] = fault
        if marks:
            test["marks"] = marks
        if odd:
            test["wrapped"] = True
        if unsure or node.name in binding.scope.touched or not fault and any(name.startswith(".") for name in odd):
            test["unsure"] = True
        yield test
        for inner in node.body if not fault and not unsure else ():
            if isinstance(inner, FUNCTIONS) and is_misplaced(inner, node):
                yield dict(test, id=context.prefix + inner.name, line=inner.lineno, fault="nested")

    def of_class(self, file: str, cls: Binding, outer: Context, shadowed: bool) -> Iterator[dict[str, Any]]:
        name, ancestry = cls.node.name, self.repository.ancestry(cls)
        if outer.prefix.count("::") > 20:  # a nested class may inherit from one that holds it
            return
        known = [base for base in ancestry if isinstance(base, Binding)]
        foreign = [base for base in ancestry if isinstance(base, str) and not EMPTY_BASE.match(base)]
        names: dict[str, Binding] = {}
        for base in reversed(known):
            names.update(base.members.names)
        unittest = any(TEST_CASE.search(base) for base in foreign)
        if not any(member.members or self.is_function(word) or unittest and word.startswith("test") for word, member in names.items()):
            return
        decorators = [word for base in known for word in self.decorators(base)]
        switch = literal(getattr(names["__test__"].node, "value", None)) if "__test__" in names else None
        metaclasses = [dotted(word.value) for base in known for word in base.node.keywords]
        unread = any(not TEST_CASE.search(base) for base in foreign)
        unsure = (
            outer.unsure or cls.conditional or switch is ... or "__init_subclass__" in names or unread and not unittest
            or any(base.node.name in base.scope.touched for base in known) or any(not word.endswith("ABCMeta") for word in metaclasses)
            or any(not HARMLESS.search(word) and not CONSTRUCTS.search(word) for word in decorators)
        )
        abstract = [
            member for member in names.values()
            if isinstance(member.node, FUNCTIONS) and any("abstract" in dotted(node) for node in member.node.decorator_list)
        ] if metaclasses or any(isinstance(base, str) and base.endswith("ABC") for base in ancestry) else []

        fault = ""
        if switch is False:
            fault = "off"
        elif abstract:
            fault, unsure = "abstract", unsure or unread
        elif not (unittest or switch is True or self.is_class(name)):
            fault = "off" if DISABLED.search(name) else "name"
        elif not unittest and ("__init__" in names or "__new__" in names or any(CONSTRUCTS.search(word) for word in decorators)):
            fault = "constructor"
        elif outer.unittest:
            fault = "inner"
        elif shadowed:
            fault = "shadowed"
        context = Context(
            outer.prefix + name + "::", "off" if fault == "off" else outer.fault or fault,
            outer.marks + marks_among(decorators) + self.marks([base.members for base in known]), unsure, unittest,
        )
        tests = list(self.members(file, names, context))
        if tests and (context.fault not in ("", "shadowed") or unsure and not unittest):
            # What is there to be inherited or called is no test of its own, and nor are the classes within it.
            own_abstract = any(member.scope is cls.members for member in abstract)
            if own_abstract or FOR_INHERITING.search(name) and context.fault or self.repository.is_used(cls):
                return
        yield from tests


def marks_among(decorators: list[str]) -> tuple[str, ...]:
    return tuple(name.rpartition(".")[2] for name in decorators if re.search(r"(^|\.)(mark\.\w+|skip)$", name))


def is_misplaced(inner: Any, test: Any) -> bool:
    """Reports whether a function within a test is another test that was indented too far."""
    parameters = [[argument.arg for argument in function.args.args[:1]] for function in (inner, test)]
    return (
        inner.name.startswith("test_") and not inner.decorator_list and parameters[0] in ([], parameters[1])
        and asserts(inner) and not mentions([test], inner.name) and not mentions([test], "locals")
    )
