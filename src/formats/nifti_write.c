#include "formats/samples.h"

#include "base/memory.h"
#include "base/staged_file.h"

#include <nifti2_io.h>
#include <string.h>

static bool is_sheared(const Lattice *lattice) {
    for (int k = 0; k < 3; k++)
        if (fabs(vector_dot(vector_unit(lattice->step[k]), vector_unit(lattice->step[(k + 1) % 3]))) > 1e-5)
            return true;
    return false;
}

/* Some viewers trust the sform and others the qform, so both are set unless shear rules the qform out. */
static void set_placement(nifti_1_header *header, const Lattice *lattice) {
    mat44 affine = {.m[3][3] = 1.0f};
    for (int row = 0; row < 3; row++) {
        for (int k = 0; k < 3; k++) affine.m[row][k] = (float)lattice->step[k].axis[row];
        affine.m[row][3] = (float)lattice->origin.axis[row];
    }
    memcpy(header->srow_x, affine.m[0], sizeof header->srow_x);
    memcpy(header->srow_y, affine.m[1], sizeof header->srow_y);
    memcpy(header->srow_z, affine.m[2], sizeof header->srow_z);
    nifti_mat44_to_quatern(affine, &header->quatern_b, &header->quatern_c, &header->quatern_d,
                           &header->qoffset_x, &header->qoffset_y, &header->qoffset_z, &header->pixdim[1],
                           &header->pixdim[2], &header->pixdim[3], &header->pixdim[0]);
    header->sform_code = NIFTI_XFORM_ALIGNED_ANAT;
    header->qform_code = is_sheared(lattice) ? NIFTI_XFORM_UNKNOWN : NIFTI_XFORM_ALIGNED_ANAT;
}

static void fill_header(nifti_1_header *header, const Volume *volume) {
    set_placement(header, &volume->lattice);
    for (int k = header->dim[0] + 1; k < 8; k++) {
        header->dim[k] = 1;
        header->pixdim[k] = 1.0f;
    }
    header->xyzt_units = NIFTI_UNITS_MM;
    if (volume->frame_count > 1 && volume->frame_step > 0.0) {
        /* Gates last nanoseconds, and NIfTI's finest unit is the microsecond. */
        const bool brief = volume->frame_step < 1e-3;
        const double units_per_second = brief ? 1e6 : 1.0;
        header->xyzt_units |= brief ? NIFTI_UNITS_USEC : NIFTI_UNITS_SEC;
        header->pixdim[4] = (float)(units_per_second * volume->frame_step);
        header->toffset = (float)(units_per_second * volume->frame_start);
    }
    header->scl_slope = 1.0f;
    header->vox_offset = (float)(sizeof *header + sizeof(nifti1_extender));
    header->intent_code = volume->labels ? NIFTI_INTENT_LABEL : NIFTI_INTENT_NONE;
    snprintf(header->descrip, sizeof header->descrip, "%s", volume->description);
}

static bool write_file(const char *path, bool compress, const nifti_1_header *header, const Volume *volume) {
    /* Noisy floats hardly shrink further at the slower levels. */
    gzFile stream = gzopen(path, compress ? "wb1e" : "wbTe");
    if (!stream) return false;
    const nifti1_extender no_extensions = {{0}};
    const size_t count = volume_sample_count(volume);
    const void *samples = volume->labels ? (const void *)volume->labels : volume->values;
    const bool written = gzfwrite(header, sizeof *header, 1, stream) == 1 &&
                         gzfwrite(&no_extensions, sizeof no_extensions, 1, stream) == 1 &&
                         gzfwrite(samples, sizeof(float), count, stream) == count;
    return gzclose(stream) == Z_OK && written;
}

tetmc_status volume_check_output(const char *path, tetmc_error *err) {
    if (volume_name_ends_in(path, ".nii") || volume_name_ends_in(path, ".nii.gz"))
        return staged_file_probe(path, err);
    return BAD_INPUT(err, IN_FILE(path), "end the name in .nii or .nii.gz", "the output is a NIfTI file");
}

tetmc_status volume_write(const Volume *volume, const char *path, tetmc_error *err) {
    const int32_t *size = volume->lattice.size;
    const int64_t dims[8] = {
        volume->frame_count > 1 ? 4 : 3, size[0], size[1], size[2], volume->frame_count, 1, 1, 1};
    for (int k = 1; k <= 4; k++) TRY(samples_check_side(path, dims[k], err));
    TRY(volume_check_output(path, err));
    nifti_1_header *header = nifti_make_new_n1_header(dims, volume->labels ? DT_INT32 : DT_FLOAT32);
    if (!header) return OUT_OF_MEMORY(err);
    fill_header(header, volume);

    StagedFile file;
    tetmc_status status = staged_file_begin(&file, path, err);
    if (status == TETMC_OK) {
        if (!write_file(file.temporary, volume_name_ends_in(path, ".gz"), header, volume))
            status = staged_file_failure(path, err);
        status = staged_file_end(&file, status, err);
    }
    free(header);
    return status;
}
