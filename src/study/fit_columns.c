#include "study/fit_columns.h"

#include "base/text.h"

#include <string.h>

typedef struct {
    char text[400];
} ReadingName;

/* The summary knows a region by its label, and the user perhaps by its name. */
static ReadingName with_label(const Settings *settings, const char *name) {
    ReadingName spelt;
    snprintf(spelt.text, sizeof spelt.text, "%s", name);
    const char *start = strcasestr(name, "regions."),
               *end = start ? strchr(start += strlen("regions."), '.') : NULL;
    if (!end) return spelt;
    spelt.text[end - name] = '\0';
    const int region = settings_find_region(settings, spelt.text + (start - name));
    if (region >= 0)
        snprintf(spelt.text, sizeof spelt.text, "%.*s%s%s", (int)(start - name), name,
                 settings->regions[region].section.name, end);
    else
        spelt.text[end - name] = '.';
    return spelt;
}

static bool is_named(const Linearised *readings, size_t index, const char *name, const char *ending) {
    if (index >= readings->count) return false;
    const char *own = readings->readings[index].name;
    return strncasecmp(own, name, strlen(name)) == 0 && strcmp(own + strlen(name), ending) == 0;
}

/* The count of readings if there is none. */
static size_t find_reading(const Linearised *readings, const char *name, const char *ending) {
    size_t index = 0;
    while (index < readings->count && !is_named(readings, index, name, ending)) index++;
    return index;
}

static size_t count_bins(const Linearised *readings, size_t first, const char *name) {
    for (size_t count = 0;; count++) {
        char ending[32];
        snprintf(ending, sizeof ending, ".%zu", count);
        if (!is_named(readings, first + count, name, ending)) return count;
    }
}

static const DetectorSettings *detector_of(const Settings *settings, const char *curve) {
    const char *name = strcasestr(curve, "detectors.") + strlen("detectors.");
    for (int i = 0; i < settings->detector_count; i++) {
        const char *own = settings->detectors[i].section.name;
        if (strncasecmp(own, name, strlen(own)) == 0 && name[strlen(own)] == '.')
            return &settings->detectors[i];
    }
    return NULL;
}

static tetmc_status no_such_reading(const Linearised *readings, const char *name, Location at,
                                    tetmc_error *err) {
    Suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < readings->count; i++) suggestion_offer(&suggestion, readings->readings[i].name);
    const bool is_near = suggestion.nearest && strchr(name, '.');
    if (is_near) suggestion_remedy(&suggestion);
    /* A curve is offered whole, not by its first bin. */
    char *bin = is_near ? strstr(suggestion.remedy, ".0`") : NULL;
    if (bin) memmove(bin, bin + 2, strlen(bin + 2) + 1);
    return BAD_INPUT(err, at,
                     is_near
                         ? suggestion.remedy
                         : "head it as a sweep does, such as run.wavelength or escaped_by_side.zmin; or name "
                           "the columns to fit with --use",
                     "the column `%.200s` names no reading of this job", name);
}

static tetmc_status add_reading(const Catalogue *catalogue, const char *typed, Location at,
                                ColumnMeaning *meaning, tetmc_error *err) {
    const ReadingName name = with_label(catalogue->settings, typed);
    const ReadingKind *kind = reading_kind(name.text);
    const size_t index = find_reading(catalogue->readings, name.text, kind->axis ? ".0" : "");
    if (index == catalogue->readings->count) return no_such_reading(catalogue->readings, typed, at, err);
    const ReadingKind *earlier = meaning->kind;
    if (earlier && (kind->axis || earlier->axis || kind->quantity != earlier->quantity ||
                    meaning->reading_count == MAX_SUMMED_READINGS))
        return BAD_INPUT(err, at, "add up to 8 readings of one unit, and no curves",
                         "`%s` cannot be added to the readings before it", typed);
    meaning->kind = kind;
    meaning->readings[meaning->reading_count++] = index;
    if (kind->axis)
        meaning->curve = (Curve){.kind = kind,
                                 .detector = detector_of(catalogue->settings, name.text),
                                 .bin_count = count_bins(catalogue->readings, index, name.text)};
    return TETMC_OK;
}

tetmc_status column_meaning(const Catalogue *catalogue, const char *heading, Location at,
                            ColumnMeaning *meaning, tetmc_error *err) {
    *meaning = (ColumnMeaning){0};
    const bool is_printed = json_object_get(catalogue->printed, heading) ||
                            strcasecmp(heading, "file") == 0 || strcasecmp(heading, "name") == 0;
    if (reading_kind(heading)->is_leftover) return TETMC_OK;
    ReadingName copy;
    if (is_printed && !linearised_find(catalogue->readings, heading)) {
        snprintf(copy.text, sizeof copy.text, "%s.error", heading);
        if (!json_object_get(catalogue->printed, copy.text)) return TETMC_OK;
        return BAD_INPUT(err, at, "remove the column, or name the others with --use",
                         "`%s` cannot be fitted, as it has no derivatives", heading);
    }
    snprintf(copy.text, sizeof copy.text, "%s", heading);
    for (char *rest = copy.text; rest;)
        TRY(add_reading(catalogue, text_trim(strsep(&rest, "+")), at, meaning, err));
    return TETMC_OK;
}
