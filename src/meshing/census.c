#include "meshing/census.h"

#include "base/memory.h"

static int ascending(const void *left, const void *right) {
    const int32_t a = *(const int32_t *)left, b = *(const int32_t *)right;
    return (a > b) - (a < b);
}

int32_t census_rank(const Census *census, int32_t label) {
    if (!label_is_meshed(label)) return 0;
    const int32_t *found = bsearch(&label, census->labels, census->count, sizeof label, ascending);
    return found ? (int32_t)(found - census->labels) : -1;
}

static tetmc_status list_labels(const Volume *volume, const char *path, Census *census, tetmc_error *err) {
    TRY(ALLOCATE(census->labels, MAX_LABELS + 1, err));
    census->count = 1;
    for (size_t i = 0; i < lattice_voxel_count(&volume->lattice); i++) {
        const int32_t label = volume->labels[i];
        if ((i && label == volume->labels[i - 1]) || census_rank(census, label) >= 0) continue;
        if (label < 0 || census->count > MAX_LABELS)
            return BAD_INPUT(err, IN_FILE(path), "divide a grey-level scan into tissues with --thresholds",
                             "the volume has %s, so it does not hold labels",
                             label < 0 ? "negative values" : "thousands of different values");
        census->labels[census->count++] = label;
        qsort(census->labels, census->count, sizeof label, ascending);
    }
    return TETMC_OK;
}

tetmc_status census_take(const Volume *volume, const char *path, Census *census, tetmc_error *err) {
    *census = (Census){0};
    TRY(list_labels(volume, path, census, err));
    TRY(ALLOCATE(census->voxels, census->count, err));
    TRY(ALLOCATE(census->faces, census->count * census->count, err));
    int32_t rank = 0;
    for (size_t i = 0; i < lattice_voxel_count(&volume->lattice); i++) {
        const int32_t label = volume->labels[i];
        if (label != census->labels[rank]) rank = census_rank(census, label);
        census->voxels[rank]++;
        for (int face = 0; face < 6 && rank; face++) {
            const int32_t beyond = labels_at(volume, index_across(index_at(volume->lattice.size, i), face));
            if (beyond >= label) continue;
            const int32_t other = census_rank(census, beyond);
            int32_t *shared = &census->faces[rank * census->count + other];
            census->faces[other * census->count + rank] = *shared += *shared < INT32_MAX;
        }
    }
    return TETMC_OK;
}

void census_free(Census *census) {
    free(census->labels);
    free(census->voxels);
    free(census->faces);
    *census = (Census){0};
}
