#include "import/imported_job.h"

#include "base/guest.h"
#include "base/memory.h"
#include "base/staged_file.h"
#include "config/config.h"

#include <ctype.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

static void job_path(const Import *import, int number, const char *extension, char path[PATH_MAX]) {
    if (number)
        snprintf(path, PATH_MAX, "%s-%d%s", import->stem, number, extension);
    else
        snprintf(path, PATH_MAX, "%s%s", import->stem, extension);
}

static void image_path(const Import *import, int index, char path[PATH_MAX]) {
    snprintf(path, PATH_MAX, "%s.%d.png", import->stem, index + 1);
}

static void table_path(const Import *import, const char *name, char path[PATH_MAX]) {
    snprintf(path, PATH_MAX, "%s.%s.txt", import->stem, name);
}

void import_path_beside(const Import *import, const char *name, char path[PATH_MAX]) {
    const int folder_length = *name == '/' ? 0 : (int)(basename(import->input) - import->input);
    /* A path that was cut short must not open another file. */
    if (snprintf(path, PATH_MAX, "%.*s%s", folder_length, import->input, name) >= PATH_MAX) *path = '\0';
}

tetmc_status import_claim_file(const char *path, bool overwrite, tetmc_error *err) {
    if (!overwrite && access(path, F_OK) == 0)
        return BAD_INPUT(err, IN_FILE(path), "write elsewhere, or replace it with --force",
                         "the file exists already");
    return staged_file_probe(path, err);
}

tetmc_status import_claim_job(const Import *import, int number, tetmc_error *err) {
    static const char *const extensions[] = {".ini", ".node", ".ele"};
    for (size_t i = 0; i < COUNT_OF(extensions) && !import->text; i++) {
        char path[PATH_MAX];
        job_path(import, number, extensions[i], path);
        TRY(import_claim_file(path, import->options->overwrite, err));
    }
    return TETMC_OK;
}

tetmc_status import_check_medium(ImportedMedium medium, Location at, const char *what, tetmc_error *err) {
    const struct {
        const char *name, *unit;
        double value, lowest, highest;
    } properties[] = {{"mua", " /mm", medium.mua, 0, 1e6},
                      {"mus", " /mm", medium.mus, 0, 1e6},
                      {"g", "", medium.g, -1, 1},
                      {"n", "", medium.n, 1, 10}};
    for (size_t i = 0; i < COUNT_OF(properties); i++)
        if (!(properties[i].value >= properties[i].lowest && properties[i].value <= properties[i].highest))
            return BAD_INPUT(err, at, "check the value and the order of the columns",
                             "%s has %s = %g%s, outside %g to %g", what, properties[i].name,
                             properties[i].value, properties[i].unit, properties[i].lowest,
                             properties[i].highest);
    return TETMC_OK;
}

tetmc_status job_begin(ImportedJob *job, const Import *import, tetmc_error *err) {
    *job = (ImportedJob){.import = import};
    job->config = open_memstream(&job->config_text, &job->config_size);
    job->notes = open_memstream(&job->notes_text, &job->notes_size);
    return job->config && job->notes ? TETMC_OK : job_end(job, 0, OUT_OF_MEMORY(err), err);
}

/* The notes are told only now, so that a refused job gives its one error and nothing else. */
static void tell_notes(const ImportedJob *job, const char *config_path) {
    for (const char *line = job->notes_text; *line; line += strcspn(line, "\n") + 1) {
        const char *sentence = line + strlen("; ");
        log_warn(job->import->log, "%s: %.*s", config_path, (int)strcspn(sentence, "\n"), sentence);
    }
}

/* The config's own ranges catch a size or position that makes no sense. Its lines mean nothing to the user.
 */
static tetmc_status check_config(const ImportedJob *job, const char *text, tetmc_error *err) {
    tetmc_config *config = NULL;
    const tetmc_status status = config_parse(text, job->import->input, &config, err);
    if (status != TETMC_OK) err->line = 0;
    config_free(config);
    return status;
}

static tetmc_status write_table(const Import *import, const JobTable *table, tetmc_error *err) {
    char path[PATH_MAX], *text = NULL;
    size_t size = 0;
    table_path(import, table->name, path);
    FILE *stream = open_memstream(&text, &size);
    if (!stream) return OUT_OF_MEMORY(err);
    for (size_t i = 0; i < table->rows * table->columns; i++)
        fprintf(stream, "%.12g%c", table->values[i], (i + 1) % table->columns ? ' ' : '\n');
    const tetmc_status status =
        fclose(stream) == 0 ? staged_file_write(path, text, size, err) : OUT_OF_MEMORY(err);
    free(text);
    return status;
}

static tetmc_status write_files(ImportedJob *job, int number, tetmc_error *err) {
    char stem[PATH_MAX], path[PATH_MAX], *text = NULL;
    job_path(job->import, number, "", stem);
    job_path(job->import, number, ".ini", path);
    if (fflush(job->config) != 0 || fflush(job->notes) != 0) return OUT_OF_MEMORY(err);
    const int size =
        asprintf(&text, "; Made by `tetmc import`. Units: mm, ns, 1/mm.\n%s\n[mesh]\nfile = \"%s.node\"\n%s",
                 job->notes_text, basename(stem), job->config_text);
    if (size < 0) return OUT_OF_MEMORY(err);
    tetmc_status status = check_config(job, text, err);
    if (status == TETMC_BAD_INPUT && job->needs_editing && strstr(err->cause, "`unsupported`"))
        status = TETMC_OK;
    if (status == TETMC_OK) status = mesh_write_tetgen(job->mesh, stem, err);
    for (int i = 0; status == TETMC_OK && i < job->image_count; i++) {
        char image[PATH_MAX];
        image_path(job->import, i, image);
        status = grey_image_write(&job->images[i], image, err);
    }
    for (int i = 0; status == TETMC_OK && i < job->table_count; i++)
        status = write_table(job->import, &job->tables[i], err);
    if (status == TETMC_OK) status = staged_file_write(path, text, (size_t)size, err);
    free(text);
    TRY(status);
    tell_notes(job, path);
    const tetmc_import_options *options = job->import->options;
    HOST_SCOPE();
    if (options->written) options->written(options->user, path);
    return TETMC_OK;
}

/* With the levels that its file would have. */
static tetmc_status set_image(tetmc_config *config, const char *source, const GreyImage *image,
                              tetmc_error *err) {
    const size_t rows = (size_t)image->height, columns = (size_t)image->width;
    double *levels = NULL;
    TRY(ALLOCATE(levels, rows * columns, err));
    for (size_t i = 0; i < rows * columns; i++)
        levels[i] = (float)((double)lroundf(image->levels[i] * GREY_IMAGE_WHITE) / GREY_IMAGE_WHITE);
    char key[64];
    snprintf(key, sizeof key, "source.%s.image", source);
    const tetmc_status status = config_set_table(config, key, (NumberTable){rows, columns, levels}, err);
    free(levels);
    return status;
}

static tetmc_status set_profile(tetmc_config *config, const char *source, const JobTable *table,
                                tetmc_error *err) {
    char key[64];
    snprintf(key, sizeof key, "source.%s.profile", source);
    return config_set_table(config, key, (NumberTable){table->rows, table->columns, table->values}, err);
}

/* Only MMC's jobs come this way, and their only tables are profiles. */
static tetmc_status hand_over(ImportedJob *job, tetmc_error *err) {
    const Import *import = job->import;
    if (fflush(job->config) != 0 || fflush(job->notes) != 0) return OUT_OF_MEMORY(err);
    TRY(check_config(job, job->config_text, err));
    tetmc_config *config = NULL;
    tetmc_status status = config_parse(job->config_text, import->input, &config, err);
    const int image_key = option_index(SECTION_source, "image");
    for (size_t i = 0, image = 0; status == TETMC_OK && image < (size_t)job->image_count; i++) {
        const Statement *statement = config->statements[i];
        if (statement->kind == SECTION_source && statement->option == image_key)
            status = set_image(config, statement->name, &job->images[image++], err);
    }
    const int profile_key = option_index(SECTION_source, "profile");
    for (size_t i = 0, table = 0; status == TETMC_OK && table < (size_t)job->table_count; i++) {
        const Statement *statement = config->statements[i];
        if (statement->kind == SECTION_source && statement->option == profile_key)
            status = set_profile(config, statement->name, &job->tables[table++], err);
    }
    if (status != TETMC_OK) config_free(config);
    TRY(status);
    tell_notes(job, import->input);
    *import->config = config;
    *import->mesh = job->mesh;
    job->mesh = NULL;
    return TETMC_OK;
}

tetmc_status job_end(ImportedJob *job, int number, tetmc_status built, tetmc_error *err) {
    tetmc_status status = built;
    if (status == TETMC_OK) status = job->import->text ? hand_over(job, err) : write_files(job, number, err);
    if (job->config) fclose(job->config);
    if (job->notes) fclose(job->notes);
    free(job->config_text);
    free(job->notes_text);
    for (int i = 0; i < job->image_count; i++) free(job->images[i].levels);
    free(job->images);
    for (int i = 0; i < job->table_count; i++) free(job->tables[i].values);
    free(job->tables);
    mesh_free(job->mesh);
    return status;
}

void job_note(ImportedJob *job, const char *format, ...) {
    char sentence[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(sentence, sizeof sentence, format, arguments);
    va_end(arguments);
    /* It may quote the input, and must stay one line of comment however it was cut. */
    for (char *letter = sentence; *letter; letter++)
        if (!isascii(*letter) || iscntrl(*letter)) *letter = '?';
    /* Each of several sources may have the same to say. */
    if (fflush(job->notes) != 0 || !strstr(job->notes_text, sentence))
        fprintf(job->notes, "; %s\n", sentence);
}

tetmc_status job_put_image(ImportedJob *job, GreyImage image, tetmc_error *err) {
    const tetmc_status status = RESIZE(job->images, job->image_count + 1, err);
    if (status != TETMC_OK) free(image.levels);
    TRY(status);
    char path[PATH_MAX] = "numbers";
    if (!job->import->text) image_path(job->import, job->image_count, path);
    job->images[job->image_count++] = image;
    fprintf(job->config, "image = \"%s\"\n", basename(path));
    return job->import->text ? TETMC_OK : import_claim_file(path, job->import->options->overwrite, err);
}

tetmc_status job_put_table(ImportedJob *job, const char *key, const char *name, const double *values,
                           size_t rows, size_t columns, tetmc_error *err) {
    char path[PATH_MAX] = "numbers";
    if (!job->import->text) table_path(job->import, name, path);
    fprintf(job->config, "%s = \"%s\"\n", key, basename(path));
    if (job->table_count && strcmp(job->tables[job->table_count - 1].name, name) == 0) return TETMC_OK;
    TRY(RESIZE(job->tables, job->table_count + 1, err));
    JobTable *table = &job->tables[job->table_count++];
    *table = (JobTable){.rows = rows, .columns = columns};
    snprintf(table->name, sizeof table->name, "%s", name);
    TRY(ALLOCATE(table->values, rows * columns, err));
    memcpy(table->values, values, rows * columns * sizeof *values);
    return job->import->text ? TETMC_OK : import_claim_file(path, job->import->options->overwrite, err);
}

void job_put_number(ImportedJob *job, const char *key, double value) {
    fprintf(job->config, "%s = %.12g\n", key, value);
}

void job_put_vector(ImportedJob *job, const char *key, Vector value) {
    fprintf(job->config, "%s = %.12g %.12g %.12g\n", key, value.x, value.y, value.z);
}

void job_put_region(ImportedJob *job, int label, ImportedMedium medium) {
    fprintf(job->config, "\n[region.%d]\n", label);
    job_put_number(job, "mua", medium.mua);
    job_put_number(job, "mus", medium.mus);
    job_put_number(job, "g", medium.g);
    job_put_number(job, "n", medium.n);
}
