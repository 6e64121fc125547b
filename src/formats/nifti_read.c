/* nifti_clib interprets the header. Its own file reader prints its complaints and pads a short file with
 * zeros, so the bytes are read and checked here. */
#include "formats/samples.h"

#include "base/memory.h"
#include "formats/conversions.h"

#include <nifti2_io.h>
#include <string.h>
#include <strings.h>

typedef union {
    nifti_1_header one;
    nifti_2_header two;
} Header;

static const char *const convert = "save the volume as NIfTI (.nii or .nii.gz)";

bool volume_name_ends_in(const char *path, const char *ending) {
    return strlen(path) >= strlen(ending) && strcasecmp(path + strlen(path) - strlen(ending), ending) == 0;
}

bool volume_is_nifti_name(const char *path) {
    return volume_name_ends_in(path, ".nii") || volume_name_ends_in(path, ".nii.gz") ||
           volume_name_ends_in(path, ".hdr") || volume_name_ends_in(path, ".hdr.gz");
}

bool volume_is_placed_soundly(const Lattice *lattice) {
    double box = 1.0;
    for (int k = 0; k < 3; k++) box *= vector_length(lattice->step[k]);
    return isfinite(vector_length(lattice->origin)) && fabs(lattice_signed_volume(lattice)) > 1e-6 * box;
}

/* Gives the header in this machine's byte order. */
static tetmc_status read_header(const char *path, Header *header, int *version, bool *swapped,
                                tetmc_error *err) {
    gzFile stream = NULL;
    TRY(samples_open(path, &stream, err));
    const int length = gzread(stream, header, sizeof *header);
    gzclose(stream);
    nifti_set_debug_level(0);
    *version = nifti_header_version((const char *)header, sizeof *header);
    const int needed = *version == 2 ? (int)sizeof header->two : (int)sizeof header->one;
    if (length < needed)
        return BAD_INPUT(err, IN_FILE(path), convert,
                         "the file is cut short or damaged: it has no NIfTI header");
    if (*version == 0)
        return BAD_INPUT(err, IN_FILE(path), conversion_remedy(CONVERT_ANALYZE, path).text,
                         "this is an Analyze file, which has no orientation");
    if (*version != 1 && *version != 2)
        return BAD_INPUT(err, IN_FILE(path), convert, "this is not a NIfTI file");
    *swapped = header->one.sizeof_hdr != needed;
    if (*swapped) swap_nifti_header(header, *version);
    return TETMC_OK;
}

static tetmc_status check_header(const char *path, const Header *header, int version, tetmc_error *err) {
    const int64_t rank = version == 1 ? header->one.dim[0] : header->two.dim[0];
    const double offset = version == 1 ? header->one.vox_offset : (double)header->two.vox_offset;
    if (rank < 1 || rank > 7 || !(offset >= 0 && offset < INT32_MAX))
        return BAD_INPUT(err, IN_FILE(path), "copy or export the volume again",
                         "the NIfTI header is damaged");
    for (int k = 1; k <= rank; k++) {
        const int64_t side = version == 1 ? header->one.dim[k] : header->two.dim[k];
        TRY(samples_check_side(path, side, err));
        if (k > 4 && side > 1)
            return BAD_INPUT(err, IN_FILE(path), "save one component as a volume of its own",
                             "the volume has more than four dimensions");
    }
    const int datatype = version == 1 ? header->one.datatype : header->two.datatype;
    return samples_check_type(path, datatype, err);
}

static tetmc_status place_voxels(const char *path, const nifti_image *image, Lattice *lattice,
                                 tetmc_error *err) {
    const nifti_dmat44 *affine = image->sform_code > 0 ? &image->sto_xyz : &image->qto_xyz;
    const double mm = image->xyz_units == NIFTI_UNITS_METER    ? 1e3
                      : image->xyz_units == NIFTI_UNITS_MICRON ? 1e-3
                                                               : 1.0;
    for (int k = 0; k < 3; k++) {
        lattice->size[k] = k < image->dim[0] ? (int32_t)image->dim[k + 1] : 1;
        lattice->origin.axis[k] = mm * affine->m[k][3];
        lattice->step[k] = vector_scale(vector(affine->m[0][k], affine->m[1][k], affine->m[2][k]), mm);
    }
    if (volume_is_placed_soundly(lattice)) return TETMC_OK;
    return BAD_INPUT(err, IN_FILE(path), "set the scan's affine or voxel sizes and save it again",
                     "the header's %s makes the voxels flat, or is not finite",
                     image->sform_code > 0 ? "sform" : "qform");
}

static double seconds_per_unit(int units) {
    if (units == NIFTI_UNITS_SEC) return 1.0;
    if (units == NIFTI_UNITS_MSEC) return 1e-3;
    return units == NIFTI_UNITS_USEC ? 1e-6 : 0.0;
}

/* Fills all of `volume` but its samples. `is_pair`: those are in a .img file beside the header. */
static tetmc_status describe(const char *path, Volume *volume, SampleFormat *format, bool *is_pair,
                             tetmc_error *err) {
    *volume = (Volume){0};
    Header header;
    memset(&header, 0, sizeof header);
    int version = 0;
    TRY(read_header(path, &header, &version, &format->swapped, err));
    TRY(check_header(path, &header, version, err));
    *is_pair = version == 1 ? !NIFTI_ONEFILE(header.one) : !NIFTI_ONEFILE(header.two);
    nifti_image *image =
        version == 1 ? nifti_convert_n1hdr2nim(header.one, NULL) : nifti_convert_n2hdr2nim(header.two, NULL);
    if (!image) return OUT_OF_MEMORY(err);

    const bool scaled = image->scl_slope != 0.0;
    format->datatype = image->datatype;
    format->slope = scaled ? image->scl_slope : 1.0;
    format->intercept = scaled ? image->scl_inter : 0.0;
    /* In a single file the samples never start before the header and its four extension bytes end. */
    const int64_t earliest = *is_pair ? 0 : header.one.sizeof_hdr + 4;
    format->offset = image->iname_offset > earliest ? image->iname_offset : earliest;
    volume->frame_count = image->dim[0] > 3 ? (int32_t)image->dim[4] : 1;
    volume->frame_start = image->toffset * seconds_per_unit(image->time_units);
    volume->frame_step = image->dt * seconds_per_unit(image->time_units);
    snprintf(volume->description, sizeof volume->description, "%.79s", image->descrip);
    const tetmc_status status = place_voxels(path, image, &volume->lattice, err);
    nifti_image_free(image);
    return status;
}

tetmc_status volume_read_lattice(const char *path, Lattice *lattice, tetmc_error *err) {
    Volume volume;
    SampleFormat format = {0};
    bool is_pair = false;
    TRY(describe(path, &volume, &format, &is_pair, err));
    *lattice = volume.lattice;
    return TETMC_OK;
}

tetmc_status volume_read(const char *path, VolumeKind kind, Volume *volume, tetmc_error *err) {
    SampleFormat format = {0};
    bool is_pair = false;
    TRY(describe(path, volume, &format, &is_pair, err));
    return (is_pair ? samples_read_beside : samples_read)(path, &format, kind, volume, err);
}
