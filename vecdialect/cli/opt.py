"""`vec-opt`: read MLIR, run passes on it, print it."""

import sys
from collections.abc import Callable, Sequence
from typing import NoReturn, cast

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from vecdialect.cli.common import (
    MARKER,
    internal_error,
    read_source,
    report,
    run_command,
    split_source,
    wants_colour,
)
from vecdialect.cli.opt_arguments import Arguments, parse_arguments
from vecdialect.cli.output import refuse_terminal, write_whole
from vecdialect.cli.pipeline import Step
from vecdialect.cli.reports import Statistics, Timing
from vecdialect.definition.verifier import Verifier
from vecdialect.dialects.registry import adopt, new_context, read_module
from vecdialect.ir.diagnostics import Diagnostic, LocatedError, Origin, Source
from vecdialect.passes.base import Environment, Pass
from vecdialect.rewriting.invalidation import Invalidation
from vecdialect.rewriting.rewriter import Listener
from vecdialect.rewriting.rule import Rule
from vecdialect.text.module_printer import to_text


class _Job:
    """One run of the command. What few runs need is imported on request, to keep start-up short."""

    def __init__(self, arguments: Arguments, listeners: Sequence[Listener]) -> None:
        self.arguments = arguments
        self.context = new_context(allow_unregistered=arguments.allow_unregistered_dialect)
        self.rules: list[Rule] = []
        if arguments.load_rules:
            from vecdialect.cli.user_rules import load_rules

            self.rules = [rule for path in arguments.load_rules for rule in load_rules(path)]
        self.object = b""
        if arguments.emit:
            from vecdialect.backend.platforms import platform_named

            self.platform = platform_named(arguments.target, arguments.cpu)
        if arguments.emit == "obj" and arguments.output == "-":
            refuse_terminal(sys.stdout)
        self.timing, self.statistics = Timing(), Statistics()
        self.listeners = list(listeners)
        if arguments.mlir_pass_statistics:
            self.listeners.append(self.statistics)
        if arguments.verify_rewrites:
            from vecdialect.execution.checking.rewrites import RewriteChecker

            checker = RewriteChecker()
            self.listeners.append(checker)
            self.statistics.unchecked = checker.unchecked

    def run(self) -> int:
        arguments, failed, kept = self.arguments, False, list[str]()
        write = sys.stdout.write if arguments.output == "-" else kept.append
        source = read_source(arguments.input)
        for number, chunk in enumerate(split_source(source) if arguments.split_input_file else [source]):
            write(f"{MARKER}\n" if number else "")
            text, diagnostics = self.chunk(chunk)
            for diagnostic in diagnostics:
                report(diagnostic)
                failed |= diagnostic.severity == "error"
            write(text)
        if arguments.output != "-" and not failed:
            write_whole(arguments.output, self.object or "".join(kept))
        elif self.object and not failed:
            sys.stdout.buffer.write(self.object)
        if arguments.mlir_pass_statistics:
            print(self.statistics, file=sys.stderr)
        if arguments.mlir_timing:
            print(self.timing, file=sys.stderr)
        return int(failed)

    def chunk(self, source: Source) -> tuple[str, list[Diagnostic]]:
        """The output for one piece of input, empty if it failed, and what the user should be told."""
        text, diagnostics = "", list[Diagnostic]()
        try:
            module = self.transformed(source, diagnostics.append)
            with self.timing.phase("Output"):
                text = self.output(module, diagnostics.append)
        except LocatedError as error:
            diagnostics += error.diagnostics
        except Exception as error:
            if sys.flags.dev_mode or isinstance(error, BrokenPipeError):
                raise
            from vecdialect.cli.user_rules import blame

            blamed = blame(error, self.arguments.load_rules)
            return "", (blamed or internal_error(error, Origin(source, 0))).diagnostics
        if self.arguments.verify_diagnostics:
            from vecdialect.cli.expectations import mismatches

            diagnostics = list(mismatches(source, diagnostics))
        return text, diagnostics

    def transformed(self, source: Source, report: Callable[[Diagnostic], None]) -> ModuleOp:
        with self.timing.phase("Parser"):
            module = read_module(source, self.context, verifier := Verifier())
        self.verify(module, verifier)
        is_trusted = not self.rules and not self.arguments.verify_rewrites
        for step in self.arguments.steps:
            listeners = self.listeners.copy()
            if is_trusted and isinstance(step.pass_, Pass) and step.pass_.reports_changes:
                listeners.append(Invalidation(verifier))
            else:
                verifier.known.clear()
            self.step(step, module, Environment(listeners, self.rules, report))
            self.verify(module, verifier)
        return module

    def verify(self, module: Operation, verifier: Verifier) -> None:
        with self.timing.phase("Verifier"):
            verifier.verify(module)

    def step(self, step: Step, module: ModuleOp, environment: Environment) -> None:
        arguments = self.arguments
        self.statistics.start(step.flag)
        if arguments.trace_rewrites:
            from vecdialect.cli.trace import Trace

            environment.listeners = [Trace(module), *environment.listeners]
        for root in step.roots(module):
            if arguments.mlir_print_ir_before_all:
                self.dump("Before", step, root)
            with self.timing.phase(step.flag):
                if isinstance(step.pass_, Pass):
                    step.pass_.run(root, environment)
                else:
                    self.xdsl_pass(step, cast(ModuleOp, root))
            if arguments.mlir_print_ir_after_all:
                self.dump("After", step, root)

    def xdsl_pass(self, step: Step, module: ModuleOp) -> None:
        try:
            step.pass_.apply(self.context, module)
        except Exception as error:
            reason = str(error).strip().partition("\n")[0] or type(error).__name__
            raise LocatedError(
                f"xDSL's pass '{step.flag}' failed: {reason}", module.body.block.first_op
            ) from None
        adopt(module)

    def dump(self, when: str, step: Step, root: Operation) -> None:
        name = type(step.pass_).__name__.removesuffix("Pass")
        print(
            f"// -----// IR Dump {when} {name} ({step.flag}) //----- //\n{self.text(root)}", file=sys.stderr
        )

    def text(self, root: Operation) -> str:
        return to_text(
            root,
            generic=self.arguments.mlir_print_op_generic,
            debuginfo=self.arguments.mlir_print_debuginfo,
            local_scope=self.arguments.mlir_print_local_scope or root.parent is not None,
        )

    def output(self, module: ModuleOp, report: Callable[[Diagnostic], None]) -> str:
        if self.arguments.explain_lanes:
            from vecdialect.simplify.explain import explain_lanes

            return explain_lanes(module, colour=self.arguments.output == "-" and wants_colour(1))
        if self.arguments.emit == "obj":
            from vecdialect.backend.jit import object_file

            self.object = object_file(module, self.listeners, self.platform, report)
            return ""
        if self.arguments.emit:
            from vecdialect.backend.jit import emit

            return emit(module, self.arguments.emit, self.listeners, self.platform, report)
        return self.text(module) + "\n"


def run(words: Sequence[str], listeners: Sequence[Listener] = ()) -> int:
    """Run `vec-opt` with these arguments, and return its exit status."""
    return _Job(parse_arguments(words), listeners).run()


def main() -> NoReturn:
    run_command(lambda: run(sys.argv[1:]))
