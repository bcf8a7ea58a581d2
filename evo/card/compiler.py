"""From Numba's LLVM code for a kernel to PTX. It runs as a process of its own.

There `simd.LANES` is 1 and Numba's optimizer is off, so the code holds nothing made for a CPU.
"""

import pickle
import re
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from llvmlite import binding, ir
from numba.core.caching import NullCache

from evo.card.arguments import Slot
from evo.compiling.cache import Kernel, cached
from evo.parallel.pickling import Pickled

ENTRY = "evo_entry"
ALIGNMENT = 16
CARD, SIMULATOR = "nvptx64-nvidia-cuda", binding.get_process_triple()
OLDEST_CARD = "sm_70"  # The driver translates PTX for the card that it finds.
UNROLLED_INSTRUCTIONS = 12_000
ROUNDS = 3  # A layer's loops have constant lengths only once the loop over layers is unrolled.

_RETURNED = (0, -2)  # Numba's codes for a value and for None. The others are exceptions.
_LIBRARY_INTRINSIC = r"llvm\.(a?(?:sin|cos|tan)h?|atan2|exp2?|log(?:2|10)?|pow)\.f(32|64)"


class Order(NamedTuple):
    recipe: Pickled[Callable[[], Kernel]]
    name: str
    """Stands for the kernel's source and signature."""
    signature: tuple[Any, ...]
    slots: Sequence[Slot]
    unrolls: bool
    target: str


class UnavailableError(Exception):
    """The argument names what the kernel calls and a card lacks."""


def code_for(order: Order) -> bytes:
    """PTX for a card, and LLVM's bitcode for the simulator."""
    name, _, source = cached(order.name, lambda: _front_end(order)).decode().partition("\n")
    machine = _machine(order.target)
    if order.target == CARD:
        source = _with_card_math(source)
    module = _parsed(source, machine)
    entry = _entry(module.get_function(name), order.slots)
    entry.calling_convention = "ptx_kernel" if order.target == CARD else ""
    module.link_in(_parsed(str(entry.module), machine))
    if order.target == CARD:
        from cuda.pathfinder import find_bitcode_lib

        library = binding.parse_bitcode(Path(find_bitcode_lib("device")).read_bytes())
        library.triple, library.data_layout = module.triple, module.data_layout
        module.link_in(library)
    _optimize(module, machine, order.unrolls)
    if order.target != CARD:
        return bytes(module.as_bitcode())
    for function in module.functions:
        if function.is_declaration and not function.name.startswith("llvm."):
            raise UnavailableError(function.name)
    return str(machine.emit_assembly(module)).encode()


def _front_end(order: Order) -> bytes:
    kernel = order.recipe.open()()
    kernel._cache = NullCache()  # It holds the CPU's code under the same name.
    kernel.compile(order.signature)
    result = kernel.overloads[order.signature]
    return f"{result.fndesc.mangled_name}\n{result.library._get_module_for_linking()}".encode()


def _machine(target: str) -> Any:
    binding.initialize_all_targets()
    binding.initialize_all_asmprinters()
    cpu = OLDEST_CARD if target == CARD else binding.get_host_cpu_name()
    return binding.Target.from_triple(target).create_target_machine(cpu, opt=3)


def _parsed(source: str, machine: Any) -> Any:
    module = binding.parse_assembly(source)
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    return module


def _with_card_math(source: str) -> str:
    """What a CPU takes from the C library, a card takes from NVIDIA's libdevice."""
    names = re.findall(r"^declare (?:float|double) @([\w.]+)\(", source, re.MULTILINE)
    renamed = {}
    for name in names:
        if match := re.fullmatch(_LIBRARY_INTRINSIC, name):
            renamed[name] = f"__nv_{match[1]}{'f' * (match[2] == '32')}"
        elif not name.startswith("llvm."):
            renamed[name] = "__nv_" + re.sub("^gamma", "tgamma", name.removeprefix("numba_"))
    source = re.sub(r"@([\w.]+)\(", lambda call: f"@{renamed.get(call[1], call[1])}(", source)
    # LLVM's own remainder for cards is not exact.
    suffixes = {"float": "f", "double": ""}
    source = re.sub(
        r"= frem (float|double) (\S+), (\S+)",
        lambda m: f"= call {m[1]} @__nv_fmod{suffixes[m[1]]}({m[1]} {m[2]}, {m[1]} {m[3]})",
        source,
    )
    source = re.sub(r"^declare .* @__nv_.*$", "", source, flags=re.MULTILINE)
    return source + "".join(
        f"declare {kind} @{name}(...)\n"
        for name, kind in {n: k for k, n in re.findall(r" (\w+) @(__nv_\w+)\(", source)}.items()
    )


def _entry(function: Any, slots: Sequence[Slot]) -> ir.Function:
    """Takes a flag to raise if the kernel does, and then the words that are not compiled in."""
    module, pointer, word = ir.Module(), ir.PointerType(), ir.IntType(64)
    kinds = [argument.type.as_ir(module.context) for argument in function.arguments][2:]
    kinds = [pointer if kind.is_pointer else kind for kind in kinds]
    passed = [pointer if "address" in kind else word for kind, _ in slots if _is_passed(kind)]
    entry = ir.Function(module, ir.FunctionType(ir.VoidType(), [pointer, *passed]), ENTRY)
    builder, (failed, *parameters) = ir.IRBuilder(entry.append_basic_block()), entry.args
    parameters.reverse()

    def own(size: int) -> Any:
        memory = builder.alloca(space := ir.ArrayType(ir.IntType(8), size))
        memory.align = ALIGNMENT
        builder.store(space(None), memory)
        return builder.bitcast(memory, pointer)

    def value(slot: Slot, kind: Any) -> Any:
        if isinstance(slot.content, bytes):
            space = ir.ArrayType(ir.IntType(8), len(slot.content))
            array = ir.GlobalVariable(module, space, module.get_unique_name("fixed"))
            array.initializer, array.global_constant = space(bytearray(slot.content)), True
            array.align = ALIGNMENT
            return builder.bitcast(array, pointer)
        if slot.kind == "own array":
            return own(slot.content)
        if slot.kind == "fixed number":
            return (
                pointer(None) if kind.is_pointer else _from_bits(builder, word(slot.content), kind)
            )
        parameter = parameters.pop()
        if slot.kind == "number":
            return _from_bits(builder, parameter, kind)
        parameter.attributes.align = ALIGNMENT
        if slot.kind == "held address":
            parameter.add_attribute("noalias")
        return parameter

    arguments = [own(8), own(8), *(value(*pair) for pair in zip(slots, kinds, strict=True))]
    shape = ir.FunctionType(ir.IntType(32), [pointer, pointer, *kinds])
    status = builder.call(ir.Function(module, shape, function.name), arguments)
    has_raised = builder.and_(
        *(builder.icmp_signed("!=", status, status.type(c)) for c in _RETURNED)
    )
    with builder.if_then(has_raised):
        builder.store(word(1), failed)
    builder.ret_void()
    return entry


def _is_passed(kind: str) -> bool:
    return not kind.startswith(("fixed", "own"))


def _from_bits(builder: Any, bits: Any, kind: Any) -> Any:
    width = {ir.FloatType(): 32, ir.DoubleType(): 64}.get(kind) or kind.width
    return builder.bitcast(builder.trunc(bits, ir.IntType(width)), kind)


def _optimize(module: Any, machine: Any, unrolls: bool) -> None:
    for symbol in (*module.functions, *module.global_variables):
        if not (symbol.is_declaration or symbol.name == ENTRY or symbol.name.startswith("llvm.")):
            symbol.linkage = "internal"
    # A loop that is unrolled in part is never unrolled in full.
    options = ["-unroll-runtime=false", "-unroll-allow-partial=false"]
    for option in options + [f"-unroll-threshold={UNROLLED_INSTRUCTIONS}"] * unrolls:
        binding.set_option("evo", option)
    tuning = binding.create_pipeline_tuning_options(speed_level=3)
    tuning.loop_vectorization = tuning.slp_vectorization = tuning.loop_interleaving = False
    for _ in range(ROUNDS if unrolls else 1):
        passes = binding.create_pass_builder(machine, tuning)
        passes.getModulePassManager().run(module, passes)


if __name__ == "__main__":
    try:
        sys.stdout.buffer.write(code_for(pickle.load(sys.stdin.buffer)))
    except UnavailableError as error:
        print(error)
        sys.exit(2)
