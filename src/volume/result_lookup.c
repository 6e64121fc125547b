#include "volume/result_lookup.h"

#include "base/memory.h"
#include "formats/result_format.h"
#include "formats/volume.h"

#include <stdio.h>
#include <string.h>

ResultPath result_path(const char *group, const char *name) {
    ResultPath path;
    snprintf(path.text, sizeof path.text, "%.400s/%.300s", group, name);
    return path;
}

tetmc_status result_open(H5File *file, const char *path, tetmc_error *err) {
    const tetmc_status status = result_format_open(file, path, err);
    const bool is_view = volume_name_ends_in(path, ".grid.hdf") || volume_name_ends_in(path, ".surface.hdf");
    if (status != TETMC_OK && is_view)
        snprintf(err->remedy, sizeof err->remedy, "give NAME.hdf itself, not the link to it for ParaView");
    return status;
}

static size_t member_count(H5File *file, const char *group) {
    H5G_info_t info = {0};
    if (h5_exists(file, group))
        h5_check(file, H5Gget_info_by_name(file->id, group, &info, H5P_DEFAULT) >= 0, group);
    return file->status == TETMC_OK ? info.nlinks : 0;
}

static void member_name(H5File *file, const char *group, size_t index, char name[RESULT_NAME_SIZE]) {
    name[0] = '\0';
    const ssize_t length = H5Lget_name_by_idx(file->id, group, H5_INDEX_NAME, H5_ITER_INC, index, name,
                                              RESULT_NAME_SIZE, H5P_DEFAULT);
    h5_check(file, length > 0 && length < RESULT_NAME_SIZE, group);
}

static bool is_array(H5File *file, const char *path) {
    const hid_t dataset = H5Dopen2(file->id, path, H5P_DEFAULT);
    return dataset >= 0 && H5Dclose(dataset) >= 0;
}

static void list_arrays(H5File *file, const char *const *groups, char *list, size_t size) {
    const char *separator = " ";
    for (; *groups; groups++)
        for (size_t i = 0, count = member_count(file, *groups); i < count; i++) {
            char name[RESULT_NAME_SIZE];
            member_name(file, *groups, i, name);
            if (!is_array(file, result_path(*groups, name).text)) continue;
            snprintf(list + strlen(list), size - strlen(list), "%s%s", separator, name);
            separator = ", ";
        }
}

void result_read_note(H5File *file, const char *path, const char *name, char *text, size_t size) {
    const bool exists = file->status == TETMC_OK && H5Aexists_by_name(file->id, path, name, H5P_DEFAULT) > 0;
    char *found = exists ? h5_read_text_attribute(file, path, name) : NULL;
    snprintf(text, size, "%s", found ? found : "");
    free(found);
}

ResultPath result_find_array(H5File *file, const char *const *groups, const char *holder, const char *name,
                             MapQuantity *quantity) {
    for (const char *const *group = groups; *group; group++) {
        const ResultPath path = result_path(*group, name);
        if (!is_array(file, path.text)) continue;
        snprintf(quantity->name, sizeof quantity->name, "%s", name);
        result_read_note(file, path.text, "units", quantity->units, sizeof quantity->units);
        result_read_note(file, path.text, "smoothed", quantity->smoothing, sizeof quantity->smoothing);
        return path;
    }
    char remedy[sizeof file->err->remedy] = "choose from";
    list_arrays(file, groups, remedy, sizeof remedy);
    if (file->status == TETMC_OK)
        file->status =
            BAD_INPUT(file->err, IN_FILE(file->file.path), remedy, "%s has no array '%s'", holder, name);
    return (ResultPath){"/"};
}

void result_main_array(H5File *file, char name[RESULT_NAME_SIZE]) {
    result_read_note(file, "/grid", "main_array", name, RESULT_NAME_SIZE);
    if (!*name) snprintf(name, RESULT_NAME_SIZE, "fluence");
}

double result_gate_width(H5File *file) {
    double width = 0.0;
    if (h5_exists(file, "/gate_width")) h5_read_into(file, "/gate_width", H5T_NATIVE_DOUBLE, 1, &width);
    if (!h5_exists(file, "/VTKHDF/Steps/Values")) return width;
    double *ends = h5_read(file, "/VTKHDF/Steps/Values", H5T_NATIVE_DOUBLE, NULL);
    if (ends && h5_check(file, h5_element_count(h5_shape(file, "/VTKHDF/Steps/Values")) > 0, "/VTKHDF/Steps"))
        width = ends[0];
    free(ends);
    return width;
}

NamedPoint *result_read_detectors(H5File *file, size_t *count) {
    *count = member_count(file, "/detectors");
    NamedPoint *detectors = NULL;
    if (file->status == TETMC_OK) file->status = ALLOCATE(detectors, *count, file->err);
    if (!detectors) *count = 0;
    for (size_t i = 0; i < *count; i++) {
        member_name(file, "/detectors", i, detectors[i].name);
        h5_read_attribute(file, result_path("/detectors", detectors[i].name).text, "position",
                          H5T_NATIVE_DOUBLE, 3, detectors[i].position.axis);
    }
    return detectors;
}

void result_copy_setting(H5File *from, H5File *to) {
    static const char *const groups[] = {"/sources", "/regions"};
    for (size_t i = 0; i < COUNT_OF(groups); i++)
        if (h5_exists(from, groups[i]))
            h5_check(to, H5Ocopy(from->id, groups[i], to->id, groups[i], H5P_DEFAULT, H5P_DEFAULT) >= 0,
                     groups[i]);
    size_t count = 0;
    NamedPoint *detectors = result_read_detectors(from, &count);
    for (size_t i = 0; i < count; i++) {
        const ResultPath group = result_path("/detectors", detectors[i].name);
        h5_write_group(to, group.text);
        h5_write_attribute(to, group.text, "position", H5T_NATIVE_DOUBLE, h5_list(3),
                           detectors[i].position.axis);
    }
    free(detectors);
    if (to->status == TETMC_OK) to->status = from->status;
}
