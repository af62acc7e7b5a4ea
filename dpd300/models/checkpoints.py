"""Reading the tensors of a Torch checkpoint as NumPy arrays, without executing any code that the file names.

Torch's own safe loader rejects two kinds of file that are needed here: those saved before Torch 1.6, such as
pytorch-fid's and LPIPS's weights, and those that also contain other objects, such as LaMa's.
"""

import os
import pickle
import zipfile
from collections import OrderedDict
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dpd300.errors import BenchmarkError

type _StorageDtypes = dict[str, np.dtype[Any]]
"""The dtype of each storage, by its key in the checkpoint."""
type _StorageReader = Callable[[str], bytes]

_ZIP_SIGNATURE = b"PK\x03\x04"
_LEGACY_MAGIC_NUMBER = 0x1950A86A20F9469CFC6C
_DTYPES_BY_STORAGE_CLASS: frozendict[str, np.dtype[Any]] = frozendict(
    FloatStorage=np.dtype(np.float32),
    DoubleStorage=np.dtype(np.float64),
    HalfStorage=np.dtype(np.float16),
    LongStorage=np.dtype(np.int64),
    IntStorage=np.dtype(np.int32),
    ShortStorage=np.dtype(np.int16),
    CharStorage=np.dtype(np.int8),
    ByteStorage=np.dtype(np.uint8),
    BoolStorage=np.dtype(np.bool),
)


class _TensorDescriptor(NamedTuple):
    """A tensor's layout in its storage, counted in elements. The array is created only after unpickling."""

    storage_key: str
    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]


class _Placeholder:
    """Replaces every other class and function that a pickle names. All operations on it are no-ops."""

    def _discard_arguments(self, *args: object, **kwargs: object) -> None:
        pass

    __init__ = __call__ = __setstate__ = __setitem__ = append = extend = add = _discard_arguments


class _RestrictedUnpickler(pickle.Unpickler):
    """Imports nothing, and records the dtype of each referenced storage in `storage_dtypes`."""

    def __init__(self, file: IO[bytes], storage_dtypes: _StorageDtypes) -> None:
        super().__init__(file, encoding="latin1")
        self._storage_dtypes = storage_dtypes

    def find_class(self, module: str, name: str) -> Any:
        # A pickle can set attributes on the returned object, so each call returns a new or immutable one.
        match module, name:
            case "collections", "OrderedDict":
                return lambda *items: OrderedDict(*items)
            case "torch._utils", "_rebuild_tensor" | "_rebuild_tensor_v2":
                return lambda *fields: _TensorDescriptor(*fields[:4])
            case "torch._utils", "_rebuild_parameter":
                return lambda descriptor, *_: descriptor
            case "torch" | "torch.cuda", _ if name in _DTYPES_BY_STORAGE_CLASS:
                return name
        return type("Placeholder", (_Placeholder,), {})

    def persistent_load(self, persistent_id: Any) -> str:
        _, storage_class, storage_key, _device, _element_count, *legacy_view_metadata = persistent_id
        if any(legacy_view_metadata):
            raise pickle.UnpicklingError
        if storage_class in _DTYPES_BY_STORAGE_CLASS:
            self._storage_dtypes[storage_key] = _DTYPES_BY_STORAGE_CLASS[storage_class]
        return str(storage_key)


def read_checkpoint(path: Path, *, state_key: str | None = None) -> dict[str, NDArray[Any]]:
    """Read one dictionary of tensors from a checkpoint. Its items that are not tensors are ignored.

    Args:
        path: A file that `torch.save` wrote, in the zip or the legacy format.
        state_key: The top-level key of the dictionary, such as "state_dict". None selects the top level itself.

    Returns:
        A writable array for each tensor, by name.

    Raises:
        BenchmarkError: The file is damaged, or the dictionary has no tensors.
    """
    storage_dtypes: _StorageDtypes = {}
    with path.open("rb") as file:
        try:
            unpickle = _unpickle_zip_format if file.peek(4).startswith(_ZIP_SIGNATURE) else _unpickle_legacy_format
            state, read_storage = unpickle(file, storage_dtypes)
            if state_key and isinstance(state, dict):
                state = state.get(state_key)
            arrays = {
                str(name): _create_array(value, read_storage(value.storage_key), storage_dtypes[value.storage_key])
                for name, value in (state.items() if isinstance(state, dict) else ())
                if isinstance(value, _TensorDescriptor)
            }
        except Exception as error:  # A damaged pickle can raise any exception.
            raise BenchmarkError(
                f"{path} is damaged, or is not a Torch checkpoint of plain tensors ({type(error).__name__}); "
                "download it again"
            ) from error
    if not arrays:
        raise BenchmarkError(f"{path} holds no tensors {f'under {state_key!r}' if state_key else 'at its top level'}")
    return arrays


def _create_array(descriptor: _TensorDescriptor, storage: bytes, dtype: np.dtype[Any]) -> NDArray[Any]:
    # NumPy checks that the offset, shape and strides stay within the buffer.
    byte_strides = [stride * dtype.itemsize for stride in descriptor.strides]
    return np.ndarray(descriptor.shape, dtype, bytearray(storage), descriptor.offset * dtype.itemsize, byte_strides)


def _unpickle_zip_format(file: IO[bytes], storage_dtypes: _StorageDtypes) -> tuple[object, _StorageReader]:
    archive = zipfile.ZipFile(file)
    root = archive.namelist()[0].partition("/")[0]
    with archive.open(f"{root}/data.pkl") as pickle_file:
        state = _RestrictedUnpickler(pickle_file, storage_dtypes).load()
    return state, lambda storage_key: archive.read(f"{root}/data/{storage_key}")


def _unpickle_legacy_format(file: IO[bytes], storage_dtypes: _StorageDtypes) -> tuple[object, _StorageReader]:
    """The file holds five pickles, then each storage prefixed by its element count."""
    pickles = (_RestrictedUnpickler(file, storage_dtypes).load() for _ in range(5))
    magic_number, _version, _system_info, state, storage_keys = pickles
    if magic_number != _LEGACY_MAGIC_NUMBER:
        raise pickle.UnpicklingError
    storages, file_size = {}, os.fstat(file.fileno()).st_size
    for storage_key in storage_keys:
        byte_count = int.from_bytes(file.read(8), "little") * storage_dtypes[storage_key].itemsize
        storages[storage_key] = file.read(min(file_size, byte_count))
    return state, storages.__getitem__
