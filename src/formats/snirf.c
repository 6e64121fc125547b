/* The probe of a SNIRF file, and the pairs that its first block of data measures. Writers differ in whether a
 * number is a scalar or a list of one, whole or real, and a text fixed or variable; all of them are read. */
#include "base/memory.h"
#include "base/quantity.h"
#include "base/text.h"
#include "formats/array_set.h"
#include "formats/optodes.h"

#include <string.h>

#define WHOLE_FILE "give a whole SNIRF file"

typedef char Label[OPTODE_NAME_SIZE + 1]; /* One more than a name, so that a longer one is noticed. */

typedef struct {
    H5File file;
    const char *path, *root;
    const tetmc_log *log;
    Optodes *optodes;
} Snirf;

static size_t count_at(Snirf *snirf, const char *path) {
    return h5_exists(&snirf->file, path) ? h5_element_count(h5_shape(&snirf->file, path)) : 0;
}

/* For a dataset of `count` texts. */
static tetmc_status read_labels(Snirf *snirf, const char *path, size_t count, Label *labels,
                                tetmc_error *err) {
    char **texts = NULL;
    TRY(ALLOCATE(texts, count, err));
    const hid_t dataset = H5Dopen2(snirf->file.id, path, H5P_DEFAULT), type = H5Tcopy(dataset);
    const bool is_text = H5Tget_class(type) == H5T_STRING,
               is_variable = is_text && H5Tis_variable_str(type) > 0;
    if (is_text && !is_variable) H5Tset_size(type, sizeof *labels);
    if (is_text && !is_variable) H5Tset_strpad(type, H5T_STR_NULLTERM);
    if (h5_check(&snirf->file, is_text, path))
        h5_read_into(&snirf->file, path, type, count, is_variable ? (void *)texts : labels);
    for (size_t i = 0; i < count; i++) {
        if (texts[i]) snprintf(labels[i], sizeof *labels, "%s", texts[i]);
        H5free_memory(texts[i]);
    }
    H5Tclose(type);
    H5Dclose(dataset);
    free((void *)texts);
    return snirf->file.status;
}

static tetmc_status read_unit(Snirf *snirf, double *mm_per_unit, tetmc_error *err) {
    const ArrayPath path = array_path("%s/metaDataTags/LengthUnit", snirf->root);
    Label unit = "";
    if (count_at(snirf, path.text) == 1) TRY(read_labels(snirf, path.text, 1, &unit, err));
    const GivenValue given = {"LengthUnit", text_trim(unit), IN_FILE(snirf->path)};
    if (*given.text && quantity_parse_unit(given, QUANTITY_LENGTH, mm_per_unit, NULL) == TETMC_OK)
        return TETMC_OK;
    return BAD_INPUT(err, given.at, "set `probe.unit`", "the file's LengthUnit, `%s`, is no unit of length",
                     text_is_printable(given.text) ? given.text : "?");
}

/* `numbers` has a row of `columns` for each optode. */
static tetmc_status add_optodes(Snirf *snirf, OptodeKind kind, const double *numbers, size_t count,
                                size_t columns, double mm_per_unit, tetmc_error *err) {
    const ArrayPath path = array_path("%s/probe/%sLabels", snirf->root, optode_word(kind));
    Label *labels = NULL;
    TRY(ALLOCATE(labels, count, err));
    /* A source may have a label for each wavelength, and is then known by its number. */
    tetmc_status status =
        count_at(snirf, path.text) == count ? read_labels(snirf, path.text, count, labels, err) : TETMC_OK;
    for (size_t i = 0; i < count && status == TETMC_OK; i++) {
        const double *row = numbers + i * columns;
        const Vector position = vector_scale(vector(row[0], row[1], columns > 2 ? row[2] : 0), mm_per_unit);
        status = optodes_add(snirf->optodes, kind, text_trim(labels[i]), position, IN_FILE(snirf->path), err);
    }
    free(labels);
    return status;
}

static tetmc_status read_optodes(Snirf *snirf, OptodeKind kind, double mm_per_unit, tetmc_error *err) {
    const Location at = IN_FILE(snirf->path);
    ArrayPath path = array_path("%s/probe/%sPos3D", snirf->root, optode_word(kind));
    const bool is_flat = !count_at(snirf, path.text);
    if (is_flat) path = array_path("%s/probe/%sPos2D", snirf->root, optode_word(kind));
    const size_t total = count_at(snirf, path.text);
    if (!total)
        return BAD_INPUT(err, at, "export it with the probe, or list the optodes in a CSV file",
                         "the file has no positions of %ss", optode_word(kind));
    const H5Shape shape = h5_shape(&snirf->file, path.text);
    const size_t columns = shape.rank ? shape.size[shape.rank - 1] : 1;
    if (shape.rank > 2 || (columns != 3 && !(is_flat && columns == 2)))
        return BAD_INPUT(err, at, "write a row for each optode, as SNIRF asks", "%s has %zu columns",
                         path.text, columns);
    if (total / columns > MAX_OPTODES)
        return BAD_INPUT(err, at, "split it into several", "the probe has more than %d %ss", MAX_OPTODES,
                         optode_word(kind));
    if (is_flat && kind == OPTODE_SOURCE)
        log_warn(snirf->log, "%s has only a flat layout, which is taken to lie in the plane z = 0",
                 snirf->path);
    double *numbers = h5_read(&snirf->file, path.text, H5T_NATIVE_DOUBLE, NULL);
    const tetmc_status status =
        numbers ? add_optodes(snirf, kind, numbers, total / columns, columns, mm_per_unit, err)
                : snirf->file.status;
    free(numbers);
    return status;
}

static tetmc_status read_wavelengths(Snirf *snirf, tetmc_error *err) {
    const ArrayPath path = array_path("%s/probe/wavelengths", snirf->root);
    const size_t count = count_at(snirf, path.text);
    if (count > MAX_PROBE_WAVELENGTHS)
        return BAD_INPUT(err, IN_FILE(snirf->path), "list the optodes in a CSV file",
                         "the probe has %zu wavelengths, and the limit is %d", count, MAX_PROBE_WAVELENGTHS);
    if (count) h5_read_into(&snirf->file, path.text, H5T_NATIVE_DOUBLE, count, snirf->optodes->wavelengths);
    snirf->optodes->wavelength_count = (int)count;
    return snirf->file.status;
}

static tetmc_status mark_pairs(Snirf *snirf, const char *group, double *const *indices, size_t count,
                               tetmc_error *err) {
    Optodes *optodes = snirf->optodes;
    for (size_t i = 0; i < count; i++) {
        for (OptodeKind kind = 0; kind < OPTODE_KINDS; kind++)
            if (!(indices[kind][i] >= 1 && indices[kind][i] <= optodes->counts[kind]))
                return BAD_INPUT(err, IN_FILE(snirf->path), "count the optodes from 1, as SNIRF asks",
                                 "%s measures %s %g, and the probe has %d", group, optode_word(kind),
                                 indices[kind][i], optodes->counts[kind]);
        optodes->is_measured[(int)indices[OPTODE_SOURCE][i] - 1][(int)indices[OPTODE_DETECTOR][i] - 1] = true;
        optodes->has_pairs = true;
    }
    return TETMC_OK;
}

/* From a group with the indices of one measurement, or of all. */
static tetmc_status read_pairs(Snirf *snirf, const char *group, tetmc_error *err) {
    double *indices[OPTODE_KINDS];
    H5Shape shapes[OPTODE_KINDS];
    for (OptodeKind kind = 0; kind < OPTODE_KINDS; kind++)
        indices[kind] = h5_read(&snirf->file, array_path("%s/%sIndex", group, optode_word(kind)).text,
                                H5T_NATIVE_DOUBLE, &shapes[kind]);
    const size_t count = h5_element_count(shapes[OPTODE_SOURCE]);
    const tetmc_status status =
        h5_check(&snirf->file, count == h5_element_count(shapes[OPTODE_DETECTOR]), group)
            ? mark_pairs(snirf, group, indices, count, err)
            : snirf->file.status;
    for (OptodeKind kind = 0; kind < OPTODE_KINDS; kind++) free(indices[kind]);
    return status;
}

static tetmc_status read_probe(Snirf *snirf, double mm_per_unit, tetmc_error *err) {
    snirf->root = h5_exists(&snirf->file, "/nirs") ? "/nirs" : "/nirs1";
    if (!h5_exists(&snirf->file, array_path("%s/probe", snirf->root).text))
        return BAD_INPUT(err, IN_FILE(snirf->path), WHOLE_FILE, "the file has no /nirs/probe");
    if (!(mm_per_unit > 0)) TRY(read_unit(snirf, &mm_per_unit, err));
    for (OptodeKind kind = 0; kind < OPTODE_KINDS; kind++) TRY(read_optodes(snirf, kind, mm_per_unit, err));
    TRY(read_wavelengths(snirf, err));
    ArrayPath group = array_path("%s/data1/measurementLists", snirf->root);
    if (h5_exists(&snirf->file, group.text)) return read_pairs(snirf, group.text, err);
    for (int number = 1;; number++) {
        group = array_path("%s/data1/measurementList%d", snirf->root, number);
        if (!h5_exists(&snirf->file, group.text)) return snirf->file.status;
        TRY(read_pairs(snirf, group.text, err));
    }
}

tetmc_status optodes_read_snirf(const char *path, double mm_per_unit, const tetmc_log *log, Optodes *optodes,
                                tetmc_error *err) {
    Snirf snirf = {.path = path, .log = log, .optodes = optodes};
    tetmc_status status = h5_open(&snirf.file, path, err);
    bool is_damaged = status != TETMC_OK;
    if (!is_damaged) {
        status = read_probe(&snirf, mm_per_unit, err);
        is_damaged = h5_close(&snirf.file) != TETMC_OK;
    }
    if (is_damaged && status == TETMC_BAD_INPUT && err) snprintf(err->remedy, sizeof err->remedy, WHOLE_FILE);
    return status;
}
