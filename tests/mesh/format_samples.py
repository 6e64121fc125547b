"""One small mesh, and the files that no installed library writes of it."""

import base64
import json
import lzma
import zlib

import h5py
import meshio
import numpy as np
from support import box

# Three unit cubes in a row: two of region 3, then one of region 7.
ROW = box(0, (3, 1, 1), (3, 1, 1), lambda centres: np.where(centres[:, 0] < 2, 3, 7))
VOLUMES = {"3": 2, "7": 1}
EDGES = [(0, 1), (1, 2), (0, 2), (0, 3), (1, 3), (2, 3)]


def second_order():
    """Nodes, and tets of ten. Each tet has edge nodes of its own, which only a wrong reader would use."""
    middles = ROW.nodes[ROW.tets[:, EDGES]].mean(axis=2).reshape(-1, 3)
    extra = len(ROW.nodes) + np.arange(len(middles)).reshape(-1, 6)
    return np.vstack([ROW.nodes, middles]), np.hstack([ROW.tets, extra])


def with_triangles(**arrays):
    """For meshio: triangles come before and between the tets, with labels of 99."""
    cells = [
        ("triangle", ROW.tets[:2, :3]),
        ("tetra", ROW.tets[:5]),
        ("line", ROW.tets[:1, :2]),
        ("tetra", ROW.tets[5:]),
    ]
    data = {
        name: [np.full(2, 99, values.dtype), values[:5], np.full(1, 99, values.dtype), values[5:]]
        for name, values in (arrays or {"region": ROW.regions}).items()
    }
    return meshio.Mesh(ROW.nodes, cells, cell_data=data)


def rows(table, style="{}", between=" "):
    return "".join(style.format(between.join(f"{value:g}" for value in row)) + "\n" for row in table)


def numbered(table, first=1, step=1):
    return np.column_stack([first + step * np.arange(len(table)), table])


def lz4_literals(data):
    """A valid block that compresses nothing."""
    more, last = divmod(len(data) - 15, 255)
    return (bytes([len(data) << 4]) if len(data) < 15 else b"\xf0" + b"\xff" * more + bytes([last])) + data


PACKERS = {"ZLib": zlib.compress, "LZMA": lzma.compress, "LZ4": lz4_literals}


def appended_vtu(encoding="raw", packer=None, order="<", header="u4", pieces=1):
    """As ParaView lays it out, with blocks of 100 bytes. Further pieces lie apart, along y."""
    blob = b""
    encode = base64.b64encode if encoding == "base64" else bytes

    def array(name, values, kind):
        nonlocal blob
        data = np.asarray(values).astype(order + np.dtype(kind.lower()).str[1:]).tobytes()
        sizes = [len(data)]
        if packer:
            blocks = [PACKERS[packer](data[i : i + 100]) for i in range(0, len(data), 100)]
            sizes, data = [len(blocks), 100, len(data) % 100, *map(len, blocks)], b"".join(blocks)
        tag = f'<DataArray type="{kind}" Name="{name}" format="appended" offset="{len(blob)}"/>'
        blob += encode(np.array(sizes, order + header).tobytes()) + encode(data)
        return tag

    count = len(ROW.tets)
    body = "".join(
        f'<Piece NumberOfPoints="{len(ROW.nodes)}" NumberOfCells="{count}">\n'
        f"<CellData>{array('region', ROW.regions, 'Int16')}</CellData>\n"
        f"<Points>{array('Points', ROW.nodes + (0, 2 * piece, 0), 'Float32')}</Points>\n"
        f"<Cells>{array('connectivity', ROW.tets, 'Int64')}"
        f"{array('offsets', 4 + 4 * np.arange(count), 'Int32')}"
        f"{array('types', [10] * count, 'UInt8')}</Cells></Piece>\n"
        for piece in range(pieces)
    )
    options = (
        f'byte_order="{"Big" if order == ">" else "Little"}Endian" header_type="UInt{8 * int(header[1])}"'
    )
    options += f' compressor="vtk{packer}DataCompressor"' if packer else ""
    start = f'<VTKFile type="UnstructuredGrid" {options}><UnstructuredGrid>\n{body}</UnstructuredGrid>\n'
    return (
        f'{start}<AppendedData encoding="{encoding}">\n _'.encode() + blob + b"\n</AppendedData></VTKFile>\n"
    )


def legacy_vtk(data):
    """Text of version 2, which ends in `data`."""
    count = len(ROW.tets)
    return (
        "# vtk DataFile Version 2.0\n\nASCII\nDATASET UNSTRUCTURED_GRID\n"
        "FIELD FieldData 3\nflags 1 2 bit\n0 1\nTIME 1 1 double\n0\nnote 1 1 string\ntwo%20words\n"
        f"POINTS {len(ROW.nodes)} float\n{rows(ROW.nodes)}"
        "METADATA\nCOMPONENT_NAMES\n\ny\nz\nINFORMATION 0\n\n"
        f"CELLS {count} {5 * count}\n{rows(ROW.tets, '4 {}')}CELL_TYPES {count}\n{'10 ' * count}\n{data}"
    )


def medit():
    return (
        "MeshVersionFormatted 2\nDimension\n3\n# made up\n"
        f"Vertices\n{len(ROW.nodes)}\n{rows(ROW.nodes, '{} 0')}"
        f"Corners 1\n1\nTetrahedra {len(ROW.tets)}\n{rows(np.column_stack([ROW.tets + 1, ROW.regions]))}End\n"
    )


def toast(by_node=False):
    node_regions = np.where(ROW.nodes[:, 0] < 2.5, 3, 7)
    nodes = (
        f"B[{x:g} {y:g} {z:g}]{f'R{r}' * by_node}\n"
        for (x, y, z), r in zip(ROW.nodes, node_regions, strict=True)
    )
    tets = (
        f"c {a} {b} {c} {d}{f' R{r}' * (not by_node)}\n"
        for (a, b, c, d), r in zip(ROW.tets + 1, ROW.regions, strict=True)
    )
    return (
        f"MeshData 5.0\n\nNodeList {len(ROW.nodes)} 1\n{''.join(nodes)}\n"
        f"ElementList {len(ROW.tets)}\n{''.join(tets)}"
        "\n[ParameterList]\nSize 16\n"
    )


def abaqus_cells(kind="C3D4"):
    """Nodes and elements are numbered 10, 20 and so on, and the first 12 elements are region 3."""
    nodes, tets = second_order() if kind.startswith("C3D10") else (ROW.nodes, ROW.tets)
    elements = numbered(10 * tets + 10, 10, 10)
    lines = "".join(
        rows([row[:8]], "{},", ", ") + rows([row[8:]] if len(row) > 8 else [], between=", ")
        for row in elements
    )
    return f"*Node\n{rows(numbered(nodes, 10, 10), between=', ')}*Element, type={kind}\n{lines}"


ABAQUS_SECTIONS = """*Elset, elset=_Picked, internal, generate
10, 120, 10
*ELSET,ELSET="far end"
130, 140, 150,
160, 170, 180
*Elset, elset=All
_Picked, "far end"
** Section: one
*Solid Section, elset=_Picked,
  material=Fat
,
*Solid Section, elset="far end", material=Tumour
"""


def abaqus_assembly(*placements):
    instances = "".join(
        f"*Instance, name=I{i}, part=Row\n{text}*End Instance\n" for i, text in enumerate(placements)
    )
    return (
        f"*Heading\n1, 2\n*Part, name=Row\n{abaqus_cells()}{ABAQUS_SECTIONS}*End Part\n"
        f"*Assembly, name=A\n{instances}"
        "*Node\n10, 50., 50., 50.\n*Elset, elset=Load, instance=I0\n10,\n*End Assembly\n*Node Output\nU\n"
    )


def annotated(values, packer="zlib", order="C"):
    packed = (
        zlib.compress if packer == "zlib" else lambda data: lzma.compress(data, lzma.FORMAT_ALONE, preset=0)
    )
    return {
        "_ArrayType_": "single",
        "_ArraySize_": values.shape,
        "_ArrayOrder_": "c" if order == "F" else "r",
        "_ArrayZipType_": packer,
        "_ArrayZipData_": base64.b64encode(packed(values.astype("<f4").tobytes(order))).decode(),
    }


def jmesh(**members):
    return json.dumps({"MeshVertex3": ROW.nodes, **members}, default=np.ndarray.tolist, indent=1)


def save_mat_73(path, **arrays):
    """HDF5 after a header, as `save -v7.3` writes it. A name with a slash is a struct's field."""
    with h5py.File(path, "w", userblock_size=512) as file:
        for name, values in arrays.items():
            stored = file.create_dataset(name, data=np.atleast_2d(values).T.astype(float), compression="gzip")
            stored.attrs["MATLAB_class"] = np.array(b"double", "S7")
            if "/" in name:
                stored.parent.attrs["MATLAB_class"] = np.array(b"struct", "S7")
                fields = np.empty(len(stored.parent), h5py.vlen_dtype("S1"))
                for index, field in enumerate(stored.parent):
                    fields[index] = np.frombuffer(field.encode(), "S1")
                stored.parent.attrs["MATLAB_fields"] = fields
    with open(path, "r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")
