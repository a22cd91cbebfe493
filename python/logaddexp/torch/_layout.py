"""The shape and strides that PyTorch gives the result of an elementwise operator."""

from functools import lru_cache

Dims = tuple[int, ...]


def _broadcast(x: Dims, y: Dims) -> Dims:
    rank = max(len(x), len(y))
    pairs = list(zip([1] * (rank - len(x)) + list(x), [1] * (rank - len(y)) + list(y), strict=True))
    if not all(a == b or a == 1 or b == 1 for a, b in pairs):
        raise RuntimeError(f"shapes {list(x)} and {list(y)} do not broadcast")
    return tuple(b if a == 1 else a for a, b in pairs)


def _broadcast_strides(shape: Dims, strides: Dims, whole: Dims) -> list[int]:
    added = len(whole) - len(shape)
    return [0] * added + [s if shape[i] == whole[added + i] else 0 for i, s in enumerate(strides)]


def symbolic(x_shape: Dims, x_strides: Dims, y_shape: Dims, y_strides: Dims) -> tuple[Dims, Dims]:
    """Dense, with the axes in the order they have in x or, where x does not say, in y."""
    shape = _broadcast(x_shape, y_shape)
    operands = [
        _broadcast_strides(x_shape, x_strides, shape),
        _broadcast_strides(y_shape, y_strides, shape),
    ]

    def lies_outside(a: int, b: int) -> bool | None:
        for strides in operands:
            if strides[a] == 0 or strides[b] == 0:
                continue
            if strides[a] != strides[b]:
                return bool(strides[a] > strides[b])
            if shape[a] > shape[b]:
                return True
        return None

    # Innermost first. The order is partial, so the result depends on this being an insertion sort.
    order = list(reversed(range(len(shape))))
    for moving in range(1, len(order)):
        for place in reversed(range(moving)):
            outside = lies_outside(order[place], order[moving])
            if outside:
                order[place], order[moving], moving = order[moving], order[place], place
            elif outside is not None:
                break

    result = [0] * len(shape)
    stride = 1
    for axis in order:
        result[axis] = stride
        stride *= shape[axis] or 1
    return shape, tuple(result)


# Symbolic sizes cannot be hashed.
concrete = lru_cache(maxsize=4096)(symbolic)
