"""A SIMD vector of sixteen float32 values for Numba kernels, with the operators +, -, * and /.

LLVM neither vectorises a patch's short row nor keeps a matrix product's accumulators in registers, so kernels use
explicit vectors, which LLVM maps to the processor's registers. These functions work only inside kernels, and check no
bounds. Numba does not detect edits to a file that a cached kernel calls into: delete `__pycache__` after changing this
one.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir  # type: ignore[import-untyped]
from numba.core import cgutils, types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

type Float32x16 = Any
"""The vector type in annotations. An operator takes two vectors, or one vector and a scalar."""

VECTOR_WIDTH = 16

_LLVM_VECTOR = ir.VectorType(ir.FloatType(), VECTOR_WIDTH)
_FASTMATH_FLAGS = ("contract", "reassoc", "nnan", "nsz")


class _VectorType(types.Type):
    pass


_vector_type = _VectorType("Float32x16")
register_model(_VectorType)(lambda manager, numba_type: models.PrimitiveModel(manager, numba_type, _LLVM_VECTOR))


def _cast_to_vector(context: Any, builder: Any, numba_type: Any, value: Any) -> Any:
    """Emit `value` as a vector. A scalar is broadcast to every element."""
    if numba_type == _vector_type:
        return value
    scalar = context.cast(builder, value, numba_type, types.float32)
    vector = builder.insert_element(_LLVM_VECTOR(None), scalar, cgutils.int32_t(0))
    return builder.shuffle_vector(vector, vector, ir.VectorType(cgutils.int32_t, VECTOR_WIDTH)(None))


def _register_binary_operator(function: Callable[..., Any], emit_instruction: Callable[..., Any]) -> None:
    """Implement `function` for two vectors, or a vector and a scalar, as `emit_instruction(builder, left, right)`."""

    def generate_code(context: Any, builder: Any, signature: Any, operands: Any) -> Any:
        typed_operands = zip(signature.args, operands, strict=True)
        return emit_instruction(builder, *(_cast_to_vector(context, builder, *operand) for operand in typed_operands))

    type_callable(function)(lambda _: lambda left, right: _vector_type if _vector_type in (left, right) else None)
    for operand_types in ((_vector_type, _vector_type), (_vector_type, types.Number), (types.Number, _vector_type)):
        lower_builtin(function, *operand_types)(generate_code)


def _call_llvm_intrinsic(builder: Any, name: str, result_type: Any, *operands: Any) -> Any:
    signature = ir.FunctionType(result_type, [operand.type for operand in operands])
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.v{VECTOR_WIDTH}f32")
    return builder.call(function, operands, fastmath=_FASTMATH_FLAGS)


def _get_vector_pointer(context: Any, builder: Any, array_type: Any, array: Any, offset: Any) -> tuple[Any, Any]:
    """Return a pointer to the sixteen elements of `array` that start at `offset`, and their LLVM vector type."""
    llvm_type = ir.VectorType(context.get_data_type(array_type.dtype), VECTOR_WIDTH)
    element_pointer = builder.gep(context.make_array(array_type)(context, builder, array).data, [offset])
    return builder.bitcast(element_pointer, llvm_type.as_pointer()), llvm_type


for _operator in (operator.add, operator.iadd):
    _register_binary_operator(_operator, lambda builder, *operands: builder.fadd(*operands, flags=("contract",)))
_register_binary_operator(operator.sub, lambda builder, *operands: builder.fsub(*operands, flags=("contract",)))
_register_binary_operator(operator.mul, lambda builder, *operands: builder.fmul(*operands, flags=("contract",)))
_register_binary_operator(operator.truediv, lambda builder, *operands: builder.fdiv(*operands))


# Each `_define_*` function takes the Numba types of its arguments, and returns a signature and a code generator.
def _define_broadcast(_: Any, scalar: Any) -> Any:
    def generate_code(context: Any, builder: Any, _: Any, operands: Any) -> Any:
        return _cast_to_vector(context, builder, scalar, operands[0])

    return _vector_type(scalar), generate_code


def _define_load(_: Any, array: Any, offset: Any) -> Any:
    def generate_code(context: Any, builder: Any, _: Any, operands: Any) -> Any:
        pointer, llvm_type = _get_vector_pointer(context, builder, array, *operands)
        values = builder.load(pointer, typ=llvm_type, align=1)
        return values if array.dtype == types.float32 else builder.uitofp(values, _LLVM_VECTOR)

    return _vector_type(array, types.intp), generate_code


def _define_store(_: Any, array: Any, offset: Any, vector: Any) -> Any:
    def generate_code(context: Any, builder: Any, _: Any, operands: Any) -> None:
        builder.store(operands[2], _get_vector_pointer(context, builder, array, *operands[:2])[0], align=1)

    return types.void(array, types.intp, _vector_type), generate_code


def _define_min(_: Any, left: Any, right: Any) -> Any:
    def generate_code(_: Any, builder: Any, __: Any, operands: Any) -> Any:
        return _call_llvm_intrinsic(builder, "minnum", _LLVM_VECTOR, *operands)

    return _vector_type(_vector_type, _vector_type), generate_code


def _define_reduce_min(_: Any, vector: Any) -> Any:
    def generate_code(_: Any, builder: Any, __: Any, operands: Any) -> Any:
        return _call_llvm_intrinsic(builder, "vector.reduce.fmin", _LLVM_VECTOR.element, *operands)

    return types.float32(_vector_type), generate_code


def _define_reduce_sum(_: Any, vector: Any) -> Any:
    def generate_code(_: Any, builder: Any, __: Any, operands: Any) -> Any:
        element_type = _LLVM_VECTOR.element
        return _call_llvm_intrinsic(builder, "vector.reduce.fadd", element_type, element_type(0), *operands)

    return types.float32(_vector_type), generate_code


broadcast_scalar: Callable[[float], Float32x16] = intrinsic(_define_broadcast)
"""`broadcast_scalar(scalar)` returns a vector with `scalar` in every element."""
load_vector: Callable[[Any, int], Float32x16] = intrinsic(_define_load)
"""`load_vector(array, offset)` reads a contiguous `array` of float32, unsigned integers or bool at a flat `offset`."""
store_vector: Callable[[Any, int, Float32x16], None] = intrinsic(_define_store)
"""`store_vector(array, offset, vector)` writes `vector` into a contiguous float32 `array` at a flat `offset`."""
simd_min: Callable[[Float32x16, Float32x16], Float32x16] = intrinsic(_define_min)
"""`simd_min(left, right)` returns the element-wise minimum of two vectors."""
reduce_min: Callable[[Float32x16], float] = intrinsic(_define_reduce_min)
"""`reduce_min(vector)` returns the minimum of the elements of `vector`."""
reduce_sum: Callable[[Float32x16], float] = intrinsic(_define_reduce_sum)
"""`reduce_sum(vector)` returns the sum of the elements of `vector`."""
