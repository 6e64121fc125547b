/* MCX's jobs. Here the lowest corner of the first voxel is at 0. */
#ifndef TETMC_IMPORT_MCX_H
#define TETMC_IMPORT_MCX_H

#include "import/cell_media.h"
#include "import/mmc.h"

enum { MCX_MAX_VOXELS = 1 << 30 };

/* Starts zeroed. Release it with mcx_volume_free, after a failure too. */
typedef struct {
    Volume voxels; /* Their labels; of the lattice, only the size is set. */
    /* Where each voxel has its own properties: the first `channels` of mua, mus, g and n, together. */
    float *properties;
    int channels;
    CellRegions regions;
    ImportedMedium usual; /* Gives the other channels. */
} McxVolume;

tetmc_status mcx_build_job(const Fields *root, const MmcParts *parts, MmcSettings *settings, ImportedJob *job,
                           tetmc_error *err);

tetmc_status mcx_read_volume(const Fields *root, const Fields *domain, const MmcSettings *settings,
                             ImportedJob *job, McxVolume *volume, tetmc_error *err);
void mcx_volume_free(McxVolume *volume);
ImportedMedium mcx_voxel_medium(const McxVolume *volume, size_t voxel);

/* Makes the volume that many voxels of label 0. `field` gave the three numbers. */
tetmc_status mcx_resize_volume(const Fields *fields, const char *field, const double size[3], Volume *voxels,
                               tetmc_error *err);

/* Labels the voxels by a list of Shapes. A Grid among them sets the size. */
tetmc_status mcx_paint_shapes(const Fields *root, const json_t *shapes, double origin, Volume *voxels,
                              tetmc_error *err);

/* Gives the job its mesh. */
tetmc_status mcx_mesh_volume(const McxVolume *volume, double voxel_mm, ImportedJob *job, tetmc_error *err);

/* Writes the regions of a labelled volume. Spheres may change a medium's n. */
tetmc_status mcx_put_regions(const Fields *domain, Media *media, ImportedJob *job, tetmc_error *err);

/* Writes the regions of any volume, and the ambient medium. */
tetmc_status mcx_put_media(const MmcParts *parts, Media *media, const McxVolume *volume,
                           MmcSettings *settings, ImportedJob *job, tetmc_error *err);

#endif
