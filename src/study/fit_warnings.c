/* What stands between a fit's values and their use. */
#include "base/name_list.h"
#include "study/fit_report.h"

#define CLOSE_CORRELATION 0.9

static void append_name(char *text, size_t size, const char *name, bool quoted) {
    const size_t used = strlen(text);
    const char *quote = quoted ? "`" : "";
    snprintf(text + used, size - used, "%s%s%s%s", used ? " and " : "", quote, name, quote);
}

/* Tells of parameter k, and of those that trade against it, which are then marked as told. */
static json_t *undetermined(const Search *search, int k, bool *is_told) {
    const Parameters *parameters = search->runs->parameters;
    char partners[2000] = "";
    bool has_scale = false;
    for (int l = 0; l < search->step.unknown_count; l++) {
        if (l == k || !(fabs(uncertainty_correlation(&search->uncertainty, k, l)) > CLOSE_CORRELATION))
            continue;
        has_scale |= l >= parameters->count;
        if (l >= parameters->count) continue;
        append_name(partners, sizeof partners, parameters->items[l].title, true);
        is_told[l] = true;
    }
    if (has_scale) append_name(partners, sizeof partners, "the free scale", false);
    const bool is_noise = search->uncertainty.false_share[k] > 0.1 ||
                          search->uncertainty.from_noise[k][k] > search->uncertainty.from_data[k][k];
    const char *key = parameters->items[k].title, *doubt = is_noise ? ", at least with these photons" : "",
               *remedy = is_noise ? "use more, " : "";
    if (*partners)
        return json_sprintf(
            "the data cannot tell `%s` apart from %s%s; %sfix one of them, or add data of another kind", key,
            partners, doubt, remedy);
    return json_sprintf("the data do not determine `%s`%s; %sfix it, or add data that depend on it", key,
                        doubt, remedy);
}

static void warn_of_parameters(const Search *search, json_t *warnings) {
    const Parameters *parameters = search->runs->parameters;
    bool is_told[MAX_PARAMETERS] = {0};
    for (int k = 0; k < parameters->count; k++) {
        const Parameter *parameter = &parameters->items[k];
        const double value = search->values[k];
        if (!search->is_determined[k] && !is_told[k])
            json_array_append_new(warnings, undetermined(search, k, is_told));
        if (value == parameter->low || value == parameter->high)
            json_array_append_new(
                warnings, json_sprintf("`%s` is at its %s bound, %g, and the best fit may lie beyond it",
                                       parameter->title, value == parameter->low ? "lower" : "upper", value));
    }
}

static void warn_of_data(const Search *search, json_t *warnings) {
    NameList dark = {0};
    for (size_t i = 0; i < search->data->count; i++)
        if (fit_search_is_dark(search, i)) name_list_add(&dark, "line %ld", search->data->items[i].line);
    if (dark.count)
        json_array_append_new(
            warnings, json_sprintf("too few photons fed the model of %s, which the fit leaves out; use more "
                                   "photons or run.importance",
                                   name_list_text(&dark, "value").text));
    if (search->is_poor)
        json_array_append_new(
            warnings,
            json_sprintf("the model does not explain the data: chi-squared is %.4g for %.0f degrees of "
                         "freedom, and the errors are multiplied by %.3g for it; check the fixed "
                         "properties, the bounds and the data's errors",
                         search->step.chi_squared, search->freedom, fit_search_inflation(search)));
    else if (search->step.scatter > LARGE_SCATTER)
        json_array_append_new(
            warnings, json_sprintf("the data lie about %.0f%% from the fit; unless they are that noisy, the "
                                   "model does not explain them",
                                   100 * search->step.scatter));
}

json_t *fit_report_warnings(const Search *search) {
    json_t *warnings = json_array();
    if (search->ending == FIT_OUT_OF_ITERATIONS)
        json_array_append_new(
            warnings, json_sprintf("the fit did not converge in %d iteration%s, so these values are not its "
                                   "answer; start nearer, vary fewer keys or allow more iterations",
                                   search->iterations, search->iterations == 1 ? "" : "s"));
    if (search->ending == FIT_INTERRUPTED)
        json_array_append_new(warnings,
                              json_string("the fit was interrupted, so these values are not its answer"));
    if (!search->iterations || search->ending == FIT_INTERRUPTED) return warnings;
    warn_of_parameters(search, warnings);
    warn_of_data(search, warnings);
    json_array_extend(warnings, search->runs->warnings);
    return warnings;
}
