#include "formats/scan_file.h"

#include "formats/mat_file.h"

#include <nifti2_io.h>
#include <string.h>
#include <unistd.h>

/* The path of a .img's header, or else the path itself. */
static const char *header_of(const char *path, char header[PATH_MAX]) {
    const bool is_packed = volume_name_ends_in(path, ".img.gz");
    if (!is_packed && !volume_name_ends_in(path, ".img")) return path;
    const int stem = (int)(strlen(path) - strlen(is_packed ? "img.gz" : "img"));
    const char *ending = path[stem] == 'I' ? "HDR" : "hdr";
    snprintf(header, PATH_MAX, "%.*s%s", stem, path, ending);
    if (access(header, F_OK) != 0) snprintf(header, PATH_MAX, "%.*s%s.gz", stem, path, ending);
    return access(header, F_OK) == 0 ? header : path;
}

bool scan_file_is_known(const char *path) {
    char header[PATH_MAX];
    return volume_is_nifti_name(header_of(path, header)) || mat_is_named(path);
}

static tetmc_status find_volume(const MatFile *file, const MatArray **found, tetmc_error *err) {
    int count = 0;
    for (const MatArray *array = file->arrays; array < file->arrays + file->count; array++)
        if (array->rank == 3 && !array->is_text && mat_is_picked(file, array) && !count++) *found = array;
    if (count == 1) return TETMC_OK;
    return BAD_INPUT(
        err, IN_FILE(file->path),
        count ? "choose one as FILE.mat:NAME"
              : "save an array of three dimensions; `node` and `elem` go straight into `mesh.file`",
        "there %s%s%.80s among %s", count ? "are several volumes" : "is no volume",
        *file->picked ? " in " : "", file->picked, mat_contents(file).text);
}

/* MCX's jobs have `unitinmm` beside their volume. */
static tetmc_status place_voxels(MatFile *file, const MatArray *array, const double voxel[3],
                                 Lattice *lattice, tetmc_error *err) {
    const MatArray *unit = mat_beside(file, array, "unitinmm");
    double stated = 0;
    if (voxel[0] == 0 && unit && unit->count == 1) {
        NumberTable table;
        const tetmc_status status = mat_read_table(file, unit, false, &table, err);
        if (status == TETMC_OK) stated = table.values[0];
        free(table.values);
        TRY(status);
    }
    for (int k = 0; k < 3; k++) {
        const double edge = voxel[0] == 0 ? stated : voxel[k];
        if (!(edge >= 1e-9 && edge <= 1e9))
            return BAD_INPUT(err, IN_FILE(file->path), "give --voxel MM, from 1e-9 to 1e9",
                             "the file does not say how large the voxels of `%s` are", array->name);
        lattice->size[k] = array->size[k] > INT32_MAX ? INT32_MAX : (int32_t)array->size[k];
        lattice->step[k].axis[k] = edge;
        lattice->origin.axis[k] = edge / 2;
    }
    return TETMC_OK;
}

static tetmc_status read_matlab_volume(MatFile *file, const char *name, const double voxel[3],
                                       VolumeKind kind, Volume *volume, tetmc_error *err) {
    TRY(mat_open(file, name, err));
    const MatArray *array = NULL;
    Lattice lattice = {0};
    const void *samples = NULL;
    NumberType type = NUMBER_UNKNOWN;
    TRY(find_volume(file, &array, err));
    TRY(place_voxels(file, array, voxel, &lattice, err));
    TRY(mat_read(file, array, &samples, &type, err));
    return volume_copy_raw(file->path, samples, &lattice, nifti_datatype_string(type), kind, volume, err);
}

tetmc_status scan_file_read(const char *path, const double voxel[3], VolumeKind kind, const tetmc_log *log,
                            Volume *volume, tetmc_error *err) {
    *volume = (Volume){0};
    if (mat_is_named(path)) {
        MatFile file;
        const tetmc_status status = read_matlab_volume(&file, path, voxel, kind, volume, err);
        mat_close(&file);
        return status;
    }
    char room[PATH_MAX];
    const char *header = header_of(path, room);
    const bool is_analyze = analyze_is_header(header);
    if (voxel[0] != 0)
        return BAD_INPUT(err, IN_FILE(path), "leave out --voxel", "%s file describes its own voxels",
                         is_analyze ? "an Analyze" : "a NIfTI");
    return is_analyze ? analyze_read(header, kind, log, volume, err) : volume_read(header, kind, volume, err);
}
