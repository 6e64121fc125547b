#include "meshing/scan.h"

#include "formats/scan_file.h"
#include "meshing/islands.h"
#include "meshing/model.h"

#include <stdio.h>
#include <string.h>

enum { MAX_COARSENING = 64 };

static tetmc_status place_raw_voxels(const tetmc_meshing_options *options, const double *affine,
                                     Lattice *lattice, tetmc_error *err) {
    const Location at = IN_FILE(options->inputs[0]);
    bool edges_fit = true;
    double box = 1;
    for (int k = 0; k < 3; k++) {
        lattice->size[k] = options->raw_dimensions[k];
        lattice->step[k].axis[k] = options->raw_voxel[k];
        if (affine) lattice->step[k] = vector(affine[k], affine[4 + k], affine[8 + k]);
        lattice->origin.axis[k] = affine ? affine[4 * k + 3] : options->raw_voxel[k] / 2;
        const double edge = affine ? vector_length(lattice->step[k]) : options->raw_voxel[k];
        edges_fit = edges_fit && edge >= 1e-9 && edge <= 1e9;
        box *= edge;
    }
    if (!affine && (!edges_fit || lattice->size[0] < 1 || lattice->size[1] < 1 || lattice->size[2] < 1))
        return BAD_INPUT(err, at, "give --dimensions NX,NY,NZ and --voxel MM, all above 0",
                         "a raw volume does not say how many voxels it has, or how large they are");
    if (edges_fit && isfinite(vector_length(lattice->origin)) &&
        fabs(lattice_signed_volume(lattice)) > 1e-6 * box)
        return TETMC_OK;
    return BAD_INPUT(err, at, "give the voxels edges from 1e-9 to 1e9 mm",
                     "the affine makes the voxels flat, or is not finite");
}

static tetmc_status read_volume(const tetmc_meshing_options *options, const tetmc_geometry *geometry,
                                const tetmc_log *log, Volume *volume, tetmc_error *err) {
    const char *path = options->inputs[0];
    const VolumeKind kind = options->threshold_count ? VOLUME_VALUES : VOLUME_LABELS;
    /* With --dimensions an .img is raw, whatever header lies beside it. */
    const bool is_raw_image = options->raw_dimensions[0] && strcasestr(basename(path), ".img");
    if (!geometry->voxels && scan_file_is_known(path) && !is_raw_image) {
        if (options->raw_dimensions[0] || options->raw_type)
            return BAD_INPUT(err, IN_FILE(path), "leave out --dimensions and --type",
                             "this file describes its own voxels");
        return scan_file_read(path, options->raw_voxel, kind, log, volume, err);
    }
    Lattice lattice = {0};
    TRY(place_raw_voxels(options, geometry->affine, &lattice, err));
    const char *type = options->raw_type ? options->raw_type : "uint8";
    return geometry->voxels ? volume_copy_raw(path, geometry->voxels, &lattice, type, kind, volume, err)
                            : volume_read_raw(path, &lattice, type, kind, volume, err);
}

static tetmc_status apply_thresholds(const tetmc_meshing_options *options, Volume *volume, tetmc_error *err) {
    const size_t count = lattice_voxel_count(&volume->lattice);
    TRY(ALLOCATE(volume->labels, count, err));
    for (size_t i = 0; i < count; i++)
        for (int t = 0; t < options->threshold_count; t++)
            volume->labels[i] += volume->values[i] >= (float)options->thresholds[t];
    free(volume->values);
    volume->values = NULL;
    return TETMC_OK;
}

static tetmc_status crop(const tetmc_meshing_options *options, Volume *volume, tetmc_error *err) {
    Volume part = {.lattice = volume->lattice, .frame_count = 1};
    Index corner;
    for (int k = 0; k < 3; k++) {
        const int32_t end = volume->lattice.size[k] - 1, first = options->crop[2 * k],
                      last = options->crop[2 * k + 1];
        if (first < 0 || last < first || last > end)
            return BAD_INPUT(err, IN_FILE(options->inputs[0]), "give the first and last voxel to keep",
                             "--crop asks for voxels %d to %d along %c, but the volume has 0 to %d", first,
                             last, "ijk"[k], end);
        corner.axis[k] = first;
        part.lattice.size[k] = last - first + 1;
    }
    part.lattice.origin =
        lattice_position(&volume->lattice, vector(corner.axis[0], corner.axis[1], corner.axis[2]));
    TRY(ALLOCATE(part.labels, lattice_voxel_count(&part.lattice), err));
    for (size_t i = 0; i < lattice_voxel_count(&part.lattice); i++)
        part.labels[i] = labels_at(volume, index_sum(corner, index_at(part.lattice.size, i)));
    volume_free(volume);
    *volume = part;
    return TETMC_OK;
}

static tetmc_status check_labels(const tetmc_meshing_options *options, const Census *census,
                                 const tetmc_log *log, tetmc_error *err) {
    enum { MANY_LABELS = 200 };
    if (census->count == 1)
        return BAD_INPUT(err, IN_FILE(options->inputs[0]), "check the volume, --thresholds and --crop",
                         "every voxel has label 0, which is not meshed");
    if (census->count - 1 > MANY_LABELS)
        log_warn(log, "the volume has %d labels; if they are grey levels, use --thresholds",
                 census->count - 1);
    for (int32_t label = 1; label <= options->threshold_count; label++)
        if (census_rank(census, label) < 0)
            log_warn(log, "no voxel gets label %d, which begins at %g", label,
                     options->thresholds[label - 1]);
    return TETMC_OK;
}

/* Takes the census anew, and warns of each label whose volume has changed much. */
static tetmc_status merge_islands(int64_t largest, const char *path, const tetmc_log *log, Scan *scan,
                                  tetmc_error *err) {
    TRY(islands_merge(&scan->cells, largest, err));
    Census before = scan->census;
    const Census *after = &scan->census;
    tetmc_status status = census_take(&scan->cells, path, &scan->census, err);
    if (status == TETMC_OK && after->count == 1)
        status = BAD_INPUT(err, IN_FILE(path), "lower --merge-islands",
                           "the whole body is merged into the outside");
    for (int32_t rank = 1; status == TETMC_OK && rank < before.count; rank++) {
        const int32_t now = census_rank(after, before.labels[rank]);
        const double voxels = now < 0 ? 0 : after->voxels[now];
        if (fabs(voxels - before.voxels[rank]) > VOLUME_TOLERANCE * before.voxels[rank])
            log_warn(log, "--merge-islands takes region %d from %.0f voxels to %.0f", before.labels[rank],
                     before.voxels[rank], voxels);
    }
    census_free(&before);
    return status;
}

/* Warns of each label that the blocks put against one that it does not touch in the voxels. */
static tetmc_status check_blocks(const Scan *scan, const char *path, const tetmc_log *log, tetmc_error *err) {
    const Census *before = &scan->census;
    Census after;
    tetmc_status status = census_take(&scan->cells, path, &after, err);
    if (status == TETMC_OK && after.count == 1)
        status =
            BAD_INPUT(err, IN_FILE(path), "lower --coarsen", "no label is large enough to survive --coarsen");
    const double face_area = pow(fabs(lattice_signed_volume(&scan->cells.lattice)), 2.0 / 3);
    for (int32_t rank = 1; status == TETMC_OK && rank < after.count; rank++)
        for (int32_t other = 0; other < rank; other++) {
            const int32_t label = after.labels[rank], other_label = after.labels[other];
            if (!census_touch(&after, rank, other) ||
                census_touch(before, census_rank(before, label), census_rank(before, other_label)))
                continue;
            char name[32] = "the outside";
            if (other) snprintf(name, sizeof name, "region %d", other_label);
            log_warn(
                log,
                "region %d touches %s over about %.3g mm² in the mesh, but nowhere in the scan: what lies "
                "between them is too thin for the blocks; lower --coarsen",
                label, name, face_area * census_faces(&after, rank, other));
        }
    census_free(&after);
    return status;
}

static tetmc_status coarsen(const tetmc_meshing_options *options, const tetmc_log *log, Scan *scan,
                            tetmc_error *err) {
    int32_t edges[3];
    for (int k = 0; k < 3; k++) {
        edges[k] = options->coarsen[k] ? options->coarsen[k] : 1;
        if (edges[k] < 1 || edges[k] > MAX_COARSENING)
            return BAD_INPUT(err, NOWHERE, "give the number of voxels to join along an edge",
                             "--coarsen %d is outside 1 to %d", edges[k], MAX_COARSENING);
    }
    scan->voxels_per_cell = edges[0] * edges[1] * edges[2];
    if (scan->voxels_per_cell == 1) return TETMC_OK;
    Blocks *blocks = &scan->blocks;
    TRY(blocks_make(&scan->cells, &scan->census, edges, blocks, err));
    if (options->smoothing >= 0) TRY(blocks_keep_thin(blocks, err));
    Lattice *lattice = &scan->cells.lattice;
    lattice->origin =
        lattice_position(lattice, vector_scale(vector(edges[0] - 1, edges[1] - 1, edges[2] - 1), 0.5));
    for (int k = 0; k < 3; k++) {
        lattice->size[k] = blocks->size[k];
        lattice->step[k] = vector_scale(lattice->step[k], edges[k]);
    }
    scan->extent = blocks->extent;
    TRY(RESIZE(scan->cells.labels, blocks_count(blocks), err));
    for (int32_t i = 0; i < blocks_count(blocks); i++)
        scan->cells.labels[i] = scan->census.labels[blocks->owners[i]];
    return check_blocks(scan, options->inputs[0], log, err);
}

tetmc_status scan_load(const tetmc_meshing_options *options, const tetmc_geometry *geometry,
                       const tetmc_log *log, Scan *scan, tetmc_error *err) {
    const char *path = options->inputs[0];
    Volume *volume = &scan->cells;
    for (int t = 1; t < options->threshold_count; t++)
        if (!(options->thresholds[t] > options->thresholds[t - 1]))
            return BAD_INPUT(err, NOWHERE, "list them from the lowest", "the thresholds do not ascend");
    if (geometry->island_voxels < 0)
        return BAD_INPUT(err, NOWHERE, "give a number of voxels",
                         "the size of the islands to merge is negative");
    TRY(read_volume(options, geometry, log, volume, err));
    if (volume->frame_count > 1)
        return BAD_INPUT(err, IN_FILE(path), "save one 3-D volume with a label in each voxel",
                         "the file holds %d volumes", volume->frame_count);
    if (options->threshold_count) TRY(apply_thresholds(options, volume, err));
    if (options->crop) TRY(crop(options, volume, err));
    scan->extent = vector(volume->lattice.size[0], volume->lattice.size[1], volume->lattice.size[2]);
    TRY(census_take(volume, path, &scan->census, err));
    TRY(check_labels(options, &scan->census, log, err));
    if (geometry->island_voxels) TRY(merge_islands(geometry->island_voxels, path, log, scan, err));
    return coarsen(options, log, scan, err);
}

Bounds scan_bounds(const Scan *scan) {
    const Bounds cells = {vector(-0.5, -0.5, -0.5), vector_sub(scan->extent, vector(0.5, 0.5, 0.5))};
    Bounds bounds = bounds_empty();
    for (int corner = 0; corner < 8; corner++)
        bounds_include(&bounds, lattice_position(&scan->cells.lattice, bounds_corner(cells, corner)));
    return bounds;
}

void scan_free(Scan *scan) {
    volume_free(&scan->cells);
    census_free(&scan->census);
    blocks_free(&scan->blocks);
}
