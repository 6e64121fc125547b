/* The runs of MCML 2.0, which names its media, and adds buried sources and bins in time. */
#include "import/mcml.h"

#include <string.h>

#define NS_PER_PS 1e-3

enum { MOST_MEDIA = 10000 };

bool mcml2_ends(Scanner file) {
    return mcml_next_line(&file, "end", NULL) != TETMC_OK || word_is(scanner_word(&file), "end");
}

static bool same_name(Word a, Word b) {
    return a.length == b.length && memcmp(a.text, b.text, a.length) == 0;
}

/* The rest of a line of the list, after the name. */
static tetmc_status read_medium(Scanner *file, ImportedMedium *medium, tetmc_error *err) {
    double values[4] = {0};
    TRY(mcml_numbers(file, "a medium's n, mua, mus and g", 4, -1e99, 1e99, values, err));
    *medium = mcml_medium(values);
    return import_check_medium(*medium, file->at, "the medium", err);
}

tetmc_status mcml2_check_media(Scanner *file, tetmc_error *err) {
    for (int count = 0; count <= MOST_MEDIA; count++) {
        ImportedMedium medium;
        TRY(mcml_next_line(file, "the `end` of the media", err));
        if (word_is(scanner_word(file), "end")) return TETMC_OK;
        TRY(read_medium(file, &medium, err));
    }
    return BAD_INPUT(err, file->at, "split the file", "there are more than %d media", MOST_MEDIA);
}

static tetmc_status find_medium(Scanner media, Word name, Location at, ImportedMedium *medium,
                                tetmc_error *err) {
    while (mcml_next_line(&media, "end", NULL) == TETMC_OK) {
        const Word listed = scanner_word(&media);
        if (word_is(listed, "end")) break;
        if (same_name(listed, name)) return read_medium(&media, medium, err);
    }
    return BAD_INPUT(err, at, "add it to the list of media", "there is no medium '%s'",
                     word_shown(name).text);
}

/* The medium above, the layers with their thicknesses, the medium below, and `end`. `names` gets all but the
 * last. */
static tetmc_status read_layers(Scanner *file, const Scanner *media, McmlRun *run, Word *names,
                                tetmc_error *err) {
    for (int i = 0;; i++) {
        ImportedMedium medium;
        double thickness = 0;
        TRY(mcml_next_line(file, "the `end` of the layers", err));
        const Word name = scanner_word(file);
        TRY(find_medium(*media, name, file->at, &medium, err));
        if (i > 0 && mcml2_ends(*file)) {
            run->n_below = medium.n;
            break;
        }
        if (i == 0) run->n_above = medium.n;
        if (i > 0) TRY(mcml_numbers(file, "a layer's thickness", 1, -1e99, 1e99, &thickness, err));
        if (i > 0) TRY(mcml_add_layer(run, medium, thickness, file->at, err));
        names[i] = name;
    }
    if (!run->layer_count)
        return BAD_INPUT(err, file->at, MCML_LAYOUT, "there is no layer between the media above and below");
    return mcml_next_line(file, "the `end` of the layers", err);
}

/* A depth on a face belongs to the layer above it, unless the name of the one below follows. */
static tetmc_status read_source(Scanner *file, const Word *names, McmlRun *run, tetmc_error *err) {
    TRY(mcml_next_line(file, "the source's type", err));
    const Word type = scanner_word(file);
    run->is_isotropic = word_is(type, "isotropic");
    if (!run->is_isotropic && !word_is(type, "pencil"))
        return BAD_INPUT(err, file->at, "use pencil or isotropic", "'%s' is not a type of source",
                         word_shown(type).text);
    double depth = 0, top = 0, bottom = 0;
    TRY(mcml_line(file, "the source's depth", 1, 0, 1e3, &depth, err));
    depth *= MM_PER_CM;
    const double rounding = 1e-12 * depth;
    const Word named = scanner_word(file);
    int layer = 0;
    while (depth > bottom + rounding ||
           (named.length && !same_name(named, names[layer]) && depth >= bottom - rounding)) {
        if (layer == run->layer_count)
            return BAD_INPUT(err, file->at, "check its depth and the name of its medium",
                             "the source is below the last layer");
        top = bottom;
        bottom += run->thickness[layer++];
    }
    if (named.length && !same_name(named, names[layer]))
        return BAD_INPUT(err, file->at, "correct the depth or the name", "the source is in '%s', not in '%s'",
                         word_shown(names[layer]).text, word_shown(named).text);
    if (run->is_isotropic && layer == 0)
        return BAD_INPUT(err, file->at, "give it a depth above 0",
                         "an isotropic source must be inside a layer");
    run->source_layer = layer;
    run->source_depth = depth - top;
    return TETMC_OK;
}

/* Names such as Rd_r, Td_at and A_rz, whose last letters are the axes. A backslash continues the line. */
static tetmc_status read_scored(Scanner *file, McmlRun *run, tetmc_error *err) {
    bool by_angle = false, by_time = false;
    TRY(mcml_next_line(file, "the scored quantities", err));
    for (Word word; (word = scanner_word(file)).length;) {
        if (*word.text == '\\') {
            TRY(mcml_next_line(file, "the rest of the scored quantities", err));
            continue;
        }
        const ShownWord name = word_shown(word);
        const bool absorbed = strncasecmp(name.text, "A_", 2) == 0;
        if (!absorbed && strncasecmp(name.text, "Rd_", 3) != 0 && strncasecmp(name.text, "Td_", 3) != 0)
            return BAD_INPUT(err, file->at, "name quantities such as Rd_r, Td_t and A_rz",
                             "'%s' cannot be scored", name.text);
        const char *axes = strchr(name.text, '_');
        run->maps_absorption |= absorbed && strpbrk(axes, "zZ");
        run->times_absorption |= absorbed && strpbrk(axes, "tT");
        by_angle |= !absorbed && strpbrk(axes, "aA");
        by_time |= !absorbed && strpbrk(axes, "tT");
    }
    if (!by_angle) run->na = 1;
    if (!by_time) run->nt = 0;
    return TETMC_OK;
}

/* A number of photons, HOURS:MINUTES, or both, of which the first that is reached ends the run. */
static tetmc_status read_limits(Scanner *file, McmlRun *run, tetmc_error *err) {
    static const char *const what = "the number of photons or the time limit";
    TRY(mcml_next_line(file, what, err));
    Scanner first = *file;
    const Word start = scanner_word(&first);
    run->photons = 1e15;
    if (!memchr(start.text, ':', start.length)) TRY(mcml_numbers(file, what, 1, 1, 1e15, &run->photons, err));
    const Word time = scanner_word(file);
    const char *colon = memchr(time.text, ':', time.length);
    if (!colon) return TETMC_OK;
    const size_t lead = (size_t)(colon - time.text);
    double hours = 0, minutes = 0;
    const bool valid = word_is_number((Word){time.text, lead}, &hours) &&
                       word_is_number((Word){colon + 1, time.length - lead - 1}, &minutes);
    run->seconds = 3600 * hours + 60 * minutes;
    if (valid && run->seconds <= 1e9 && (run->seconds >= 1 || (run->seconds == 0 && run->photons < 1e15)))
        return TETMC_OK;
    return BAD_INPUT(err, file->at, "write HOURS:MINUTES, such as 0:30", "'%s' is not a time limit",
                     word_shown(time).text);
}

tetmc_status mcml2_read_run(Scanner *file, const Scanner *media, McmlRun *run, tetmc_error *err) {
    Word names[MCML_MAX_LAYERS + 1] = {{0}};
    double steps[3] = {0}, bins[4] = {0};
    TRY(read_layers(file, media, run, names, err));
    TRY(read_source(file, names, run, err));
    TRY(mcml_line(file, "dz, dr and dt", 3, 1e-7, 1e9, steps, err));
    TRY(mcml_counts(file, "the numbers of dz, dr, dt and da", 4, 1e6, bins, err));
    run->dz = steps[0] * MM_PER_CM;
    run->dr = steps[1] * MM_PER_CM;
    run->dt = steps[2] * NS_PER_PS;
    run->nz = bins[0];
    run->nr = bins[1];
    run->nt = bins[2];
    run->na = bins[3];
    TRY(read_scored(file, run, err));
    TRY(read_limits(file, run, err));
    TRY(mcml_line(file, "the threshold weight", 1, 0, 1, &run->threshold, err));
    return mcml_line(file, "the seed", 1, 0, 1e15, &run->seed, err);
}
