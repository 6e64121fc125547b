/* An MCX job's voxels: in a file or in the job, as labels or as each voxel's own properties. */
#include "import/mcx.h"

#include "base/memory.h"
#include "mesh/draft.h"

#include <string.h>

typedef struct {
    const char *name, *sample_type;
    int channels; /* 0 for labels. */
} MediaFormat;

static const MediaFormat formats[] = {{"byte", "uint8", 0},           {"short", "uint16", 0},
                                      {"integer", "int32", 0},        {"mua_float", "float32", 1},
                                      {"muamus_float", "float32", 2}, {"asgn_float", "float32", 4}};

tetmc_status mcx_resize_volume(const Fields *fields, const char *field, const double size[3], Volume *voxels,
                               tetmc_error *err) {
    for (int k = 0; k < 3; k++)
        if (!(size[k] >= 1 && size[k] <= VOLUME_MAX_SIDE && size[k] == floor(size[k])))
            return BAD_FIELD(fields, field, "must give three counts of voxels, each 1 to 32767", err);
    const double count = size[0] * size[1] * size[2];
    if (count > MCX_MAX_VOXELS) return BAD_FIELD(fields, field, "gives more than 2^30 voxels", err);
    /* The mesher takes a copy. */
    if (count > MEGABYTE)
        TRY(memory_require(3 * sizeof(int32_t) * count, IN_FILE(fields->file), "the volume",
                           "use fewer voxels", err));
    volume_free(voxels);
    *voxels =
        (Volume){.lattice.size = {(int32_t)size[0], (int32_t)size[1], (int32_t)size[2]}, .frame_count = 1};
    return ALLOCATE(voxels->labels, count, err);
}

/* An array is indexed [x][y][z], or [x][y][z][property]. */
static tetmc_status take_array(const Fields *root, const char *name, const JdataArray *array,
                               McxVolume *volume, tetmc_error *err) {
    const size_t *axes = array->axes, channels = axes[3], count = axes[0] * axes[1] * axes[2];
    if (channels != (size_t)(volume->channels ? volume->channels : 1))
        return BAD_FIELD(root, name, "has another number of values a voxel than Domain.MediaFormat says",
                         err);
    TRY(mcx_resize_volume(root, name, (double[]){(double)axes[0], (double)axes[1], (double)axes[2]},
                          &volume->voxels, err));
    if (volume->channels) TRY(ALLOCATE(volume->properties, count * channels, err));
    const double *value = array->values;
    for (size_t x = 0; x < axes[0]; x++)
        for (size_t y = 0; y < axes[1]; y++)
            for (size_t voxel = x + axes[0] * y; voxel < count;
                 voxel += axes[0] * axes[1], value += channels) {
                for (size_t k = 0; k < (size_t)volume->channels; k++)
                    volume->properties[voxel * channels + k] = (float)value[k];
                if (volume->channels) continue;
                if (!is_label(*value))
                    return BAD_FIELD(root, name, "holds a label that is no whole number", err);
                volume->voxels.labels[voxel] = (int32_t)*value;
            }
    return TETMC_OK;
}

static tetmc_status read_value(const Fields *root, const char *name, json_t *value, const double size[3],
                               const MmcSettings *settings, ImportedJob *job, McxVolume *volume,
                               tetmc_error *err) {
    if (json_is_array(value) && !json_is_array(json_array_get(value, 0))) {
        if (volume->channels)
            return BAD_FIELD(root, name, "are labels, which Domain.MediaFormat denies", err);
        const Fields domain = {.file = job->import->input, .prefix = "Domain."};
        if (size[0] != 0) TRY(mcx_resize_volume(&domain, "Dim", size, &volume->voxels, err));
        return mcx_paint_shapes(root, value, settings->origin, &volume->voxels, err);
    }
    JdataArray array;
    tetmc_status status = jdata_read(root->file, name, value, &array, err);
    if (status == TETMC_OK) status = take_array(root, name, &array, volume, err);
    if (array.was_column_major)
        job_note(job, "the volume is read by columns, as its _ArrayOrder_ says, but MCX reads it by rows");
    free(array.values);
    return status;
}

static tetmc_status read_json_file(const char *path, const double size[3], const MmcSettings *settings,
                                   ImportedJob *job, McxVolume *volume, tetmc_error *err) {
    Fields root;
    tetmc_status status = fields_load(path, NULL, &root, err);
    if (status == TETMC_OK) {
        const char *name = jdata_member(root.root, "NIFTIData") ? "NIFTIData" : "Shapes";
        json_t *value = fields_take(&root, name);
        status = value ? read_value(&root, name, value, size, settings, job, volume, err)
                       : BAD_FIELD(&root, name, "is missing", err);
    }
    json_decref(root.read);
    json_decref(root.unread);
    return status;
}

static tetmc_status read_nifti(const char *path, const double size[3], double voxel_mm, ImportedJob *job,
                               McxVolume *volume, tetmc_error *err) {
    if (volume->channels > 1)
        return BAD_INPUT(err, IN_FILE(path), "give it as raw numbers or as JData",
                         "a NIfTI volume cannot have %d values a voxel here", volume->channels);
    Volume *voxels = &volume->voxels;
    TRY(volume_read(path, volume->channels ? VOLUME_VALUES : VOLUME_LABELS, voxels, err));
    const int32_t *own = voxels->lattice.size;
    if (voxels->frame_count > 1 ||
        (size[0] != 0 && (size[0] != own[0] || size[1] != own[1] || size[2] != own[2])))
        return BAD_INPUT(err, IN_FILE(path), "give one volume, of the size that Domain.Dim has",
                         "the file has %d x %d x %d x %d voxels", own[0], own[1], own[2],
                         voxels->frame_count);
    for (int k = 0; k < 3; k++) {
        const double edge = vector_length(voxels->lattice.step[k]);
        if (fabs(edge / voxel_mm - 1) < 1e-4) continue;
        job_note(job, "the volume's header gives its voxels an edge of %g mm, but the job's %g mm is used",
                 edge, voxel_mm);
        break;
    }
    volume->properties = voxels->values;
    voxels->values = NULL;
    return voxels->labels ? TETMC_OK : ALLOCATE(voxels->labels, lattice_voxel_count(&voxels->lattice), err);
}

/* x runs fastest, after a voxel's properties. */
static tetmc_status read_raw(const Fields *domain, const char *path, const double size[3], MediaFormat format,
                             McxVolume *volume, tetmc_error *err) {
    TRY(mcx_resize_volume(domain, "Dim", size, &volume->voxels, err));
    Lattice lattice = volume->voxels.lattice;
    if (format.channels) lattice.size[0] *= format.channels;
    Volume raw;
    const tetmc_status status = volume_read_raw(path, &lattice, format.sample_type,
                                                format.channels ? VOLUME_VALUES : VOLUME_LABELS, &raw, err);
    if (status == TETMC_BAD_INPUT)
        snprintf(err->remedy, sizeof err->remedy,
                 "check the job's volume: its name, its size, and Domain.MediaFormat, which is %s",
                 format.name);
    TRY(status);
    volume->properties = raw.values;
    if (!raw.labels) return TETMC_OK;
    free(volume->voxels.labels);
    volume->voxels.labels = raw.labels;
    return TETMC_OK;
}

ImportedMedium mcx_voxel_medium(const McxVolume *volume, size_t voxel) {
    const ImportedMedium usual = volume->usual;
    double values[4] = {usual.mua, usual.mus, usual.g, usual.n};
    for (int k = 0; k < volume->channels; k++)
        values[k] = volume->properties[voxel * (size_t)volume->channels + (size_t)k];
    return (ImportedMedium){values[0], values[1], values[2], values[3]};
}

/* NaN marks the air. */
static tetmc_status label_by_properties(const char *path, McxVolume *volume, tetmc_error *err) {
    for (size_t i = 0; i < lattice_voxel_count(&volume->voxels.lattice); i++) {
        const ImportedMedium medium = mcx_voxel_medium(volume, i);
        if (!isnan(medium.mua) && !isnan(medium.mus))
            TRY(cell_regions_add(&volume->regions, medium, IN_FILE(path), &volume->voxels.labels[i], err));
    }
    return TETMC_OK;
}

tetmc_status mcx_read_volume(const Fields *root, const Fields *domain, const MmcSettings *settings,
                             ImportedJob *job, McxVolume *volume, tetmc_error *err) {
    const char *name = "", *format_name = "byte";
    double size[3] = {0};
    TRY(fields_text(domain, "VolumeFile", &name, err));
    TRY(fields_text(domain, "MediaFormat", &format_name, err));
    TRY(fields_numbers(domain, "Dim", 3, size, err));
    const MediaFormat *format = formats;
    while (format < formats + COUNT_OF(formats) && strcasecmp(format->name, format_name) != 0) format++;
    if (format == formats + COUNT_OF(formats))
        return BAD_INPUT(
            err, IN_FILE(root->file),
            "give labels (byte, short, integer) or properties (mua_float, muamus_float, asgn_float); "
            "--size then smooths the labels' interfaces, as svmc does",
            "Domain.MediaFormat has no equal here");
    volume->channels = format->channels;
    if (volume->channels && job->import->tet_size > 0)
        return BAD_INPUT(err, IN_FILE(root->file), "leave out --size", "each voxel has its own properties");

    json_t *shapes = fields_take(root, "Shapes");
    if (!shapes == !*name)
        return BAD_FIELD(domain, "VolumeFile", "or Shapes must be given, and not both", err);
    char path[PATH_MAX];
    import_path_beside(job->import, name, path);
    if (shapes)
        TRY(read_value(root, "Shapes", shapes, size, settings, job, volume, err));
    else if (volume_name_ends_in(path, ".json") || volume_name_ends_in(path, ".jnii"))
        TRY(read_json_file(path, size, settings, job, volume, err));
    else if (volume_is_nifti_name(path))
        TRY(read_nifti(path, size, settings->mm_per_unit, job, volume, err));
    else
        TRY(read_raw(domain, path, size, *format, volume, err));
    return volume->channels ? label_by_properties(shapes ? root->file : path, volume, err) : TETMC_OK;
}

void mcx_volume_free(McxVolume *volume) {
    volume_free(&volume->voxels);
    free(volume->properties);
}
