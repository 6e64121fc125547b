#include "volume/voxel_map.h"

#include "base/memory.h"
#include "formats/samples.h"
#include "formats/vtkhdf.h"

#include <stdio.h>
#include <string.h>

tetmc_status voxel_source_open(VoxelSource *source, const char *path, const char *camera, tetmc_error *err) {
    *source = (VoxelSource){.path = path, .camera = camera, .is_nifti = volume_is_nifti_name(path)};
    if (!source->is_nifti) return result_open(&source->file, path, err);
    if (camera) return BAD_INPUT(err, IN_FILE(path), "give a result file", "a NIfTI volume has no cameras");
    return TETMC_OK;
}

tetmc_status voxel_source_close(VoxelSource *source, tetmc_status status) {
    if (!source->is_nifti) h5_close(&source->file);
    return status;
}

void voxel_map_free(VoxelMap *map) { volume_free(&map->volume); }

/* ---- NIfTI ---- */

tetmc_status voxel_map_write_nifti(const VoxelMap *map, const char *path, tetmc_error *err) {
    const MapQuantity *quantity = &map->quantity;
    Volume volume = map->volume;
    snprintf(volume.description, sizeof volume.description, "tetmc: %.30s [%.8s]%s%.17s", quantity->name,
             *quantity->units ? quantity->units : "?", *quantity->smoothing ? "; smoothed by " : "",
             quantity->smoothing);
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
        sscanf(map->volume.description, "tetmc: %30s [%8[^]]]; smoothed by %17[^\n]", quantity->name,
               quantity->units, quantity->smoothing);
    if (strcmp(quantity->units, "?") == 0) quantity->units[0] = '\0';
    return TETMC_OK;
}

/* ---- Result files ---- */

/* Reads the array at `path` onto the map's lattice, whose `rank` axes are the array's last. */
static tetmc_status read_samples(H5File *file, const char *path, int rank, VoxelMap *map) {
    Volume *volume = &map->volume;
    const H5Shape shape = h5_shape(file, path);
    bool fits = (shape.rank == rank || shape.rank == rank + 1) && shape.size[0] >= 1 &&
                shape.size[0] <= INT32_MAX && isnormal(lattice_signed_volume(&volume->lattice)) &&
                isfinite(vector_length(volume->lattice.origin));
    for (int k = 0; fits && k < rank; k++)
        fits = shape.size[shape.rank - 1 - k] == (hsize_t)volume->lattice.size[k];
    if (!h5_check(file, fits, path)) return file->status;
    for (int k = 0; k < 3; k++) TRY(samples_check_side(file->file.path, volume->lattice.size[k], file->err));

    volume->frame_count = shape.rank > rank ? (int32_t)shape.size[0] : 1;
    if (shape.rank > rank) volume->frame_step = 1e-9 * result_gate_width(file);
    if (strcmp(map->quantity.name, "region") != 0) {
        volume->values = h5_read(file, path, H5T_NATIVE_FLOAT, NULL);
        return file->status;
    }
    volume->labels = h5_read(file, path, H5T_NATIVE_INT32, NULL);
    h5_read_attribute(file, path, "outside", H5T_NATIVE_INT32, 1, &map->outside);
    return file->status;
}

static const char *const grid_groups[] = {"/grid/PointData", "/grid", NULL};

static tetmc_status read_grid(H5File *file, const char *array, VoxelMap *map) {
    if (!h5_exists(file, "/grid"))
        return BAD_INPUT(file->err, IN_FILE(file->file.path), "add a [grid] section to the config and run it",
                         "the file has no voxel grid");
    char main_array[RESULT_NAME_SIZE];
    result_main_array(file, main_array);
    if (!array) array = main_array;
    const ResultPath path = result_find_array(file, grid_groups, "the grid", array, &map->quantity);
    map->volume.lattice = vtkhdf_read_image(file, "/grid");
    return read_samples(file, path.text, 3, map);
}

/* An image is a lattice one voxel thick. */
static tetmc_status read_image(H5File *file, const char *camera, const char *array, VoxelMap *map) {
    const ResultPath group = result_path("/detectors", camera);
    if (!h5_exists(file, result_path(group.text, "image").text))
        return BAD_INPUT(file->err, IN_FILE(file->file.path), "name a detector whose type is camera",
                         "the file has no camera '%s'", camera);
    const char *const groups[] = {group.text, NULL};
    const ResultPath path =
        result_find_array(file, groups, "the camera", array ? array : "image", &map->quantity);
    const H5Shape shape = h5_shape(file, result_path(group.text, "image").text);
    Lattice *lattice = &map->volume.lattice;
    *lattice = (Lattice){.size = {(int32_t)shape.size[1], (int32_t)shape.size[0], 1}};
    h5_read_attribute(file, group.text, "origin", H5T_NATIVE_DOUBLE, 3, lattice->origin.axis);
    h5_read_attribute(file, group.text, "column_step", H5T_NATIVE_DOUBLE, 3, lattice->step[0].axis);
    h5_read_attribute(file, group.text, "row_step", H5T_NATIVE_DOUBLE, 3, lattice->step[1].axis);
    lattice->step[2] = vector_unit(vector_cross(lattice->step[0], lattice->step[1]));
    if (file->status == TETMC_OK && strncmp(map->quantity.name, "image", strlen("image")) != 0)
        return BAD_INPUT(file->err, IN_FILE(file->file.path),
                         "choose an array whose name starts with 'image'", "'%s' is not an image",
                         map->quantity.name);
    return read_samples(file, path.text, 2, map);
}

tetmc_status voxel_map_read(VoxelSource *source, const char *array, VoxelMap *map, tetmc_error *err) {
    *map = (VoxelMap){0};
    if (source->is_nifti) return read_nifti(source->path, array, map, err);
    return source->camera ? read_image(&source->file, source->camera, array, map)
                          : read_grid(&source->file, array, map);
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
        return h5_exists(&source->file,
                         result_path(result_path("/detectors", source->camera).text, array).text);
    return h5_exists(&source->file, result_path(grid_groups[0], array).text) ||
           h5_exists(&source->file, result_path(grid_groups[1], array).text);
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
