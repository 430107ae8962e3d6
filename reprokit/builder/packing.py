"""Compresses a file whole, or as its difference from a base. Libraries of neighbouring commits are much alike.

A whole file is an ordinary zstd frame. A difference is what that frame goes on with when the new file is
compressed after the base, in one stream. (A zstd dictionary would be plainer, but gives twice the size.)
"""

import zstandard

_LEVEL = 3
_END_OF_FRAME = b"\x01\x00\x00"
_LEAST_WINDOW, _MOST_WINDOW = 20, 30


def _begin(content: bytes) -> tuple["zstandard.ZstdCompressionObj", bytes]:
    # From any place in a second file, the window reaches that place in the first.
    window = min(max((3 * len(content) // 2).bit_length(), _LEAST_WINDOW), _MOST_WINDOW)
    settings = zstandard.ZstdCompressionParameters.from_level(_LEVEL, window_log=window, enable_ldm=True)
    stream = zstandard.ZstdCompressor(compression_params=settings).compressobj()
    return stream, stream.compress(content) + stream.flush(zstandard.COMPRESSOBJ_FLUSH_BLOCK)


def pack(content: bytes) -> bytes:
    stream, start = _begin(content)
    return start + stream.flush()


def pack_difference(content: bytes, base: bytes, packed_base: bytes) -> bytes | None:
    """None if another version of zstd packed the base, and did so differently."""
    stream, start = _begin(base)
    return stream.compress(content) + stream.flush() if start + _END_OF_FRAME == packed_base else None


def unpack(packed: bytes, size: int, difference: bytes | None = None, base_size: int = 0) -> bytes:
    """Gives at most `size` bytes, whatever the data says."""
    frame = packed if difference is None else packed.removesuffix(_END_OF_FRAME) + difference
    with zstandard.ZstdDecompressor(max_window_size=1 << _MOST_WINDOW).stream_reader(frame) as reader:
        reader.seek(base_size)
        return reader.read(size)


def seal(text: str) -> bytes:
    """With a checksum, for what is not named by its digest."""
    return zstandard.ZstdCompressor(write_checksum=True).compress(text.encode())


def unseal(sealed: bytes) -> bytes:
    return zstandard.decompress(sealed)
