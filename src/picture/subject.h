/* What a picture shows: one number, or one label, for each tet, voxel or pixel. */
#ifndef TETMC_PICTURE_SUBJECT_H
#define TETMC_PICTURE_SUBJECT_H

#include "base/lattice.h"
#include "tetmc_volume.h"
#include "volume/image.h"

typedef struct {
    int32_t label;
    char name[64]; /* May be empty. */
} SubjectRegion;

typedef struct {
    Vector *nodes; /* Of the tets, or the eight outer corners of the voxels. */
    size_t node_count;
    int32_t (*tets)[4]; /* Null for voxels. */
    Lattice lattice;
    size_t cell_count;

    MapQuantity quantity;
    float *values; /* Frame after frame; null when the regions themselves are shown. */
    int frame_count;
    double frame_start, frame_step; /* ns; the step is 0 when the frames are not times. */
    bool is_tally;                  /* Of light, and so in need of a log scale. */

    int32_t *labels;        /* May be null. */
    int32_t outside;        /* Voxels with this label are in no region. */
    SubjectRegion *regions; /* By ascending label; only when they are shown. */
    size_t region_count;

    bool is_image; /* It is then a lattice one voxel thick, with no nodes. */
    tetmc_image_layout layout;
    int matrix_columns;
    char heading[IMAGE_HEADING_SIZE];

    bool has_source;
    Vector source, beam; /* The first source's position and direction, or that of a probe's channel. */
    Vector way;          /* From there to the channel's detector; else zero. */
} Subject;

/* `subject` goes to subject_free, also after a failure. */
tetmc_status subject_read(const char *path, const tetmc_slice_options *options, const tetmc_log *log,
                          Subject *subject, tetmc_error *err);

/* The same for the regions of a published result's tets or voxels, and for those of a mesh. */
tetmc_status subject_of_result(const tetmc_result *result, bool grid, Subject *subject, tetmc_error *err);
tetmc_status subject_of_mesh(const tetmc_mesh *mesh, Subject *subject, tetmc_error *err);

void subject_free(Subject *subject);

static inline bool subject_is_outside(const Subject *subject, size_t cell) {
    return !subject->tets && subject->labels && subject->labels[cell] == subject->outside;
}

/* Where `label` is, or belongs, among the regions. */
size_t subject_region_index(const Subject *subject, int32_t label);

#endif
