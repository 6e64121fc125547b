/* The arrays of VTK's XML files: text, base64 or raw; in their element or appended; plain or compressed. */
#ifndef TETMC_FORMATS_VTU_ARRAY_H
#define TETMC_FORMATS_VTU_ARRAY_H

#include "formats/number_stream.h"
#include "formats/xml_tree.h"

/* Where the XML ends. */
#define VTU_LAST_TAG "AppendedData"

/* Unknown for strings and bits. */
NumberType vtu_array_type(const XmlElement *array);

/* Reads a <DataArray> that must hold `count` numbers. Free the values after a failure too. */
tetmc_status vtu_array_read(const XmlTree *tree, const XmlElement *element, double count, double **values,
                            tetmc_error *err);

#endif
