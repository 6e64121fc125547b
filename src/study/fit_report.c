#include "study/fit_report.h"

#include "result/summary.h"

json_t *fit_report_keys(const FitTable *table, size_t point) {
    json_t *keys = json_object();
    for (size_t i = 0; i < table->keys.column_count; i++) {
        const AxisCell *cell = &fit_table_keys(table, point)[i];
        const bool is_number = axis_option(&table->keys.columns[i])->kind == KIND_REAL;
        json_object_set_new(keys, table->keys.columns[i].title,
                            is_number ? json_real(cell->statement->value[0]) : json_string(cell->shown));
    }
    return keys;
}

static json_t *parameter_json(const Search *search, int k) {
    const Parameter *parameter = &search->runs->parameters->items[k];
    const Uncertainty *uncertainty = &search->uncertainty;
    const double value = search->values[k];
    const bool has_error = search->iterations && search->is_determined[k];
    const double unit =
        has_error ? spacing_slope(search->taken.spacings[k], value) * fit_search_inflation(search) : NAN;
    return json_pack("{s:s, s:o, s:o, s:o, s:o, s:s, s:f, s:f, s:b, s:b}", "key", parameter->title, "value",
                     json_measured(value), "error", json_measured(unit * uncertainty_error(uncertainty, k)),
                     "data_error", json_measured(unit * sqrt(uncertainty->from_data[k][k])), "noise_error",
                     json_measured(unit * sqrt(uncertainty->from_noise[k][k])), "unit",
                     quantity_unit_name(parameter->option->quantity, 1), "low", parameter->low, "high",
                     parameter->high, "at_bound", value == parameter->low || value == parameter->high,
                     "determined", has_error);
}

static json_t *scale_json(const Search *search, int scale) {
    const Datum *owner = &search->data->items[search->data->scale_owners[scale]];
    const double value = fit_step_scale(&search->step, owner);
    const double error = uncertainty_error(&search->uncertainty, search->step.parameter_count + scale) *
                         fit_search_inflation(search);
    return json_pack("{s:s, s:I, s:o, s:o}", "column", owner->heading, "line", (json_int_t)owner->line,
                     "value", json_measured(value), "error", json_measured(error < 1 ? value * error : NAN));
}

static json_t *residual_json(const Search *search, size_t i) {
    const Datum *datum = &search->data->items[i];
    const Weighed *weighed = &search->step.weighed[i];
    const double fitted = weighed->weight > 0 ? weighed->fitted : NAN;
    json_t *entry = fit_report_keys(search->runs->table, datum->point);
    if (datum->kind->axis) json_object_set_new(entry, datum->kind->axis, json_real(datum->place));
    json_t *numbers =
        json_pack("{s:s, s:I, s:f, s:o, s:o, s:o, s:o}", "column", datum->heading, "line",
                  (json_int_t)datum->line, "measured", datum->value, "measured_error",
                  json_measured(sqrt(weighed->data_variance)), "fitted", json_measured(fitted),
                  "fitted_error", json_measured(isnan(fitted) ? NAN : sqrt(weighed->noise_variance)),
                  "residual", json_measured(datum_residual(datum, fitted) * sqrt(weighed->weight)));
    if (json_object_update_new(entry, numbers) == 0) return entry;
    json_decref(entry);
    return NULL;
}

json_t *fit_report_create(const Search *search) {
    static const char *const endings[] = {"none", "convergence", "iterations", "interrupt"};
    const Step *step = &search->step;
    const bool has_step = search->iterations > 0;
    json_t *parameters = json_array(), *scales = json_array(), *correlations = json_array(),
           *residuals = json_array();
    int failed = 0;
    for (int k = 0; k < step->parameter_count; k++) {
        json_t *row = json_array();
        for (int l = 0; l < step->parameter_count; l++)
            failed |= json_array_append_new(
                row, json_measured(uncertainty_correlation(&search->uncertainty, k, l)));
        failed |= json_array_append_new(correlations, row) |
                  json_array_append_new(parameters, parameter_json(search, k));
    }
    for (int i = 0; has_step && i < search->data->scale_count; i++)
        failed |= json_array_append_new(scales, scale_json(search, i));
    for (size_t i = 0; has_step && i < search->data->count; i++)
        failed |= json_array_append_new(residuals, residual_json(search, i));
    json_t *report =
        json_pack("{s:o, s:o, s:o, s:o, s:I, s:f, s:b, s:s, s:i, s:I, s:o, s:o}", "parameters", parameters,
                  "scales", scales, "correlations", correlations, "chi_squared",
                  json_measured(has_step ? step->chi_squared : NAN), "degrees_of_freedom",
                  (json_int_t)search->freedom, "scatter", step->scatter, "converged",
                  search->ending == FIT_CONVERGED, "ended_by", endings[search->ending], "iterations",
                  search->iterations, "photons_per_run", (json_int_t)ceil(search->taken.photons), "warnings",
                  fit_report_warnings(search), "residuals", residuals);
    if (!failed) return report;
    json_decref(report);
    return NULL;
}
