"""An atom's values in many worlds, packed eight to a byte. The spare bits mean nothing."""

import numpy as np

from cprbn.engines.native.tensors import Array

Bits = Array


def pack(truths: Array) -> Bits:
    return np.packbits(truths, axis=-1)


def unpack(bits: Bits, count: int) -> Array:
    return np.unpackbits(bits, axis=-1, count=count).view(bool)


def constant(value: bool, count: int) -> Bits:
    return np.full((count + 7) // 8, 255 * value, np.uint8)


def stream(seed: int, *path: int) -> np.random.Generator:
    """Random numbers that depend on nothing else, and are independent from path to path."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=path))


def columns(bits: Bits, worlds: Array) -> Array:
    """Unpacked: each row's values in some of the worlds."""
    return bits[:, worlds >> 3] & (128 >> (worlds & 7)).astype(np.uint8) != 0
