"""Compiler pipelines that optimize each kernel once, as a whole.

Left alone, Numba optimizes and assembles a function again for every level of callers above it,
which makes our first fit wait over half as long again. Here the functions that only kernels call
stay as plain LLVM code until a kernel takes them in. Being private to it, they also shed the array
fields that they never read. This leans on Numba's internals; `pyproject.toml` bounds its version.
"""

import gc
from collections.abc import Callable
from typing import Any

from llvmlite.binding import Linkage
from numba.core import types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _KernelLibrary(JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage == Linkage.linkonce_odr:
                function.linkage = Linkage.internal
        passes, builder = self._codegen._module_pass_manager(loop_vectorize=False)
        passes.run(self._final_module, builder)


class _HelperLibrary(_KernelLibrary):
    def add_ir_module(self, module: Any) -> None:
        for function in module.functions:
            if function.blocks and "alwaysinline" not in function.attributes:
                function.attributes.add("noinline")  # Its loops then get registers of their own.
        super().add_ir_module(module)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class KernelPipeline(Compiler):
    """Compiles a function that Python calls."""

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        self.state.library = _KernelLibrary(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        was_collecting = gc.isenabled()
        gc.disable()  # Compiling makes many small objects, and the collector would keep rescanning.
        try:
            return super().compile_extra(function)
        finally:
            if was_collecting:
                gc.enable()


class HelperPipeline(Compiler):
    """Compiles a function that only kernels call, stopping short of machine code."""

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        context = self.state.targetctx
        self.state.library = library = _HelperLibrary(context.codegen(), function.__qualname__)
        self.state.flags.no_compile = True
        entry_point = object().__sizeof__  # Never called: Numba wants a unique builtin as a key.
        result = super().compile_extra(function)._replace(entry_point=entry_point)
        context.insert_user_function(entry_point, result.fndesc, [library])
        return result


def share_one_version(helper: Any) -> Any:
    """Make a helper take every integer as int64, so that it is not compiled again for each kind."""
    resolve = helper.get_call_template

    def resolve_widened(args: Any, keywords: Any) -> Any:
        plain = map(types.unliteral, args)
        return resolve(
            [types.int64 if isinstance(a, types.Integer) else a for a in plain], keywords
        )

    helper.get_call_template = resolve_widened
    return helper
