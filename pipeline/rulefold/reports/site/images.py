"""Copies of a handbook's images that are safe to open."""

import re
from base64 import b64encode

from rulefold.base.text import canonical

_VECTOR = ".svg"
_EXTENSIONS = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".bmp", ".ico", _VECTOR)
_OPENING_TAG = re.compile(rb"<svg\b[^<>]*>")
_SIZE = re.compile(rb"""\s(?P<name>width|height|viewBox)\s*=\s*["'](?P<value>[\w\s.,%+-]{1,100})["']""")


def is_image(path: str) -> bool:
    return path.lower().endswith(_EXTENSIONS)


def safe_image(path: str, content: bytes) -> bytes:
    """An SVG file may hold scripts, which run when it is opened by itself. As an image inside our own, it runs none."""
    if not path.lower().endswith(_VECTOR):
        return content
    opening = _OPENING_TAG.search(content)
    size = {name.decode(): value.decode() for name, value in _SIZE.findall(opening[0] if opening else b"")}
    if "viewBox" in size:  # our image starts at the origin, wherever theirs does
        size["viewBox"] = " ".join(["0", "0", *size["viewBox"].replace(",", " ").split()[2:]])
    attributes = "".join(f' {name}="{value}"' for name, value in size.items())
    source = f"data:image/svg+xml;base64,{b64encode(canonical(content)).decode()}"
    image = f'<image width="100%" height="100%" href="{source}"/>'
    return f'<svg xmlns="http://www.w3.org/2000/svg"{attributes}>{image}</svg>\n'.encode()
