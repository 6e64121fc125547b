"""Prints a line of JSON for each image file: x, y, z and the fluence of each point that ParaView finds in it.

pvpython paraview_points.py FILE...
"""

import json
import sys

from paraview import simple

for path in sys.argv[1:]:
    reader = simple.OpenDataFile(path)
    reader.UpdatePipeline()
    image = reader.GetClientSideObject().GetOutputDataObject(0)
    values = image.GetPointData().GetArray("fluence") or image.GetPointData().GetArray("fluence_smoothed")
    rows = [[*image.GetPoint(i), *values.GetTuple(i)] for i in range(image.GetNumberOfPoints())]
    print(json.dumps(rows), file=sys.__stdout__, flush=True)
