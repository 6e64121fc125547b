/* Voxel volumes, and the files that hold them: NIfTI-1, NIfTI-2 and raw, each plain or gzipped. */
#ifndef TETMC_FORMATS_VOLUME_H
#define TETMC_FORMATS_VOLUME_H

#include "base/error.h"
#include "base/lattice.h"

#include <stdbool.h>

/* The longest side that NIfTI-1 can store; it also bounds the number of frames. */
enum { VOLUME_MAX_SIDE = 32767 };

typedef enum {
    VOLUME_VALUES, /* Any numbers, as float; NaN and infinities are kept. */
    VOLUME_LABELS  /* Whole numbers, but for what scaling leaves; a volume with any other is refused. */
} VolumeKind;

typedef struct {
    Lattice lattice;                /* In mm. */
    int32_t frame_count;            /* Volumes stored one after another; 1 for a plain 3-D scan. */
    double frame_start, frame_step; /* Seconds. The step is 0 when the frames are not times. */
    float *values;                  /* With VOLUME_VALUES, else null. */
    int32_t *labels;                /* With VOLUME_LABELS, else null. */
    char description[80];
} Volume;

static inline size_t volume_sample_count(const Volume *volume) {
    return lattice_voxel_count(&volume->lattice) * (size_t)volume->frame_count;
}

/* Letter case makes no difference. */
bool volume_name_ends_in(const char *path, const char *ending);

/* Whether the name ends in .nii, .nii.gz, .hdr or .hdr.gz. */
bool volume_is_nifti_name(const char *path);

/* Whether the voxels lie at finite places, and are not flat. */
bool volume_is_placed_soundly(const Lattice *lattice);

/* Places the voxels by the sform, else the qform, else the voxel sizes from the origin, and applies the
 * file's spatial unit and its scaling of values. After a failure `volume` holds nothing. */
tetmc_status volume_read(const char *path, VolumeKind kind, Volume *volume, tetmc_error *err);

/* The same placement, from the header alone. */
tetmc_status volume_read_lattice(const char *path, Lattice *lattice, tetmc_error *err);

/* A file of nothing but little-endian samples, x fastest. `type` is uint8, int8, uint16, int16, uint32,
 * int32, uint64, int64, float32 or float64. A file longer or shorter than the lattice is refused. */
tetmc_status volume_read_raw(const char *path, const Lattice *lattice, const char *type, VolumeKind kind,
                             Volume *volume, tetmc_error *err);

/* The same from aligned samples in memory, which messages call `name`. */
tetmc_status volume_copy_raw(const char *name, const void *samples, const Lattice *lattice, const char *type,
                             VolumeKind kind, Volume *volume, tetmc_error *err);

/* NIfTI-1 of float32 values or int32 labels. The name ends in .nii, or in .nii.gz to compress. */
tetmc_status volume_write(const Volume *volume, const char *path, tetmc_error *err);

/* Whether volume_write would take this path; leaves nothing behind. */
tetmc_status volume_check_output(const char *path, tetmc_error *err);

void volume_free(Volume *volume);

#endif
