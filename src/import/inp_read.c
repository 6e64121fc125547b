/* The .inp of MMC and MCX: one item a line, in a fixed order. It becomes the fields of a JSON job. The two
 * agree up to the name of the mesh or volume, which MMC follows with one number and MCX with four. */
#include "import/mmc.h"

#include "base/memory.h"
#include "formats/scanner.h"

#include <ctype.h>
#include <string.h>

enum { MAX_LISTED = 100000 };

typedef struct {
    Scanner file;
    json_t *job;
    json_t *lines; /* By field: where it was read. */
    bool is_mcx;
} Inp;

/* Takes the value over. `field` is a path such as Forward.T0. */
static tetmc_status set_field(Inp *inp, const char *field, json_t *value, tetmc_error *err) {
    json_object_set_new(inp->lines, field, json_integer(inp->file.at.line));
    json_t *object = inp->job;
    for (const char *dot; (dot = strchr(field, '.')); field = dot + 1) {
        char name[16];
        snprintf(name, sizeof name, "%.*s", (int)(dot - field), field);
        if (!json_object_get(object, name)) json_object_set_new(object, name, json_object());
        object = json_object_get(object, name);
    }
    return json_object_set_new(object, field, value) == 0 ? TETMC_OK : OUT_OF_MEMORY(err);
}

static json_t *list_of(const double *values, int count) {
    json_t *list = json_array();
    for (int i = 0; i < count; i++)
        json_array_append_new(list, isfinite(values[i]) ? json_real(values[i])
                                                        : json_string(isnan(values[i]) ? "_NaN_"
                                                                      : values[i] > 0  ? "_Inf_"
                                                                                       : "-_Inf_"));
    return list;
}

/* Both programs ignore the rest of a line, so a comment needs no mark. What starts as a number is none. */
static bool number_follows(Scanner file) {
    const Word word = scanner_word(&file);
    double value = 0;
    if (word_is_number(word, &value)) return true;
    size_t i = 0;
    while (i < word.length && strchr("+-.,", word.text[i])) i++;
    return i < word.length && isdigit((unsigned char)word.text[i]);
}

static tetmc_status next_line(Inp *inp, const char *what, tetmc_error *err) {
    if (number_follows(inp->file)) return scanner_end_line(&inp->file, err);
    scanner_skip_line(&inp->file);
    if (!what || scanner_seek_word(&inp->file)) return TETMC_OK;
    return BAD_INPUT(err, inp->file.at, "add the lines that are missing", "the file ends before %s", what);
}

static tetmc_status take_numbers(Inp *inp, const char *what, int count, double *values, tetmc_error *err) {
    for (int i = 0; i < count; i++) TRY(scanner_real(&inp->file, what, &values[i], err));
    return TETMC_OK;
}

static tetmc_status read_numbers(Inp *inp, const char *what, int count, double *values, tetmc_error *err) {
    TRY(next_line(inp, what, err));
    return take_numbers(inp, what, count, values, err);
}

static tetmc_status take_optional(Inp *inp, const char *what, double *value, tetmc_error *err) {
    return number_follows(inp->file) ? scanner_real(&inp->file, what, value, err) : TETMC_OK;
}

static tetmc_status take_word(Inp *inp, const char *field, tetmc_error *err) {
    const Word word = scanner_word(&inp->file);
    return set_field(inp, field, json_stringn_nocheck(word.text, word.length), err);
}

static tetmc_status read_direction(Inp *inp, tetmc_error *err) {
    double direction[4] = {0}, focus = 0;
    TRY(read_numbers(inp, "the source's direction", 3, direction, err));
    /* A focal length of nan or -inf asks for isotropic or Lambertian light. */
    Scanner after = inp->file;
    if (word_is_number(scanner_word(&after), &focus)) inp->file = after, direction[3] = focus;
    return set_field(inp, "Optode.Source.Dir", list_of(direction, 4), err);
}

static tetmc_status read_start(Inp *inp, tetmc_error *err) {
    double values[3], from_zero = NAN;
    TRY(take_numbers(inp, "the number of photons", 1, values, err));
    TRY(set_field(inp, "Session.Photons", json_real(values[0]), err));
    TRY(read_numbers(inp, "the seed", 1, values, err));
    TRY(set_field(inp, "Session.RNGSeed", json_real(values[0]), err));
    TRY(read_numbers(inp, "the source's position", 3, values, err));
    TRY(set_field(inp, "Optode.Source.Pos", list_of(values, 3), err));
    TRY(take_optional(inp, "the type of origin", &from_zero, err));
    if (!isnan(from_zero)) TRY(set_field(inp, "Domain.OriginType", json_real(from_zero), err));
    TRY(read_direction(inp, err));
    TRY(read_numbers(inp, "the start, end and width of the gates", 3, values, err));
    static const char *const times[] = {"Forward.T0", "Forward.T1", "Forward.Dt"};
    for (int i = 0; i < 3; i++) TRY(set_field(inp, times[i], json_real(values[i]), err));
    return TETMC_OK;
}

static tetmc_status read_count(Inp *inp, const char *what, int64_t *count, tetmc_error *err) {
    TRY(next_line(inp, what, err));
    return scanner_integer(&inp->file, what, 0, MAX_LISTED, count, err);
}

static tetmc_status read_voxels_and_media(Inp *inp, tetmc_error *err) {
    double steps[3], sizes[3], row[4];
    for (int k = 0; k < 3; k++) {
        TRY(read_numbers(inp, "an axis's voxel size, voxel count, or first and last index", 4, row, err));
        steps[k] = row[0], sizes[k] = row[1];
    }
    TRY(set_field(inp, "Domain.Step", list_of(steps, 3), err));
    TRY(set_field(inp, "Domain.Dim", list_of(sizes, 3), err));
    int64_t count = 0;
    TRY(read_count(inp, "the number of media", &count, err));
    json_t *media = json_array();
    TRY(set_field(inp, "Domain.Media", media, err));
    json_array_append_new(media, list_of((double[]){0, 0, 1, 1}, 4));
    for (int64_t i = 0; i < count; i++) {
        TRY(read_numbers(inp, "a medium's mus, g, mua or n", 4, row, err));
        TRY(import_check_medium((ImportedMedium){row[2], row[0], row[1], row[3]}, inp->file.at, "the medium",
                                err));
        json_array_append_new(media, list_of((double[]){row[2], row[0], row[1], row[3]}, 4));
    }
    return TETMC_OK;
}

static tetmc_status read_body(Inp *inp, tetmc_error *err) {
    TRY(next_line(inp, "the name of the mesh or volume", err));
    Scanner ahead = inp->file;
    scanner_skip_line(&ahead);
    scanner_seek_word(&ahead);
    scanner_word(&ahead);
    inp->is_mcx = number_follows(ahead);
    TRY(take_word(inp, inp->is_mcx ? "Domain.VolumeFile" : "Mesh.MeshID", err));
    if (inp->is_mcx) return read_voxels_and_media(inp, err);
    double element = 0;
    TRY(read_numbers(inp, "the element that holds the source", 1, &element, err));
    return set_field(inp, "Mesh.InitElem", json_real(element), err);
}

/* To MMC, one detector of radius 0 is a wide-field one, whose edges come after the source. */
static tetmc_status read_detectors(Inp *inp, bool *is_wide, tetmc_error *err) {
    int64_t count = 0;
    double usual_radius = 0, centre[3];
    TRY(read_count(inp, "the number of detectors", &count, err));
    TRY(take_numbers(inp, "the detectors' radius", 1, &usual_radius, err));
    json_t *list = json_array();
    TRY(set_field(inp, "Optode.Detector", list, err));
    for (int64_t i = 0; i < count; i++) {
        double radius = usual_radius;
        TRY(read_numbers(inp, "a detector's position", 3, centre, err));
        TRY(take_optional(inp, "the detector's radius", &radius, err));
        *is_wide = !inp->is_mcx && count == 1 && radius == 0;
        if (!*is_wide)
            json_array_append_new(list, json_pack("{sosf}", "Pos", list_of(centre, 3), "R", radius));
    }
    return TETMC_OK;
}

static bool has_next_line(Scanner file) {
    scanner_skip_line(&file);
    return scanner_seek_word(&file);
}

static tetmc_status read_source(Inp *inp, tetmc_error *err) {
    TRY(next_line(inp, "the source's type", err));
    Scanner type = inp->file;
    if (number_follows(type))
        return BAD_INPUT(err, type.at, "make the number of detectors agree with their lines",
                         "a number stands where the source's type belongs");
    TRY(take_word(inp, "Optode.Source.Type", err));
    double values[4], count = 1;
    for (int i = 0; i < 2 && (i == 0 || inp->is_mcx || has_next_line(inp->file)); i++) {
        TRY(read_numbers(inp, "the source's parameters", 4, values, err));
        TRY(set_field(inp, i ? "Optode.Source.Param2" : "Optode.Source.Param1", list_of(values, 4), err));
    }
    if (strncasecmp(scanner_word(&type).text, "pattern", strlen("pattern")) != 0) return TETMC_OK;
    TRY(next_line(inp, "the pattern's file", err));
    TRY(take_word(inp, "Optode.Source.Pattern.Data", err));
    TRY(take_optional(inp, "the number of patterns", &count, err));
    return set_field(inp, "Optode.Source.SrcNum", json_real(count), err);
}

static tetmc_status read_job(Inp *inp, tetmc_error *err) {
    if (!inp->job || !inp->lines) return OUT_OF_MEMORY(err);
    if (!scanner_seek_word(&inp->file))
        return BAD_INPUT(err, IN_FILE(inp->file.at.file), "give a job of MMC or MCX", "the file is empty");
    if (*inp->file.cursor == '*')
        return BAD_INPUT(err, inp->file.at, "a mesh needs no import: name it as mesh.file in a config",
                         "this is an Abaqus mesh, not a job of MMC or MCX");
    bool has_wide_detector = false;
    TRY(read_start(inp, err));
    TRY(read_body(inp, err));
    TRY(read_detectors(inp, &has_wide_detector, err));
    if (has_next_line(inp->file)) TRY(read_source(inp, err));
    TRY(next_line(inp, NULL, err));

    /* A field that no importer knows is named in a warning. */
    if (has_wide_detector)
        return set_field(inp, "the wide-field detector, for which you can add a `camera`,", json_true(), err);
    if (!scanner_seek_word(&inp->file)) return TETMC_OK;
    char rest[48];
    snprintf(rest, sizeof rest, "the text from line %ld on", inp->file.at.line);
    return set_field(inp, rest, json_true(), err);
}

/* A message that starts with a field gets the line that the field came from. */
static void place_error(const Inp *inp, const char *path, tetmc_error *err) {
    const char *field = NULL;
    json_t *line = NULL;
    json_object_foreach(inp->lines, field, line) {
        if (!err->line && strcmp(err->file, path) == 0 && strncmp(err->cause, field, strlen(field)) == 0)
            err->line = (long)json_integer_value(line);
    }
}

tetmc_status inp_import(const Import *import, tetmc_error *err) {
    Inp inp = {.job = json_object(), .lines = json_object()};
    const Fields root = {.unread = inp.job, .root = inp.job, .read = json_array(), .file = import->input};
    tetmc_status status = scanner_open_typed(&inp.file, import->input, MAX_TABLE_BYTES, err);
    if (status == TETMC_OK) status = root.read ? read_job(&inp, err) : OUT_OF_MEMORY(err);
    if (status == TETMC_OK) status = fields_import(import, &root, true, err);
    if (status == TETMC_BAD_INPUT) place_error(&inp, import->input, err);
    scanner_close(&inp.file);
    json_decref(root.read);
    json_decref(inp.job);
    json_decref(inp.lines);
    return status;
}
