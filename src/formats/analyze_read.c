/* Analyze 7.5, whose header NIfTI took over, so that the fields which they share have NIfTI's names here. It
 * does not say which side is left. SPM adds an origin, a scale and perhaps an affine in a .mat beside it. */
#include "formats/mat_file.h"
#include "formats/samples.h"
#include "formats/scan_file.h"

#include <nifti2_io.h>
#include <string.h>
#include <unistd.h>

enum { UNIT_AT = 56, ORIENT_AT = 252, ORIGIN_AT = 253 };

typedef struct {
    nifti_1_header fields; /* In this machine's byte order. */
    char unit[5];
    int orient;
    int16_t origin[3]; /* A voxel, counted from 1; or zeros. */
    bool swapped;
} Header;

static bool read_header(const char *path, Header *header) {
    *header = (Header){0};
    gzFile stream = NULL;
    if (samples_open(path, &stream, NULL) != TETMC_OK) return false;
    const bool is_whole = gzread(stream, &header->fields, sizeof header->fields) == sizeof header->fields;
    gzclose(stream);
    const char *bytes = (const char *)&header->fields;
    nifti_set_debug_level(0);
    if (!is_whole || nifti_header_version(bytes, sizeof header->fields) != 0) return false;
    memcpy(header->unit, bytes + UNIT_AT, sizeof header->unit - 1);
    memcpy(header->origin, bytes + ORIGIN_AT, sizeof header->origin);
    header->orient = (unsigned char)bytes[ORIENT_AT];
    header->swapped = header->fields.sizeof_hdr != sizeof header->fields;
    if (header->swapped) {
        nifti_swap_as_nifti1(&header->fields);
        nifti_swap_2bytes(3, header->origin);
    }
    return true;
}

bool analyze_is_header(const char *path) {
    Header header;
    return (volume_name_ends_in(path, ".hdr") || volume_name_ends_in(path, ".hdr.gz")) &&
           read_header(path, &header);
}

static double mm_per_unit(const char *unit) {
    const Word name = {unit, strcspn(unit, ". ")};
    return word_is_any_case(name, "um")   ? 1e-3
           : word_is_any_case(name, "cm") ? 10
           : word_is_any_case(name, "m")  ? 1e3
                                          : 1;
}

/* The first axis runs to the subject's left. The origin is SPM's if that is near the volume, else the centre.
 */
static void place_by_header(const Header *header, Lattice *lattice) {
    bool is_near = true, is_given = false;
    for (int k = 0; k < 3; k++) {
        is_given = is_given || header->origin[k];
        is_near =
            is_near && header->origin[k] > -lattice->size[k] && header->origin[k] < 2 * lattice->size[k];
    }
    for (int k = 0; k < 3; k++) {
        const double edge = (k ? 1 : -1) * fabsf(header->fields.pixdim[k + 1]) * mm_per_unit(header->unit);
        lattice->step[k].axis[k] = edge;
        lattice->origin.axis[k] =
            -edge * (is_given && is_near ? header->origin[k] - 1 : (lattice->size[k] - 1) / 2.0);
    }
}

/* The affine takes voxels counted from 1. `mat` includes the flip of the first axis, and the older `M` does
 * not. */
static tetmc_status place_by_matrix(MatFile *file, Lattice *lattice, bool *is_placed, tetmc_error *err) {
    const MatArray *best = NULL;
    for (const MatArray *array = file->arrays; array < file->arrays + file->count; array++)
        if (array->size[0] == 4 && array->size[1] == 4 &&
            (!strcmp(array->name, "mat") || (!best && !strcmp(array->name, "M"))))
            best = array;
    if (!best) return TETMC_OK;
    NumberTable columns;
    const tetmc_status status = mat_read_table(file, best, true, &columns, err);
    for (int k = 0; k < 4 && status == TETMC_OK; k++) {
        const double *column = &columns.values[4 * k];
        *(k < 3 ? &lattice->step[k] : &lattice->origin) =
            vector(*best->name == 'M' ? -column[0] : column[0], column[1], column[2]);
    }
    lattice->origin = lattice_position(lattice, vector(1, 1, 1));
    free(columns.values);
    *is_placed = true;
    return status;
}

static tetmc_status place_voxels(const char *path, const Header *header, const tetmc_log *log,
                                 Lattice *lattice, tetmc_error *err) {
    char beside[PATH_MAX];
    const size_t ending = strlen(volume_name_ends_in(path, ".gz") ? ".hdr.gz" : ".hdr");
    snprintf(beside, sizeof beside, "%.*s.mat", (int)(strlen(path) - ending), path);
    place_by_header(header, lattice);
    bool has_affine = false;
    if (access(beside, F_OK) == 0) {
        MatFile file;
        tetmc_status status = mat_open(&file, beside, err);
        if (status == TETMC_OK) status = place_by_matrix(&file, lattice, &has_affine, err);
        mat_close(&file);
        TRY(status);
    }
    if (!volume_is_placed_soundly(lattice))
        return BAD_INPUT(err, IN_FILE(has_affine ? beside : path),
                         "give the .img with --dimensions, --voxel and --type",
                         "the voxels are flat, or their size is not finite");
    if (!has_affine)
        log_warn(log,
                 "%s: Analyze does not say which side is left, so the axes are taken to run left, forward "
                 "and up, as "
                 "in SPM%s; check that the mesh is not mirrored",
                 path,
                 header->orient >= 1 && header->orient <= 5 ? ", which also ignores the header's `orient`"
                                                            : "");
    return TETMC_OK;
}

tetmc_status analyze_read(const char *path, VolumeKind kind, const tetmc_log *log, Volume *volume,
                          tetmc_error *err) {
    *volume = (Volume){0};
    Header header;
    const nifti_1_header *fields = &header.fields;
    if (!read_header(path, &header) || fields->dim[0] < 3 || fields->dim[0] > 7 ||
        !(fields->vox_offset >= 0 && fields->vox_offset < 1e9))
        return BAD_INPUT(err, IN_FILE(path), EXPORT_AGAIN,
                         "the Analyze header is damaged, or not of a volume");
    TRY(samples_check_type(path, fields->datatype, err));
    for (int k = 0; k < 3; k++) {
        volume->lattice.size[k] = fields->dim[k + 1];
        TRY(samples_check_side(path, fields->dim[k + 1], err));
    }
    for (int k = 4; k <= fields->dim[0]; k++)
        if (fields->dim[k] > 1)
            return BAD_INPUT(err, IN_FILE(path), "save one 3-D volume with a label in each voxel",
                             "the file holds several volumes");
    volume->frame_count = 1;
    TRY(place_voxels(path, &header, log, &volume->lattice, err));
    const bool is_scaled = isfinite(fields->scl_slope) && fields->scl_slope != 0;
    const SampleFormat format = {.datatype = fields->datatype,
                                 .swapped = header.swapped,
                                 .slope = is_scaled ? fields->scl_slope : 1,
                                 .intercept =
                                     is_scaled && isfinite(fields->scl_inter) ? fields->scl_inter : 0,
                                 .offset = (int64_t)fields->vox_offset};
    return samples_read_beside(path, &format, kind, volume, err);
}
