"""A detector's arrays of rows and columns, such as a camera's image."""

from ctypes import POINTER, c_bool, c_char, c_char_p, c_double, c_void_p

from ._library import Handle, PathLike, Sized, declare, encode, encode_optional


class Layout(Sized):
    _fields_ = (
        ("path", c_char * 768),
        ("axis_titles", c_char * 64 * 2),
        ("estimate", c_char * 16),
        ("extent", c_double * 4),
        ("is_log", c_bool),
        ("is_to_scale", c_bool),
    )


_layout = declare("tetmc_result_image_layout", c_void_p, c_char_p, POINTER(Layout))
_export = declare("tetmc_result_export_image", c_void_p, c_char_p, c_char_p)


def image_layout(result: Handle, name: str) -> Layout:
    layout = Layout()
    _layout(result, encode(name, "an array's name"), layout)
    return layout


def export_image(result: Handle, name: str | None, path: PathLike) -> None:
    _export(result, encode_optional(name, "an array's name"), encode(path, "the path"))
