#include "scene/tet_values.h"

#include "base/memory.h"
#include "base/quantity.h"
#include "base/text.h"
#include "formats/array_file.h"
#include "formats/spreadsheet.h"
#include "formats/volume.h"

#include <string.h>

/* For each tet: room for a number of 17 digits, and for a comment. */
enum { LIST_BYTES_PER_TET = 256, LIST_HEADING_BYTES = 1 << 16 };

static const char *const no_value_remedy = "give a value of 0 or more, or NaN for none";

static bool is_value(double value) { return isnan(value) || (value >= 0 && isfinite(value)); }

static tetmc_status require_count(const Mesh *mesh, size_t count, Location at, tetmc_error *err) {
    if (count == (size_t)mesh->tet_count) return TETMC_OK;
    const char *remedy = count == (size_t)mesh->node_count
                             ? "give one for each tet, such as the mean of its four nodes"
                         : mesh->had_air ? "give one for each tet, in the mesh's order, without the air"
                                         : "give one for each tet, in the mesh's order";
    return BAD_INPUT(err, at, remedy, "there are %zu values, and the mesh has %d tets", count,
                     mesh->tet_count);
}

static tetmc_status take_numbers(const Mesh *mesh, const double *numbers, size_t count, Location at,
                                 double *values, tetmc_error *err) {
    TRY(require_count(mesh, count, at, err));
    for (size_t tet = 0; tet < count; tet++) {
        values[tet] = numbers[tet];
        if (!is_value(values[tet]))
            return BAD_INPUT(err, at, no_value_remedy, "value %zu, counted from 0, is %g", tet, values[tet]);
    }
    return TETMC_OK;
}

typedef struct {
    double *values;
    size_t count, room;
} List;

static tetmc_status take_row(void *user, Spreadsheet *sheet, tetmc_error *err) {
    List *list = user;
    for (size_t column = 1; column < sheet->count; column++)
        if (*spreadsheet_cell(sheet, column))
            return BAD_INPUT(err, sheet->at,
                             "give one value a line, without the tet's number, and decimals with a point",
                             "the row has several cells");
    CellValue cell;
    double value = NAN;
    TRY(spreadsheet_value(sheet, 0, &cell, err));
    if (strcasecmp(cell.text, "nan") != 0)
        TRY(quantity_parse((GivenValue){"value", cell.text, sheet->at}, QUANTITY_PLAIN, 1, 1, &value, NULL,
                           err));
    if (!is_value(value)) return BAD_INPUT(err, sheet->at, no_value_remedy, "the value is %g", value);
    if (list->count < list->room) list->values[list->count] = value;
    list->count++;
    return TETMC_OK;
}

/* For a source that states its unit. */
static void convert(const Mesh *mesh, double stated, double wanted, double *values) {
    for (int32_t tet = 0; stated != wanted && wanted != ANY_SCALE && tet < mesh->tet_count; tet++)
        values[tet] *= stated / wanted;
}

/* Of a heading such as "mua (1/cm)", on the last line of text before the sheet's numbers. */
static tetmc_status read_heading_unit(const Spreadsheet *sheet, double *unit, tetmc_error *err) {
    const char *end = sheet->text.cursor;
    while (end > sheet->text.bytes && strchr(" \t\r\n,;\"", end[-1])) end--;
    const char *start = end - sheet->text.bytes > 64 ? end - 64 : sheet->text.bytes;
    char last[65];
    snprintf(last, sizeof last, "%.*s", (int)(end - start), start);
    const Heading heading = spreadsheet_heading(last);
    if (!strchr(heading.unit, '/') && !strstr(heading.unit, "-1") && !strstr(heading.unit, "⁻¹"))
        return TETMC_OK;
    char one[sizeof heading.unit + 2];
    snprintf(one, sizeof one, "1 %s", heading.unit);
    return quantity_parse((GivenValue){"the heading's unit", one, IN_FILE(sheet->text.at.file)},
                          QUANTITY_COEFFICIENT, 1, 1, unit, NULL, err);
}

static tetmc_status read_list(const Mesh *mesh, TetValueSource source, double *values, tetmc_error *err) {
    Spreadsheet sheet;
    List list = {values, 0, (size_t)mesh->tet_count};
    double unit = source.unit;
    tetmc_status status = spreadsheet_open_numbers(&sheet, source.path,
                                                   LIST_HEADING_BYTES + LIST_BYTES_PER_TET * list.room, err);
    if (status == TETMC_OK && unit != ANY_SCALE) status = read_heading_unit(&sheet, &unit, err);
    if (status == TETMC_OK) status = spreadsheet_rows(&sheet, take_row, &list, err);
    spreadsheet_close(&sheet);
    TRY(status);
    TRY(require_count(mesh, list.count, IN_FILE(source.path), err));
    convert(mesh, unit, source.unit, values);
    return TETMC_OK;
}

/* The result has as many tets as the mesh. */
static tetmc_status require_same_tets(const Mesh *mesh, const char *path, tetmc_error *err) {
    Mesh *other = NULL;
    TRY(mesh_load(path, (MeshOptions){.mm_per_unit = 1}, NULL, &other, err));
    const double slack = 1e-6 * (vector_length(mesh->upper) + vector_length(mesh->lower));
    int32_t tet = 0;
    while (tet < mesh->tet_count && tet < other->tet_count &&
           vector_length(vector_sub(mesh_tet_centre(mesh, tet), mesh_tet_centre(other, tet))) <= slack)
        tet++;
    mesh_free(other);
    if (tet == mesh->tet_count) return TETMC_OK;
    return BAD_INPUT(err, IN_FILE(path), "take it as `mesh.file` too, or give a result on this job's mesh",
                     "its tet %d, counted from 0, lies elsewhere than the mesh's", tet);
}

static tetmc_status take_cell_array(const Mesh *mesh, ArraySet *file, TetValueSource source, double *values,
                                    tetmc_error *err) {
    const ArrayPath path = array_path("/VTKHDF/CellData/%s", source.array);
    const Location at = IN_FILE(source.path);
    if (!arrays_find(file, path.text)) {
        Suggestion suggestion = {.typed = source.array};
        for (size_t i = 0; i < file->count; i++) {
            const char *name = array_name_in(file->arrays[i], "/VTKHDF/CellData");
            if (name) suggestion_offer(&suggestion, name);
        }
        return BAD_INPUT(err, at, suggestion_remedy(&suggestion), "the tets of this file have no array `%s`",
                         source.array);
    }
    H5Shape shape;
    double *numbers = arrays_convert(file, path.text, TETMC_FLOAT64, &shape);
    tetmc_status status = arrays_status(file, err);
    if (status == TETMC_OK) status = take_numbers(mesh, numbers, h5_element_count(shape), at, values, err);
    free(numbers);
    const char *units = arrays_note(file, path.text, "units");
    if (status == TETMC_OK && units && strcmp(units, "1/mm") == 0) convert(mesh, 1, source.unit, values);
    return status;
}

static tetmc_status read_result(const Mesh *mesh, TetValueSource source, double *values, tetmc_error *err) {
    ArraySet file = {0};
    tetmc_status status = arrays_open(&file, source.path, err);
    if (status == TETMC_OK) status = take_cell_array(mesh, &file, source, values, err);
    arrays_free(&file);
    return status == TETMC_OK ? require_same_tets(mesh, source.path, err) : status;
}

/* Point i of a sequence that covers a tet evenly, as the shares of its four corners: the gaps between the
 * sorted coordinates of a point of the unit cube, which moves by powers of the root of x^4 = x + 1 (Roberts
 * 2018). */
static void even_shares(int i, double shares[4]) {
    static const double steps[3] = {0.8191725133961645, 0.6710436067037893, 0.5497004779019703};
    double u[3];
    for (int k = 0; k < 3; k++) u[k] = fmod(0.5 + (i + 1) * steps[k], 1);
    const double low = fmin(u[0], fmin(u[1], u[2])), high = fmax(u[0], fmax(u[1], u[2]));
    const double middle = u[0] + u[1] + u[2] - low - high;
    shares[0] = low, shares[1] = middle - low, shares[2] = high - middle, shares[3] = 1 - high;
}

/* At a point given in voxels from the first one's centre. */
static double voxel_value(const Volume *volume, Vector at) {
    size_t index = 0;
    for (int axis = 2; axis >= 0; axis--) {
        const double whole = floor(at.axis[axis] + 0.5);
        if (!(whole >= 0 && whole < volume->lattice.size[axis])) return NAN;
        index = index * (size_t)volume->lattice.size[axis] + (size_t)whole;
    }
    return volume->values[index];
}

typedef struct {
    double mean, least; /* Over the part that has values; NaN if that is less than half. */
} Average;

static Average average_over_tet(const Mesh *mesh, const Volume *volume, bool fills_gaps, int32_t tet) {
    const Lattice *lattice = &volume->lattice;
    Vector corners[4];
    for (int k = 0; k < 4; k++)
        for (int axis = 0; axis < 3; axis++)
            corners[k].axis[axis] = vector_dot(lattice_gradient(lattice, axis),
                                               vector_sub(mesh->nodes[mesh->tets[tet][k]], lattice->origin));
    const int points =
        4 * (int)fmin(1024, 4 + 2 * mesh_tet_volume(mesh, tet) / fabs(lattice_signed_volume(lattice)));
    double sum = 0, least = INFINITY;
    int found = 0;
    for (int i = 0; i < points; i++) {
        double shares[4];
        Vector at = vector(0, 0, 0);
        /* Each point is taken with the corners in four turns, which makes the mean of a gradient exact. */
        even_shares(i / 4, shares);
        for (int k = 0; k < 4; k++) at = vector_step(at, corners[k], shares[(k + i) % 4]);
        double value = voxel_value(volume, at);
        if (isnan(value) && fills_gaps) value = 0;
        if (isnan(value)) continue;
        found++;
        sum += value;
        least = fmin(least, value);
    }
    return 2 * found < points ? (Average){NAN, NAN} : (Average){sum / found, least};
}

static tetmc_status take_volume(const Mesh *mesh, const Volume *volume, TetValueSource source,
                                const tetmc_log *log, double *values, tetmc_error *err) {
    const char *path = source.path;
    const bool are_weights = source.unit == ANY_SCALE;
    if (volume->frame_count > 1)
        return BAD_INPUT(err, IN_FILE(path), "save the one that you mean alone", "the file holds %d volumes",
                         volume->frame_count);
    int32_t covered = 0, at_zeros = 0, faulty = 0;
#pragma omp parallel for schedule(dynamic, 1024) reduction(+ : covered, at_zeros, faulty)
    for (int32_t tet = 0; tet < mesh->tet_count; tet++) {
        const Average average = average_over_tet(mesh, volume, are_weights, tet);
        values[tet] = average.mean;
        covered += are_weights ? average.mean > 0 : !isnan(average.mean);
        at_zeros += average.least == 0;
        faulty += average.least < 0 || isinf(average.mean);
    }
    if (faulty)
        return BAD_INPUT(err, IN_FILE(path), no_value_remedy,
                         "the voxels in %d tets are negative or infinite", faulty);
    if (!covered)
        return BAD_INPUT(err, IN_FILE(path), "check its affine, and `mesh.unit`",
                         "the volume has a value in no tet of the mesh");
    if (are_weights) return TETMC_OK;
    if (covered < mesh->tet_count)
        log_warn(log, "%s has no value for %d of the %d tets", path, mesh->tet_count - covered,
                 mesh->tet_count);
    if (at_zeros && strcmp(source.key, "dye_mua") != 0) /* Much of a body may have no dye. */
        log_warn(log, "%s is 0 in all or part of %d tets; if 0 stands for no value there, save it as NaN",
                 path, at_zeros);
    return TETMC_OK;
}

tetmc_status tet_values_read(const Mesh *mesh, TetValueSource source, const tetmc_log *log, double *values,
                             tetmc_error *err) {
    NumberTable table;
    TRY(section_table(source.section, source.key, &table, err));
    const Location at = section_place(source.section, source.key);
    if (table.values && table.rows > 1 && table.columns > 1)
        return BAD_INPUT(err, at, "give a flat list", "the numbers are %zu by %zu", table.rows,
                         table.columns);
    if (table.values) return take_numbers(mesh, table.values, table.rows * table.columns, at, values, err);
    if (volume_name_ends_in(source.path, ".hdf") || volume_name_ends_in(source.path, ".h5"))
        return read_result(mesh, source, values, err);
    if (!volume_is_nifti_name(source.path)) return read_list(mesh, source, values, err);
    Volume volume;
    TRY(volume_read(source.path, VOLUME_VALUES, &volume, err));
    const tetmc_status status = take_volume(mesh, &volume, source, log, values, err);
    volume_free(&volume);
    return status;
}
