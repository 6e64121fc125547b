/* The volumes that `tetmc mesh` takes and that describe themselves: NIfTI, Analyze and MATLAB's arrays. */
#ifndef TETMC_FORMATS_SCAN_FILE_H
#define TETMC_FORMATS_SCAN_FILE_H

#include "formats/volume.h"

/* By its name. An .img counts if its header lies beside it. */
bool scan_file_is_known(const char *path);

/* `voxel` is the user's --voxel in mm, or zeros. An array of MATLAB needs it, and starts at the origin. After
 * a failure `volume` holds nothing. */
tetmc_status scan_file_read(const char *path, const double voxel[3], VolumeKind kind, const tetmc_log *log,
                            Volume *volume, tetmc_error *err);

/* The same for the .hdr of an Analyze 7.5 pair, which is placed as SPM and NiBabel place it. */
bool analyze_is_header(const char *path);
tetmc_status analyze_read(const char *path, VolumeKind kind, const tetmc_log *log, Volume *volume,
                          tetmc_error *err);

#endif
