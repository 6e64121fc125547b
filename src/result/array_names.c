/* The names by which programs know a result's arrays: their paths, without what only ParaView needs. */
#include "result/result.h"

#include "base/memory.h"
#include "formats/array_file.h"
#include "mesh/mesh_arrays.h"

#include <string.h>

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

/* Empty for an array that programs have no use for. */
static ArrayPath name_of(const char *path) {
    static const char *const renamed[][2] = {{"/VTKHDF/CellData/", ""},
                                             {"/VTKHDF/PointData/", "nodes/"},
                                             {MESH_POINTS_PATH, "mesh/nodes"},
                                             {MESH_CORNERS_PATH, "mesh/tets"},
                                             {"/VTKHDF/Steps/Values", "gate_ends"},
                                             {"/surface/CellData/", "surface/"},
                                             {"/surface/Points", "surface/nodes"},
                                             {"/surface/Connectivity", "surface/triangles"},
                                             {"/grid/PointData/", "grid/"},
                                             {"/VTKHDF/", NULL},
                                             {"/surface/", NULL},
                                             {"/state/", NULL}};
    for (size_t i = 0; i < COUNT_OF(renamed); i++)
        if (starts_with(path, renamed[i][0]))
            return renamed[i][1] ? array_path("%s%s", renamed[i][1], path + strlen(renamed[i][0]))
                                 : (ArrayPath){""};
    return array_path("%s", path + 1);
}

/* ParaView wants these as flat lists. */
static H5Shape natural_shape(const ArraySet *set, const Array *array, const char *name) {
    const Array *labels = arrays_find(set, MESH_LABELS_PATH);
    const size_t count = h5_element_count(array->shape);
    const size_t columns = strcmp(name, "mesh/tets") == 0                 ? 4
                           : strcmp(name, "surface/triangles") == 0       ? 3
                           : starts_with(name, "fluence_gated") && labels ? h5_element_count(labels->shape)
                                                                          : 0;
    return columns && count % columns == 0 ? h5_table(count / columns, columns) : array->shape;
}

static const Array *errors_of(const ArraySet *set, const Array *array, const char *name) {
    const bool follows_fluence =
        strcmp(name, "absorbed") == 0 || strcmp(name, "dose") == 0 || strcmp(name, "generated.emission") == 0;
    const char *measured = follows_fluence                          ? "/VTKHDF/CellData/fluence"
                           : strcmp(name, "absorbed.emission") == 0 ? "/VTKHDF/CellData/fluence.emission"
                                                                    : array->path;
    const Array *errors = arrays_find(set, errors_path(measured).text);
    const bool fits = errors && errors->type == array->type &&
                      h5_element_count(errors->shape) == h5_element_count(array->shape);
    return fits ? errors : NULL;
}

static bool is_twin(const ArraySet *set, const char *path) {
    const size_t length = strlen(path), suffix = strlen(errors_path("").text);
    if (length < suffix) return false;
    const ArrayPath stem = array_path("%.*s", (int)(length - suffix), path);
    return strcmp(errors_path(stem.text).text, path) == 0 && arrays_find(set, stem.text);
}

tetmc_status result_publish(Result *result, tetmc_error *err) {
    ArraySet *set = &result->arrays;
    arrays_own(set);
    TRY(arrays_detach(set, err));
    TRY(ALLOCATE(result->named, set->count, err));
    for (size_t i = 0; i < set->count; i++) {
        const Array *array = set->arrays[i];
        const ArrayPath name = name_of(array->path);
        if (array->type == NO_ELEMENTS || !*name.text || is_twin(set, array->path)) continue;
        const char *units = arrays_note(set, array->path, "units");
        tetmc_array *named = &result->named[result->named_count++];
        *named = (tetmc_array){strdup(name.text), array, errors_of(set, array, name.text), units ? units : "",
                               natural_shape(set, array, name.text)};
        if (!named->name) return OUT_OF_MEMORY(err);
    }
    return TETMC_OK;
}

const tetmc_array *result_find(const Result *result, const char *name) {
    for (size_t i = 0; i < result->named_count; i++)
        if (strcmp(*name == '/' ? result->named[i].values->path : result->named[i].name, name) == 0)
            return &result->named[i];
    return NULL;
}
