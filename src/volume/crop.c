/* Equal windows around a list of points, gathered into one array. */
#include "volume/volume_tools.h"

#include "base/memory.h"
#include "formats/array_file.h"
#include "volume/derived_file.h"
#include "volume/point_list.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    const tetmc_crop_options *options;
    VoxelSource source;
    VoxelMap map, errors;
    PointList list;
    int32_t size[3];     /* Of a window. */
    int32_t (*first)[3]; /* Each window's lowest voxel. */

} Crop;

static tetmc_status list_points(Crop *crop, tetmc_error *err) {
    const tetmc_crop_options *options = crop->options;
    for (size_t i = 0; i < options->point_count; i++) {
        const double *given = options->points + 3 * i;
        const ListedPoint point = {vector(given[0], given[1], given[2]), options->indices,
                                   IN_FILE(crop->source.path), ""};
        TRY(point_list_add(&crop->list, point, "", err));
    }
    if (options->point_file)
        TRY(point_list_read(&crop->list, options->point_file, options->camera && options->indices ? 2 : 3,
                            options->indices, err));
    if (!options->detectors) return TETMC_OK;
    ArraySet *set = &crop->source.result.arrays;
    const size_t listed = crop->list.count;
    for (size_t i = 0; i < set->count; i++) {
        ListedPoint point = {.at = IN_FILE(crop->source.path)};
        const char *name = NULL;
        if (result_detector_at(set, i, &name, &point.position))
            TRY(point_list_add(&crop->list, point, name, err));
    }
    TRY(arrays_status(set, err));
    if (crop->list.count > listed) return TETMC_OK;
    return BAD_INPUT(err, IN_FILE(crop->source.path), "list the points instead", "the file has no detectors");
}

static tetmc_status refuse_window(const Crop *crop, const ListedPoint *point, int axis, double first,
                                  bool partly, tetmc_error *err) {
    char around[RESULT_NAME_SIZE + 16];
    const Vector at = point->position;
    if (*point->name)
        snprintf(around, sizeof around, "'%s'", point->name);
    else
        snprintf(around, sizeof around, "(%g, %g, %g)", at.x, at.y, at.z);
    return BAD_INPUT(
        err, point->at,
        partly ? "use a smaller window, or add --pad to fill the rest with NaN"
               : "check the point; it is in mm, or in voxels with --indices",
        "the window around %s is %s outside the data: along axis %d it spans voxels %.10g to %.10g, "
        "and the data 0 to %d",
        around, partly ? "partly" : "wholly", axis + 1, first, first + crop->size[axis] - 1,
        crop->map.volume.lattice.size[axis] - 1);
}

/* Moves a point to where a lens sees it in its plane of focus. Any other camera sees it along its axis. */
static tetmc_status project_point(Crop *crop, ListedPoint *point, tetmc_error *err) {
    ArraySet *set = &crop->source.result.arrays;
    if (!crop->options->camera || point->is_index) return TETMC_OK;
    const ArrayPath group = array_path("/detectors/%s", crop->options->camera);
    if (!arrays_attribute(set, group.text, "focus")) return TETMC_OK;
    const Lattice *lattice = &crop->map.volume.lattice;
    Vector lens;
    arrays_read_attribute(set, group.text, "position", TETMC_FLOAT64, 3, lens.axis);
    TRY(arrays_status(set, err));
    const Vector way = vector_sub(point->position, lens);
    const double depth =
        vector_dot(way, lattice->step[2]) / vector_dot(vector_sub(lattice->origin, lens), lattice->step[2]);
    if (!(depth > 0))
        return BAD_INPUT(err, point->at, "leave it out", "the point %g,%g,%g is not in front of lens `%s`",
                         point->position.x, point->position.y, point->position.z, crop->options->camera);
    point->position = vector_step(lens, way, 1 / depth);
    return TETMC_OK;
}

/* Centres each window as nearly as whole voxels allow. */
static tetmc_status place_window(Crop *crop, size_t window, tetmc_error *err) {
    const Lattice *lattice = &crop->map.volume.lattice;
    const ListedPoint *point = &crop->list.points[window];
    ListedPoint seen = *point;
    TRY(project_point(crop, &seen, err));
    for (int k = 0; k < (crop->options->camera ? 2 : 3); k++) {
        const double index = point->is_index ? point->position.axis[k]
                                             : vector_dot(vector_sub(seen.position, lattice->origin),
                                                          lattice_gradient(lattice, k));
        /* The excess sends a tie the same way, however the division rounded. */
        const double first = floor(index - 0.5 * crop->size[k] + 1.0 + 1e-9), end = first + crop->size[k];
        const bool overlaps = end > 0.0 && first < lattice->size[k];
        if (!overlaps || (!crop->options->pad && (first < 0.0 || end > lattice->size[k])))
            return refuse_window(crop, point, k, first, overlaps, err);
        crop->first[window][k] = (int32_t)first;
    }
    return TETMC_OK;
}

static float sample_or_nan(const VoxelMap *map, int frame, const int32_t index[3]) {
    const Volume *volume = &map->volume;
    size_t sample = (size_t)frame;
    for (int k = 2; k >= 0; k--) {
        if (index[k] < 0 || index[k] >= volume->lattice.size[k]) return NAN;
        sample = sample * (size_t)volume->lattice.size[k] + (size_t)index[k];
    }
    if (volume->values) return volume->values[sample];
    return volume->labels[sample] == map->outside ? NAN : (float)volume->labels[sample];
}

static void gather(const Crop *crop, const VoxelMap *map, float *next) {
    for (size_t window = 0; next && window < crop->list.count; window++) {
        const int32_t *first = crop->first[window];
        for (int frame = 0; frame < map->volume.frame_count; frame++)
            for (int z = first[2]; z < first[2] + crop->size[2]; z++)
                for (int y = first[1]; y < first[1] + crop->size[1]; y++)
                    for (int x = first[0]; x < first[0] + crop->size[0]; x++)
                        *next++ = sample_or_nan(map, frame, (const int32_t[3]){x, y, z});
    }
}

static Vector window_origin(const Crop *crop, size_t window) {
    const int32_t *first = crop->first[window];
    return lattice_position(&crop->map.volume.lattice, vector(first[0], first[1], first[2]));
}

static void add_places(const Crop *crop, ArraySet *set) {
    const Lattice *lattice = &crop->map.volume.lattice;
    const H5Shape shape = h5_table(crop->list.count, 3);
    arrays_lend(set, "/first_voxel", TETMC_INT32, shape, crop->first, "1");
    arrays_lend(set, "/steps", TETMC_FLOAT64, h5_table(3, 3), lattice->step, "mm");
    Vector *origins = arrays_add(set, "/origins", TETMC_FLOAT64, shape, "mm");
    Vector *points = arrays_add(set, "/points", TETMC_FLOAT64, shape, "mm");
    for (size_t i = 0; origins && points && i < crop->list.count; i++) {
        const ListedPoint *point = &crop->list.points[i];
        origins[i] = window_origin(crop, i);
        points[i] = point->is_index ? lattice_position(lattice, point->position) : point->position;
    }
}

static void add_names(const PointList *list, ArraySet *set) {
    size_t width = 1;
    for (size_t i = 0; i < list->count; i++)
        if (strlen(list->points[i].name) >= width) width = strlen(list->points[i].name) + 1;
    char *names = arrays_add_texts(set, "/names", h5_list(list->count), width);
    for (size_t i = 0; names && i < list->count; i++)
        snprintf(names + i * width, width, "%s", list->points[i].name);
}

static tetmc_status write_hdf5(const Crop *crop, const char *output, tetmc_error *err) {
    H5Shape shape = h5_list(crop->list.count);
    if (crop->map.volume.frame_count > 1) shape.size[shape.rank++] = (hsize_t)crop->map.volume.frame_count;
    for (int k = crop->options->camera ? 1 : 2; k >= 0; k--)
        shape.size[shape.rank++] = (hsize_t)crop->size[k];
    ArraySet set = {0};
    gather(crop, &crop->map, derived_add_array(&set, "/windows", shape, &crop->map.quantity));
    arrays_put_note(&set, "/windows", "array", crop->map.quantity.name);
    if (crop->errors.volume.values)
        gather(crop, &crop->errors,
               derived_add_array(&set, "/windows_rel_error", shape, &crop->errors.quantity));
    add_places(crop, &set);
    add_names(&crop->list, &set);
    const tetmc_status status = arrays_save(&set, output, err);
    arrays_free(&set);
    return status;
}

/* The windows are the frames, and the affine is the first one's. */
static tetmc_status write_nifti(const Crop *crop, const char *output, tetmc_error *err) {
    VoxelMap stack = crop->map;
    stack.volume.labels = NULL;
    if (crop->list.count > 1) {
        if (stack.volume.frame_count > 1)
            return BAD_INPUT(err, IN_FILE(output), "write a .hdf file",
                             "several windows of several gates have too many dimensions for NIfTI");
        stack.volume.frame_count = (int32_t)crop->list.count;
        stack.volume.frame_step = 0.0;
    }
    memcpy(stack.volume.lattice.size, crop->size, sizeof crop->size);
    stack.volume.lattice.origin = window_origin(crop, 0);
    TRY(ALLOCATE(stack.volume.values, volume_sample_count(&stack.volume), err));
    gather(crop, &crop->map, stack.volume.values);
    const tetmc_status status = voxel_map_write_nifti(&stack, output, err);
    free(stack.volume.values);
    return status;
}

static tetmc_status run_crop(Crop *crop, const char *output, tetmc_error *err) {
    TRY(list_points(crop, err));
    TRY(voxel_map_read(&crop->source, crop->options->array, &crop->map, err));
    const size_t count = crop->list.count;
    TRY(ALLOCATE(crop->first, count, err));
    for (size_t window = 0; window < count; window++) TRY(place_window(crop, window, err));
    const double samples =
        (double)count * crop->map.volume.frame_count * crop->size[0] * crop->size[1] * crop->size[2];
    TRY(memory_require(samples * sizeof(float), NOWHERE, "the stack of windows",
                       "use fewer or smaller windows", err));
    if (!derived_is_hdf5(output)) return write_nifti(crop, output, err);
    TRY(voxel_map_read_errors(&crop->source, NULL, &crop->map, &crop->errors, err));
    return write_hdf5(crop, output, err);
}

tetmc_status volume_crop(const char *input, const tetmc_crop_options *options, const char *output,
                         tetmc_error *err) {
    Crop crop = {options,
                 .size = {options->size[0], options->size[1], options->camera ? 1 : options->size[2]}};
    for (int k = 0; k < 3; k++)
        if (crop.size[k] < 1 || crop.size[k] > VOLUME_MAX_SIDE)
            return BAD_INPUT(err, NOWHERE, "give the window's size in voxels",
                             "a side of %d is outside 1..%d", crop.size[k], VOLUME_MAX_SIDE);
    if (!options->point_count && !options->point_file && !options->detectors)
        return BAD_INPUT(err, NOWHERE, "add --at, --points or --detectors",
                         "there are no points to crop around");
    const char *const inputs[] = {input, options->point_file};
    TRY(derived_check_output(output, inputs, COUNT_OF(inputs), err));
    TRY(voxel_source_open(&crop.source, input, options->camera, err));
    const tetmc_status status = voxel_source_close(&crop.source, run_crop(&crop, output, err));
    voxel_map_free(&crop.map);
    voxel_map_free(&crop.errors);
    free(crop.list.points);
    free(crop.first);

    return status;
}
