/* /detectors: time-of-flight curves, rings and camera images. */
#include "result/result_parts.h"

#include "base/memory.h"

#include <stdio.h>

/* Equal bins of summary cells. */
typedef struct {
    const char *name, *units, *edges_name, *edges_units;
    uint32_t first_cell, count;
    double from, to;
    bool per_ring_area;
} Curve;

static void write_curve_arrays(ResultWriter *writer, const char *group, const Curve *curve, double *edges) {
    const Batches batches = summary_batches(writer->outcome);
    const H5Shape shape = h5_list(curve->count);
    double *values = edges + curve->count + 1, *errors = values + curve->count;
    for (uint32_t i = 0; i <= curve->count; i++)
        edges[i] = curve->from + (curve->to - curve->from) * i / curve->count;
    h5_write(&writer->file, result_array_path("%s/%s", group, curve->edges_name).text, H5T_NATIVE_DOUBLE,
             h5_list(curve->count + 1), edges, curve->edges_units);
    for (uint32_t index = 0; index < light_count(writer->scene); index++) {
        const Light light = light_at(writer->scene, index);
        for (uint32_t i = 0; i < curve->count; i++) {
            const double area =
                curve->per_ring_area ? TETMC_PI * (edges[i + 1] * edges[i + 1] - edges[i] * edges[i]) : 1;
            const Series series =
                series_of_cell(writer->outcome->tally, light.channels, curve->first_cell + i,
                               settings_power(writer->scene->settings) / (UNITS_PER_PHOTON * area));
            const Estimate mean = estimate_mean(&batches, series.sums);
            values[i] = mean.value;
            errors[i] = relative_error(mean);
        }
        const ResultPath path = result_array_path("%s/%s%s%s", group, curve->name, light.dot, light.name);
        h5_write(&writer->file, path.text, H5T_NATIVE_DOUBLE, shape, values, curve->units);
        h5_write(&writer->file, result_array_path("%s_rel_error", path.text).text, H5T_NATIVE_DOUBLE, shape,
                 errors, "1");
    }
}

static tetmc_status write_curve(ResultWriter *writer, const char *group, Curve curve) {
    double *scratch = NULL;
    TRY(ALLOCATE(scratch, 3 * curve.count + 1, writer->err));
    write_curve_arrays(writer, group, &curve, scratch);
    free(scratch);
    return TETMC_OK;
}

static void write_vector(ResultWriter *writer, const char *group, const char *name, Vector value) {
    h5_write_attribute(&writer->file, group, name, H5T_NATIVE_DOUBLE, h5_list(3), value.axis);
}

static tetmc_status write_image(ResultWriter *writer, int index, const char *group) {
    const Scene *scene = writer->scene;
    const Detector *camera = &scene->view.detectors[index];
    const DetectorPlace *place = &scene->detector_places[index];
    const Value_PAIR size = scene->settings->detectors[index].size;
    const Vector column_step = vector_scale(place->across, size.x / camera->columns);
    const Vector row_step = vector_scale(place->up, -size.y / camera->rows);
    const Vector to_middle = vector_add(vector_scale(column_step, (camera->columns - 1) / 2.0),
                                        vector_scale(row_step, (camera->rows - 1) / 2.0));
    write_vector(writer, group, "origin", vector_sub(place->position, to_middle));
    write_vector(writer, group, "column_step", column_step);
    write_vector(writer, group, "row_step", row_step);
    FieldPlan plan = {.units = "W",
                      .shape = h5_table(camera->rows, camera->columns),
                      .first_cell = camera->pixel_cell,
                      .length = (size_t)camera->rows * camera->columns,
                      .gates = 1,
                      .factor = settings_power(scene->settings) / UNITS_PER_PHOTON};
    snprintf(plan.path, sizeof plan.path, "/detectors/%s/image",
             scene->settings->detectors[index].section.name);
    return result_write_map(writer, &plan, NULL, NULL);
}

tetmc_status result_write_detectors(ResultWriter *writer) {
    const Scene *scene = writer->scene;
    for (int i = 0; i < scene->settings->detector_count; i++) {
        const DetectorSettings *given = &scene->settings->detectors[i];
        const Detector *detector = &scene->view.detectors[i];
        const ResultPath group = result_array_path("/detectors/%s", given->section.name);
        TRY(write_curve(writer, group.text,
                        (Curve){"time_of_flight", "W", "time_edges", "ns", detector->curve_cell,
                                detector->time_bins, 0, given->time_stop, false}));
        write_vector(writer, group.text, "position", scene->detector_places[i].position);
        if (detector->rings)
            TRY(write_curve(writer, group.text,
                            (Curve){"reflectance", "W/mm^2", "ring_edges", "mm",
                                    detector->curve_cell + detector->time_bins, detector->rings,
                                    given->inner_radius, given->radius, true}));
        if (detector->is_camera) TRY(write_image(writer, i, group.text));
        if (given->save_photons) TRY(result_write_photons(writer, (uint32_t)i, group.text));
    }
    return TETMC_OK;
}
