#include "cli/summary_view.h"

#include "cli/channel_table.h"

#include "cli/summary_extras.h"
#include "cli/summary_polarised.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

double number_of(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

const char *text_of(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

Text estimate_text(const json_t *estimate) {
    const double value = number_of(estimate, "value"), error = number_of(estimate, "error");
    const double size = fmax(fabs(value), error);
    Text result;
    if (!json_is_number(json_object_get(estimate, "value"))) return (Text){"-"};
    if (!json_is_number(json_object_get(estimate, "error"))) {
        snprintf(result.text, sizeof result.text, "%.4g ± ?", value);
    } else if (error <= 1e-9 * size) {
        snprintf(result.text, sizeof result.text, "%.7g", value);
    } else {
        const int exponent = size >= 1e-3 && size < 1e5 ? 0 : (int)floor(log10(size));
        const double scale = pow(10, exponent);
        const int decimals = (int)fmax(0, 1 - floor(log10(error / scale)));
        char power[16] = "";
        if (exponent) snprintf(power, sizeof power, "e%d", exponent);
        snprintf(result.text, sizeof result.text, "%.*f%s ± %.*f%s", decimals, value / scale, power, decimals,
                 error / scale, power);
    }
    return result;
}

void print_padded(const char *text, int width) {
    for (const char *c = text; *c; c++) width -= ((unsigned char)*c & 0xC0) != 0x80;
    printf("%s%*s", text, width > 1 ? width : 1, "");
}

static void print_estimate(int indent, const char *name, const json_t *estimate, const char *unit) {
    printf("%*s", indent, "");
    print_padded(name, NAME_WIDTH - indent);
    printf("%s%s\n", estimate_text(estimate).text, unit);
}

static void print_aims(const json_t *aims) {
    enum { MOST_SHOWN = 4 };
    for (size_t i = 0; i < json_array_size(aims) && i < MOST_SHOWN; i++)
        printf("%s%s", i ? ", " : "Aimed at ", json_string_value(json_array_get(aims, i)));
    if (json_array_size(aims) > MOST_SHOWN) printf(" and %zu more", json_array_size(aims) - MOST_SHOWN);
    if (json_array_size(aims)) puts("; the other readings may be noisier than in a plain run.");
}

static void print_run(const json_t *summary) {
    static const char *const endings[][2] = {
        {"precision", "Stopped at the precision that was asked for."},
        {"time_limit", "Stopped at the time limit."},
        {"interrupt", "Interrupted: this is the result of the photons done. --resume continues it."},
        {"checkpoint", "This is a checkpoint of an unfinished run."},
        {"merge", "Merged from independent runs."}};
    const json_t *seconds = json_object_get(summary, "seconds"), *seed = json_object_get(summary, "seed");
    printf("%.0f photons, seed ", number_of(summary, "photons"));
    if (json_is_integer(seed)) printf("%" JSON_INTEGER_FORMAT, json_integer_value(seed));
    printf("%s, on %s (%s)\n", text_of(summary, "seed"), text_of(summary, "device"),
           text_of(summary, "device_name"));
    const double rate = number_of(summary, "photons_per_ms");
    printf("%.2f s: load %.2f, ", number_of(seconds, "total"), number_of(seconds, "load"));
    if (number_of(seconds, "pilot") > 0) printf("pilots %.2f, ", number_of(seconds, "pilot"));
    printf("transport %.2f at %.*f photons/ms, write %.2f\n", number_of(seconds, "transport"),
           rate < 100 ? 2 : 0, rate, number_of(seconds, "write"));
    print_aims(json_object_get(json_object_get(summary, "importance"), "aimed_at"));
    const char *ended_by = text_of(summary, "ended_by");
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++)
        if (strcmp(ended_by, endings[i][0]) == 0) puts(endings[i][1]);
    const json_t *precision = json_object_get(summary, "precision");
    if (precision && strcmp(ended_by, "photons") == 0) puts("Stopped at the limit of photons.");
    if (json_is_number(json_object_get(precision, "reached")))
        printf("Relative error of %s: %.3g%%, for a target of %.3g%%\n", text_of(precision, "of"),
               100 * number_of(precision, "reached"), 100 * number_of(precision, "target"));
    else if (precision)
        printf("Relative error of %s: too few photons to tell\n", text_of(precision, "of"));
    if (number_of(summary, "lost_photons") > 0)
        printf("Lost photons: %.0f\n", number_of(summary, "lost_photons"));
}

static void print_fractions(const json_t *part) {
    printf("\nFractions of the launched %.6g W\n", number_of(part, "power"));
    const char *name = NULL, *side = NULL;
    json_t *fraction = NULL, *escaped = NULL;
    json_object_foreach(json_object_get(part, "fractions"), name, fraction) {
        print_estimate(2, name, fraction, "");
        if (strcmp(name, "escaped") != 0) continue;
        json_object_foreach(json_object_get(part, "escaped_by_side"), side, escaped) {
            if (number_of(escaped, "value") != 0) print_estimate(4, side, escaped, "");
        }
    }
}

Text region_title(const json_t *regions, const char *label) {
    const char *name = text_of(json_object_get(regions, label), "name");
    Text title;
    snprintf(title.text, sizeof title.text, "%.20s %s", label, strcmp(name, label) == 0 ? "" : name);
    return title;
}

static void print_regions(const json_t *regions) {
    const bool has_dose =
        json_object_get(json_object_iter_value(json_object_iter((json_t *)regions)), "mean_dose");
    printf("\n%-*svolume, mm³  %-*smean fluence, W/mm²%s\n", NAME_WIDTH, "Regions", VALUE_WIDTH,
           "absorbed fraction", has_dose ? "       mean dose, J/mm²" : "");
    const char *label = NULL;
    json_t *region = NULL;
    json_object_foreach((json_t *)regions, label, region) {
        printf("  ");
        print_padded(region_title(regions, label).text, NAME_WIDTH - 2);
        printf("%-13.6g", number_of(region, "volume"));
        print_padded(estimate_text(json_object_get(region, "absorbed")).text, VALUE_WIDTH);
        if (has_dose) print_padded(estimate_text(json_object_get(region, "mean_fluence")).text, VALUE_WIDTH);
        puts(estimate_text(json_object_get(region, has_dose ? "mean_dose" : "mean_fluence")).text);
    }
}

Text percent_text(const json_t *share) {
    const json_t *error = json_object_get(share, "error");
    /* A share that no noise could move has an error that is all but 0. */
    json_t *percent = json_pack(
        "{s:f, s:o}", "value", 100 * number_of(share, "value"), "error",
        json_is_number(error) ? json_real(ceil(1e5 * json_number_value(error) - 0.01) / 1e3) : json_null());
    Text text = estimate_text(percent);
    json_decref(percent);
    snprintf(text.text + strlen(text.text), sizeof text.text - strlen(text.text), "%%");
    return text;
}

static void print_doses(const json_t *regions) {
    if (!json_object_get(json_object_iter_value(json_object_iter((json_t *)regions)), "d90")) return;
    printf("\n%-*sD90, J/mm²\n", NAME_WIDTH, "Doses");
    const char *label = NULL;
    json_t *region = NULL;
    json_object_foreach((json_t *)regions, label, region) {
        const json_t *share = json_object_get(region, "share_above_dose");
        const Text d90 = estimate_text(json_object_get(region, "d90"));
        printf("  ");
        print_padded(region_title(regions, label).text, NAME_WIDTH - 2);
        if (share) {
            print_padded(d90.text, VALUE_WIDTH);
            printf("%s of it gets %.6g J/mm² or more\n", percent_text(share).text,
                   number_of(region, "dose_threshold"));
        } else {
            puts(d90.text);
        }
    }
}

static void print_detector(const char *name, const json_t *detector, const json_t *regions) {
    const double count = number_of(detector, "count");
    printf("\nDetector %s: %.0f photons", name, count);
    if (json_object_get(detector, "effective_photons"))
        printf(", worth %.0f independent ones", number_of(detector, "effective_photons"));
    printf("%s\n", json_is_false(json_object_get(detector, "reliable"))
                       ? " (too few photons for a reliable error)"
                       : "");
    const json_t *exact = json_object_get(detector, "exact_power");
    print_estimate(2, exact ? "power, if diffuse" : "power", json_object_get(detector, "power"), " W");
    if (exact) print_estimate(2, "power, exact", exact, " W");
    if (count == 0) return;
    if (json_object_get(detector, "mean_fluence"))
        print_estimate(2, "mean fluence", json_object_get(detector, "mean_fluence"), " W/mm²");
    if (json_object_get(detector, "class_1")) {
        print_estimate(2, "scattered once", json_object_get(detector, "single_scatter"), " W");
        print_estimate(2, "class I", json_object_get(detector, "class_1"), " W");
        print_estimate(2, "class II", json_object_get(detector, "class_2"), " W");
        const double median = number_of(detector, "median_error");
        if (median > 0) printf("  %-*s%.3g%%\n", NAME_WIDTH - 2, "bins' median error", 100 * median);
    }
    print_estimate(2, "mean time", json_object_get(detector, "mean_time"), " ns");
    const char *label = NULL;
    json_t *item = NULL;
    char title[400];
    json_object_foreach(json_object_get(detector, "mean_path"), label, item) {
        snprintf(title, sizeof title, "path in %s", region_title(regions, label).text);
        if (number_of(item, "value") != 0) print_estimate(2, title, item, " mm");
    }
    size_t index = 0;
    json_array_foreach(json_object_get(detector, "frequencies"), index, item) {
        snprintf(title, sizeof title, "at %.6g MHz", 1e3 * number_of(item, "frequency"));
        printf("  %-*s%s W, phase %s°\n", NAME_WIDTH - 2, title,
               estimate_text(json_object_get(item, "amplitude")).text,
               estimate_text(json_object_get(item, "phase")).text);
    }
}

/* Of all sources together, or of one. */
static void print_findings(const json_t *part) {
    const json_t *regions = json_object_get(part, "regions");
    print_fractions(part);
    print_regions(regions);
    print_doses(regions);
    print_region_waves(regions);
    const char *name = NULL;
    json_t *detector = NULL;
    json_object_foreach(json_object_get(part, "detectors"), name, detector)
        print_detector(name, detector, regions);
    print_polarisation(part);
}

static void print_colours(const json_t *part) {
    const json_t *emission = json_object_get(part, "emission");
    print_findings(part);
    if (!emission) return;
    printf("\n-- Emission at %.6g nm --\n\n", number_of(emission, "wavelength"));
    print_estimate(0, "Generated", json_object_get(emission, "generated"), " of the launched power");
    print_estimate(0, "", json_object_get(emission, "generated_photons"), " of the launched photons");
    print_findings(emission);
}

static void print_for_people(const json_t *summary) {
    print_run(summary);
    if (json_object_get(summary, "channels")) {
        channel_table_print(summary);
        return;
    }
    print_colours(summary);
    print_derivatives(summary);
    const char *name = NULL;
    json_t *source = NULL;
    json_object_foreach(json_object_get(summary, "sources"), name, source) {
        printf("\n---- Source %s alone ----\n", name);
        print_colours(source);
    }
}

tetmc_status summary_view_print(const tetmc_summary *summary, bool as_json, tetmc_error *err) {
    char *text = tetmc_summary_json(summary);
    json_t *tree = text && !as_json ? json_loads(text, 0, NULL) : NULL;
    const bool printable = tree || (text && as_json);
    if (tree) print_for_people(tree);
    if (text && as_json) puts(text);
    json_decref(tree);
    free(text);
    if (printable) return TETMC_OK;
    *err = (tetmc_error){.cause = "the host ran out of memory", .remedy = "close other programs"};
    return TETMC_FAILED;
}
