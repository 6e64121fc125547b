#include "result/result.h"

#include "base/clock.h"
#include "base/memory.h"
#include "formats/result_format.h"
#include "formats/vtkhdf.h"
#include "result/result_parts.h"
#include "result/state.h"

#include <stdarg.h>
#include <string.h>

ResultPath result_array_path(const char *format, ...) {
    ResultPath path;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(path.text, sizeof path.text, format, arguments);
    va_end(arguments);
    return path;
}

/* The batches that a file keeps are only the tally's, so what was pooled with them is kept too. */
static tetmc_status keep_earlier_map(ResultWriter *writer, const FieldPlan *plan) {
    if (!writer->keeps_batches || !writer->outcome->first_mapped) return TETMC_OK;
    Field field;
    const tetmc_status status = field_read(writer->outcome->earlier, plan, &field, writer->err);
    if (status == TETMC_OK) field_write(&writer->file, STATE_EARLIER_MAPS, plan, &field);
    field_free(&field);
    return status;
}

tetmc_status result_write_map(ResultWriter *writer, const FieldPlan *plan, FieldAmendment amend,
                              Field *whole) {
    for (uint32_t i = 0; i < light_count(writer->scene) && writer->file.status == TETMC_OK; i++) {
        const Light light = light_at(writer->scene, i);
        FieldPlan own = *plan;
        own.channels = light.channels;
        memcpy(own.path, result_array_path("%s%s%s", plan->path, light.dot, light.name).text,
               sizeof own.path);
        Field scratch, *field = i == 0 && whole ? whole : &scratch;
        const tetmc_status status = field_create(writer->outcome, &own, field, writer->err);
        if (status == TETMC_OK && amend) amend(writer->scene, field);
        if (status == TETMC_OK) field_write(&writer->file, "", &own, field);
        if (field == &scratch) field_free(field);
        TRY(status);
        TRY(keep_earlier_map(writer, &own));
    }
    return writer->file.status;
}

static tetmc_status write_regions(ResultWriter *writer) {
    const Mesh *mesh = writer->scene->geometry->mesh;
    int32_t *labels = NULL;
    TRY(ALLOCATE(labels, mesh->region_count, writer->err));
    for (int i = 0; i < mesh->region_count; i++) labels[i] = mesh->regions[i].label;
    h5_write(&writer->file, "/regions/label", H5T_NATIVE_INT32, h5_list((size_t)mesh->region_count), labels,
             "1");
    for (int i = 0; i < mesh->region_count; i++) {
        const char *name = writer->scene->settings->regions[i].name;
        if (name)
            h5_write_text_attribute(&writer->file, "/regions/label",
                                    result_array_path("name.%d", labels[i]).text, name);
    }
    free(labels);
    return TETMC_OK;
}

static tetmc_status write_sources(ResultWriter *writer) {
    const uint32_t count = writer->scene->view.source_count;
    Vector *vectors = NULL;
    TRY(ALLOCATE(vectors, 2 * count, writer->err));
    for (uint32_t i = 0; i < count; i++) {
        const SourceSurvey survey = scene_survey_source(writer->scene, 0, i, 0);
        vectors[i] = survey.position;
        vectors[count + i] = survey.direction;
    }
    h5_write(&writer->file, "/sources/position", H5T_NATIVE_DOUBLE, h5_table(count, 3), vectors, "mm");
    h5_write(&writer->file, "/sources/direction", H5T_NATIVE_DOUBLE, h5_table(count, 3), vectors + count,
             "1");
    free(vectors);
    return TETMC_OK;
}

/* Last of the arrays, as it lists all that /VTKHDF has. */
static tetmc_status write_steps(ResultWriter *writer) {
    const SceneView *view = &writer->scene->view;
    if (view->gate_count == 1) return TETMC_OK;
    double *ends = NULL;
    TRY(ALLOCATE(ends, view->gate_count, writer->err));
    for (uint32_t gate = 0; gate < view->gate_count; gate++)
        ends[gate] = writer->scene->settings->time.stop * (gate + 1) / view->gate_count;
    vtkhdf_write_steps(&writer->file, ends, view->gate_count, view->mesh.tet_count);
    free(ends);
    return TETMC_OK;
}

/* Takes the text, which is null if memory ran out. */
static tetmc_status write_owned_text(ResultWriter *writer, const char *path, char *text) {
    if (!text) return OUT_OF_MEMORY(writer->err);
    h5_write_text(&writer->file, path, text);
    free(text);
    return TETMC_OK;
}

static tetmc_status write_contents(ResultWriter *writer, RunFacts facts, tetmc_summary **summary) {
    static tetmc_status (*const parts[])(ResultWriter *) = {
        result_write_tets, result_write_surface, result_write_grid, result_write_detectors,
        write_regions,     write_sources,        write_steps};
    const double began = clock_seconds();
    for (size_t i = 0; i < COUNT_OF(parts); i++) TRY(parts[i](writer));
    state_write(&writer->file, writer->outcome, writer->keeps_batches);
    TRY(write_owned_text(writer, "/config", settings_to_text(writer->scene->settings)));
    facts.write_seconds += clock_seconds() - began;
    TRY(summary_create(writer->outcome, writer->scene->settings, 0, &facts, summary, writer->err));
    return write_owned_text(writer, "/summary", tetmc_summary_json(*summary));
}

tetmc_status result_write(const Outcome *outcome, ResultPlan plan, RunFacts facts, tetmc_summary **summary,
                          tetmc_error *err) {
    ResultWriter writer = {
        .outcome = outcome, .scene = outcome->scene, .keeps_batches = plan.keeps_batches, .err = err};
    *summary = NULL;
    TRY(result_format_create(&writer.file, plan.path, err));
    const tetmc_status written = write_contents(&writer, facts, summary);
    if (written != TETMC_OK) writer.file.status = written;
    TRY(h5_close(&writer.file));
    if (plan.with_views) TRY(vtkhdf_write_view(plan.path, "/surface", err));
    if (plan.with_views && outcome->scene->view.features & FEATURE_GRID)
        TRY(vtkhdf_write_view(plan.path, "/grid", err));
    return TETMC_OK;
}
