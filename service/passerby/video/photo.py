"""Still pictures: read as people send them, and written as JPEG."""

import io
from typing import BinaryIO

import numpy as np
import pillow_heif
from PIL import Image, ImageOps, UnidentifiedImageError

from passerby.errors import PasserbyError, TooLargeError
from passerby.records import Pixels

FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "BMP", "TIFF", "GIF")
MAX_PIXELS = 64_000_000
KEPT_SIDE_PX = 2048  # encoders see a person at 256 px, so more only costs time
JPEG_QUALITY = 92

pillow_heif.register_heif_opener()


def read_photo(file: BinaryIO) -> tuple[Pixels, float] | None:
    """Return upright RGB pixels and the factor by which they were shrunk, or None if this is no picture."""
    try:
        with Image.open(file, formats=FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            longest_px = max(image.size)
            image.draft("RGB", (image.width * KEPT_SIDE_PX // longest_px, image.height * KEPT_SIDE_PX // longest_px))
            upright = _to_rgb(ImageOps.exif_transpose(image))
    except UnidentifiedImageError:
        return None
    except Image.DecompressionBombError:
        raise TooLargeError(f"the picture has more than {MAX_PIXELS // 1_000_000} million pixels") from None
    except OSError, ValueError, SyntaxError, EOFError, RuntimeError:
        raise PasserbyError("the picture is cut short or damaged") from None
    upright.thumbnail((KEPT_SIDE_PX, KEPT_SIDE_PX))
    return np.asarray(upright), longest_px / max(upright.size)


def _to_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):  # 16-bit grey, which Pillow would clip rather than scale
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.has_transparency_data:
        return Image.alpha_composite(Image.new("RGBA", image.size, "gray"), image.convert("RGBA")).convert("RGB")
    return image.convert("RGB")


def to_jpeg(pixels: Pixels, quality: int = JPEG_QUALITY) -> bytes:
    written = io.BytesIO()
    Image.fromarray(pixels).save(written, "JPEG", quality=quality)
    return written.getvalue()


def from_jpeg(jpeg: bytes) -> Pixels:
    return np.asarray(Image.open(io.BytesIO(jpeg)))
