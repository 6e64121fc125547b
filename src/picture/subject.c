#include "picture/subject.h"

#include "base/memory.h"
#include "mesh/mesh_arrays.h"
#include "volume/derived_file.h"
#include "volume/probe_map.h"

#include <stdio.h>
#include <string.h>

size_t subject_region_index(const Subject *subject, int32_t label) {
    size_t low = 0, high = subject->region_count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (subject->regions[middle].label < label)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static tetmc_status list_regions(const char *path, Subject *subject, tetmc_error *err) {
    TRY(ALLOCATE(subject->regions, MESH_MAX_REGIONS, err));
    for (size_t cell = 0; cell < subject->cell_count; cell++) {
        const int32_t label = subject->labels[cell];
        if ((cell && label == subject->labels[cell - 1]) || subject_is_outside(subject, cell)) continue;
        const size_t index = subject_region_index(subject, label);
        SubjectRegion *place = subject->regions + index;
        if (index < subject->region_count && place->label == label) continue;
        if (subject->region_count == MESH_MAX_REGIONS)
            return BAD_INPUT(err, IN_FILE(path), "draw it as values", "there are more than %d labels",
                             MESH_MAX_REGIONS);
        memmove(place + 1, place, (subject->region_count++ - index) * sizeof *place);
        *place = (SubjectRegion){.label = label};
    }
    return TETMC_OK;
}

/* ---- Voxels ---- */

static tetmc_status read_voxels(VoxelSource *source, const char *array, const char *regions_path,
                                Subject *subject, tetmc_error *err) {
    VoxelMap map, regions = {0};
    tetmc_status status = voxel_map_read(source, array, &map, err);
    if (status == TETMC_OK && map.volume.values)
        status = voxel_map_read_regions(source, regions_path, &map, &regions, err);
    const VoxelMap *labelled = map.volume.labels ? &map : &regions;
    subject->values = map.volume.values;
    subject->labels = labelled->volume.labels;
    subject->outside = labelled->outside;
    TRY(status);

    const Lattice *lattice = &map.volume.lattice;
    subject->lattice = *lattice;
    subject->cell_count = lattice_voxel_count(lattice);
    subject->quantity = map.quantity;
    subject->frame_count = subject->values ? map.volume.frame_count : 1;
    subject->frame_start = 1e9 * map.volume.frame_start;
    subject->frame_step = 1e9 * map.volume.frame_step;
    subject->node_count = 8;
    TRY(ALLOCATE(subject->nodes, subject->node_count, err));
    for (int corner = 0; corner < 8; corner++) {
        Vector index;
        for (int k = 0; k < 3; k++) index.axis[k] = (corner >> k & 1) * lattice->size[k] - 0.5;
        subject->nodes[corner] = lattice_position(lattice, index);
    }
    return subject->values ? TETMC_OK : list_regions(source->path, subject, err);
}

/* ---- Tets ---- */

static bool is_sound(const Subject *subject) {
    for (size_t tet = 0; tet < subject->cell_count; tet++)
        for (int k = 0; k < 4; k++)
            if ((size_t)subject->tets[tet][k] >= subject->node_count) return false;
    for (size_t node = 0; node < subject->node_count; node++)
        if (!isfinite(vector_length(subject->nodes[node]))) return false;
    return subject->cell_count > 0;
}

static tetmc_status read_tets(ArraySet *set, const char *array, Subject *subject, tetmc_error *err) {
    static const char *const groups[] = {"/VTKHDF/CellData", NULL};
    const ArrayPath path = result_find_array(set, groups, "the mesh", array, &subject->quantity);
    H5Shape points, corners, labels, values;
    subject->nodes = arrays_convert(set, MESH_POINTS_PATH, TETMC_FLOAT64, &points);
    subject->tets = arrays_convert(set, MESH_CORNERS_PATH, TETMC_INT32, &corners);
    subject->labels = arrays_convert(set, MESH_LABELS_PATH, TETMC_INT32, &labels);
    TRY(arrays_status(set, err));
    subject->node_count = h5_element_count(points) / 3;
    subject->cell_count = h5_element_count(labels);
    if (!arrays_check(set, h5_element_count(corners) == 4 * subject->cell_count && is_sound(subject),
                      "/VTKHDF"))
        return arrays_status(set, err);
    if (strcmp(array, "region") == 0) return list_regions(set->file.file.path, subject, err);

    subject->values = arrays_convert(set, path.text, TETMC_FLOAT32, &values);
    const size_t frames = h5_element_count(values) / subject->cell_count;
    arrays_check(
        set, frames >= 1 && frames <= INT32_MAX && frames * subject->cell_count == h5_element_count(values),
        path.text);
    subject->frame_count = (int)frames;
    if (frames > 1) subject->frame_step = result_gate_width(set);
    return arrays_status(set, err);
}

static tetmc_status copy_mesh(const char *path, const Mesh *mesh, Subject *subject, tetmc_error *err) {
    subject->cell_count = (size_t)mesh->tet_count;
    subject->node_count = (size_t)mesh->node_count;
    TRY(ALLOCATE(subject->nodes, subject->node_count, err));
    TRY(ALLOCATE(subject->tets, subject->cell_count, err));
    TRY(ALLOCATE(subject->labels, subject->cell_count, err));
    memcpy(subject->nodes, mesh->nodes, subject->node_count * sizeof *mesh->nodes);
    memcpy(subject->tets, mesh->tets, subject->cell_count * sizeof *mesh->tets);
    for (size_t tet = 0; tet < subject->cell_count; tet++)
        subject->labels[tet] = mesh->regions[mesh->tet_region[tet]].label;
    TRY(list_regions(path, subject, err));
    for (size_t i = 0; i < subject->region_count; i++)
        if (mesh->regions[i].name)
            snprintf(subject->regions[i].name, sizeof subject->regions[i].name, "%s", mesh->regions[i].name);
    snprintf(subject->quantity.name, sizeof subject->quantity.name, "region");
    return TETMC_OK;
}

static tetmc_status read_mesh(const char *path, const tetmc_slice_options *options, const tetmc_log *log,
                              Subject *subject, tetmc_error *err) {
    Mesh *mesh = NULL;
    TRY(mesh_load(path, (MeshOptions){.mm_per_unit = 1.0}, log, &mesh, err));
    const bool wants_more =
        options->grid || options->regions || (options->array && strcmp(options->array, "region"));
    const tetmc_status status = wants_more ? BAD_INPUT(err, IN_FILE(path), "give a result file",
                                                       "a mesh has only its regions to draw")
                                           : copy_mesh(path, mesh, subject, err);
    mesh_free(mesh);
    return status;
}

/* ---- Result files ---- */

static bool read_first_vector(ArraySet *set, const char *path, Vector *first) {
    H5Shape shape = {0};
    Vector *all = arrays_find(set, path) ? arrays_convert(set, path, TETMC_FLOAT64, &shape) : NULL;
    const bool found = all && h5_element_count(shape) >= 3 && isfinite(vector_length(all[0]));
    if (found) *first = all[0];
    free(all);
    return found;
}

static tetmc_status read_image(ArraySet *set, const char *array, Subject *subject, tetmc_error *err) {
    Image image;
    const tetmc_status status = image_read(set, array, &image, err);
    const Volume *volume = &image.map.volume;
    *subject = (Subject){.lattice = volume->lattice,
                         .cell_count = lattice_voxel_count(&volume->lattice),
                         .quantity = image.map.quantity,
                         .values = volume->values,
                         .frame_count = volume->frame_count,
                         .is_image = true,
                         .matrix_columns = image.matrix_columns,
                         .layout = image.layout};
    memcpy(subject->heading, image.heading, sizeof subject->heading);
    return status;
}

static tetmc_status read_result(VoxelSource *source, const tetmc_slice_options *options, Subject *subject,
                                tetmc_error *err) {
    ArraySet *set = &source->result.arrays;
    if (image_is_named(set, options->array)) return read_image(set, options->array, subject, err);
    char gated[RESULT_NAME_SIZE + 8];
    const char *array = options->array ? options->array : result_main_array(set);
    if ((options->gate || options->every_gate) && strncmp(array, "fluence", 7) == 0 &&
        !strstr(array, "_gated")) {
        if (result_gate_width(set) == 0.0)
            return BAD_INPUT(err, IN_FILE(source->path), "set time.gates in the config and run it",
                             "the file has no gates");
        snprintf(gated, sizeof gated, "fluence_gated%.240s", array + 7);
        array = gated;
    }
    if (options->grid || !arrays_find(set, MESH_CORNERS_PATH) || probe_map_is_on_grid(set, array))
        TRY(read_voxels(source, array, options->regions, subject, err));
    else if (options->regions)
        return BAD_INPUT(err, IN_FILE(options->regions), "add --grid",
                         "a volume of labels needs voxels to lie on");
    else
        TRY(read_tets(set, array, subject, err));

    subject->has_source = read_first_vector(set, "/sources/position", &subject->source);
    read_first_vector(set, "/sources/direction", &subject->beam);
    probe_map_channel(set, array, &subject->source, &subject->beam, &subject->way);
    for (size_t i = 0; i < subject->region_count; i++) {
        SubjectRegion *region = &subject->regions[i];
        result_read_note(set, MESH_REGIONS_PATH, mesh_name_attribute(region->label).text, region->name,
                         sizeof region->name);
    }
    return arrays_status(set, err);
}

static bool is_result(const char *path) { return derived_is_hdf5(path) || h5_can_open(path); }

tetmc_status subject_read(const char *path, const tetmc_slice_options *options, const tetmc_log *log,
                          Subject *subject, tetmc_error *err) {
    *subject = (Subject){.frame_count = 1};
    if (!volume_is_nifti_name(path) && !is_result(path)) return read_mesh(path, options, log, subject, err);
    VoxelSource source;
    TRY(voxel_source_open(&source, path, NULL, err));
    const tetmc_status status = source.is_nifti
                                    ? read_voxels(&source, options->array, options->regions, subject, err)
                                    : read_result(&source, options, subject, err);
    /* Light is counted in watts or joules; errors, labels and other programs' volumes are not. A probe's
     * sensitivity falls off as light does. */
    const char unit = subject->quantity.units[0];
    subject->is_tally =
        subject->is_image
            ? subject->layout.is_log
            : unit == 'W' || unit == 'J' ||
                  (unit != '1' && strncmp(subject->quantity.name, "jacobian_", strlen("jacobian_")) == 0);
    return voxel_source_close(&source, status);
}

tetmc_status subject_of_result(const tetmc_result *result, bool grid, Subject *subject, tetmc_error *err) {
    *subject = (Subject){.frame_count = 1};
    /* Everything is in memory, so reading changes only the status, and that of this copy. */
    VoxelSource source = {.result = *result};
    return read_result(&source, &(tetmc_slice_options){.array = "region", .grid = grid}, subject, err);
}

tetmc_status subject_of_mesh(const tetmc_mesh *mesh, Subject *subject, tetmc_error *err) {
    *subject = (Subject){.frame_count = 1};
    return copy_mesh(NULL, mesh, subject, err);
}

void subject_free(Subject *subject) {
    free(subject->nodes);
    free(subject->tets);
    free(subject->values);
    free(subject->labels);
    free(subject->regions);
    *subject = (Subject){0};
}
