#include "cli/fit_view.h"

#include "cli/summary_view.h"

#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FITTED_WIDTH = 30, MOST_RESIDUALS = 6 };

static json_t *tree_of(const tetmc_summary *report) {
    char *text = tetmc_summary_json(report);
    json_t *tree = text ? json_loads(text, 0, NULL) : NULL;
    free(text);
    return tree;
}

void fit_view_print_iteration(const tetmc_summary *report) {
    json_t *tree = tree_of(report), *parameter = NULL;
    size_t index = 0;
    if (number_of(tree, "iterations") == 1) puts("Iteration    Photons  Values");
    printf("%9.0f %10.0f", number_of(tree, "iterations"), number_of(tree, "photons_per_run"));
    json_array_foreach(json_object_get(tree, "parameters"), index, parameter)
        printf("  %-9.4g", number_of(parameter, "value"));
    putchar('\n');
    fflush(stdout);
    json_decref(tree);
}

static void print_parameter(const json_t *parameter, int width) {
    char value[sizeof(Text) + 32];
    snprintf(value, sizeof value, "%s %s", estimate_text(parameter).text, text_of(parameter, "unit"));
    print_padded(text_of(parameter, "key"), width);
    print_padded(value, FITTED_WIDTH);
    const double from_data = number_of(parameter, "data_error");
    if (!json_is_true(json_object_get(parameter, "determined")))
        fputs("not determined", stdout);
    else if (from_data < 0.01 * number_of(parameter, "error"))
        fputs("all from the photons", stdout);
    else
        printf("%.2g from the data, %.2g from the photons", from_data, number_of(parameter, "noise_error"));
    puts(json_is_true(json_object_get(parameter, "at_bound")) ? "; at its bound" : "");
}

static void print_correlations(const json_t *report, int width) {
    const json_t *parameters = json_object_get(report, "parameters");
    if (json_array_size(parameters) > 1) puts("\nCorrelations");
    for (size_t k = 0; json_array_size(parameters) > 1 && k < json_array_size(parameters); k++) {
        const json_t *row = json_array_get(json_object_get(report, "correlations"), k);
        print_padded(text_of(json_array_get(parameters, k), "key"), width);
        for (size_t l = 0; l <= k; l++)
            printf("%6.3f%s", json_number_value(json_array_get(row, l)), l < k ? " " : "\n");
    }
}

/* Takes them out of the array as it goes. */
static void print_residuals(json_t *residuals) {
    printf("\n%s\n line     measured       fitted  in errors\n",
           json_array_size(residuals) > MOST_RESIDUALS ? "Largest residuals" : "Residuals");
    for (int shown = 0; shown < MOST_RESIDUALS && json_array_size(residuals); shown++) {
        size_t worst = 0;
        for (size_t i = 1; i < json_array_size(residuals); i++)
            if (fabs(number_of(json_array_get(residuals, i), "residual")) >
                fabs(number_of(json_array_get(residuals, worst), "residual")))
                worst = i;
        const json_t *entry = json_array_get(residuals, worst);
        printf("%5.0f %12.5g %12.5g %10.1f  %s\n", number_of(entry, "line"), number_of(entry, "measured"),
               number_of(entry, "fitted"), number_of(entry, "residual"), text_of(entry, "column"));
        json_array_remove(residuals, worst);
    }
}

static void print_values(const json_t *report, bool in_full) {
    const json_t *parameters = json_object_get(report, "parameters"), *item = NULL;
    size_t index = 0;
    int width = (int)strlen("scale from line 1000");
    json_array_foreach(parameters, index, item) width =
        (int)fmax(width, (double)strlen(text_of(item, "key")));
    width += 2;
    json_array_foreach(parameters, index, item) print_parameter(item, width);
    json_array_foreach(json_object_get(report, "scales"), index, item) {
        printf("scale from line %-*.0f", width - (int)strlen("scale from line "), number_of(item, "line"));
        print_padded(estimate_text(item).text, FITTED_WIDTH);
        puts(text_of(item, "column"));
    }
    if (!in_full || number_of(report, "iterations") == 0) return;
    print_correlations(report, width);
    print_residuals(json_object_get(report, "residuals"));
    printf("\nChi-squared is %.3g for %.0f degrees of freedom.\n", number_of(report, "chi_squared"),
           number_of(report, "degrees_of_freedom"));
    if (number_of(report, "scatter") > 0)
        printf("Data without errors were given the scatter of their residuals, %.3g%%.\n",
               100 * number_of(report, "scatter"));
}

static void print_row(const json_t *row) {
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(json_object_get(row, "keys"), key, value) {
        if (json_is_string(value))
            printf("%s = %s\n", key, json_string_value(value));
        else
            printf("%s = %g\n", key, json_number_value(value));
    }
    print_values(row, false);
    putchar('\n');
}

tetmc_status fit_view_print(const tetmc_summary *report, tetmc_error *err) {
    json_t *tree = tree_of(report), *row = NULL;
    size_t index = 0;
    if (!tree) {
        *err = (tetmc_error){.cause = "the host ran out of memory", .remedy = "close other programs"};
        return TETMC_FAILED;
    }
    json_array_foreach(json_object_get(tree, "rows"), index, row) print_row(row);
    if (!json_object_get(tree, "rows")) {
        putchar('\n');
        print_values(tree, true);
    }
    printf("%s after %.0f runs, %.3g photons and %.3g s.\n",
           json_is_true(json_object_get(tree, "converged")) ? "Converged" : "NOT converged",
           number_of(tree, "runs"), number_of(tree, "photons"), number_of(tree, "seconds"));
    json_decref(tree);
    return TETMC_OK;
}
