#include "volume/result_lookup.h"

#include "volume/probe_map.h"

#include <stdio.h>
#include <string.h>

static void list_arrays(const ArraySet *set, const char *const *groups, char *list, size_t size) {
    const char *separator = " ";
    for (; *groups; groups++)
        for (size_t i = 0; i < set->count; i++) {
            const char *name = array_name_in(set->arrays[i], *groups);
            if (!name || set->arrays[i]->type == NO_ELEMENTS) continue;
            snprintf(list + strlen(list), size - strlen(list), "%s%s", separator, name);
            separator = ", ";
        }
    for (size_t i = 0; i < set->count; i++) {
        const char *name = array_name_in(set->arrays[i], "/probe");
        if (name && probe_map_is_named(set, name))
            snprintf(list + strlen(list), size - strlen(list), "%s%s[.CHANNEL]", separator, name);
    }
}

void result_read_note(const ArraySet *set, const char *path, const char *name, char *text, size_t size) {
    const char *note = arrays_note(set, path, name);
    snprintf(text, size, "%s", note ? note : "");
}

ArrayPath result_find_array(ArraySet *set, const char *const *groups, const char *holder, const char *name,
                            MapQuantity *quantity) {
    probe_map_add(set, name);
    for (const char *const *group = groups; *group; group++) {
        const ArrayPath path = array_path("%s/%s", *group, name);
        const Array *array = arrays_find(set, path.text);
        if (!array || array->type == NO_ELEMENTS) continue;
        snprintf(quantity->name, sizeof quantity->name, "%s", name);
        result_read_note(set, path.text, "units", quantity->units, sizeof quantity->units);
        result_read_note(set, path.text, "smoothed", quantity->smoothing, sizeof quantity->smoothing);
        return path;
    }
    char remedy[sizeof set->error.remedy] = "choose from";
    list_arrays(set, groups, remedy, sizeof remedy);
    if (set->file.status == TETMC_OK)
        set->file.status = BAD_INPUT(&set->error, IN_FILE(set->file.file.path), remedy,
                                     "%s has no array '%s'", holder, name);
    return (ArrayPath){"/"};
}

const char *result_main_array(const ArraySet *set) {
    const char *name = arrays_note(set, arrays_find(set, "/grid") ? "/grid" : "/", "main_array");
    return name && *name ? name : probe_map_default(set) ? probe_map_default(set) : "fluence";
}

double result_gate_width(ArraySet *set) {
    const char *path = arrays_find(set, "/VTKHDF/Steps/Values") ? "/VTKHDF/Steps/Values" : "/gate_width";
    if (!arrays_find(set, path)) return 0;
    const double *ends = arrays_data(set, path, TETMC_FLOAT64, ANY_COUNT);
    return arrays_check(set, h5_element_count(arrays_shape(set, path)) > 0, path) ? ends[0] : 0;
}

bool result_detector_at(ArraySet *set, size_t index, const char **name, Vector *position) {
    *name = array_name_in(set->arrays[index], "/detectors");
    if (*name)
        arrays_read_attribute(set, set->arrays[index]->path, "position", TETMC_FLOAT64, 3, position->axis);
    return *name && set->file.status == TETMC_OK;
}

void result_copy_setting(ArraySet *from, ArraySet *to) {
    for (size_t i = 0; i < from->count; i++) {
        const Array *array = from->arrays[i];
        const char *name = NULL;
        Vector position;
        if (array_name_in(array, "/sources") || array_name_in(array, "/regions"))
            arrays_copy(to, array->path, from, array->path);
        if (result_detector_at(from, i, &name, &position))
            arrays_put_attribute(to, array->path, "position", TETMC_FLOAT64, h5_list(3), position.axis);
    }
}
