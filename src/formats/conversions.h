/* Known formats that are not read are refused with the command that converts them. */
#ifndef TETMC_FORMATS_CONVERSIONS_H
#define TETMC_FORMATS_CONVERSIONS_H

#include "base/error.h"

typedef enum { CONVERT_TO_MESH = 1, CONVERT_TO_GEOMETRY = 2 } ConversionGoal;

/* Bad input if the end of the name tells the format; else TETMC_OK. Geometry is a surface or a volume. */
tetmc_status conversion_refuse_if_known(const char *path, ConversionGoal goal, tetmc_error *err);

/* For a mesh that its content has given away: `kind` is a noun phrase, and `format` meshio's name for it. */
tetmc_status conversion_refuse(const char *path, const char *kind, const char *format, tetmc_error *err);

typedef enum { CONVERT_VTK_SURFACE, CONVERT_FREESURFER_QUADS, CONVERT_ANALYZE } Conversion;

typedef struct {
    char text[sizeof((tetmc_error *)0)->remedy];
} ConversionRemedy;
ConversionRemedy conversion_remedy(Conversion conversion, const char *path);

#endif
