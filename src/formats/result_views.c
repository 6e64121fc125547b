#include "formats/result_views.h"

#include "base/input_files.h"
#include "formats/array_file.h"
#include "formats/vtkhdf_thin.h"

#include <stdio.h>
#include <string.h>

static void find_view_path(const char *path, const char *group, char view_path[PATH_MAX]) {
    const char *extension = strrchr(basename(path), '.');
    const int stem_length = (int)(extension ? (size_t)(extension - path) : strlen(path));
    snprintf(view_path, PATH_MAX, "%.*s.%s.hdf", stem_length, path, group + 1);
}

tetmc_status result_views_check(const char *path, bool has_grid, tetmc_error *err) {
    char view_path[PATH_MAX];
    find_view_path(path, "/surface", view_path);
    TRY(input_files_check_output(view_path, err));
    find_view_path(path, "/grid", view_path);
    return has_grid ? input_files_check_output(view_path, err) : TETMC_OK;
}

/* A view that has a /VTKHDF of its `own` keeps its link under the group's name. */
static tetmc_status write_view(const char *path, const char *group, const ArraySet *own, tetmc_error *err) {
    char view_path[PATH_MAX];
    find_view_path(path, group, view_path);
    TRY(arrays_status(own, err));
    H5File file;
    TRY(h5_create(&file, view_path, err));
    arrays_write(own, &file);
    const char *link = own->count ? group : "/VTKHDF";
    h5_check(&file, H5Lcreate_external(basename(path), group, file.id, link, H5P_DEFAULT, H5P_DEFAULT) >= 0,
             link);
    return h5_close(&file);
}

tetmc_status result_views_write(const ArraySet *set, const char *path, tetmc_error *err) {
    /* Everything is in memory, so reading changes only the status, and that of this copy. */
    ArraySet result = *set, own = {0};
    TRY(write_view(path, "/surface", &own, err));
    if (!arrays_find(set, "/grid")) return TETMC_OK;
    vtkhdf_describe_thin_grid(&result, &own);
    const tetmc_status status = write_view(path, "/grid", &own, err);
    arrays_free(&own);
    return status;
}

static bool read_link(const H5File *file, const char *link, char target[PATH_MAX]) {
    H5L_info_t info;
    char value[PATH_MAX];
    const char *path = file->file.path, *name = NULL;
    return H5Lget_info(file->id, link, &info, H5P_DEFAULT) >= 0 && info.type == H5L_TYPE_EXTERNAL &&
           info.u.val_size <= sizeof value &&
           H5Lget_val(file->id, link, value, sizeof value, H5P_DEFAULT) >= 0 &&
           H5Lunpack_elink_val(value, info.u.val_size, NULL, &name, NULL) >= 0 &&
           snprintf(target, PATH_MAX, "%.*s%s", (int)(basename(path) - path), path, name) < PATH_MAX;
}

bool result_view_target(const char *path, char target[PATH_MAX]) {
    H5File file;
    if (h5_open(&file, path, NULL) != TETMC_OK) return false;
    const bool is_view = read_link(&file, "/VTKHDF", target) || read_link(&file, "/grid", target);
    h5_close(&file);
    return is_view;
}
