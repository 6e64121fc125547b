#include "volume/voxel_map.h"

#include "base/memory.h"
#include "formats/samples.h"
#include "formats/vtkhdf.h"

#include <stdio.h>
#include <string.h>

tetmc_status voxel_source_open(VoxelSource *source, const char *path, const char *camera, tetmc_error *err) {
    *source = (VoxelSource){.path = path, .camera = camera, .is_nifti = volume_is_nifti_name(path)};
    if (!source->is_nifti) {
        const tetmc_status status = result_open(&source->result, path, err);
        return status == TETMC_OK ? status : voxel_source_close(source, status);
    }
    if (camera) return BAD_INPUT(err, IN_FILE(path), "give a result file", "a NIfTI volume has no cameras");
    return TETMC_OK;
}

tetmc_status voxel_source_close(VoxelSource *source, tetmc_status status) {
    result_release(&source->result);
    return status;
}

void voxel_map_free(VoxelMap *map) { volume_free(&map->volume); }

/* ---- NIfTI ---- */

tetmc_status voxel_map_write_nifti(const VoxelMap *map, const char *path, tetmc_error *err) {
    const MapQuantity *quantity = &map->quantity;
    Volume volume = map->volume;
    const ArrayPath text =
        array_path("tetmc: %.30s [%.16s]%s%.17s", quantity->name, *quantity->units ? quantity->units : "?",
                   *quantity->smoothing ? "; smoothed by " : "", quantity->smoothing);
    snprintf(volume.description, sizeof volume.description, "%.79s", text.text);
    return volume_write(&volume, path, err);
}

static tetmc_status read_nifti(const char *path, const char *array, VoxelMap *map, tetmc_error *err) {
    if (array && strcmp(array, "region") != 0)
        return BAD_INPUT(err, IN_FILE(path), "name no array, or 'region' to read it as labels",
                         "a NIfTI volume has no array '%s'", array);
    TRY(volume_read(path, array ? VOLUME_LABELS : VOLUME_VALUES, &map->volume, err));
    MapQuantity *quantity = &map->quantity;
    snprintf(quantity->name, sizeof quantity->name, "%s", array ? array : "value");
    if (!array)
        sscanf(map->volume.description, "tetmc: %30s [%16[^]]]; smoothed by %17[^\n]", quantity->name,
               quantity->units, quantity->smoothing);
    if (strcmp(quantity->units, "?") == 0) quantity->units[0] = '\0';
    return TETMC_OK;
}

/* ---- Result files ---- */

/* Reads the array at `path` onto the map's lattice, whose `rank` axes are the array's last. */
static tetmc_status read_samples(ArraySet *set, const char *path, int rank, VoxelMap *map, tetmc_error *err) {
    Volume *volume = &map->volume;
    const H5Shape shape = arrays_shape(set, path);
    bool fits = (shape.rank == rank || shape.rank == rank + 1) && shape.size[0] >= 1 &&
                shape.size[0] <= INT32_MAX && isnormal(lattice_signed_volume(&volume->lattice)) &&
                isfinite(vector_length(volume->lattice.origin));
    for (int k = 0; fits && k < rank; k++)
        fits = shape.size[shape.rank - 1 - k] == (hsize_t)volume->lattice.size[k];
    if (!arrays_check(set, fits, path)) return arrays_status(set, err);
    for (int k = 0; k < 3; k++) TRY(samples_check_side(set->file.file.path, volume->lattice.size[k], err));

    volume->frame_count = shape.rank > rank ? (int32_t)shape.size[0] : 1;
    if (shape.rank > rank) volume->frame_step = 1e-9 * result_gate_width(set);
    if (strcmp(map->quantity.name, "region") != 0) {
        volume->values = arrays_convert(set, path, TETMC_FLOAT32, NULL);
        return arrays_status(set, err);
    }
    volume->labels = arrays_convert(set, path, TETMC_INT32, NULL);
    arrays_read_attribute(set, path, "outside", TETMC_INT32, 1, &map->outside);
    return arrays_status(set, err);
}

static const char *const grid_groups[] = {"/grid/PointData", "/grid", NULL};

static tetmc_status read_grid(ArraySet *set, const char *array, VoxelMap *map, tetmc_error *err) {
    if (!arrays_find(set, "/grid"))
        return BAD_INPUT(err, IN_FILE(set->file.file.path), "add a [grid] section to the config and run it",
                         "the file has no voxel grid");
    if (!array) array = result_main_array(set);
    const ArrayPath path = result_find_array(set, grid_groups, "the grid", array, &map->quantity);
    map->volume.lattice = vtkhdf_read_image(set, "/grid");
    return read_samples(set, path.text, 3, map, err);
}

/* An image is a lattice one voxel thick. */
static tetmc_status read_image(ArraySet *set, const char *camera, const char *array, VoxelMap *map,
                               tetmc_error *err) {
    const ArrayPath group = array_path("/detectors/%s", camera);
    if (!arrays_find(set, array_path("%s/image", group.text).text))
        return BAD_INPUT(err, IN_FILE(set->file.file.path), "name a detector whose type is camera or lens",
                         "the file has no camera '%s'", camera);
    const char *const groups[] = {group.text, NULL};
    const ArrayPath path =
        result_find_array(set, groups, "the camera", array ? array : "image", &map->quantity);
    const H5Shape shape = arrays_shape(set, array_path("%s/image", group.text).text);
    Lattice *lattice = &map->volume.lattice;
    *lattice = (Lattice){.size = {(int32_t)shape.size[1], (int32_t)shape.size[0], 1}};
    arrays_read_attribute(set, group.text, "origin", TETMC_FLOAT64, 3, lattice->origin.axis);
    arrays_read_attribute(set, group.text, "column_step", TETMC_FLOAT64, 3, lattice->step[0].axis);
    arrays_read_attribute(set, group.text, "row_step", TETMC_FLOAT64, 3, lattice->step[1].axis);
    lattice->step[2] = vector_unit(vector_cross(lattice->step[0], lattice->step[1]));
    if (set->file.status == TETMC_OK && arrays_shape(set, path.text).rank < 2)
        return BAD_INPUT(err, IN_FILE(set->file.file.path), "choose an array such as 'image' or 'radiance'",
                         "'%s' is not an image", map->quantity.name);
    return read_samples(set, path.text, 2, map, err);
}

tetmc_status voxel_map_read(VoxelSource *source, const char *array, VoxelMap *map, tetmc_error *err) {
    *map = (VoxelMap){0};
    if (source->is_nifti) return read_nifti(source->path, array, map, err);
    return source->camera ? read_image(&source->result.arrays, source->camera, array, map, err)
                          : read_grid(&source->result.arrays, array, map, err);
}

/* ---- Errors and regions ---- */

/* To a hundredth of a voxel, since NIfTI stores its affine in float. */
static bool same_voxels(const Lattice *a, const Lattice *b) {
    double drift = vector_length(vector_sub(a->origin, b->origin)), finest = INFINITY;
    for (int k = 0; k < 3; k++) {
        if (a->size[k] != b->size[k]) return false;
        drift += a->size[k] * vector_length(vector_sub(a->step[k], b->step[k]));
        finest = fmin(finest, vector_length(a->step[k]));
    }
    return drift <= 0.01 * finest + 1e-7 * vector_length(a->origin);
}

static bool source_has(VoxelSource *source, const char *array) {
    if (source->is_nifti) return false;
    if (source->camera)
        return arrays_find(&source->result.arrays,
                           array_path("/detectors/%s/%s", source->camera, array).text);
    return arrays_find(&source->result.arrays, array_path("%s/%s", grid_groups[0], array).text) ||
           arrays_find(&source->result.arrays, array_path("%s/%s", grid_groups[1], array).text);
}

static tetmc_status read_companion(VoxelSource *source, const char *path, const char *array,
                                   const VoxelMap *map, VoxelMap *companion, tetmc_error *err) {
    *companion = (VoxelMap){0};
    if (!path && !source_has(source, array)) return TETMC_OK;
    const bool labels = strcmp(array, "region") == 0;
    TRY(path ? read_nifti(path, labels ? array : NULL, companion, err)
             : voxel_map_read(source, array, companion, err));
    const Location at = IN_FILE(path ? path : source->path);
    const Lattice *own = &companion->volume.lattice, *wanted = &map->volume.lattice;
    if (!same_voxels(own, wanted))
        return BAD_INPUT(err, at, "resample it onto the same voxels",
                         "its %d x %d x %d voxels do not lie on the %d x %d x %d of %s", own->size[0],
                         own->size[1], own->size[2], wanted->size[0], wanted->size[1], wanted->size[2],
                         source->path);
    const int32_t frames = labels ? 1 : map->volume.frame_count;
    if (companion->volume.frame_count == frames) return TETMC_OK;
    return BAD_INPUT(err, at, "give one volume of labels, and errors for every frame",
                     "its number of frames is %d, and must be %d", companion->volume.frame_count, frames);
}

tetmc_status voxel_map_read_errors(VoxelSource *source, const char *path, const VoxelMap *map,
                                   VoxelMap *errors, tetmc_error *err) {
    char twin[RESULT_NAME_SIZE + 16];
    snprintf(twin, sizeof twin, "%s_rel_error", map->quantity.name);
    return read_companion(source, path, twin, map, errors, err);
}

tetmc_status voxel_map_read_regions(VoxelSource *source, const char *path, const VoxelMap *map,
                                    VoxelMap *regions, tetmc_error *err) {
    return read_companion(source, path, "region", map, regions, err);
}
