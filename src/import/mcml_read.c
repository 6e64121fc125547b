/* Reads an .mci file: one group of values a line, in a fixed order, with comments after '#'. The scanner
 * stays on the line last read, so that a message can name it. */
#include "import/mcml.h"

#include <string.h>

tetmc_status mcml_next_line(Scanner *file, const char *what, tetmc_error *err) {
    scanner_skip_line(file);
    return scanner_seek_word(file) ? TETMC_OK
                                   : BAD_INPUT(err, file->at, MCML_LAYOUT, "the file ends before %s", what);
}

tetmc_status mcml_numbers(Scanner *file, const char *what, int count, double lowest, double highest,
                          double *values, tetmc_error *err) {
    for (int i = 0; i < count; i++) {
        const Word word = scanner_word(file);
        if (!word.length) return BAD_INPUT(err, file->at, MCML_LAYOUT, "too few numbers for %s", what);
        if (!word_is_number(word, &values[i]))
            return BAD_INPUT(err, file->at,
                             memchr(word.text, ',', word.length)
                                 ? "use a decimal point, and blanks between numbers"
                                 : MCML_LAYOUT,
                             "'%s' is not a number, in %s", word_shown(word).text, what);
        if (!(values[i] >= lowest && values[i] <= highest))
            return BAD_INPUT(err, file->at, MCML_LAYOUT, "%g is outside %g to %g, in %s", values[i], lowest,
                             highest, what);
    }
    Scanner rest = *file;
    double more = 0;
    if (!word_is_number(scanner_word(&rest), &more)) return TETMC_OK;
    return BAD_INPUT(err, file->at, MCML_LAYOUT, "too many numbers for %s", what);
}

tetmc_status mcml_line(Scanner *file, const char *what, int count, double lowest, double highest,
                       double *values, tetmc_error *err) {
    TRY(mcml_next_line(file, what, err));
    return mcml_numbers(file, what, count, lowest, highest, values, err);
}

tetmc_status mcml_counts(Scanner *file, const char *what, int count, double highest, double *values,
                         tetmc_error *err) {
    TRY(mcml_line(file, what, count, 1, highest, values, err));
    for (int i = 0; i < count; i++)
        if (values[i] != floor(values[i]))
            return BAD_INPUT(err, file->at, MCML_LAYOUT, "%g is not a whole number, in %s", values[i], what);
    return TETMC_OK;
}

ImportedMedium mcml_medium(const double values[4]) {
    return (ImportedMedium){
        .n = values[0], .mua = values[1] / MM_PER_CM, .mus = values[2] / MM_PER_CM, .g = values[3]};
}

tetmc_status mcml_add_layer(McmlRun *run, ImportedMedium medium, double thickness, Location at,
                            tetmc_error *err) {
    if (run->layer_count == MCML_MAX_LAYERS)
        return BAD_INPUT(err, at, "join layers that are alike", "there are more than %d layers",
                         MCML_MAX_LAYERS);
    if (thickness < 1e-7)
        return BAD_INPUT(err, at, "give at least 1e-7 cm", "the layer is %g cm thick", thickness);
    run->media[run->layer_count] = medium;
    run->thickness[run->layer_count++] = thickness * MM_PER_CM;
    return import_check_medium(medium, at, "the layer", err);
}

static tetmc_status read_version_1_run(Scanner *file, McmlRun *run, tetmc_error *err) {
    double steps[2] = {0}, bins[3] = {0}, layers = 0, layer[5] = {0};
    TRY(mcml_counts(file, "the number of photons", 1, 1e15, &run->photons, err));
    TRY(mcml_line(file, "dz and dr", 2, 1e-7, 1e4, steps, err));
    TRY(mcml_counts(file, "the numbers of dz, dr and da", 3, 1e6, bins, err));
    TRY(mcml_counts(file, "the number of layers", 1, MCML_MAX_LAYERS, &layers, err));
    run->dz = steps[0] * MM_PER_CM;
    run->dr = steps[1] * MM_PER_CM;
    run->nz = bins[0];
    run->nr = bins[1];
    run->na = bins[2];
    run->maps_absorption = true;
    TRY(mcml_line(file, "n above", 1, 1, 10, &run->n_above, err));
    while (run->layer_count < (int)layers) {
        TRY(mcml_line(file, "a layer's n, mua, mus, g and d", 5, -1e99, 1e99, layer, err));
        TRY(mcml_add_layer(run, mcml_medium(layer), layer[4], file->at, err));
    }
    return mcml_line(file, "n below", 1, 1, 10, &run->n_below, err);
}

/* `media` is null in version 1. */
static tetmc_status read_run(Scanner *file, const Scanner *media, McmlRun *run, tetmc_error *err) {
    *run = (McmlRun){.is_version_2 = media != NULL};
    TRY(mcml_next_line(file, "a run's output name", err));
    return media ? mcml2_read_run(file, media, run, err) : read_version_1_run(file, run, err);
}

/* Reads every run once, so that nothing is written for a faulty file. Version 2 does not declare their
 * number. */
static tetmc_status check_runs(const Import *import, Scanner file, const Scanner *media, double *runs,
                               tetmc_error *err) {
    McmlRun run;
    int count = 0;
    do {
        TRY(read_run(&file, media, &run, err));
        if (++count > MCML_MAX_RUNS)
            return BAD_INPUT(err, file.at, "split the file", "there are more than %d runs", MCML_MAX_RUNS);
    } while (media ? !mcml2_ends(file) : count < *runs);
    *runs = count;
    for (int i = 1; i <= count; i++) TRY(import_claim_job(import, count > 1 ? i : 0, err));
    if (media) mcml_next_line(&file, "its end", NULL);
    if (mcml_next_line(&file, "more", NULL) == TETMC_OK)
        log_warn(import->log,
                 "%s:%ld: the file declares %d run(s), so the rest is left out, as MCML leaves it",
                 import->input, file.at.line, count);
    return TETMC_OK;
}

static tetmc_status import_runs(const Import *import, Scanner *file, tetmc_error *err) {
    if (!scanner_seek_word(file))
        return BAD_INPUT(err, file->at, MCML_LAYOUT, "the file ends before its version");
    const Scanner start = *file,
                  *media = strncmp(file->cursor, "mcmli2.0", strlen("mcmli2.0")) == 0 ? &start : NULL;
    double version = 0, runs = 0;
    if (media) {
        TRY(mcml2_check_media(file, err));
    } else {
        TRY(mcml_numbers(file, "the file's version (1.0 or mcmli2.0)", 1, 1, 1, &version, err));
        TRY(mcml_counts(file, "the number of runs", 1, MCML_MAX_RUNS, &runs, err));
    }
    TRY(check_runs(import, *file, media, &runs, err));
    for (int i = 1; i <= (int)runs; i++) {
        McmlRun run;
        ImportedJob job;
        TRY(read_run(file, media, &run, err));
        TRY(job_begin(&job, import, err));
        TRY(job_end(&job, runs > 1 ? i : 0, mcml_build_job(&run, &job, err), err));
    }
    return TETMC_OK;
}

tetmc_status mcml_import(const Import *import, tetmc_error *err) {
    Scanner file;
    tetmc_status status = scanner_open_typed(&file, import->input, MAX_TABLE_BYTES, err);
    if (status == TETMC_OK) status = import_runs(import, &file, err);
    scanner_close(&file);
    return status;
}
